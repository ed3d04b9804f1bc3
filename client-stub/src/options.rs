//! Where to connect, and as whom.

use std::fmt;
use std::path::PathBuf;

use coldflame_protocol::message::Features;

use crate::{Fingerprint, Identity, Impairment};

/// What [`Client::connect`](crate::Client::connect) needs to know.
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(crate) address: String,
    pub(crate) name: String,
    pub(crate) character: String,
    pub(crate) password: String,
    pub(crate) ticket: String,
    pub(crate) features: Features,
    pub(crate) fingerprint: Option<Fingerprint>,
    pub(crate) identity_dir: Option<PathBuf>,
    pub(crate) identity: Option<Identity>,
    asset_dir: Option<PathBuf>,
    pub(crate) reconnect: bool,
    pub(crate) impairment: Impairment,
}

impl Options {
    /// Joins as `name` at `address`: a host's name, an IPv4 or an IPv6 address, with a port or without. With the link
    /// to the game's page, or a `ws://` or `wss://` address, it plays over WebSocket.
    pub fn new(address: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            name: name.into(),
            character: String::new(),
            password: String::new(),
            ticket: String::new(),
            features: Features::ALL,
            fingerprint: None,
            identity_dir: None,
            identity: None,
            asset_dir: None,
            reconnect: true,
            impairment: Impairment::default(),
        }
    }

    /// The prefab to play as, which counts on a first visit only. By default the world chooses.
    pub fn character(self, character: impl Into<String>) -> Self {
        Self { character: character.into(), ..self }
    }

    /// The server's password.
    pub fn password(self, password: impl Into<String>) -> Self {
        Self { password: password.into(), ..self }
    }

    /// A ticket from the game's login, for a server that asks for one. The player gets the name that it carries.
    pub fn ticket(self, ticket: impl Into<String>) -> Self {
        Self { ticket: ticket.into(), ..self }
    }

    /// Has the server forget a new name and its character once they have been away a while, as suits a test.
    pub fn guest(self) -> Self {
        Self { features: self.features.with(Features::GUEST), ..self }
    }

    /// The key that the server must have. By default it is the one that its address had on first use.
    pub fn fingerprint(self, fingerprint: Fingerprint) -> Self {
        Self { fingerprint: Some(fingerprint), ..self }
    }

    /// Where keys and known servers are kept, instead of [`Identity::default_dir`].
    pub fn identity_dir(self, dir: impl Into<PathBuf>) -> Self {
        Self { identity_dir: Some(dir.into()), ..self }
    }

    /// Where fetched assets are kept. By default that is `assets` in the [identity folder](Self::identity_dir) if one
    /// is given, and otherwise `coldflame/assets` in the user's cache folder.
    pub fn asset_dir(self, dir: impl Into<PathBuf>) -> Self {
        Self { asset_dir: Some(dir.into()), ..self }
    }

    pub(crate) fn chosen_asset_dir(&self) -> Option<PathBuf> {
        let parent = || self.identity_dir.clone().or_else(|| Some(dirs::cache_dir()?.join("coldflame")));
        self.asset_dir.clone().or_else(|| Some(parent()?.join("assets")))
    }

    /// The key to join with, instead of the one stored for the name.
    pub fn identity(self, identity: Identity) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// Whether a lost connection is made again, as it is by default.
    pub fn reconnect(self, reconnect: bool) -> Self {
        Self { reconnect, ..self }
    }

    /// Makes the link worse from the first packet on, for testing.
    pub fn impairment(self, impairment: Impairment) -> Self {
        Self { impairment, ..self }
    }
}

/// Leaves out the password and the ticket, so that they cannot reach a log.
impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Options")
            .field("address", &self.address)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

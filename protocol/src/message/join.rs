//! What a client says of itself as it joins.

use std::fmt;

/// What a client signs to prove that it holds its key.
///
/// `binding` is the hash by which it pinned the certificate, so a server cannot use the signature on another.
pub fn join_statement(binding: &[u8; 32], nonce: &[u8; 32], name: &str) -> Vec<u8> {
    [&b"coldflame join\0"[..], binding, nonce, name.as_bytes()].concat()
}

/// What a client can read beyond the first release's records. A server uses only what it is offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(pub(super) u64);

impl Features {
    /// The schema, patches in place of whole lists of components, and the reasons of refusals.
    pub const SCHEMA: Self = Self(1);

    /// Turns whose ids are differences, which take a byte where ids take three or more.
    pub const DENSE_TURNS: Self = Self(2);

    /// Not an offer but a request: if the name is new, forget it and its character once they have been away a while.
    pub const GUEST: Self = Self(4);

    /// Answers that outlast a fresh view, so that each action on a connection gets its true one. The server says in an
    /// [introduction](super::ServerMessage::Introduction) that it gives them.
    pub const LATE_ANSWERS: Self = Self(8);

    /// [Splices](crate::Splice) in place of patches and whole lists, so that a change sends only itself.
    pub const SPLICES: Self = Self(16);

    /// The [tiles](crate::tiles) around the player.
    pub const TILES: Self = Self(32);

    /// Not an offer: [`Join::public_key`] holds the key's secret seed, and there is no signature. It is for a page
    /// that cannot sign, on WebSocket only, and for a key that is used with no other server.
    pub const SECRET: Self = Self(64);

    /// All that this release's clients read.
    pub const ALL: Self =
        Self(Self::SCHEMA.0 | Self::DENSE_TURNS.0 | Self::LATE_ANSWERS.0 | Self::SPLICES.0 | Self::TILES.0);

    /// All that either has.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has all of `other`.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// A client's request to play.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Join {
    /// The player's name.
    pub name: String,
    /// The prefab to play as on a first visit; empty for the world's default.
    pub character: String,
    /// The server's password; empty for none.
    pub password: String,
    /// The Ed25519 key that owns the name.
    pub public_key: [u8; 32],
    /// That key's signature of [`join_statement`].
    pub signature: [u8; 64],
    /// What the client offers to read.
    pub features: Features,
    /// A token from the game's own login, for a server that asks for one; empty for none.
    pub ticket: String,
}

impl Join {
    /// A request with the default character, no password, no features and no ticket.
    pub fn new(name: String, public_key: [u8; 32], signature: [u8; 64]) -> Self {
        let (character, password, features, ticket) = Default::default();
        Self { name, character, password, public_key, signature, features, ticket }
    }
}

/// Leaves out the password and the ticket, so that they cannot reach a log.
impl fmt::Debug for Join {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Join").field("name", &self.name).finish_non_exhaustive()
    }
}

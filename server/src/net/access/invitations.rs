//! Invitations: codes that give a name to the first key that joins with one, in place of a ticket.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Name;
use super::durations::seconds_now;
use super::table::{Keeping, Table};
use super::tickets::digest_of;
use crate::settings::secret::random_bytes;

/// No JSON Web Token starts like this.
const PREFIX: &str = "invite-";

/// The fields are part of the save format.
#[derive(Serialize, Deserialize)]
pub(super) struct Invitation {
    name: String,
    /// Of the code, which only the operator and the player have.
    digest: String,
    /// In seconds since 1970.
    until: u64,
}

impl Invitation {
    fn is_open(&self) -> bool {
        seconds_now() <= self.until
    }
}

/// Those that have not been used, by folded name.
pub(crate) struct Invitations(pub(super) Arc<Table<Invitation>>);

impl Invitations {
    pub(super) fn load(keeping: &Keeping) -> anyhow::Result<Self> {
        Table::load("invitations", keeping).map(Self)
    }

    /// `None` if what a client gave as its ticket is no invitation.
    pub(super) fn digest_of(ticket: &str) -> Option<String> {
        ticket.starts_with(PREFIX).then(|| digest_of(ticket))
    }

    /// Gives the code. An earlier one for that name no longer works.
    pub(crate) async fn make(&self, name: Name, lifetime: Duration) -> Result<String, String> {
        let expired = Vec::from_iter(self.0.rows().iter().filter(|(_, it)| !it.is_open()).map(|(key, _)| key.clone()));
        for key in expired {
            self.0.rows().remove(&key);
            self.0.save_later(key)?;
        }
        let code = format!("{PREFIX}{}", hex::encode(&random_bytes()[..16]));
        let until = seconds_now().saturating_add(lifetime.as_secs());
        self.0.add(name.folded, Invitation { name: name.shown, digest: digest_of(&code), until }).await.map(|()| code)
    }

    pub(crate) fn is_open_for(&self, name: &Name) -> bool {
        self.0.rows().get(&name.folded).is_some_and(Invitation::is_open)
    }

    /// The name that the code with this digest is still good for.
    pub(super) fn name_for(&self, digest: &str) -> Option<String> {
        self.0.rows().values().find(|each| each.digest == digest && each.is_open()).map(|each| each.name.clone())
    }

    /// Ends the name's invitation, if it has one.
    pub(crate) async fn withdraw(&self, name: &Name) -> Result<(), String> {
        let removed = self.0.rows().remove(&name.folded);
        if removed.is_some() { self.0.save(name.folded.clone()).await } else { Ok(()) }
    }
}

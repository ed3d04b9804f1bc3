//! Whose key owns which name.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Instant;

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Name;
use super::table::Table;
use crate::limits::{IDENTITIES_MAX, NEW_NAMES_PERIOD};
use crate::net::neighbourhood;
use crate::storage::Store;

/// The fields are part of the save format, and of `names` as JSON.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// As first spelled, which is what the world knows the character by.
    pub(crate) name: String,
    /// In hex. A name that has been released has none, and goes to whoever joins with it next.
    pub(super) public_key: Option<String>,
}

pub(crate) struct Identities {
    /// These two are by folded name.
    owners: Table<Identity>,
    /// Those on their way in, and how many claims each has. A join that fails then leaves no name taken.
    joining: Mutex<HashMap<String, (Identity, usize)>>,
    newcomers: Mutex<Newcomers>,
}

/// Holds a name against other keys until it is dropped, and for good once it is [kept](Self::keep).
pub(crate) struct Claim<'a> {
    identities: &'a Identities,
    folded: String,
    identity: Identity,
}

impl Claim<'_> {
    /// As the server spells it.
    pub(crate) fn name(&self) -> &str {
        &self.identity.name
    }

    pub(super) async fn keep(self) {
        let owners = &self.identities.owners;
        let before = owners.rows().insert(self.folded.clone(), self.identity.clone());
        if before.as_ref() != Some(&self.identity)
            && let Err(error) = owners.save(self.folded.clone()).await
        {
            tracing::warn!(name = self.name(), error, "a new player's key");
        }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut joining = self.identities.joining.lock();
        match joining.get_mut(&self.folded) {
            Some((_, claims @ 2..)) => *claims -= 1,
            _ => drop(joining.remove(&self.folded)),
        }
    }
}

impl Identities {
    pub(super) fn load(store: &Store) -> anyhow::Result<Self> {
        let newcomers = Mutex::new(Newcomers { since: Instant::now(), counts: HashMap::new() });
        Ok(Self { owners: Table::load("identities", store)?, joining: Mutex::default(), newcomers })
    }

    /// `quota` is the client's address and the new names that it may take in an hour. Invited players have none.
    pub(super) fn claim(&self, name: Name, key: &[u8; 32], quota: Option<(IpAddr, u32)>) -> Result<Claim<'_>, Goodbye> {
        let (mut joining, owners, public_key) = (self.joining.lock(), self.owners.rows(), Some(hex::encode(key)));
        let holder = joining.get(&name.folded).map(|(identity, _)| identity).or(owners.get(&name.folded));
        let shown = match (holder, quota) {
            (Some(owner), _) if owner.public_key.is_none() || owner.public_key == public_key => owner.name.clone(),
            (Some(owner), _) => {
                let advice = "choose another, or if you have lost your key ask the operator to release it";
                let text = format!("the name {} is taken; {advice}", owner.name);
                return Err(Goodbye::new(CloseReason::NameTaken, text));
            }
            (None, Some(_)) if owners.len() >= IDENTITIES_MAX => {
                return Err(Goodbye::new(CloseReason::NotAllowed, "this server has no room for new names"));
            }
            (None, Some((address, limit))) if !self.newcomers.lock().count(address, limit, Instant::now()) => {
                let text = "too many new names have come from your address; use an earlier one, or try in an hour";
                return Err(Goodbye::new(CloseReason::NotAllowed, text));
            }
            (None, _) => name.shown,
        };
        let identity = Identity { name: shown, public_key };
        joining.entry(name.folded.clone()).or_insert((identity.clone(), 0)).1 += 1;
        Ok(Claim { identities: self, folded: name.folded, identity })
    }

    pub(super) fn key_of(&self, name: &Name) -> Option<String> {
        self.owners.rows().get(&name.folded)?.public_key.clone()
    }

    /// The name as the world knows it, however it was typed.
    pub(crate) fn spelling(&self, typed: String) -> String {
        let owner = Name::new(&typed).ok().and_then(|name| self.owners.rows().get(&name.folded).cloned());
        owner.map_or(typed, |owner| owner.name)
    }

    pub(crate) fn all(&self) -> Vec<Identity> {
        self.owners.rows().values().cloned().collect()
    }

    /// Lets the next key that joins with the name have it, and the character.
    pub(crate) async fn release(&self, name: Name) -> Result<(), String> {
        self.owners.rows().get_mut(&name.folded).ok_or("nobody has joined under that name")?.public_key = None;
        self.owners.save(name.folded).await
    }

    /// Frees the name at once. Gives the step that saves that, if it had an owner.
    pub(crate) fn forget(&self, name: &str) -> Option<impl Future<Output = Result<(), String>> + use<'_>> {
        let folded = Name::new(name).ok()?.folded;
        self.owners.rows().remove(&folded)?;
        Some(self.owners.save(folded))
    }
}

/// The new names that each address has asked for in the present period.
struct Newcomers {
    since: Instant,
    counts: HashMap<IpAddr, u32>,
}

impl Newcomers {
    /// Counts one more, and says whether it is within the limit. Loopback has none, for load tests.
    fn count(&mut self, address: IpAddr, limit: u32, now: Instant) -> bool {
        if now - self.since >= NEW_NAMES_PERIOD || self.counts.len() >= IDENTITIES_MAX {
            *self = Self { since: now, counts: HashMap::new() };
        }
        let address = neighbourhood(address);
        let count = self.counts.entry(address).or_default();
        *count = count.saturating_add(1);
        *count <= limit || address.is_loopback()
    }
}

#[cfg(test)]
mod tests {
    use coldflame_sim::{Callbacks, Content, World};

    use super::*;
    use crate::storage::{self, StorageSettings};

    #[test]
    fn an_address_gets_only_so_many_new_names_in_a_period() {
        let start = Instant::now();
        let mut newcomers = Newcomers { since: start, counts: HashMap::new() };
        let mut admitted =
            |address: &str, now| (0..5).filter(|_| newcomers.count(address.parse().unwrap(), 2, now)).count();
        assert_eq!(["2001:db8::1", "2001:db8::2", "192.0.2.1", "::1"].map(|from| admitted(from, start)), [2, 0, 2, 5]);
        assert_eq!(admitted("2001:db8::2", start + NEW_NAMES_PERIOD), 2);
    }

    #[tokio::test]
    async fn a_name_is_held_while_any_join_claims_it_and_owned_once_one_succeeds() {
        let folder = tempfile::tempdir().unwrap();
        let new_world = || Ok(World::new(Content::built_in(), Callbacks::default(), "empty", 1)?);
        let opened = storage::open(
            folder.path(),
            &StorageSettings::default(),
            Callbacks::default(),
            storage::Recovery::default(),
            new_world,
        )
        .unwrap();
        let identities = Identities::load(&opened.store).unwrap();
        let claim = |key| identities.claim(Name::new("ann").unwrap(), &[key; 32], None);
        drop(claim(1));
        let (failing, succeeding) = (claim(2).unwrap(), claim(2).unwrap());
        drop(failing);
        assert!(claim(1).is_err());
        succeeding.keep().await;
        assert!(claim(1).is_err() && claim(2).is_ok());
        assert_eq!(opened.store.records("identities").unwrap().len(), 1);
    }
}

//! Who owns which name, and what the server remembers of each.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_sim::text::{quoted, suggestion};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::accounts::set_others_aside;
use super::durations::seconds_now;
use super::newcomers::Newcomers;
use super::table::{Keeping, Table};
use super::{Name, Visitor};
use crate::limits::{IDENTITIES_MAX, TICKET_LIFETIME_MAX, TICKET_RETURN};

/// What a player may do by typing commands in chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Moderator,
    Admin,
}

/// The fields are part of the save format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// As first spelled, which is what the world knows the character by.
    pub(crate) name: String,
    /// In hex. A name that has been released has none, and goes to whoever joins with it next.
    pub(crate) public_key: Option<String>,
    /// What its tickets vouch for. While the server asks for tickets, this owns the name, whatever the key.
    pub(crate) account: Option<String>,
    pub(crate) role: Option<Role>,
    /// When it last joined or left, in seconds since 1970, and from where.
    pub(crate) last_seen: Option<u64>,
    pub(crate) address: Option<IpAddr>,
    /// The digest of its last ticket or invitation, and until when its key may come back with that.
    ticket: Option<(String, u64)>,
    /// It has only ever joined as a guest.
    #[serde(default)]
    is_guest: bool,
    /// Its account has since proved another name to be its own, and plays under that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_set_aside: bool,
}

impl Identity {
    fn is_a_guest_unseen_for(&self, time: Duration) -> bool {
        self.is_guest && self.role.is_none() && self.last_seen.is_some_and(|seen| seen < seconds_now() - time.as_secs())
    }

    pub(super) fn is_open_to(&self, visitor: &Visitor) -> bool {
        match (&self.account, &visitor.account) {
            (Some(owner), Some(account)) => owner == account,
            _ => self.public_key.as_ref().is_none_or(|owner| *owner == visitor.public_key),
        }
    }

    /// Whether its last join was by invitation, which is the only kind of ticket that has no account.
    pub(super) fn was_invited(&self) -> bool {
        self.ticket.is_some() && self.account.is_none()
    }
}

pub(crate) struct Identities {
    /// These two are by folded name.
    pub(super) owners: Arc<Table<Identity>>,
    /// Those on their way in, and how many claims each has. A join that fails then leaves no name taken.
    pub(super) joining: Mutex<HashMap<String, (Identity, usize)>>,
    newcomers: Mutex<Newcomers>,
}

/// Holds a name against others until it is dropped, and for good once it is [kept](Self::keep).
pub(crate) struct Claim<'a> {
    identities: &'a Identities,
    pub(super) visitor: Visitor,
}

impl Claim<'_> {
    /// As the server spells it.
    pub(crate) fn name(&self) -> &str {
        &self.visitor.name.shown
    }

    /// Whether the name is this visitor's already.
    pub(super) fn is_owned(&self) -> bool {
        let Visitor { name, public_key, account, .. } = &self.visitor;
        self.identities.get(name).filter(|known| known.name == name.shown).is_some_and(|known| match account {
            Some(_) => known.account == *account,
            None => known.public_key.as_ref() == Some(public_key),
        })
    }

    /// `ticket` is the digest of the one that the player came with. Only a change of owner waits for the disk.
    pub(super) async fn keep(&self, ticket: Option<String>) -> Result<(), String> {
        let Identities { owners, newcomers, .. } = self.identities;
        let Visitor { name, public_key, account, address, is_guest, invitation } = self.visitor.clone();
        let (has_new_owner, set_aside) = {
            let mut rows = owners.rows();
            let row = rows.entry(name.folded.clone()).or_insert_with(|| {
                newcomers.lock().count(address);
                Identity { name: name.shown, is_guest, ..Identity::default() }
            });
            if invitation.is_none() && !row.is_open_to(&self.visitor) {
                return Err("another world has given the name to someone else".into());
            }
            let has_new_key = row.public_key.replace(public_key.clone()) != Some(public_key);
            let new_account = account.filter(|account| row.account.as_ref() != Some(account));
            if invitation.is_some() || new_account.is_some() {
                (row.account, row.is_set_aside) = (new_account.clone(), false);
                // Whoever reads an invitation can use it, so the trust in the earlier owner stays with that key.
                row.role.take_if(|_| has_new_key);
            }
            row.is_guest &= is_guest;
            (row.last_seen, row.address) = (Some(seconds_now()), Some(address));
            row.ticket = ticket.or(invitation).map(|digest| (digest, from_now(TICKET_LIFETIME_MAX)));
            let has_new_owner = has_new_key || new_account.is_some();
            (has_new_owner, new_account.map(|account| set_others_aside(&mut rows, &account, &name.folded)))
        };
        for other in set_aside.unwrap_or_default() {
            owners.save_later(other)?;
        }
        if has_new_owner { owners.save(name.folded).await } else { owners.save_later(name.folded) }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let (mut joining, folded) = (self.identities.joining.lock(), &self.visitor.name.folded);
        match joining.get_mut(folded) {
            Some((_, claims @ 2..)) => *claims -= 1,
            _ => drop(joining.remove(folded)),
        }
    }
}

pub(super) fn taken(name: &str) -> Goodbye {
    let advice = "choose another, or if it is yours ask the operator for an invitation";
    Goodbye::new(CloseReason::NameTaken, format!("the name {name} is taken; {advice}"))
}

fn from_now(duration: Duration) -> u64 {
    seconds_now() + duration.as_secs()
}

impl Identities {
    pub(super) fn load(keeping: &Keeping) -> anyhow::Result<Self> {
        let newcomers = Mutex::new(Newcomers::new(Instant::now()));
        Ok(Self { owners: Table::load("identities", keeping)?, joining: Mutex::default(), newcomers })
    }

    /// `quota` is the new names that an address may take in an hour. Invited players have none.
    pub(super) fn claim(&self, mut visitor: Visitor, quota: Option<u32>) -> Result<Claim<'_>, Goodbye> {
        let (mut joining, owners, folded) = (self.joining.lock(), self.owners.rows(), visitor.name.folded.clone());
        let holders = [owners.get(&folded), joining.get(&folded).map(|(identity, _)| identity)];
        // An invitation overrules the owner, but not someone who has come with it a moment sooner.
        let rivals = [holders[0].filter(|_| visitor.invitation.is_none()), holders[1]];
        if let Some(owner) = rivals.into_iter().flatten().find(|rival| !rival.is_open_to(&visitor)) {
            return Err(taken(&owner.name));
        }
        // A login that gives out tickets has its own say in how many accounts one person gets.
        let has_room =
            |limit| visitor.account.is_some() || self.newcomers.lock().has_room(visitor.address, limit, Instant::now());
        match (holders.into_iter().flatten().next(), quota) {
            (Some(holder), _) => visitor.name.shown.clone_from(&holder.name),
            (None, Some(_)) if owners.len() >= IDENTITIES_MAX => {
                return Err(Goodbye::new(CloseReason::NotAllowed, "this server has no room for new names"));
            }
            (None, Some(limit)) if !has_room(limit) => {
                let text = "too many new names have come from your network; use an earlier one, or try in an hour";
                return Err(Goodbye::new(CloseReason::NotAllowed, text));
            }
            (None, _) => {}
        }
        let Visitor { name, public_key, account, .. } = visitor.clone();
        let holder = Identity { name: name.shown, public_key: Some(public_key), account, ..Identity::default() };
        joining.entry(folded).or_insert((holder, 0)).1 += 1;
        Ok(Claim { identities: self, visitor })
    }

    /// Whether this key was playing on that very ticket a moment ago, or when the server crashed.
    pub(super) fn is_coming_back(&self, visitor: &Visitor, digest: &str) -> bool {
        self.get(&visitor.name).is_some_and(|known| {
            known.public_key.as_ref() == Some(&visitor.public_key)
                && known.ticket.is_some_and(|(last, until)| last == digest && seconds_now() <= until)
        })
    }

    /// The name that this key last joined under with that very ticket or invitation.
    pub(super) fn name_that_came_with(&self, digest: &str, public_key: &str) -> Option<String> {
        let is_meant = |row: &&Identity| {
            row.public_key.as_deref() == Some(public_key) && row.ticket.as_ref().is_some_and(|(last, _)| last == digest)
        };
        self.owners.rows().values().find(is_meant).map(|row| row.name.clone())
    }

    pub(crate) fn note_leaving(&self, name: &str, address: IpAddr) {
        let Ok(Name { folded, .. }) = Name::new(name) else { return };
        if let Some(row) = self.owners.rows().get_mut(&folded) {
            (row.last_seen, row.address) = (Some(seconds_now()), Some(address));
            row.ticket.iter_mut().for_each(|(_, until)| *until = from_now(TICKET_RETURN));
        }
        self.owners.save_later(folded).ok();
    }

    pub(crate) fn get(&self, name: &Name) -> Option<Identity> {
        self.owners.rows().get(&name.folded).cloned()
    }

    /// However the name was typed.
    pub(crate) fn find(&self, typed: &str) -> Option<Identity> {
        self.get(&Name::new(typed).ok()?)
    }

    /// The name that this key, in hex, has joined under most lately.
    pub(crate) fn last_name_of(&self, public_key: &str) -> Option<String> {
        let rows = self.owners.rows();
        let own = rows.values().filter(|row| row.public_key.as_deref() == Some(public_key));
        own.max_by_key(|row| row.last_seen).map(|row| row.name.clone())
    }

    pub(crate) fn role_of(&self, typed: &str) -> Option<Role> {
        self.find(typed)?.role
    }

    /// The name as the world knows it, however it was typed.
    pub(crate) fn spelling(&self, typed: String) -> String {
        self.find(&typed).map_or(typed, |owner| owner.name)
    }

    pub(crate) fn all(&self) -> Vec<Identity> {
        self.owners.rows().values().cloned().collect()
    }

    /// Says that a name is not known, and which may have been meant.
    pub(crate) fn unknown(&self, name: &Name) -> String {
        let known: Vec<String> = self.owners.rows().keys().cloned().collect();
        let hint = suggestion(&name.folded, known.iter().map(String::as_str));
        format!("nobody has joined under that name, {}{hint}", quoted(&name.shown))
    }

    /// Lets the next to join with the name have it and the character, but not its role.
    pub(crate) async fn release(&self, name: Name) -> Result<(), String> {
        let disown = |row: &mut Identity| {
            (row.public_key, row.account, row.role, row.ticket) = (None, None, None, None);
            row.is_set_aside = false;
        };
        self.change(name, disown).await
    }

    /// Only a name with an owner can have a role, or it would go to whoever took the name first.
    pub(crate) async fn set_role(&self, name: Name, role: Option<Role>) -> Result<(), String> {
        if self.get(&name).is_some_and(|known| known.public_key.is_none()) {
            return Err("that name has been released; wait until its player has joined again".into());
        }
        self.change(name, |row| row.role = role).await
    }

    async fn change(&self, name: Name, change: impl FnOnce(&mut Identity)) -> Result<(), String> {
        let changed = self.owners.rows().get_mut(&name.folded).map(change);
        changed.ok_or_else(|| self.unknown(&name))?;
        self.owners.save(name.folded).await
    }

    pub(crate) fn guests_unseen_for(&self, time: Duration) -> Vec<String> {
        self.owners.rows().values().filter(|row| row.is_a_guest_unseen_for(time)).map(|row| row.name.clone()).collect()
    }

    /// Frees the name of one of those, unless it is coming back just now, and says whether it did.
    pub(crate) fn forget_guest(&self, name: &str, time: Duration) -> bool {
        let (joining, Ok(Name { folded, .. })) = (self.joining.lock(), Name::new(name)) else { return false };
        let is_gone =
            !joining.contains_key(&folded) && self.find(name).is_some_and(|it| it.is_a_guest_unseen_for(time));
        if is_gone {
            self.owners.rows().remove(&folded);
            self.owners.save_later(folded).ok();
        }
        is_gone
    }

    /// Frees the name at once. Gives the step that saves that, if it had an owner.
    pub(crate) fn forget(&self, name: &str) -> Option<impl Future<Output = Result<(), String>> + use<'_>> {
        let folded = Name::new(name).ok()?.folded;
        self.owners.rows().remove(&folded)?;
        Some(self.owners.save(folded))
    }
}

#[cfg(test)]
mod tests {
    use coldflame_sim::{Callbacks, Content, World};

    use super::*;
    use crate::storage::{self, Recovery, StorageSettings};

    #[tokio::test]
    async fn a_name_is_held_while_any_join_claims_it_and_is_owned_and_counted_once_one_succeeds() {
        let (folder, settings) = (tempfile::tempdir().unwrap(), StorageSettings::default());
        let new_world = || Ok(World::new(Content::built_in(), Callbacks::default(), "empty", 1)?);
        let opened = storage::open(folder.path(), &settings, Callbacks::default(), Recovery::default(), new_world);
        let opened = opened.unwrap();
        let identities = Identities::load(&Keeping { store: opened.store.clone(), cluster: None }).unwrap();
        let claim = |name, key: &str| {
            let (name, address) = (Name::new(name).unwrap(), [192, 0, 2, 1].into());
            identities.claim(Visitor::new(name, key.into(), address), Some(1))
        };
        drop(claim("ann", "1"));
        let (failing, succeeding) = (claim("ann", "2").unwrap(), claim("ann", "2").unwrap());
        drop(failing);
        assert!(claim("ann", "1").is_err());
        succeeding.keep(None).await.unwrap();
        drop(succeeding);
        assert!(claim("ann", "1").is_err() && claim("ann", "2").is_ok() && claim("bob", "2").is_err());
        assert_eq!(opened.store.records("identities").unwrap().len(), 1);
    }
}

//! Who gets in: the password, bans, the allow list, and whose key owns which name. None of it is ever rolled back.

mod bans;
mod guesses;
mod names;
mod table;

use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use coldflame_protocol::CloseReason;
use coldflame_protocol::message::Join;
use serde::{Deserialize, Serialize};

pub(crate) use self::bans::{Ban, Banned};
pub(crate) use self::guesses::Guesses;
pub(crate) use self::names::Name;
use self::table::Table;
use crate::limits::{IDENTITIES_MAX, LIST_ENTRIES_MAX};
use crate::net::Goodbye;
use crate::settings::Settings;
use crate::storage::Store;

/// The fields are part of the save format.
#[derive(Clone, Serialize, Deserialize)]
struct Identity {
    /// As first spelled, which is what the world knows the character by.
    name: String,
    /// In hex. A name that has been released has none, and goes to whoever joins with it next.
    public_key: Option<String>,
}

pub(crate) struct Gate {
    /// These two are by folded name.
    identities: Table<Identity>,
    allowed: Table<String>,
    bans: Table<Ban>,
    guesses: Guesses,
    visits: AtomicU64,
}

/// Leave to join. A name that it has claimed is given up again unless it is [kept](Self::keep).
pub(crate) struct Pass<'a> {
    gate: &'a Gate,
    pub(crate) name: String,
    pub(crate) is_on_allow_list: bool,
    /// The folded name, and what stood there before.
    claim: Option<(String, Option<Identity>)>,
}

impl Pass<'_> {
    pub(crate) async fn keep(mut self) {
        self.gate.visits.fetch_add(1, Ordering::Relaxed);
        if let Some((folded, _)) = self.claim.take()
            && let Err(error) = self.gate.identities.save(folded).await
        {
            tracing::warn!(name = self.name, error, "a new player's key");
        }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        match self.claim.take() {
            Some((folded, Some(before))) => self.gate.identities.rows().insert(folded, before),
            Some((folded, None)) => self.gate.identities.rows().remove(&folded),
            None => None,
        };
    }
}

impl Gate {
    pub(crate) fn load(store: &Store) -> anyhow::Result<Self> {
        Ok(Self {
            identities: Table::load("identities", store)?,
            allowed: Table::load("allowed", store)?,
            bans: Table::load("bans", store)?,
            guesses: Guesses::default(),
            visits: AtomicU64::new(0),
        })
    }

    /// How many times anyone has got in since the start.
    pub(crate) fn visits(&self) -> u64 {
        self.visits.load(Ordering::Relaxed)
    }

    /// Decides on a client that has proved to hold its key.
    pub(crate) async fn admit(&self, join: &Join, address: IpAddr, settings: &Settings) -> Result<Pass<'_>, Goodbye> {
        self.check_password(&join.password, address, settings).await?;
        let is_on_allow_list = self.check(&join.name, &join.public_key, address, settings)?;
        let name = parse_name(&join.name)?;
        let (mut identities, public_key) = (self.identities.rows(), Some(hex::encode(join.public_key)));
        let (shown, is_claim) = match identities.get(&name.folded) {
            Some(owner) if owner.public_key == public_key => (owner.name.clone(), false),
            Some(released) if released.public_key.is_none() => (released.name.clone(), true),
            Some(owner) => {
                let advice = "choose another, or if you have lost your key ask the operator to release it";
                return Err(Goodbye::new(
                    CloseReason::NameTaken,
                    format!("the name {} is taken; {advice}", owner.name),
                ));
            }
            None if identities.len() >= IDENTITIES_MAX => {
                return Err(Goodbye::new(CloseReason::NotAllowed, "this server has no room for new names"));
            }
            None => (name.shown, true),
        };
        let identity = Identity { name: shown.clone(), public_key };
        let claim = is_claim.then(|| (name.folded.clone(), identities.insert(name.folded, identity)));
        Ok(Pass { gate: self, name: shown, is_on_allow_list, claim })
    }

    async fn check_password(&self, guess: &str, address: IpAddr, settings: &Settings) -> Result<(), Goodbye> {
        let password = &settings.server.password;
        if !password.is_set() {
            return Ok(());
        }
        if guess.is_empty() {
            return Err(Goodbye::new(CloseReason::WrongPassword, "this server needs a password"));
        }
        let is_right = password.matches(guess);
        tokio::time::sleep(self.guesses.delay(address, is_right, Instant::now())).await;
        if is_right { Ok(()) } else { Err(Goodbye::new(CloseReason::WrongPassword, "the password is wrong")) }
    }

    /// Whether the bans and the allow list let this player be here, and if so whether the name is on that list.
    pub(crate) fn check(
        &self,
        name: &str,
        key: &[u8; 32],
        address: IpAddr,
        settings: &Settings,
    ) -> Result<bool, Goodbye> {
        let (name, key) = (parse_name(name)?, hex::encode(key));
        let is_on_allow_list = self.allowed.rows().contains_key(&name.folded);
        let bans = self.bans.rows();
        let on_name = bans.get(&Banned::Player(name).key());
        let mut covering = on_name.into_iter().chain(bans.values().filter(|ban| ban.covers(&key, address)));
        if let Some(ban) = covering.find(|ban| ban.is_in_force()) {
            return Err(Goodbye::new(CloseReason::Banned, format!("you are banned from this server{}", ban.terms())));
        }
        if settings.access.allow_list_only && !is_on_allow_list {
            return Err(Goodbye::new(CloseReason::NotAllowed, "this server admits only the names on its allow list"));
        }
        Ok(is_on_allow_list)
    }

    pub(crate) async fn ban(&self, whom: Banned, length: Option<Duration>, reason: String) -> Result<Ban, String> {
        let until = length.map(|length| bans::seconds_now().saturating_add(length.as_secs()));
        let ban = match &whom {
            Banned::Addresses(addresses) => {
                Ban { name: None, public_key: None, addresses: Some(*addresses), until, reason }
            }
            Banned::Player(name) => {
                let public_key = self.identities.rows().get(&name.folded).and_then(|owner| owner.public_key.clone());
                Ban { name: Some(name.shown.clone()), public_key, addresses: None, until, reason }
            }
        };
        let expired: Vec<_> = self.bans.rows().extract_if(.., |_, ban| !ban.is_in_force()).collect();
        let added = add(&self.bans, whom.key(), ban.clone()).await;
        for (key, _) in expired {
            self.bans.save(key).await?;
        }
        added.map(|()| ban)
    }

    pub(crate) async fn unban(&self, whom: &Banned) -> Result<(), String> {
        self.bans.rows().remove(&whom.key()).ok_or("there is no such ban; `bans` lists them")?;
        self.bans.save(whom.key()).await
    }

    pub(crate) fn bans(&self) -> Vec<Ban> {
        self.bans.rows().values().filter(|ban| ban.is_in_force()).cloned().collect()
    }

    pub(crate) async fn allow(&self, name: Name) -> Result<(), String> {
        add(&self.allowed, name.folded, name.shown).await
    }

    pub(crate) async fn disallow(&self, name: Name) -> Result<(), String> {
        self.allowed.rows().remove(&name.folded).ok_or("that name is not on the allow list; `allowed` lists them")?;
        self.allowed.save(name.folded).await
    }

    pub(crate) fn allowed(&self) -> Vec<String> {
        self.allowed.rows().values().cloned().collect()
    }

    /// Lets the next key that joins with the name have it, and the character.
    pub(crate) async fn release(&self, name: Name) -> Result<(), String> {
        self.identities.rows().get_mut(&name.folded).ok_or("nobody has joined under that name")?.public_key = None;
        self.identities.save(name.folded).await
    }
}

fn parse_name(name: &str) -> Result<Name, Goodbye> {
    Name::new(name).map_err(|text| Goodbye::new(CloseReason::BadName, text))
}

async fn add<T: Serialize + serde::de::DeserializeOwned>(list: &Table<T>, key: String, row: T) -> Result<(), String> {
    {
        let mut rows = list.rows();
        if rows.len() >= LIST_ENTRIES_MAX && !rows.contains_key(&key) {
            return Err(format!("the list is full: it holds at most {LIST_ENTRIES_MAX} entries"));
        }
        rows.insert(key.clone(), row);
    }
    list.save(key).await
}

//! Who gets in: the password, bans, the allow list, and whose key owns which name. None of it is ever rolled back.

mod bans;
mod guesses;
mod identities;
mod names;
mod table;

use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_protocol::message::Join;
use serde::Serialize;

pub(crate) use self::bans::{Ban, Banned};
use self::guesses::Guesses;
use self::identities::{Claim, Identities};
pub(crate) use self::names::Name;
use self::table::Table;
use crate::limits::LIST_ENTRIES_MAX;
use crate::settings::Settings;
use crate::storage::Store;
use crate::tick::{Link, Stopped, TickHandle};

pub(crate) struct Gate {
    pub(crate) identities: Identities,
    /// By folded name.
    allowed: Table<String>,
    bans: Table<Ban>,
    guesses: Guesses,
    visits: AtomicU64,
}

/// Leave to join.
pub(crate) struct Pass<'a> {
    pub(crate) claim: Claim<'a>,
    pub(crate) is_on_allow_list: bool,
}

impl Gate {
    pub(crate) fn load(store: &Store) -> anyhow::Result<Self> {
        Ok(Self {
            identities: Identities::load(store)?,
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
        let quota = (!is_on_allow_list).then_some((address, settings.access.new_names_per_hour.0));
        Ok(Pass { claim: self.identities.claim(parse_name(&join.name)?, &join.public_key, quota)?, is_on_allow_list })
    }

    /// Notes that the player has got in, which makes the name theirs.
    pub(crate) async fn enter(&self, pass: Pass<'_>) {
        self.visits.fetch_add(1, Ordering::Relaxed);
        pass.claim.keep().await;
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

    /// Closes the connections of those who could not join now, and gives their names.
    pub(crate) async fn enforce(&self, tick: &TickHandle, settings: &Settings) -> Result<Vec<String>, Stopped> {
        let links = tick.players().await?.into_iter().map(|(link, _)| link);
        Ok(links.filter(|link| self.dismiss_if_barred(link, settings)).map(|link| link.name.clone()).collect())
    }

    /// Closes the connection if its player could not join now, and says whether it did.
    pub(crate) fn dismiss_if_barred(&self, link: &Link, settings: &Settings) -> bool {
        self.check(&link.name, &link.public_key, link.address().ip(), settings)
            .map_err(|why| link.dismiss(why))
            .is_err()
    }

    /// Whether the bans and the allow list let this player be here, and if so whether the name is on that list.
    fn check(&self, name: &str, key: &[u8; 32], address: IpAddr, settings: &Settings) -> Result<bool, Goodbye> {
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
                let public_key = self.identities.key_of(name);
                Ban { name: Some(name.shown.clone()), public_key, addresses: None, until, reason }
            }
        };
        // Bans that have ended stay on record, as it may be the clock that is wrong.
        add(&self.bans, whom.key(), ban.clone()).await.map(|()| ban)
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

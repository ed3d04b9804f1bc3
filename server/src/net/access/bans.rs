//! Bans and mutes, on an identity or on addresses.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use coldflame_sim::text::quoted;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::durations::{readable, seconds_now};
use super::identities::Identity;
use super::table::{Keeping, Table};
use super::{Name, Visitor};
use crate::settings::secret::random_bytes;

/// A mute is a ban from chat, and is kept and matched in the same way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sanction {
    Ban,
    Mute,
}

impl Sanction {
    pub(crate) fn noun(self) -> &'static str {
        if self == Self::Ban { "ban" } else { "mute" }
    }

    pub(crate) fn participle(self) -> &'static str {
        if self == Self::Ban { "banned" } else { "muted" }
    }
}

/// Whom a ban is on.
pub(crate) enum Banned {
    Player(Name),
    Addresses(IpNet),
}

impl Banned {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        match parse_addresses(text) {
            Some(one) if one.addr().is_unspecified() && one.prefix_len() == one.max_prefix_len() => {
                Err("that stands for everyone behind a proxy that http.proxies does not name; use the player's name"
                    .into())
            }
            Some(addresses) => Ok(Self::Addresses(addresses)),
            None if looks_like_addresses(text) => {
                Err(format!("{} is not an address or a network, such as 192.0.2.0/24 or 2001:db8::/64", quoted(text)))
            }
            None => Name::new(text).map(Self::Player),
        }
    }

    pub(crate) fn name(&self) -> Option<&Name> {
        if let Self::Player(name) = self { Some(name) } else { None }
    }

    /// The keys of its bans are this, and then a tab and the ban's id if it has one.
    fn key(&self) -> String {
        match self {
            Self::Player(name) => format!("player {}", name.folded),
            Self::Addresses(addresses) => format!("addresses {addresses}"),
        }
    }

    /// Its bans with their keys, whether or not they have ended.
    fn rows<'a>(&self, all: &'a BTreeMap<String, Ban>) -> impl Iterator<Item = (&'a String, &'a Ban)> + use<'a> {
        let key = self.key();
        all.range(key.clone()..).take_while(move |(each, _)| each.split('\t').next() == Some(&*key))
    }
}

/// A network, an address, or an address with its port, as `players` and the log show one.
fn parse_addresses(text: &str) -> Option<IpNet> {
    let address = text.parse().or_else(|_| text.parse().map(|with_port: SocketAddr| with_port.ip()));
    address.map(|address| address.to_canonical().into()).or_else(|_| text.parse().map(canonical)).ok()
}

/// Clients' addresses are compared as IPv4 wherever they can be.
fn canonical(network: IpNet) -> IpNet {
    let mapped = match (network.addr().to_canonical(), network) {
        (address @ IpAddr::V4(_), IpNet::V6(_)) => network.prefix_len().checked_sub(96).map(|bits| (address, bits)),
        _ => None,
    };
    mapped.and_then(|(address, bits)| IpNet::new(address, bits).ok()).unwrap_or(network).trunc()
}

/// True of a mistyped one too, which must not pass for a name.
pub(super) fn looks_like_addresses(text: &str) -> bool {
    (text.matches(':').count() >= 2 || text.matches('.').count() >= 3)
        && text.chars().all(|character| character.is_ascii_hexdigit() || ":./[]%".contains(character))
}

/// The fields are part of the save format, and of `bans` as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ban {
    /// Tells it from others on the same player or addresses. Those of older saves have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    name: Option<String>,
    /// The key that had the name, in hex, and the account. They are refused under any other name too.
    public_key: Option<String>,
    account: Option<String>,
    addresses: Option<IpNet>,
    /// In seconds since 1970; never, without it.
    until: Option<u64>,
    reason: String,
}

/// Rounded up, so that a ban lasts at least as long as it was meant to.
fn next_second() -> u64 {
    seconds_now() + 1
}

impl Ban {
    fn is_in_force(&self) -> bool {
        self.until.is_none_or(|until| next_second() <= until)
    }

    fn covers(&self, visitor: &Visitor) -> bool {
        self.public_key.as_ref() == Some(&visitor.public_key)
            || self.account.is_some() && self.account == visitor.account
            || self.addresses.is_some_and(|net| net.contains(&visitor.address))
    }

    /// `None` if it never ends.
    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.until.map(|until| Duration::from_secs(until.saturating_sub(next_second()).max(1)))
    }

    /// For how long and why. A new one is told with its whole length, as a second may have passed while it was saved.
    pub(crate) fn terms(&self, length: Option<Duration>) -> String {
        let time = length.map(|length| format!(" for {}", readable(length))).unwrap_or_default();
        if self.reason.is_empty() { time } else { format!("{time}: {}", self.reason) }
    }

    pub(crate) fn whom(&self) -> String {
        self.name.clone().or(self.addresses.map(|addresses| addresses.to_string())).unwrap_or_default()
    }

    pub(crate) fn describe(&self, sanction: Sanction, length: Option<Duration>) -> String {
        format!("{} is {}{}", self.whom(), sanction.participle(), self.terms(length))
    }

    fn repeats(&self, other: &Self) -> bool {
        (self.until, &self.reason, &self.public_key, &self.account)
            == (other.until, &other.reason, &other.public_key, &other.account)
    }
}

/// What came of a ban.
pub(crate) struct Imposed {
    pub(crate) ban: Ban,
    /// It is not, if the very same was there already.
    pub(crate) is_new: bool,
    /// Those on the same player or addresses that are in force too.
    pub(crate) others: Vec<Ban>,
}

/// All the bans, or all the mutes. Each is an entry of its own, so none replaces another, even one from another world.
/// Those that have ended stay on record, as it may be the clock that is wrong.
pub(crate) struct Bans(pub(super) Arc<Table<Ban>>, Sanction);

impl Bans {
    pub(super) fn load(sanction: Sanction, keeping: &Keeping) -> anyhow::Result<Self> {
        Ok(Self(Table::load(if sanction == Sanction::Ban { "bans" } else { "mutes" }, keeping)?, sanction))
    }

    /// `owner` is whoever has the name now.
    pub(super) async fn add(
        &self,
        whom: &Banned,
        owner: Option<Identity>,
        length: Option<Duration>,
        reason: String,
    ) -> Result<Imposed, String> {
        let Identity { public_key, account, .. } = owner.unwrap_or_default();
        let name = whom.name().map(|name| name.shown.clone());
        let addresses = if let Banned::Addresses(addresses) = whom { Some(*addresses) } else { None };
        let until = length.map(|length| next_second().saturating_add(length.as_secs()));
        let id = hex::encode(&random_bytes()[..4]);
        let ban = Ban { id: Some(id.clone()), name, public_key, account, addresses, until, reason };
        let mut others = self.in_force_on(whom);
        if let Some(same) = others.iter().position(|other| other.repeats(&ban)) {
            return Ok(Imposed { ban: others.remove(same), is_new: false, others });
        }
        for ended in self.remove(whom, |ban| !ban.is_in_force()) {
            self.0.save_later(ended).ok();
        }
        self.0.add(format!("{}\t{id}", whom.key()), ban.clone()).await?;
        Ok(Imposed { ban, is_new: true, others })
    }

    /// Lifts the one with that id, or else all.
    pub(crate) async fn lift(&self, whom: &Banned, id: Option<&str>) -> Result<(), String> {
        let mut keys = self.remove(whom, |ban| id.is_none() || ban.id.as_deref() == id);
        let last = keys.pop().ok_or_else(|| format!("there is no such {0}; `{0}s` lists them", self.1.noun()))?;
        for key in keys {
            self.0.save_later(key)?;
        }
        self.0.save(last).await
    }

    /// Gives the keys, which are yet to be saved.
    fn remove(&self, whom: &Banned, is_meant: impl Fn(&Ban) -> bool) -> Vec<String> {
        let mut all = self.0.rows();
        let keys = Vec::from_iter(whom.rows(&all).filter(|(_, ban)| is_meant(ban)).map(|(key, _)| key.clone()));
        for key in &keys {
            all.remove(key);
        }
        keys
    }

    pub(crate) fn in_force(&self) -> Vec<Ban> {
        self.0.rows().values().filter(|ban| ban.is_in_force()).cloned().collect()
    }

    pub(crate) fn in_force_on(&self, whom: &Banned) -> Vec<Ban> {
        whom.rows(&self.0.rows()).map(|(_, ban)| ban).filter(|ban| ban.is_in_force()).cloned().collect()
    }

    /// Of those that cover the visitor, the one that ends last.
    pub(super) fn on(&self, visitor: &Visitor) -> Option<Ban> {
        let all = self.0.rows();
        let on_name = Banned::Player(visitor.name.clone()).rows(&all).map(|(_, ban)| ban);
        let covering = on_name.chain(all.values().filter(|ban| ban.covers(visitor)));
        covering.filter(|ban| ban.is_in_force()).max_by_key(|ban| ban.until.unwrap_or(u64::MAX)).cloned()
    }
}

//! Bans and mutes, on an identity or on addresses.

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

    fn key(&self) -> String {
        match self {
            Self::Player(name) => format!("player {}", name.folded),
            Self::Addresses(addresses) => format!("addresses {addresses}"),
        }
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

    pub(crate) fn describe(&self, sanction: Sanction, length: Option<Duration>) -> String {
        let whom = self.name.clone().or(self.addresses.map(|addresses| addresses.to_string())).unwrap_or_default();
        format!("{whom} is {}{}", sanction.participle(), self.terms(length))
    }
}

/// All the bans, or all the mutes. Those that have ended stay on record, as it may be the clock that is wrong.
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
    ) -> Result<Ban, String> {
        let Identity { public_key, account, .. } = owner.unwrap_or_default();
        let name = whom.name().map(|name| name.shown.clone());
        let addresses = if let Banned::Addresses(addresses) = whom { Some(*addresses) } else { None };
        let until = length.map(|length| next_second().saturating_add(length.as_secs()));
        let ban = Ban { name, public_key, account, addresses, until, reason };
        self.0.add(whom.key(), ban.clone()).await.map(|()| ban)
    }

    pub(crate) async fn lift(&self, whom: &Banned) -> Result<(), String> {
        let missing = || format!("there is no such {0}; `{0}s` lists them", self.1.noun());
        self.0.rows().remove(&whom.key()).ok_or_else(missing)?;
        self.0.save(whom.key()).await
    }

    pub(crate) fn in_force(&self) -> Vec<Ban> {
        self.0.rows().values().filter(|ban| ban.is_in_force()).cloned().collect()
    }

    pub(super) fn on(&self, visitor: &Visitor) -> Option<Ban> {
        let all = self.0.rows();
        let on_name = all.get(&Banned::Player(visitor.name.clone()).key());
        on_name.into_iter().chain(all.values().filter(|ban| ban.covers(visitor))).find(|ban| ban.is_in_force()).cloned()
    }
}

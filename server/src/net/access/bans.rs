//! A ban, on an identity or on addresses.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use coldflame_sim::text::quoted;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::Name;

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

    pub(super) fn key(&self) -> String {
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
    pub(super) name: Option<String>,
    /// The key that had the name, in hex, which is refused under any other name too.
    pub(super) public_key: Option<String>,
    pub(super) addresses: Option<IpNet>,
    /// In seconds since 1970; never, without it.
    pub(super) until: Option<u64>,
    pub(super) reason: String,
}

/// Rounded up, so that a ban lasts at least as long as it was meant to.
pub(super) fn seconds_now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() + 1
}

impl Ban {
    pub(super) fn is_in_force(&self) -> bool {
        self.until.is_none_or(|until| seconds_now() <= until)
    }

    pub(super) fn covers(&self, public_key: &str, address: IpAddr) -> bool {
        self.public_key.as_deref() == Some(public_key)
            || self.addresses.is_some_and(|net| net.contains(&address.to_canonical()))
    }

    /// For how long and why, as both the operator and the player are told.
    pub(super) fn terms(&self) -> String {
        let left =
            |until: u64| humantime::format_duration(Duration::from_secs(until.saturating_sub(seconds_now()).max(1)));
        let time = self.until.map(|until| format!(" for {}", left(until))).unwrap_or_default();
        if self.reason.is_empty() { time } else { format!("{time}: {}", self.reason) }
    }
}

impl fmt::Display for Ban {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whom = self.name.clone().or(self.addresses.map(|addresses| addresses.to_string())).unwrap_or_default();
        write!(formatter, "{whom} is banned{}", self.terms())
    }
}

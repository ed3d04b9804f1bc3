//! Limits how many new names come from one place, so that nobody can use them all up.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Instant;

use ipnet::IpNet;

use crate::limits::{IDENTITIES_MAX, NEW_NAMES_PERIOD, NEW_NAMES_SHARES};

/// The new names that each network has taken in the present period.
pub(super) struct Newcomers {
    since: Instant,
    counts: HashMap<IpNet, u32>,
}

/// The networks that an address is in, each with how many times an address's limit it gets. Loopback has no limit, for
/// load tests.
fn networks(address: IpAddr) -> impl Iterator<Item = (IpNet, u32)> {
    let address = address.to_canonical();
    NEW_NAMES_SHARES.into_iter().filter(move |_| !address.is_loopback()).filter_map(move |(v4_bits, v6_bits, share)| {
        Some((IpNet::new(address, if address.is_ipv4() { v4_bits } else { v6_bits }).ok()?.trunc(), share))
    })
}

impl Newcomers {
    pub(super) fn new(now: Instant) -> Self {
        Self { since: now, counts: HashMap::new() }
    }

    pub(super) fn has_room(&mut self, address: IpAddr, limit: u32, now: Instant) -> bool {
        if now - self.since >= NEW_NAMES_PERIOD || self.counts.len() >= IDENTITIES_MAX {
            *self = Self::new(now);
        }
        networks(address).all(|(network, share)| self.counts.get(&network).copied().unwrap_or(0) < limit * share)
    }

    /// Only those who got in count, so one who is refused or waits for a place costs the neighbours nothing.
    pub(super) fn count(&mut self, address: IpAddr) {
        networks(address).for_each(|(network, _)| *self.counts.entry(network).or_default() += 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many get in, of 100 from the addresses that the pattern gives with a number in place of `N`.
    fn admitted(newcomers: &mut Newcomers, pattern: &str, now: Instant) -> usize {
        let addresses = (0..100).map(|number| pattern.replace('N', &number.to_string()).parse().unwrap());
        addresses.filter(|from| newcomers.has_room(*from, 2, now).then(|| newcomers.count(*from)).is_some()).count()
    }

    #[test]
    fn an_address_and_the_networks_around_it_get_only_so_many_new_names() {
        let now = Instant::now();
        let patterns =
            ["2001:db8::N", "2001:db8:0:N::1", "2001:db8:N::1", "192.0.2.1", "::ffff:192.0.2.N", "198.18.N.1", "::1"];
        assert_eq!(patterns.map(|from| admitted(&mut Newcomers::new(now), from, now)), [2, 8, 32, 2, 8, 32, 100]);
    }

    #[test]
    fn one_who_keeps_trying_leaves_room_for_the_neighbours_and_is_forgiven_in_time() {
        let (start, mut newcomers) = (Instant::now(), Newcomers::new(Instant::now()));
        assert_eq!(["2001:db8::N", "2001:db8:0:1::N"].map(|from| admitted(&mut newcomers, from, start)), [2, 2]);
        assert_eq!(admitted(&mut newcomers, "2001:db8::N", start + 2 * NEW_NAMES_PERIOD), 2);
    }
}

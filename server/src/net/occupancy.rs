//! Counts the connections from each address.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use parking_lot::Mutex;

/// What counts as one address. An IPv6 subscriber has a whole /64 to choose from.
fn neighbourhood(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) if !address.is_loopback() => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// The most that one subscriber is likely to have: an IPv4 /24 or an IPv6 /48.
pub(super) fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        address if address.is_loopback() => address,
        IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits() >> 8 << 8).into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 80 << 80).into(),
    }
}

#[derive(Clone, Default)]
pub(crate) struct Occupancy(Arc<Mutex<HashMap<IpAddr, usize>>>);

/// One connection's share of its address's limit, given back when dropped.
pub(crate) struct Place(Occupancy, IpAddr);

impl Occupancy {
    pub(super) fn count(&self, address: IpAddr) -> usize {
        self.0.lock().get(&neighbourhood(address)).copied().unwrap_or(0)
    }

    /// Loopback is not counted, for load tests.
    pub(crate) fn enter(&self, address: IpAddr, limit: usize) -> Option<Place> {
        let address = neighbourhood(address);
        if !address.is_loopback() {
            let mut counts = self.0.lock();
            let count = counts.entry(address).or_default();
            if *count >= limit {
                return None;
            }
            *count += 1;
        }
        Some(Place(self.clone(), address))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut counts = self.0.0.lock();
        match counts.get_mut(&self.1) {
            Some(count @ 2..) => *count -= 1,
            _ => {
                counts.remove(&self.1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subscribers_addresses_are_one_network() {
        let networks =
            ["::ffff:192.0.2.9", "2001:db8:1:2::3", "::1"].map(|from| network(from.parse().unwrap()).to_string());
        assert_eq!(networks, ["192.0.2.0", "2001:db8:1::", "::1"]);
    }

    #[test]
    fn an_address_has_only_so_many_places_and_gets_them_back() {
        let occupancy = Occupancy::default();
        let enter = |address: &str| occupancy.enter(address.parse().unwrap(), 2);
        for [first, second, third, elsewhere] in [
            ["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1", "192.0.2.2"],
            ["2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:0:1::1"],
        ] {
            let (first, _second) = (enter(first).unwrap(), enter(second).unwrap());
            assert!(enter(third).is_none());
            assert!(enter(elsewhere).is_some());
            drop(first);
            assert!(enter(third).is_some());
        }
        assert!(occupancy.0.lock().is_empty());
        let local: Vec<_> = ["127.0.0.1", "::1"].repeat(3).into_iter().filter_map(enter).collect();
        assert_eq!(local.len(), 6);
    }
}

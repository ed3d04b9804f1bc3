//! The machines that seem to be proxies which the operator has not named.
//!
//! Anyone can write a proxy's headers, so this changes nobody's address or limits. It is for telling the operator.

use std::collections::VecDeque;
use std::net::IpAddr;

use ipnet::IpNet;
use parking_lot::Mutex;

/// Far more than a server has of real ones. The one that was heard from longest ago makes room.
const KEPT_MAX: usize = 256;
/// Only the first few are logged, or writing that header from many addresses would fill the log.
const LOGGED_MAX: usize = 8;

#[derive(Default)]
pub(crate) struct UnnamedProxies(Mutex<VecDeque<IpAddr>>);

impl UnnamedProxies {
    pub(crate) fn note(&self, proxy: IpAddr) {
        let mut all = self.0.lock();
        match all.iter().position(|known| *known == proxy) {
            Some(place) => _ = all.remove(place),
            None if all.len() < LOGGED_MAX => tracing::warn!(
                "a player seems to come through a proxy at {proxy}, so all who do share one address's limits and \
                 bans; if that proxy is yours, name it in http.proxies"
            ),
            None => {}
        }
        all.push_front(proxy);
        all.truncate(KEPT_MAX);
    }

    /// One that is among these addresses. Those who come through one on this machine have no address.
    pub(crate) fn among(&self, addresses: &IpNet) -> Option<IpAddr> {
        self.0.lock().iter().copied().find(|proxy| !proxy.is_loopback() && addresses.contains(proxy))
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn a_proxy_that_is_in_use_is_remembered_among_any_number_of_pretenders() {
        let (proxies, real) = (UnnamedProxies::default(), "192.0.2.7".parse().unwrap());
        for number in 0..4 * KEPT_MAX as u32 {
            proxies.note(if number % 100 == 0 { real } else { Ipv4Addr::from_bits(10 << 24 | number).into() });
        }
        proxies.note(Ipv4Addr::LOCALHOST.into());
        let among = |addresses: &str| proxies.among(&addresses.parse().unwrap());
        assert_eq!(["192.0.2.0/24", "192.0.2.8/32", "127.0.0.0/8"].map(among), [Some(real), None, None]);
        assert_eq!(proxies.0.lock().len(), KEPT_MAX);
    }
}

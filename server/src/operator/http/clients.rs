//! Whom a request is from, when it may have come through a proxy or a tunnel.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Instant;

use axum::http::{HeaderMap, header};
use coldflame_protocol::message::websocket::SOURCE_HEADER;
use parking_lot::Mutex;

use crate::limits::FALSE_SOURCE_PAUSE;
use crate::settings::Proxy;

/// The address of all who have not shown where they are. They share one address's limits, and cannot be banned by it.
const UNKNOWN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

const FORWARDED_FOR: &str = "x-forwarded-for";

/// Whether a proxy has said that it passed the request on. Some say nothing.
pub(super) fn is_forwarded(headers: &HeaderMap) -> bool {
    [FORWARDED_FOR, header::FORWARDED.as_str(), "x-real-ip"].iter().any(|name| headers.contains_key(*name))
}

pub(super) fn is_among(address: IpAddr, proxies: &[Proxy]) -> bool {
    proxies.iter().any(|proxy| proxy.0.contains(&address.to_canonical()))
}

#[derive(Default)]
pub(super) struct Clients {
    /// When a client last claimed in vain to be local.
    false_source_at: Mutex<Option<Instant>>,
}

impl Clients {
    /// The address that counts for bans and limits. `peer` is the other end of the TCP connection.
    pub(super) fn address(&self, peer: SocketAddr, headers: &HeaderMap, proxies: &[Proxy], now: Instant) -> SocketAddr {
        let peer = SocketAddr::new(peer.ip().to_canonical(), peer.port());
        let is_proxy = |ip| is_among(ip, proxies);
        if is_proxy(peer.ip()) && headers.contains_key(FORWARDED_FOR) {
            forwarded_for(headers, is_proxy).map_or(UNKNOWN, |ip| SocketAddr::new(ip, 0))
        } else if peer.ip().is_loopback() {
            // A tunnel's connections come from loopback too, and need not differ in a single header.
            if self.states_its_source(peer, headers, now) { peer } else { UNKNOWN }
        } else if is_proxy(peer.ip()) {
            UNKNOWN
        } else {
            // Its headers change nothing, or writing one would lift a ban.
            peer
        }
    }

    /// Only the program that has opened a connection knows its port. A guess costs a pause in which none is believed.
    fn states_its_source(&self, peer: SocketAddr, headers: &HeaderMap, now: Instant) -> bool {
        let Some(stated) = headers.get(SOURCE_HEADER) else { return false };
        let mut false_source_at = self.false_source_at.lock();
        if stated.to_str().ok().and_then(|stated| stated.parse().ok()) != Some(peer) {
            *false_source_at = Some(now);
        }
        false_source_at.is_none_or(|at| now.saturating_duration_since(at) >= FALSE_SOURCE_PAUSE)
    }
}

/// Each proxy appends whom it heard from, so all before the last stranger is that stranger's own word.
fn forwarded_for(headers: &HeaderMap, is_proxy: impl Fn(IpAddr) -> bool) -> Option<IpAddr> {
    let lines = headers.get_all(FORWARDED_FOR).into_iter();
    for hop in lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b',')).rev() {
        let hop = str::from_utf8(hop).ok()?.trim();
        let ip: IpAddr = hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()?;
        let ip = ip.to_canonical();
        if !is_proxy(ip) {
            return (!ip.is_loopback()).then_some(ip);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderName;

    use super::*;

    fn headers(name: &'static str, lines: &[&str]) -> HeaderMap {
        lines.iter().map(|line| (HeaderName::from_static(name), line.parse().unwrap())).collect()
    }

    #[test]
    fn a_forwarded_address_is_believed_only_from_a_named_proxy() {
        let named = ["127.0.0.1", "10.0.0.0/8"].map(|text| Proxy::try_from(text.to_owned()).unwrap());
        for (peer, proxies, lines, address) in [
            ("127.0.0.1:7", &named[..], &["192.0.2.1"][..], "192.0.2.1:0"),
            ("[::ffff:127.0.0.1]:7", &named, &["198.51.100.1, 192.0.2.1:80", "10.1.1.1"], "192.0.2.1:0"),
            ("10.0.0.1:7", &named, &["127.0.0.1, 2001:db8::1"], "[2001:db8::1]:0"),
            ("10.0.0.1:7", &named, &["::1"], "0.0.0.0:0"),
            ("10.0.0.1:7", &named, &["192.0.2.1, nonsense"], "0.0.0.0:0"),
            ("10.0.0.1:7", &named, &[], "0.0.0.0:0"),
            ("192.0.2.9:7", &named, &["192.0.2.1"], "192.0.2.9:7"),
            ("127.0.0.1:7", &[], &["192.0.2.1"], "0.0.0.0:0"),
            ("127.0.0.1:7", &[], &[], "0.0.0.0:0"),
        ] {
            let headers = headers(FORWARDED_FOR, lines);
            let found = Clients::default().address(peer.parse().unwrap(), &headers, proxies, Instant::now());
            assert_eq!(found.to_string(), address, "{peer} with {lines:?}");
        }
    }

    #[test]
    fn only_a_client_that_knows_its_port_is_local_and_guessing_it_does_not_pay() {
        let (clients, peer, start) = (Clients::default(), "127.0.0.1:7".parse().unwrap(), Instant::now());
        let address = |stated, now| clients.address(peer, &headers(SOURCE_HEADER, &[stated]), &[], now);
        assert_eq!(address("127.0.0.1:7", start), peer);
        assert_eq!([address("127.0.0.1:8", start), address("127.0.0.1:7", start)], [UNKNOWN; 2]);
        assert_eq!(address("127.0.0.1:7", start + FALSE_SOURCE_PAUSE), peer);
    }
}

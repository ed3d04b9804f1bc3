//! Where the server can be reached.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, OnceLock};

use coldflame_protocol::message::Destination;
use coldflame_protocol::message::websocket::binding_text;

use super::Certificates;
use super::certificates::sha256;
use crate::settings::LiveSettings;

/// What the server tells of itself to those who would join.
#[derive(Clone)]
pub(crate) struct ServerInfo {
    /// The UDP socket's.
    pub(crate) address: SocketAddr,
    /// The listener's at which players get the page: the public one, or else the operator's.
    pub(crate) page_address: SocketAddr,
    pub(crate) page_has_tls: bool,
    pub(crate) certificates: Arc<Certificates>,
    pub(crate) settings: LiveSettings,
    /// The host and port at which an orchestrator has put the server, once it has said.
    pub(crate) assigned: Arc<OnceLock<(String, u16)>>,
}

impl ServerInfo {
    /// The host and the port that players dial. There is no host if only they can know it.
    pub(crate) fn public_address(&self) -> (Option<String>, u32) {
        let network = &self.settings.get().network;
        let (assigned_host, assigned_port) = self.assigned.get().cloned().unzip();
        let host = Some(network.public_host.clone()).filter(|host| !host.is_empty()).or(assigned_host);
        let port = Some(network.public_port.0).filter(|port| *port != 0);
        (host, port.unwrap_or(assigned_port.unwrap_or(self.address.port()).into()))
    }

    /// How the other worlds of a cluster send a client here.
    pub(crate) fn destination(&self) -> anyhow::Result<Destination> {
        let (cluster, (host, port), ip) = (&self.settings.get().cluster, self.public_address(), self.address.ip());
        let address = match host.or_else(|| (!ip.is_unspecified()).then(|| ip.to_string())).unwrap_or_default() {
            _ if !cluster.address.is_empty() => cluster.address.clone(),
            host => format!("{}:{port}", bracketed(&host)),
        };
        let certificate_hash = self.certificates.browser_hash(time::OffsetDateTime::now_utc())?;
        let mut destination =
            Destination::new(cluster.world.clone(), address, self.certificates.fingerprint(), certificate_hash);
        destination.page = self.named_link().unwrap_or_else(|| format!(":{}", self.page_address.port()));
        Ok(destination)
    }

    /// The link to share with players.
    pub(crate) fn link(&self) -> String {
        self.named_link().unwrap_or_else(|| {
            let bound = Some(self.page_address.ip()).filter(|ip| !ip.is_unspecified());
            let ip = bound.or_else(outward_address).unwrap_or(Ipv4Addr::LOCALHOST.into());
            self.link_at(&ip.to_string())
        })
    }

    /// The page's address, if the settings say what the server is called.
    pub(crate) fn named_link(&self) -> Option<String> {
        match &self.settings.get().http.public_url.0 {
            Some(url) => Some(url.to_string()),
            None => self.host_names().first().map(|host| self.link_at(host)),
        }
    }

    fn link_at(&self, host: &str) -> String {
        let (scheme, usual_port) = if self.page_has_tls { ("https", 443) } else { ("http", 80) };
        match self.page_address.port() {
            port if port == usual_port => format!("{scheme}://{}/", bracketed(host)),
            port => format!("{scheme}://{}:{port}/", bracketed(host)),
        }
    }

    /// The names under which players reach this machine's own ports.
    fn host_names(&self) -> Vec<String> {
        let settings = self.settings.get();
        let in_cluster = settings.cluster.address.rsplit_once(':').map(|(host, _)| host.to_owned());
        let names = [Some(settings.http.domain.clone()), in_cluster, self.public_address().0];
        names.into_iter().flatten().filter(|name| !name.is_empty()).collect()
    }

    /// What a join may be signed for on a WebSocket that has arrived at `local`. The request's `Host` is no guide: a
    /// server that passed on another's join would write its own name there.
    pub(super) fn page_bindings(&self, local: SocketAddr) -> Vec<[u8; 32]> {
        let (settings, ip) = (self.settings.get(), local.ip().to_canonical());
        let mut hosts = self.host_names();
        hosts.push(ip.to_string());
        hosts.extend(ip.is_loopback().then(|| "localhost".to_owned()));
        let mut texts = Vec::from_iter(hosts.iter().map(|host| binding_text(&bracketed(host), local.port())));
        if let Some(url) = &settings.http.public_url.0 {
            let usual_port = if url.scheme_str() == Some("https") { 443 } else { 80 };
            texts.insert(0, binding_text(url.host().unwrap_or_default(), url.port_u16().unwrap_or(usual_port)));
        }
        if !settings.http.domain.is_empty() {
            texts.push(binding_text(&settings.http.domain, 443));
        }
        texts.iter().map(|text| sha256(text.as_bytes())).collect()
    }
}

fn bracketed(host: &str) -> String {
    if host.parse::<Ipv6Addr>().is_ok() { format!("[{host}]") } else { host.to_owned() }
}

/// This machine's address on the network of its default route. Connecting a UDP socket only looks the route up, and
/// sends nothing.
fn outward_address() -> Option<IpAddr> {
    const FOR_DOCUMENTATION: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((FOR_DOCUMENTATION, 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

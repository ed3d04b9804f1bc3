//! QUIC and WebTransport on one UDP port: accepting connections, and a task for each.

pub(crate) mod access;
mod acknowledgements;
mod certificates;
mod chat;
pub(crate) mod community;
mod connection_ids;
mod control;
mod endpoint;
mod frames;
mod gauge;
mod guests;
mod handshake;
mod idle;
mod occupancy;
mod refusals;
mod session;

use std::net::{Ipv6Addr, SocketAddr};
use std::sync::{Arc, OnceLock};

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_protocol::message::Destination;
use quinn::{Endpoint, ServerConfig};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use self::access::Gate;
pub(crate) use self::certificates::Certificates;
pub(crate) use self::chat::{ChatCommand, ChatCommands};
pub use self::endpoint::transport_config;
pub(crate) use self::endpoint::{bind, cannot_listen, open_endpoint};
pub(crate) use self::guests::forget_guests;
pub(crate) use self::idle::dismiss_idle;
pub(crate) use self::occupancy::Occupancy;
use self::occupancy::{Place, network};
use self::refusals::RefusalLog;
use crate::limits::{
    CONNECTIONS_NETWORK_SHARE, HANDSHAKES_BEFORE_VALIDATION, HANDSHAKES_MAX, HANDSHAKES_PER_NETWORK_MAX,
};
use crate::settings::LiveSettings;
use crate::tick::TickHandle;

/// What the server tells of itself to those who would join.
#[derive(Clone)]
pub(crate) struct ServerInfo {
    pub(crate) address: SocketAddr,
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
            host if host.parse::<Ipv6Addr>().is_ok() => format!("[{host}]:{port}"),
            host => format!("{host}:{port}"),
        };
        let certificate_hash = self.certificates.browser_hash(time::OffsetDateTime::now_utc())?;
        Ok(Destination::new(cluster.world.clone(), address, self.certificates.fingerprint(), certificate_hash))
    }
}

/// What a connection needs to let a player in.
struct Reception {
    quic: ServerConfig,
    info: ServerInfo,
    gate: Arc<Gate>,
    tick: TickHandle,
    commands: ChatCommands,
    refusals: RefusalLog,
}

/// The connection has ended from the other side, so there is nobody to tell.
fn gone<E>(_: E) -> Goodbye {
    Goodbye::new(CloseReason::Left, "")
}

/// A connection's share of the limits on handshakes, which it gives back once it is in.
struct Handshake {
    _of_all: OwnedSemaphorePermit,
    _of_its_network: Place,
}

/// Accepts connections until the endpoint is closed.
pub(crate) async fn accept(
    (endpoint, quic): (Endpoint, ServerConfig),
    info: ServerInfo,
    gate: Arc<Gate>,
    tick: TickHandle,
    commands: ChatCommands,
) {
    let reception = Arc::new(Reception { quic, info, gate, tick, commands, refusals: RefusalLog::default() });
    let (handshakes, by_network) = (Arc::new(Semaphore::new(HANDSHAKES_MAX)), Occupancy::default());
    let (connections, connections_by_network) = (Occupancy::default(), Occupancy::default());
    while let Some(incoming) = endpoint.accept().await {
        let address = incoming.remote_address().ip().to_canonical();
        let limit = reception.info.settings.get().network.connections_per_address.0 as usize;
        let network_limit = limit * CONNECTIONS_NETWORK_SHARE;
        // A forged source must not be able to use up the server's handshakes, nor the places of the address that it names.
        let is_pressed = HANDSHAKES_MAX - handshakes.available_permits() >= HANDSHAKES_BEFORE_VALIDATION
            || connections.count(address) >= limit.div_ceil(2)
            || connections_by_network.count(network(address)) >= network_limit / 2;
        if is_pressed && !incoming.remote_address_validated() {
            incoming.retry().ok();
            continue;
        }
        let handshake = (Arc::clone(&handshakes).try_acquire_owned().ok())
            .zip(by_network.enter(network(address), HANDSHAKES_PER_NETWORK_MAX.max(limit)))
            .map(|(_of_all, _of_its_network)| Handshake { _of_all, _of_its_network });
        let places =
            connections.enter(address, limit).zip(connections_by_network.enter(network(address), network_limit));
        match handshake.zip(places) {
            Some((handshake, places)) if !reception.tick.is_stopping() => {
                tokio::spawn(session::serve(incoming, Arc::clone(&reception), handshake, places.into()));
            }
            // Costs no cryptography, and so can give no more of a reason than QUIC's `CONNECTION_REFUSED`.
            _ => {
                reception.refusals.note(incoming.remote_address(), CloseReason::Busy);
                reception.tick.metrics().count_close(CloseReason::Busy);
                incoming.refuse();
            }
        }
    }
}

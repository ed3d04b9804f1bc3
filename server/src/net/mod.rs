//! QUIC and WebTransport on one UDP port: accepting connections, and a task for each.

pub(crate) mod access;
mod certificates;
mod connection_ids;
mod control;
mod endpoint;
mod frames;
mod handshake;
mod occupancy;
mod session;

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use quinn::Endpoint;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use self::access::Gate;
pub(crate) use self::certificates::Certificates;
pub use self::endpoint::transport_config;
pub(crate) use self::endpoint::{bind, cannot_listen, open_endpoint};
pub(crate) use self::occupancy::{Occupancy, neighbourhood};
use self::occupancy::{Place, network};
use crate::limits::{HANDSHAKES_BEFORE_VALIDATION, HANDSHAKES_MAX, HANDSHAKES_PER_NETWORK_MAX};
use crate::rate::Allowance;
use crate::settings::LiveSettings;
use crate::tick::TickHandle;

/// What the server tells of itself to those who would join.
#[derive(Clone)]
pub(crate) struct ServerInfo {
    pub(crate) address: SocketAddr,
    pub(crate) certificates: Arc<Certificates>,
    pub(crate) settings: LiveSettings,
    /// The preset that the world was made from.
    pub(crate) preset: String,
    /// The host and port at which an orchestrator has put the server, once it has said.
    pub(crate) assigned: Arc<OnceLock<(String, u16)>>,
}

/// What a connection needs to let a player in.
struct Reception {
    info: ServerInfo,
    gate: Arc<Gate>,
    tick: TickHandle,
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
pub(crate) async fn accept(endpoint: Endpoint, info: ServerInfo, gate: Arc<Gate>, tick: TickHandle) {
    let reception = Arc::new(Reception { info, gate, tick });
    let (handshakes, by_network) = (Arc::new(Semaphore::new(HANDSHAKES_MAX)), Occupancy::default());
    let (connections, mut log_lines) = (Occupancy::default(), Allowance::new(1, 5, Instant::now()));
    while let Some(incoming) = endpoint.accept().await {
        let address = incoming.remote_address().ip().to_canonical();
        let limit = reception.info.settings.get().network.connections_per_address.0 as usize;
        // A forged source must not be able to use up the server's handshakes, nor the places of the address that it names.
        let is_pressed = HANDSHAKES_MAX - handshakes.available_permits() >= HANDSHAKES_BEFORE_VALIDATION
            || connections.count(address) >= limit.div_ceil(2);
        if is_pressed && !incoming.remote_address_validated() {
            incoming.retry().ok();
            continue;
        }
        let handshake = (Arc::clone(&handshakes).try_acquire_owned().ok())
            .zip(by_network.enter(network(address), HANDSHAKES_PER_NETWORK_MAX.max(limit)))
            .map(|(_of_all, _of_its_network)| Handshake { _of_all, _of_its_network });
        match handshake.zip(connections.enter(address, limit)) {
            Some((handshake, place)) if !reception.tick.is_stopping() => {
                tokio::spawn(session::serve(incoming, Arc::clone(&reception), handshake, place));
            }
            // Costs no cryptography, and so can give no more of a reason than QUIC's `CONNECTION_REFUSED`.
            _ => {
                if log_lines.spend(Instant::now()) {
                    tracing::info!(%address, reason = CloseReason::Busy.name(), "a client did not get in");
                }
                reception.tick.metrics().count_close(CloseReason::Busy);
                incoming.refuse();
            }
        }
    }
}

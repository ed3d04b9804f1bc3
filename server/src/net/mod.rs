//! QUIC and WebTransport on one UDP port: accepting connections, and a task for each.

mod certificates;
mod control;
mod endpoint;
mod frames;
mod handshake;
mod link;
mod occupancy;
mod rate;
mod session;

use std::sync::Arc;

use coldflame_protocol::CloseReason;
use quinn::{Endpoint, Incoming};
use tokio::sync::Semaphore;

pub(crate) use self::certificates::Certificates;
pub use self::endpoint::transport_config;
pub(crate) use self::endpoint::{bind, open_endpoint};
pub(crate) use self::link::{Goodbye, Link};
use self::occupancy::Occupancy;
pub(crate) use self::occupancy::neighbourhood;
use crate::limits::{HANDSHAKES_BEFORE_VALIDATION, HANDSHAKES_MAX};
use crate::server::Server;

/// Accepts connections until the endpoint is closed.
pub(crate) async fn accept(endpoint: Endpoint, server: Arc<Server>) {
    let (handshakes, occupancy) = (Arc::new(Semaphore::new(HANDSHAKES_MAX)), Occupancy::default());
    while let Some(incoming) = endpoint.accept().await {
        let address = incoming.remote_address().ip();
        let limit = server.settings().network.connections_per_address.0 as usize;
        // A forged source must not be able to use up the server's handshakes, nor the places of the address that it names.
        let is_pressed = HANDSHAKES_MAX - handshakes.available_permits() >= HANDSHAKES_BEFORE_VALIDATION
            || occupancy.count(address) >= limit.div_ceil(2);
        if is_pressed && !incoming.remote_address_validated() {
            incoming.retry().ok();
            continue;
        }
        match (Arc::clone(&handshakes).try_acquire_owned(), occupancy.enter(address, limit)) {
            (Ok(handshake), Some(place)) if !server.is_stopping() => {
                tokio::spawn(session::serve(incoming, Arc::clone(&server), handshake, place));
            }
            _ => refuse(incoming, &server),
        }
    }
}

/// Costs no cryptography, and so can give no more of a reason than QUIC's `CONNECTION_REFUSED`.
fn refuse(incoming: Incoming, server: &Server) {
    tracing::debug!(address = %incoming.remote_address(), "refused a connection: too many from there, or at once");
    server.metrics.count_close(CloseReason::Busy);
    incoming.refuse();
}

//! QUIC and WebTransport on one UDP port: accepting connections, and a task that drives each.

mod acknowledgements;
mod connection_ids;
mod endpoint;
mod gauge;
mod streams;

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use coldflame_sim::text::printable;
use quinn::{Endpoint, Incoming, ServerConfig};
use tokio::time::timeout_at;
use tracing::debug;
use web_transport_quinn::Session;

pub use self::endpoint::transport_config;
pub(crate) use self::endpoint::{bind, cannot_listen, open_endpoint};
use self::streams::Streams;
use super::alarm::Alarm;
use super::connection::{Connection, Next, too_slow};
use super::reception::{Places, Reception};
use super::visit::{Traffic, Visit};
use crate::limits::{HANDSHAKE_TIMEOUT, SEND_WINDOW_BYTES};
use crate::tick::Readings;

/// How many congestion windows QUIC may hold: one on the way, and enough behind it for that to double.
const SEND_WINDOW_FACTOR: u64 = 3;

/// Accepts connections until the endpoint is closed.
pub(crate) async fn accept(endpoint: Endpoint, config: ServerConfig, reception: Arc<Reception>) {
    while let Some(incoming) = endpoint.accept().await {
        let address = incoming.remote_address();
        if reception.is_pressed(address.ip()) && !incoming.remote_address_validated() {
            incoming.retry().ok();
        } else if let Some(places) = reception.enter(address) {
            let readings = Arc::new(Readings::new());
            let config = endpoint::gauged(&config, Arc::clone(&readings));
            tokio::spawn(serve(incoming, config, readings, Arc::clone(&reception), places));
        } else {
            // Costs no cryptography, and so can give no more of a reason than QUIC's `CONNECTION_REFUSED`.
            incoming.refuse();
        }
    }
}

async fn serve(
    incoming: Incoming,
    config: Arc<ServerConfig>,
    readings: Arc<Readings>,
    reception: Arc<Reception>,
    places: Places,
) {
    let (address, began) = (incoming.remote_address(), Instant::now());
    // Boxed, so that a session does not carry the handshake's memory for all its life.
    let session = match timeout_at((began + HANDSHAKE_TIMEOUT).into(), Box::pin(open_session(incoming, config))).await {
        Ok(Ok(session)) => session,
        Ok(Err(error)) => return debug!(%address, error = printable(&error.to_string()), "a QUIC handshake failed"),
        Err(_) => return reception.note_refusal(address, too_slow().reason),
    };
    let waker = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
    let mut connection = Connection::new(Visit::new(reception, places, address, readings, waker.clone()), began);
    let (mut streams, mut alarm) = (Streams::new(session.clone(), waker), Alarm::default());
    let goodbye = poll_fn(|context| {
        let now = Instant::now();
        let next = connection.drive(&mut streams, now);
        if connection.backend.wants_sample(now) {
            sample(&session, &mut connection.backend, now);
        }
        match next {
            Next::Wait(deadline) => alarm.ring_by(deadline, context),
            Next::Close(goodbye) => return Poll::Ready(goodbye),
        }
        Poll::Pending
    })
    .await;
    sample(&session, &mut connection.backend, Instant::now());
    session.close(u8::from(goodbye.reason).into(), goodbye.text.as_bytes());
}

/// Gives native clients and browsers the same face.
async fn open_session(incoming: Incoming, config: Arc<ServerConfig>) -> anyhow::Result<Session> {
    let connection = incoming.accept_with(config)?.await?;
    let handshake =
        connection.handshake_data().and_then(|data| data.downcast::<quinn::crypto::rustls::HandshakeData>().ok());
    if handshake.is_some_and(|data| data.protocol.as_deref() == Some(web_transport_quinn::ALPN.as_bytes())) {
        return Ok(web_transport_quinn::Request::accept(connection).await?.ok().await?);
    }
    Ok(Session::raw(connection))
}

fn sample(quic: &quinn::Connection, visit: &mut Visit, now: Instant) {
    let stats = quic.stats();
    let traffic = Traffic {
        bytes_sent: stats.udp_tx.bytes,
        bytes_received: stats.udp_rx.bytes,
        packets_sent: stats.path.sent_packets,
        packets_lost: stats.path.lost_packets,
    };
    visit.sample(quic.remote_address(), stats.path.rtt, traffic, now);
    // What QUIC cannot send soon has to wait in the host, which then knows that the link is behind.
    quic.set_send_window((SEND_WINDOW_FACTOR * stats.path.cwnd).min(SEND_WINDOW_BYTES));
}

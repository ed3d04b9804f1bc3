//! QUIC's settings. quinn's defaults suit file transfer, so each one is set.

use std::sync::Arc;
use std::time::Duration;

use coldflame_protocol::limits::IDLE_TIMEOUT;
use quinn_proto::crypto::rustls::QuicServerConfig;
use quinn_proto::{AckFrequencyConfig, Endpoint, EndpointConfig, ServerConfig, TransportConfig};
use ring::hmac;
use rustls::server::ResolvesServerCert;

use super::acknowledgements::Unhurried;
use super::connection_ids::MarkedIds;
use super::gauge::Gauges;
use super::webtransport;
use crate::limits::{
    ACK_DELAY, BIDIRECTIONAL_STREAMS_MAX, DATAGRAM_BUFFER_BYTES, HANDSHAKES_MAX, RECEIVE_WINDOW_BYTES,
    SEND_WINDOW_BYTES, UNIDIRECTIONAL_STREAMS_MAX,
};
use crate::net::certificates::provider;
use crate::tick::Readings;

/// The settings of every connection.
fn transport_config() -> TransportConfig {
    // A client's acknowledgements are half of all packets unless it is asked to save them up.
    let mut acknowledgements = AckFrequencyConfig::default();
    acknowledgements
        .ack_eliciting_threshold(4u8.into())
        .max_ack_delay(Some(ACK_DELAY))
        .reordering_threshold(2u8.into());
    let mut transport = TransportConfig::default();
    transport
        .initial_rtt(Duration::from_millis(100))
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        // Heartbeats keep a player's connection alive, and nothing should keep any other.
        .keep_alive_interval(None)
        .max_concurrent_bidi_streams(BIDIRECTIONAL_STREAMS_MAX.into())
        .max_concurrent_uni_streams(UNIDIRECTIONAL_STREAMS_MAX.into())
        .stream_receive_window(RECEIVE_WINDOW_BYTES.into())
        .receive_window((2 * RECEIVE_WINDOW_BYTES).into())
        .send_window(SEND_WINDOW_BYTES)
        // Clients send no datagrams, but WebTransport is only spoken with an end that takes them.
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER_BYTES))
        .datagram_send_buffer_size(DATAGRAM_BUFFER_BYTES)
        // Frames are small, and a lost probe would make a link look lossy.
        .mtu_discovery_config(None)
        .ack_frequency_config(Some(acknowledgements));
    transport
}

/// What all the loops of a server share.
#[derive(Clone)]
pub struct QuicSettings {
    /// What a connection starts from.
    pub server: ServerConfig,
    /// For the simulator, which has to make the same choices again.
    pub seed: Option<[u8; 32]>,
    restart_key: hmac::Key,
}

impl QuicSettings {
    /// `restart_key` outlives the process, so that a new one can tell the old one's clients at once that it has gone.
    pub fn new(certificates: Arc<dyn ResolvesServerCert>, restart_key: &[u8]) -> anyhow::Result<Self> {
        let mut tls = rustls::ServerConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_no_client_auth()
            .with_cert_resolver(certificates);
        tls.alpn_protocols = vec![coldflame_protocol::ALPN.to_vec(), webtransport::ALPN.to_vec()];
        // A resumed session shows no certificate, and a join is bound to one.
        tls.send_tls13_tickets = 0;
        let mut server = ServerConfig::with_crypto(Arc::new(Unhurried(Arc::new(QuicServerConfig::try_from(tls)?))));
        server
            .transport_config(Arc::new(transport_config()))
            // The limit on handshakes refuses first, which tells the client.
            .max_incoming(HANDSHAKES_MAX + 1)
            .incoming_buffer_size(RECEIVE_WINDOW_BYTES.into())
            .incoming_buffer_size_total(u64::from(RECEIVE_WINDOW_BYTES) * HANDSHAKES_MAX as u64);
        Ok(Self { server, seed: None, restart_key: hmac::Key::new(hmac::HMAC_SHA256, restart_key) })
    }

    /// The endpoint of the loop at `index` of `count`.
    pub(super) fn endpoint(&self, index: usize, count: usize) -> Endpoint {
        let ids = MarkedIds::new(&self.restart_key, index, count);
        let mut endpoint = EndpointConfig::new(Arc::new(self.restart_key.clone()));
        endpoint
            .cid_generator(move || Box::new(ids.clone()))
            // By default only 50 clients a second would hear of a restart. A reset is smaller than what prompts it.
            .min_reset_interval(Duration::ZERO);
        Endpoint::new(Arc::new(endpoint), Some(Arc::new(self.server.clone())), false, self.seed)
    }

    /// A copy for one connection, whose link is to be measured.
    pub(super) fn gauged(&self, readings: Arc<Readings>) -> Arc<ServerConfig> {
        let (mut server, mut transport) = (self.server.clone(), transport_config());
        transport.congestion_controller_factory(Arc::new(Gauges(readings)));
        server.transport_config(Arc::new(transport));
        Arc::new(server)
    }
}

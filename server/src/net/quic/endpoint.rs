//! The UDP socket and QUIC's settings. quinn's defaults suit file transfer, so each one is set.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use coldflame_protocol::limits::IDLE_TIMEOUT;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{AckFrequencyConfig, Endpoint, EndpointConfig, ServerConfig, TokioRuntime, TransportConfig};
use ring::hmac;
use socket2::{Domain, Protocol, Socket, Type};

use super::acknowledgements::Unhurried;
use super::connection_ids::MarkedIds;
use super::gauge::Gauges;
use crate::limits::{
    ACK_DELAY, BIDIRECTIONAL_STREAMS_MAX, DATAGRAM_BUFFER_BYTES, HANDSHAKES_MAX, RECEIVE_WINDOW_BYTES,
    SEND_WINDOW_BYTES, SOCKET_BUFFER_BYTES, UNIDIRECTIONAL_STREAMS_MAX,
};
use crate::net::certificates::{Certificates, provider};
use crate::tick::Readings;

/// Binds the game's port. `[::]` means IPv4 too, and only IPv4 on a machine without IPv6.
pub(crate) fn bind(address: SocketAddr) -> anyhow::Result<UdpSocket> {
    let is_everywhere = address.is_ipv6() && address.ip().is_unspecified();
    let bound = match bind_exactly(address) {
        Err(error) if is_everywhere && error.kind() != ErrorKind::AddrInUse => {
            bind_exactly((Ipv4Addr::UNSPECIFIED, address.port()).into())
        }
        bound => bound,
    };
    bound.map_err(|error| cannot_listen("UDP", address, "--listen", &error))
}

/// Says why a port cannot be had, and which `option` chooses another.
pub(crate) fn cannot_listen(protocol: &str, address: SocketAddr, option: &str, error: &io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "{protocol} port {} is already in use; stop what has it (another Coldflame?) or choose another with {option}",
            address.port()
        ),
        _ => anyhow!("cannot listen on {address} ({protocol}): {error}; choose another address with {option}"),
    }
}

fn bind_exactly(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // Smaller buffers only mean more loss under load, so a refusal is no reason not to start.
    socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES).ok();
    socket.set_send_buffer_size(SOCKET_BUFFER_BYTES).ok();
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// The settings of every connection.
pub fn transport_config() -> TransportConfig {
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

/// A copy of the endpoint's settings, for one connection whose link is to be measured.
pub(super) fn gauged(config: &ServerConfig, readings: Arc<Readings>) -> Arc<ServerConfig> {
    let (mut config, mut transport) = (config.clone(), transport_config());
    transport.congestion_controller_factory(Arc::new(Gauges(readings)));
    config.transport_config(Arc::new(transport));
    Arc::new(config)
}

/// `restart_key` outlives the process, so that a new one can tell the old one's clients at once that it has gone.
pub(crate) fn open_endpoint(
    socket: UdpSocket,
    certificates: Arc<Certificates>,
    restart_key: &[u8],
) -> anyhow::Result<(Endpoint, ServerConfig)> {
    let mut tls = rustls::ServerConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    tls.alpn_protocols = vec![coldflame_protocol::ALPN.to_vec(), web_transport_quinn::ALPN.as_bytes().to_vec()];
    // A resumed session shows no certificate, and a join is bound to one.
    tls.send_tls13_tickets = 0;
    let mut server = ServerConfig::with_crypto(Arc::new(Unhurried(Arc::new(QuicServerConfig::try_from(tls)?))));
    server
        .transport_config(Arc::new(transport_config()))
        .max_incoming(HANDSHAKES_MAX)
        .incoming_buffer_size(RECEIVE_WINDOW_BYTES.into())
        .incoming_buffer_size_total(u64::from(RECEIVE_WINDOW_BYTES) * HANDSHAKES_MAX as u64);

    let reset_key = hmac::Key::new(hmac::HMAC_SHA256, restart_key);
    let ids = MarkedIds::new(&reset_key);
    let mut endpoint = EndpointConfig::new(Arc::new(reset_key));
    endpoint
        .cid_generator(move || Box::new(ids.clone()))
        // By default only 50 clients a second would hear of a restart. A reset is smaller than what prompts it.
        .min_reset_interval(Duration::ZERO);
    let opened = Endpoint::new(endpoint, Some(server.clone()), socket, Arc::new(TokioRuntime));
    Ok((opened.context("cannot start QUIC")?, server))
}

//! From an address to a QUIC connection with the right server.

use std::net::SocketAddr;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use coldflame_protocol::ALPN;
use coldflame_protocol::limits::IDLE_TIMEOUT;
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{AckFrequencyConfig, ClientConfig, TransportConfig};
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, PeerIncompatible, SignatureScheme};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::limits::{
    ADDRESS_STAGGER, ANSWER_TIMEOUT, KEEP_ALIVE, SMALL_BUFFER_BYTES, STREAM_WINDOW_BYTES, VIEW_STREAMS,
};
use crate::line::Line;
use crate::transport::{Carrier, ControlReceiver, ControlSender, Dialled, Dialler, Views};
use crate::{Error, Fingerprint};

/// One key exchange keeps the first flight in one packet, and the handshake cheap for the server.
#[expect(deprecated, reason = "a post-quantum key exchange would triple the cost of a join")]
pub(crate) static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(CryptoProvider { kx_groups: vec![ring::kx_group::X25519], ..ring::default_provider() }));

static TRANSPORT: LazyLock<Arc<TransportConfig>> = LazyLock::new(|| {
    // The server's acknowledgements can wait for a frame to ride on, except when they would reveal a loss.
    let mut acknowledgements = AckFrequencyConfig::default();
    acknowledgements
        .ack_eliciting_threshold(8u8.into())
        .max_ack_delay(Some(Duration::from_millis(70)))
        .reordering_threshold(1u8.into());
    let mut transport = TransportConfig::default();
    transport
        .initial_rtt(Duration::from_millis(100))
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_concurrent_bidi_streams(0u8.into())
        .max_concurrent_uni_streams(VIEW_STREAMS.into())
        .stream_receive_window(STREAM_WINDOW_BYTES.into())
        .receive_window((STREAM_WINDOW_BYTES * VIEW_STREAMS).into())
        .send_window(SMALL_BUFFER_BYTES as u64)
        .datagram_receive_buffer_size(Some(SMALL_BUFFER_BYTES))
        .datagram_send_buffer_size(0)
        .mtu_discovery_config(None)
        .ack_frequency_config(Some(acknowledgements));
    Arc::new(transport)
});

/// The settings of every connection.
pub fn transport_config() -> Arc<TransportConfig> {
    TRANSPORT.clone()
}

/// Races the name's addresses, since a host may well have one that does not work.
pub(crate) async fn dial(dialler: Dialler) -> Result<Dialled, Error> {
    let race = async {
        let mut attempts = JoinSet::new();
        for (place, server) in (0..).zip(dialler.address.resolve().await?) {
            let dialler = dialler.clone();
            attempts.spawn(async move {
                sleep(ADDRESS_STAGGER * place).await;
                dial_one(&dialler, server).await
            });
        }
        let mut failure = dialler.address.unreachable("the name has no address");
        while let Some(Ok(result)) = attempts.join_next().await {
            match result {
                Err(error) if error.is_temporary() => failure = error,
                decided => return decided,
            }
        }
        Err(failure)
    };
    timeout(ANSWER_TIMEOUT, race).await.map_err(|_| Error::NoAnswer { address: dialler.address.to_string() })?
}

async fn dial_one(dialler: &Dialler, server: SocketAddr) -> Result<Dialled, Error> {
    let verifier =
        Arc::new(Verifier { pinned: dialler.pin.as_ref().map(|pin| pin.fingerprint), found: OnceLock::new() });
    let line = Line::new(client_config(verifier.clone()), server, dialler.link.clone());
    let line = line.map_err(|error| dialler.address.unreachable(error))?;
    let connected = line.connect().await;
    if let (Some(pin), Some(&found)) = (&dialler.pin, verifier.found.get()) {
        pin.check(&dialler.address, found)?;
    }
    connected?;
    let fingerprint = *verifier.found.get().ok_or_else(|| Error::Protocol("it showed no certificate".into()))?;
    Ok(Dialled {
        send: ControlSender::Quic(line.clone()),
        receive: ControlReceiver::Quic(line.clone()),
        views: Views::Quic(line.clone()),
        carrier: Carrier::Quic(line),
        fingerprint,
        binding: fingerprint.0,
    })
}

fn client_config(verifier: Arc<Verifier>) -> ClientConfig {
    let mut tls = rustls::ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect("ring has TLS 1.3")
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    // A resumed session shows no certificate, and a join is bound to one.
    tls.resumption = Resumption::disabled();
    let mut config =
        ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).expect("ring has QUIC's initial cipher")));
    config.transport_config(transport_config());
    config
}

/// Trusts a key rather than a name or an authority. The handshake's signature proves that the server holds it.
#[derive(Debug)]
struct Verifier {
    pinned: Option<Fingerprint>,
    found: OnceLock<Fingerprint>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let certificate = webpki::EndEntityCert::try_from(certificate).map_err(|_| CertificateError::BadEncoding)?;
        let found = Fingerprint::of(&certificate.subject_public_key_info());
        if self.found.set(found).is_err() || self.pinned.is_some_and(|pinned| pinned != found) {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &PROVIDER.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

//! A client that speaks QUIC properly, and Coldflame's protocol as badly as a test likes.

use std::sync::Arc;

use coldflame_protocol::message::{ClientMessage, Join, MessageBuffer, ServerMessage, join_statement, preamble};
use coldflame_protocol::{ALPN, CloseReason, VERSION};
use coldflame_tests::{Server, Setup};
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Connection, ConnectionError, Endpoint, RecvStream, SendStream, TransportConfig};
use ring::signature::{Ed25519KeyPair, KeyPair};

/// All that a raw client takes from the server without reading it.
pub const WINDOW_BYTES: u32 = 8 * 1024;

/// The way to one server that a test has started.
#[derive(Clone)]
pub struct Door {
    config: ClientConfig,
    pub address: std::net::SocketAddr,
    fingerprint: [u8; 32],
}

impl Door {
    /// Starts the server with a certificate that the door trusts.
    pub fn start(setup: Setup) -> (Server, Self) {
        let own = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
        let setup = setup.file("cert.pem", own.cert.pem()).file("key.pem", own.signing_key.serialize_pem());
        let server = setup.set("network.certificate_file", "cert.pem").set("network.key_file", "key.pem").start();

        let mut roots = rustls::RootCertStore::empty();
        roots.add(own.cert.der().clone()).unwrap();
        #[expect(deprecated, reason = "it is the provider that the product uses")]
        let tls = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let mut tls =
            tls.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth();
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let (mut config, mut transport) =
            (ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).unwrap())), TransportConfig::default());
        transport.receive_window(WINDOW_BYTES.into()).keep_alive_interval(Some(std::time::Duration::from_secs(1)));
        config.transport_config(Arc::new(transport));
        let fingerprint = hex::decode(&server.fingerprint).unwrap().try_into().unwrap();
        let door = Self { config, address: server.game, fingerprint };
        (server, door)
    }

    pub async fn connect(&self) -> Raw {
        // On a shared socket, hundreds of clients would overflow its buffer and lose each other's last packets.
        let endpoint = Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap();
        let connection = endpoint.connect_with(self.config.clone(), self.address, "localhost").unwrap().await.unwrap();
        let (send, receive) = connection.open_bi().await.unwrap();
        Raw { connection, send, receive, received: MessageBuffer::default() }
    }

    /// Gets as far as the challenge, and gives the right answer to it, unsent.
    pub async fn greet(&self, name: &str, password: &str) -> (Raw, Box<Join>) {
        let mut raw = self.connect().await;
        raw.write(&preamble(VERSION)).await;
        while raw.received.preamble().unwrap().is_none() {
            raw.read_more().await;
        }
        let ServerMessage::Challenge { nonce } = raw.read().await else { panic!("no challenge") };
        let key = Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap();
        let signature = key.sign(&join_statement(&self.fingerprint, &nonce, name));
        let (public_key, signature) = (key.public_key().as_ref(), signature.as_ref());
        let mut join = Join::new(name.into(), public_key.try_into().unwrap(), signature.try_into().unwrap());
        join.password = password.into();
        (raw, Box::new(join))
    }

    pub async fn join(&self, name: &str, password: &str) -> Raw {
        let (mut raw, join) = self.greet(name, password).await;
        raw.write(&encoded(&ClientMessage::Join(join))).await;
        let answer = raw.read().await;
        assert!(matches!(answer, ServerMessage::Welcome { .. }), "{answer:?}");
        raw
    }
}

pub struct Raw {
    pub connection: Connection,
    send: SendStream,
    receive: RecvStream,
    received: MessageBuffer,
}

impl Raw {
    /// Says whether the server is still listening.
    pub async fn write(&mut self, bytes: &[u8]) -> bool {
        self.send.write_all(bytes).await.is_ok()
    }

    async fn read_more(&mut self) {
        self.received.receive(&self.receive.read_chunk(usize::MAX, true).await.unwrap().unwrap().bytes);
    }

    async fn read(&mut self) -> ServerMessage {
        loop {
            match self.received.server_message().unwrap() {
                Some(message) => return message,
                None => self.read_more().await,
            }
        }
    }

    /// Waits until the server closes the connection, and gives its reason and its words.
    pub async fn closed(self) -> (CloseReason, String) {
        let ended = self.connection.closed().await;
        let ConnectionError::ApplicationClosed(close) = ended else { panic!("it gave no reason: {ended}") };
        (u8::try_from(close.error_code.into_inner()).unwrap().into(), String::from_utf8(close.reason.into()).unwrap())
    }
}

pub fn encoded(message: &ClientMessage) -> Vec<u8> {
    let mut bytes = Vec::new();
    message.encode(&mut bytes);
    bytes
}

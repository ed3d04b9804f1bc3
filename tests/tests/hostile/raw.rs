//! A client that speaks QUIC or WebSocket properly, and Coldflame's protocol as badly as a test likes.

use std::net::SocketAddr;
use std::sync::Arc;

use coldflame_protocol::message::websocket::{CLOSE_CODE_BASE, CONTROL, SOURCE_HEADER, binding_text};
use coldflame_protocol::message::{ClientMessage, Join, MessageBuffer, ServerMessage, join_statement, preamble};
use coldflame_protocol::{ALPN, CloseReason, VERSION};
use coldflame_tests::{Server, Setup};
use futures_util::{SinkExt, StreamExt};
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Connection, ConnectionError, Endpoint, RecvStream, SendStream, TransportConfig};
use ring::digest::{SHA256, digest};
use ring::signature::{Ed25519KeyPair, KeyPair};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::stubborn::Stubborn;

/// All that a raw client takes from the server without reading it.
pub const WINDOW_BYTES: u32 = 8 * 1024;

/// The secret of every raw client's key.
pub const SEED: [u8; 32] = [7; 32];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Quic,
    WebSocket,
}

/// The way to one server that a test has started.
#[derive(Clone)]
pub struct Door {
    config: ClientConfig,
    pub address: SocketAddr,
    pub page: SocketAddr,
    transport: Transport,
    /// What its joins are signed for.
    pub binding: [u8; 32],
    /// The headers of its requests for a WebSocket. With `None`, it shows that it is local.
    pub headers: Option<Vec<(&'static str, String)>>,
}

impl Door {
    /// Starts the server with a certificate that the door trusts.
    pub fn start(setup: Setup, over: Transport) -> (Server, Self) {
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
        let binding = match over {
            Transport::Quic => hex::decode(&server.fingerprint).unwrap(),
            Transport::WebSocket => {
                digest(&SHA256, binding_text("127.0.0.1", server.http.port()).as_bytes()).as_ref().into()
            }
        };
        let binding = binding.try_into().unwrap();
        let door = Self { config, address: server.game, page: server.http, transport: over, binding, headers: None };
        (server, door)
    }

    pub async fn connect(&self) -> Raw {
        let wire = if self.transport == Transport::Quic { self.connect_quic().await } else { self.upgrade().await };
        Raw { wire, received: MessageBuffer::default() }
    }

    async fn upgrade(&self) -> Wire {
        let stream = TcpStream::connect(self.page).await.unwrap();
        let mut request = format!("ws://{}/ws", self.page).into_client_request().unwrap();
        let local = vec![(SOURCE_HEADER, stream.local_addr().unwrap().to_string())];
        for (name, value) in self.headers.clone().unwrap_or(local) {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        Wire::WebSocket(Box::new(tokio_tungstenite::client_async(request, Stubborn::new(stream)).await.unwrap().0))
    }

    async fn connect_quic(&self) -> Wire {
        // On a shared socket, hundreds of clients would overflow its buffer and lose each other's last packets.
        let endpoint = Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap();
        let connection = endpoint.connect_with(self.config.clone(), self.address, "localhost").unwrap().await.unwrap();
        let (send, receive) = connection.open_bi().await.unwrap();
        Wire::Quic(connection, send, receive)
    }

    /// Gets as far as the challenge, and gives the right answer to it, unsent.
    pub async fn greet(&self, name: &str, password: &str) -> (Raw, Box<Join>) {
        let mut raw = self.connect().await;
        raw.write(&preamble(VERSION)).await;
        while raw.received.preamble().unwrap().is_none() {
            raw.read_more().await;
        }
        let ServerMessage::Challenge { nonce } = raw.read().await else { panic!("no challenge") };
        let key = Ed25519KeyPair::from_seed_unchecked(&SEED).unwrap();
        let signature = key.sign(&join_statement(&self.binding, &nonce, name));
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
    pub wire: Wire,
    received: MessageBuffer,
}

pub enum Wire {
    Quic(Connection, SendStream, RecvStream),
    WebSocket(Box<WebSocketStream<Stubborn>>),
}

impl Raw {
    /// Says whether the server is still listening.
    pub async fn write(&mut self, bytes: &[u8]) -> bool {
        match &mut self.wire {
            Wire::Quic(_, send, _) => send.write_all(bytes).await.is_ok(),
            Wire::WebSocket(socket) => {
                socket.send(Message::binary([&[CONTROL], bytes].concat())).await.is_ok() && socket.get_ref().is_open()
            }
        }
    }

    async fn read_more(&mut self) {
        match &mut self.wire {
            Wire::Quic(.., stream) => {
                self.received.receive(&stream.read_chunk(usize::MAX, true).await.unwrap().unwrap().bytes);
            }
            Wire::WebSocket(socket) => {
                if let Message::Binary(bytes) = socket.next().await.unwrap().unwrap() {
                    self.received.receive(bytes.strip_prefix(&[CONTROL]).unwrap_or_default());
                }
            }
        }
    }

    pub async fn read(&mut self) -> ServerMessage {
        loop {
            match self.received.server_message().unwrap() {
                Some(message) => return message,
                None => self.read_more().await,
            }
        }
    }

    /// Waits until the server closes the connection, and gives its reason and its words.
    pub async fn closed(self) -> (CloseReason, String) {
        let (code, text) = match self.wire {
            Wire::Quic(connection, ..) => {
                let ended = connection.closed().await;
                let ConnectionError::ApplicationClosed(close) = ended else { panic!("it gave no reason: {ended}") };
                (close.error_code.into_inner(), String::from_utf8(close.reason.into()).unwrap())
            }
            Wire::WebSocket(mut socket) => loop {
                match socket.next().await {
                    Some(Ok(Message::Close(Some(close)))) => {
                        break ((u16::from(close.code) - CLOSE_CODE_BASE).into(), close.reason.to_string());
                    }
                    Some(Ok(_)) => {}
                    ended => panic!("it gave no reason: {ended:?}"),
                }
            },
        };
        (u8::try_from(code).unwrap().into(), text)
    }
}

pub fn encoded(message: &ClientMessage) -> Vec<u8> {
    let mut bytes = Vec::new();
    message.encode(&mut bytes);
    bytes
}

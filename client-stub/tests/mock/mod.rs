//! A server that does only what a test tells it to, over real QUIC on loopback.

#![allow(dead_code, reason = "each test file uses a part")]

use std::sync::Arc;
use std::time::Duration;

use coldflame_stub::protocol::component::You;
use coldflame_stub::protocol::frame::{FrameBuilder, Record};
use coldflame_stub::protocol::message::{
    ClientMessage, Destination, Features, MessageBuffer, ServerMessage, join_statement, preamble,
};
use coldflame_stub::protocol::{ALPN, Checksum, Components, EntityId, Placement, PrefabId, VERSION, ViewHeader};
use coldflame_stub::{Client, Identity, Options};
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Connection, Endpoint, RecvStream, SendStream, ServerConfig};
use rcgen::{CertifiedKey, KeyPair, PublicKeyData};
use ring::signature::{ED25519, UnparsedPublicKey};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::SingleCertAndKey;

pub const PLAYER: EntityId = EntityId(1);

/// Fails a test that hangs.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), future).await.expect("it did not happen within a minute")
}

pub fn new_key() -> CertifiedKey<KeyPair> {
    rcgen::generate_simple_self_signed(["mock".to_owned()]).unwrap()
}

pub struct Mock {
    endpoint: Endpoint,
    binding: [u8; 32],
}

impl Mock {
    pub fn start() -> Self {
        let mut mock = Self { endpoint: Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap(), binding: [0; 32] };
        let key = new_key();
        mock.present(&key, &key.signing_key);
        mock
    }

    /// From now on it shows the certificate of `shown`, and signs handshakes with `signer`.
    #[expect(deprecated, reason = "the client offers no post-quantum key exchange either")]
    pub fn present(&mut self, shown: &CertifiedKey<KeyPair>, signer: &KeyPair) {
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let signer =
            provider.key_provider.load_private_key(PrivateKeyDer::Pkcs8(signer.serialize_der().into())).unwrap();
        let certified = rustls::sign::CertifiedKey::new(vec![shown.cert.der().clone()], signer);
        let mut tls = rustls::ServerConfig::builder_with_provider(provider)
            .with_protocol_versions(&[&rustls::version::TLS13])
            .unwrap()
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(certified)));
        tls.alpn_protocols = vec![ALPN.to_vec()];
        self.endpoint
            .set_server_config(Some(ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).unwrap()))));
        let digest = ring::digest::digest(&ring::digest::SHA256, &shown.signing_key.subject_public_key_info());
        self.binding = digest.as_ref().try_into().unwrap();
    }

    pub fn address(&self) -> String {
        self.endpoint.local_addr().unwrap().to_string()
    }

    /// Sends a client on to this server, by its port alone.
    pub fn invitation(&self, world: &str) -> ServerMessage {
        let address = format!(":{}", self.endpoint.local_addr().unwrap().port());
        ServerMessage::Move(Box::new(Destination::new(world.into(), address, self.binding, [0; 32])))
    }

    /// Options that trust on first use.
    pub fn unpinned(&self) -> Options {
        Options::new(self.address(), "ann").identity(Identity::from_seed([7; 32]))
    }

    pub fn options(&self) -> Options {
        self.unpinned().fingerprint(hex::encode(self.binding).parse().unwrap())
    }

    /// The next connection that gets as far as opening its control stream.
    pub async fn accept(&self, version: u16) -> Visitor {
        loop {
            let Ok(connection) = self.endpoint.accept().await.unwrap().await else { continue };
            let Ok((mut control, mut receive)) = connection.accept_bi().await else { continue };
            let mut theirs = [0; 11];
            receive.read_exact(&mut theirs).await.unwrap();
            assert_eq!(theirs[..], preamble(VERSION));
            control.write_all(&preamble(version)).await.unwrap();
            return Visitor { connection, control, receive, buffer: MessageBuffer::default(), view: None };
        }
    }

    /// Checks the join's signature, and sends the first view.
    pub async fn admit(&self) -> Visitor {
        let (mut visitor, nonce) = (self.accept(VERSION).await, [9; 32]);
        visitor.send(ServerMessage::Challenge { nonce }).await;
        let ClientMessage::Join(join) = visitor.receive().await else { panic!("no join") };
        assert!(join.features.contains(Features::SCHEMA));
        let statement = join_statement(&self.binding, &nonce, &join.name);
        UnparsedPublicKey::new(&ED25519, join.public_key).verify(&statement, &join.signature).unwrap();
        visitor.send(ServerMessage::Introduction { features: Features::ALL, world_name: "glade".into() }).await;
        visitor
            .send(ServerMessage::Welcome { server_name: "mock".into(), player_name: join.name, world: "empty".into() })
            .await;
        visitor.fresh_view(1).await;
        visitor
    }

    pub async fn joined(&self, options: Options) -> (Client, Visitor) {
        let (client, visitor) = soon(async { tokio::join!(Client::connect(options), self.admit()) }).await;
        (client.unwrap(), visitor)
    }
}

pub struct Visitor {
    pub connection: Connection,
    control: SendStream,
    receive: RecvStream,
    buffer: MessageBuffer,
    pub view: Option<SendStream>,
}

impl Visitor {
    pub async fn send(&mut self, message: ServerMessage) {
        let mut bytes = Vec::new();
        message.encode(&mut bytes);
        self.control.write_all(&bytes).await.unwrap();
    }

    /// The next message that is not a ping, or word that the game is away.
    pub async fn receive(&mut self) -> ClientMessage {
        loop {
            match self.buffer.client_message().unwrap() {
                Some(ClientMessage::Ping { .. } | ClientMessage::Away { .. }) => {}
                Some(message) => return message,
                None => self.buffer.receive(&soon(self.receive.read_chunk(4096, true)).await.unwrap().unwrap().bytes),
            }
        }
    }

    pub async fn fresh_view(&mut self, epoch: u64) {
        if let Some(mut earlier) = self.view.take() {
            earlier.finish().unwrap();
            earlier.stopped().await.unwrap();
        }
        let mut header = Vec::new();
        ViewHeader { epoch, first_frame: 0, tick: 100 * epoch, clock_ms: 0 }.encode(&mut header);
        self.view.insert(self.connection.open_uni().await.unwrap()).write_all(&header).await.unwrap();
        self.frame(&[&whole_view()[..], &[checksum()]].concat()).await;
    }

    pub async fn frame(&mut self, records: &[Record<'_>]) {
        self.view.as_mut().unwrap().write_all(&frame(records)).await.unwrap();
    }
}

pub fn frame(records: &[Record<'_>]) -> Vec<u8> {
    let (mut builder, mut bytes) = (FrameBuilder::default(), Vec::new());
    records.iter().for_each(|record| builder.push(record));
    builder.finish(1, 33, &mut bytes);
    bytes
}

/// A player who stands at the origin.
fn whole_view() -> [Record<'static>; 2] {
    let mut private = Components::default();
    private.push(You(PLAYER));
    let placement = Placement { speed: 200, ..Placement::default() };
    [
        Record::Private { components: private.as_bytes().to_vec().leak() },
        Record::Enter { id: PLAYER, prefab: PrefabId(0), placement, components: &[] },
    ]
}

pub fn checksum() -> Record<'static> {
    Record::Checksum(whole_view().iter().map(|record| Checksum::of(record, &mut Vec::new())).sum::<Checksum>().0)
}

//! The floor: quinn with Coldflame's settings, late acknowledgements and traffic, on one thread, and no game.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use coldflame_protocol::message::ClientMessage;
use coldflame_protocol::{Action, Heading};
use coldflame_server::quic::QuicSettings;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Connection, Endpoint, EndpointConfig, RecvStream, SendStream, TokioRuntime};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, interval, sleep, sleep_until};

const PING: ClientMessage = ClientMessage::Ping { token: 1 << 8 };
const WALK: ClientMessage =
    ClientMessage::Act { epoch: 1, number: 1, action: Action::Walk(Heading(0)), shown_tick: None };
const PONG: [u8; 12] = [1; 12];
const PING_GAP: Duration = Duration::from_secs(2);

/// What each client is sent, as measured from Coldflame.
#[derive(clap::Args)]
pub struct Traffic {
    pub messages_per_second: f64,
    pub message_bytes: usize,
}

#[derive(clap::Args)]
pub struct Clients {
    server: SocketAddr,
    certificate_hex: String,
    count: u64,
    seconds: u64,
}

impl Clients {
    pub fn config(&self, alpn: &[u8]) -> anyhow::Result<ClientConfig> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(hex::decode(&self.certificate_hex)?.into())?;
        let tls = rustls::ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let mut tls = tls.with_root_certificates(roots).with_no_client_auth();
        tls.alpn_protocols = vec![alpn.to_vec()];
        let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
        config.transport_config(coldflame_stub::transport_config());
        Ok(config)
    }

    /// `play` is given the server, an index and when to end, and gives the packets that it received and sent.
    pub async fn run<F>(&self, play: impl Fn(SocketAddr, u64, Instant) -> F) -> anyhow::Result<()>
    where
        F: Future<Output = anyhow::Result<[u64; 2]>> + Send + 'static,
    {
        let (end, mut tasks) = (Instant::now() + Duration::from_secs(self.seconds), Vec::new());
        for index in 0..self.count {
            tasks.push((Instant::now(), tokio::spawn(play(self.server, index, end))));
            sleep(Duration::from_millis(4)).await;
        }
        let mut rates = [0.0; 2];
        for (started, task) in tasks {
            let client_seconds = (end - started).as_secs_f64() * self.count as f64;
            rates.iter_mut().zip(task.await??).for_each(|(sum, packets)| *sum += packets as f64 / client_seconds);
        }
        println!("{rates:?}");
        Ok(())
    }
}

pub fn block_on(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

#[expect(deprecated, reason = "it is the provider that the product uses")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn encoded(message: &ClientMessage) -> Vec<u8> {
    let mut bytes = Vec::new();
    message.encode(&mut bytes);
    bytes
}

/// Prints its address and certificate. The settings are the server's own.
pub fn listen_on_loopback() -> anyhow::Result<(UdpSocket, QuicSettings)> {
    let made = rcgen::generate_simple_self_signed(["bare".to_owned()])?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let certified = CertifiedKey::from_der(vec![made.cert.der().clone()], key.into(), &provider())?;
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20)?;
    socket2::SockRef::from(&socket).set_send_buffer_size(4 << 20)?;
    println!("{} {}", socket.local_addr()?, hex::encode(made.cert.der()));
    Ok((socket, QuicSettings::new(Arc::new(SingleCertAndKey::from(certified)), b"bare")?))
}

/// Serves until it is killed.
pub fn serve(traffic: Traffic) -> anyhow::Result<()> {
    block_on(async {
        let (socket, settings) = listen_on_loopback()?;
        let endpoint = Endpoint::new(EndpointConfig::default(), Some(settings.server), socket, Arc::new(TokioRuntime))?;
        let (joined, mut newcomers) = tokio::sync::mpsc::channel(1024);
        tokio::spawn(async move {
            while let Some(incoming) = endpoint.accept().await {
                tokio::spawn(listen(incoming, joined.clone()));
            }
        });
        let (mut streams, mut ticks) = (Vec::<SendStream>::new(), interval(Duration::from_secs(1) / 30));
        let (message, mut random) = (vec![0; traffic.message_bytes], StdRng::seed_from_u64(1));
        loop {
            ticks.tick().await;
            streams.extend(std::iter::from_fn(|| newcomers.try_recv().ok()));
            for stream in
                streams.iter_mut().filter(|_| random.random_bool((traffic.messages_per_second / 30.0).min(1.0)))
            {
                stream.write_all(&message).await.ok();
            }
        }
    })
}

async fn listen(incoming: quinn::Incoming, joined: tokio::sync::mpsc::Sender<SendStream>) -> anyhow::Result<()> {
    let connection = incoming.await?;
    let (mut send, mut receive) = connection.accept_bi().await?;
    joined.send(connection.open_uni().await?).await?;
    let (mut input, ping) = ([0; 256], encoded(&PING));
    loop {
        let length = usize::from(receive.read_u8().await?);
        receive.read_exact(&mut input[..length]).await?;
        if input[..length] == ping[1..] {
            send.write_all(&PONG).await?;
        }
    }
}

/// Runs the clients, and prints the packets a second that each received and sent.
pub fn connect(clients: Clients) -> anyhow::Result<()> {
    let config = clients.config(coldflame_protocol::ALPN)?;
    block_on(clients.run(|server, seed, end| {
        let config = config.clone();
        async move {
            let connection = dial(config, server).await?;
            exchange(&connection, &mut connection.open_bi().await?, seed, end).await
        }
    }))
}

/// From a socket of its own, like a bot of the swarm.
pub async fn dial(config: ClientConfig, server: SocketAddr) -> anyhow::Result<Connection> {
    Ok(Endpoint::client((Ipv4Addr::LOCALHOST, 0).into())?.connect_with(config, server, "bare")?.await?)
}

/// Like such a bot: an action a second on average, and a ping every two. Gives the packets received and sent.
pub async fn exchange(
    connection: &Connection,
    (send, pongs): &mut (SendStream, RecvStream),
    seed: u64,
    end: Instant,
) -> anyhow::Result<[u64; 2]> {
    let (started, mut random, [walk, ping]) =
        (Instant::now(), StdRng::seed_from_u64(seed), [&WALK, &PING].map(encoded));
    send.write_all(&walk).await?;
    let mut messages = connection.accept_uni().await?;
    let (mut pings, mut next_action) = (interval(PING_GAP), started);
    while Instant::now() < end {
        tokio::select! {
            read = messages.read_chunk(usize::MAX, true) => drop(read?),
            read = pongs.read_chunk(usize::MAX, true) => drop(read?),
            _ = pings.tick() => send.write_all(&ping).await?,
            () = sleep_until(next_action) => {
                send.write_all(&walk).await?;
                next_action += Duration::from_millis(random.random_range(33..1967));
            }
        }
    }
    let stats = connection.stats();
    Ok([stats.udp_rx.datagrams, stats.udp_tx.datagrams])
}

//! The floor: quinn with Coldflame's settings and traffic, on one thread, and no game.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use quinn::{ClientConfig, Endpoint, EndpointConfig, SendStream, ServerConfig, TokioRuntime};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::time::{Instant, interval, sleep, sleep_until};

const ACTION: [u8; 6] = [0; 6];
const PING: [u8; 6] = [1; 6];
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

/// Prints its address and certificate, and serves until it is killed.
pub fn serve(traffic: Traffic) -> anyhow::Result<()> {
    block_on(async {
        let made = rcgen::generate_simple_self_signed(["bare".to_owned()])?;
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let mut config = ServerConfig::with_single_cert(vec![made.cert.der().clone()], key.into())?;
        config.transport_config(Arc::new(coldflame_server::transport_config()));
        let socket = socket2::Socket::from(std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?);
        socket.set_recv_buffer_size(4 << 20)?;
        socket.set_send_buffer_size(4 << 20)?;
        let endpoint = Endpoint::new(EndpointConfig::default(), Some(config), socket.into(), Arc::new(TokioRuntime))?;
        println!("{} {}", endpoint.local_addr()?, hex::encode(made.cert.der()));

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
    let mut input = ACTION;
    loop {
        receive.read_exact(&mut input).await?;
        if input == PING {
            send.write_all(&PONG).await?;
        }
    }
}

/// Runs the clients, and prints the packets a second that each received and sent.
pub fn connect(clients: Clients) -> anyhow::Result<()> {
    block_on(async {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(hex::decode(&clients.certificate_hex)?.into())?;
        let mut config = ClientConfig::with_root_certificates(Arc::new(roots))?;
        config.transport_config(coldflame_stub::transport_config());
        clients.run(|server, seed, end| play(config.clone(), server, seed, end)).await
    })
}

/// Like a bot of the swarm: a socket of its own, an action a second on average, and a ping every two.
async fn play(config: ClientConfig, server: SocketAddr, seed: u64, end: Instant) -> anyhow::Result<[u64; 2]> {
    let connection = Endpoint::client((Ipv4Addr::LOCALHOST, 0).into())?.connect_with(config, server, "bare")?.await?;
    let (started, mut random) = (Instant::now(), StdRng::seed_from_u64(seed));
    let (mut send, mut pongs) = connection.open_bi().await?;
    send.write_all(&ACTION).await?;
    let mut messages = connection.accept_uni().await?;
    let (mut pings, mut next_action) = (interval(PING_GAP), started);
    while Instant::now() < end {
        tokio::select! {
            read = messages.read_chunk(usize::MAX, true) => drop(read?),
            read = pongs.read_chunk(usize::MAX, true) => drop(read?),
            _ = pings.tick() => send.write_all(&PING).await?,
            () = sleep_until(next_action) => {
                send.write_all(&ACTION).await?;
                next_action += Duration::from_millis(random.random_range(33..1967));
            }
        }
    }
    let stats = connection.stats();
    Ok([stats.udp_rx.datagrams, stats.udp_tx.datagrams])
}

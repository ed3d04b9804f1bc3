//! The server's QUIC loop with no game: bare quinn's traffic on one thread that wakes four times a tick.
//!
//! It has the harder job, as it also speaks WebTransport to some clients, loses packets, and sees clients come and go.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::IoSliceMut;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use coldflame_host::{Delivery, Goodbye, Packet};
use coldflame_protocol::AssetId;
use coldflame_protocol::message::{ClientMessage, Features, Join, ServerMessage, preamble};
use coldflame_server::quic::{Backend, Datagram, Door, Outlet, Proofs, Readings, Request, Switchboard};
use quinn::udp::{RecvMeta, UdpSocketState};
use quinn::{ClientConfig, Connection, RecvStream, SendStream};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use web_transport_proto::{ConnectRequest, ConnectResponse, Settings};

use crate::bare_quinn::{Clients, Traffic, block_on, dial, exchange, listen_on_loopback};

const WAKES_PER_TICK: u64 = 4;

/// Of the packets each way.
const LOSS: f64 = 0.01;

/// One client in so many speaks WebTransport, and one in so many leaves and comes back after each stay.
const BROWSER_ONE_IN: u64 = 4;
const RESTLESS_ONE_IN: u64 = 25;
const STAY: Duration = Duration::from_secs(4);

/// By its key, whether each player is owed a message.
type Players = Rc<RefCell<BTreeMap<usize, Rc<Cell<bool>>>>>;

struct NoGame {
    players: Players,
    message_bytes: usize,
}

struct Player {
    players: Players,
    key: usize,
    is_owed: Rc<Cell<bool>>,
    message_bytes: usize,
}

impl Door for NoGame {
    type Places = ();
    type Backend = Player;

    fn is_pressed(&self, _: IpAddr) -> bool {
        false
    }

    fn enter(&mut self, _: SocketAddr) -> Option<()> {
        Some(())
    }

    fn open(&mut self, (): (), _: SocketAddr, _: Arc<Readings>, key: usize) -> Player {
        Player { players: self.players.clone(), key, is_owed: Rc::default(), message_bytes: self.message_bytes }
    }
}

impl Backend for Player {
    fn nonce(&mut self) -> [u8; 32] {
        [0; 32]
    }

    fn proofs(&self) -> Proofs {
        Proofs::Addressed(Vec::new())
    }

    fn apply(&mut self, _: Join) {
        self.players.borrow_mut().insert(self.key, self.is_owed.clone());
    }

    fn verdict(&mut self) -> Poll<Result<Vec<ServerMessage>, Goodbye>> {
        Poll::Ready(Ok(Vec::new()))
    }

    fn dismissal(&mut self) -> Option<Goodbye> {
        None
    }

    fn has_room(&mut self) -> bool {
        true
    }

    fn request(&mut self, _: Request, _: Instant) {}

    fn next_packet(&mut self) -> Option<Packet> {
        self.is_owed.take().then(|| Packet::new(1, vec![0; self.message_bytes]))
    }

    fn count_taken(&mut self, _: usize) {}

    fn delivery(&mut self) -> Option<Delivery> {
        None
    }

    fn bytes_per_second_max(&self) -> Option<u32> {
        None
    }

    fn asset(&mut self, _: AssetId) -> Poll<Option<Arc<[u8]>>> {
        Poll::Ready(None)
    }

    fn clock(&self) -> Duration {
        Duration::ZERO
    }

    fn wants_sample(&self, _: Instant) -> bool {
        false
    }

    fn sample(&mut self, _: SocketAddr, _: Duration, _: coldflame_server::quic::Traffic, _: Instant) {}

    fn end(&mut self, _: &Goodbye) {
        self.players.borrow_mut().remove(&self.key);
    }
}

struct LossySocket<'a>(&'a UdpSocket, StdRng);

impl Outlet for LossySocket<'_> {
    fn send(&mut self, transmit: &quinn::Transmit, bytes: &[u8]) {
        if !self.1.random_bool(LOSS) {
            self.0.send_to(bytes, transmit.destination).ok();
        }
    }
}

/// Prints its address and certificate, and serves until it is killed.
pub fn serve(traffic: Traffic) -> anyhow::Result<()> {
    let (socket, settings) = listen_on_loopback()?;
    let (state, players) = (UdpSocketState::new((&socket).into())?, Players::default());
    let door = NoGame { players: players.clone(), message_bytes: traffic.message_bytes };
    let mut board = Switchboard::new(settings, 0, 1, door, LossySocket(&socket, StdRng::seed_from_u64(2)));
    let (mut memory, mut metas) = (vec![0; 16 << 16], [RecvMeta::default(); 16]);
    let mut buffers = Vec::from_iter(memory.chunks_mut(1 << 16).map(IoSliceMut::new));
    let (mut random, started) = (StdRng::seed_from_u64(1), Instant::now());
    for wake in 1.. {
        std::thread::sleep((Duration::from_secs(wake) / 30 / WAKES_PER_TICK as u32).saturating_sub(started.elapsed()));
        while let Ok(count) = state.recv((&socket).into(), &mut buffers, &mut metas) {
            let arrived = Instant::now();
            for (meta, buffer) in metas.iter().zip(&buffers).take(count) {
                for bytes in buffer[..meta.len].chunks(meta.stride.max(1)).filter(|_| !random.random_bool(LOSS)) {
                    board.receive(Datagram { arrived, from: meta.addr, to: None, ecn: None, bytes: bytes.into() });
                }
            }
        }
        if wake % WAKES_PER_TICK == 0 {
            let share = (traffic.messages_per_second / 30.0).min(1.0);
            for (key, is_owed) in players.borrow().iter().filter(|_| random.random_bool(share)) {
                is_owed.set(true);
                board.wake(*key);
            }
        }
        board.turn(Instant::now());
        while board.has_newcomers() {
            board.turn(Instant::now());
        }
    }
    Ok(())
}

/// Runs the clients, and prints the packets a second that each received and sent.
pub fn connect(clients: Clients) -> anyhow::Result<()> {
    let configs = [clients.config(coldflame_protocol::ALPN)?, clients.config(b"h3")?];
    block_on(clients.run(|server, index, end| {
        let is_browser = index % BROWSER_ONE_IN == 0;
        play(configs[usize::from(is_browser)].clone(), is_browser, server, index, end)
    }))
}

async fn play(
    config: ClientConfig,
    is_browser: bool,
    server: SocketAddr,
    index: u64,
    end: tokio::time::Instant,
) -> anyhow::Result<[u64; 2]> {
    let (mut packets, mut join) = ([0; 2], Join::new(index.to_string(), [1; 32], [0; 64]));
    join.features = Features::SECRET;
    let mut greeting = preamble(coldflame_protocol::VERSION);
    ClientMessage::Join(Box::new(join)).encode(&mut greeting);
    while let Some(now) = Some(tokio::time::Instant::now()).filter(|now| *now < end) {
        let connection = dial(config.clone(), server).await?;
        let _session = if is_browser { Some(open_session(&connection).await?) } else { None };
        let mut control = connection.open_bi().await?;
        // The stream's type, and the session's id.
        let header: &[u8] = if is_browser { &[0x40, 0x41, 0] } else { &[] };
        control.0.write_all(&[header, &greeting].concat()).await?;
        let until = if index.is_multiple_of(RESTLESS_ONE_IN) { end.min(now + STAY) } else { end };
        let [received, sent] = exchange(&connection, &mut control, index, until).await?;
        packets = [packets[0] + received, packets[1] + sent];
        connection.close(0u8.into(), b"");
    }
    Ok(packets)
}

/// Gives the streams that have to stay open: each end's settings, and the request.
async fn open_session(connection: &Connection) -> anyhow::Result<[(SendStream, RecvStream); 2]> {
    let (mut settings, mut ours) = (Settings::default(), connection.open_uni().await?);
    settings.enable_webtransport(1);
    settings.write(&mut ours).await?;
    let (theirs, (mut request, mut response)) = (connection.accept_uni().await?, connection.open_bi().await?);
    ConnectRequest::new(url::Url::parse("https://bare/")?).write(&mut request).await?;
    ConnectResponse::read(&mut response).await?;
    Ok([(ours, theirs), (request, response)])
}

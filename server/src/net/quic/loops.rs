//! The threads round the [`Switchboard`]s, and their way to the rest of the daemon.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::task::Wake;
use std::time::{Duration, Instant};

use anyhow::Context;
use coldflame_host::Goodbye;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::socket::{Batch, Socket};
use super::{Datagram, Door, QuicSettings, Switchboard, reader};
use crate::limits::{SLACK_CONNECTIONS_MIN, SLACK_FOR_EACH_CONNECTION, SLACK_MAX, WAITING_PACKET_BYTES_MAX};
use crate::net::reception::{Places, Reception};
use crate::net::visit::Visit;
use crate::net::yield_to_the_tick;
use crate::tick::{Pulse, Readings, Stopped};

/// The packets that a loop takes in before it looks for frames to send.
const PACKETS_PER_TURN: usize = 32;

/// The running loops.
pub(crate) struct Loops {
    shared: Arc<Shared>,
    /// Each loop has a receiver.
    running: watch::Sender<()>,
}

pub(super) struct Shared {
    pub(super) socket: Socket,
    pub(super) pulse: Arc<Pulse>,
    reception: Arc<Reception>,
    inboxes: Box<[Mutex<Inbox>]>,
    is_closing: AtomicBool,
}

/// The packets that wait for one loop.
#[derive(Default)]
struct Inbox {
    datagrams: VecDeque<Datagram>,
    bytes: usize,
}

impl Loops {
    pub(crate) fn start(
        socket: UdpSocket,
        settings: QuicSettings,
        reception: Arc<Reception>,
        pulse: Arc<Pulse>,
    ) -> anyhow::Result<Self> {
        let (socket, poll) = Socket::new(socket).context("cannot start QUIC")?;
        let inboxes = (0..pulse.loops()).map(|_| Mutex::default()).collect();
        let shared = Arc::new(Shared { socket, pulse, reception, inboxes, is_closing: AtomicBool::new(false) });
        let running = watch::Sender::new(());
        for index in 0..shared.pulse.loops() {
            let (shared, settings, running) = (Arc::clone(&shared), settings.clone(), running.subscribe());
            spawn("quic", move || {
                run(&shared, settings, index);
                drop(running);
            })?;
        }
        let for_the_reader = Arc::clone(&shared);
        spawn("quic-reader", move || {
            if let Err(error) = reader::run(&for_the_reader, poll) {
                tracing::error!(%error, "the game's UDP port can no longer be read");
            }
        })?;
        Ok(Self { shared, running })
    }

    /// Closes the connections that are left, and ends once their clients have had time to hear of it.
    pub(crate) async fn close(&self) {
        self.shared.is_closing.store(true, Ordering::SeqCst);
        (0..self.shared.pulse.loops()).for_each(|index| self.shared.pulse.wake(index));
        self.running.closed().await;
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> anyhow::Result<()> {
    let spawned = std::thread::Builder::new().name(name.into()).spawn(|| {
        yield_to_the_tick();
        work();
    });
    spawned.map(drop).context("cannot start a thread for QUIC")
}

impl Shared {
    /// A loop that is too far behind loses the packet, as a full socket would.
    pub(super) fn deliver(&self, index: usize, datagram: Datagram) {
        let mut inbox = self.inboxes[index].lock();
        if inbox.bytes < WAITING_PACKET_BYTES_MAX {
            inbox.bytes += weight(&datagram);
            inbox.datagrams.push_back(datagram);
        }
    }

    /// Says whether more are left.
    fn collect(&self, index: usize, into: &mut Vec<Datagram>) -> bool {
        let Inbox { datagrams, bytes } = &mut *self.inboxes[index].lock();
        into.extend(datagrams.drain(..datagrams.len().min(PACKETS_PER_TURN)));
        *bytes -= into.iter().map(weight).sum::<usize>();
        !datagrams.is_empty()
    }

    /// How long packets and timers may be kept waiting, so that many share a wake-up.
    pub(super) fn slack(&self) -> Duration {
        let crowd = self.reception.connection_count().saturating_sub(SLACK_CONNECTIONS_MIN);
        (SLACK_FOR_EACH_CONNECTION * crowd as u32).min(SLACK_MAX)
    }
}

fn weight(datagram: &Datagram) -> usize {
    size_of::<Datagram>() + datagram.bytes.len()
}

fn run(shared: &Arc<Shared>, settings: QuicSettings, index: usize) {
    let (Shared { socket, pulse, reception, is_closing, .. }, (keys, woken)) = (&**shared, mpsc::channel());
    let door = Entrance { reception, bells: Arc::new(Bells { pulse: Arc::clone(pulse), index, keys }) };
    let (mut board, mut datagrams) =
        (Switchboard::new(settings, index, pulse.loops(), door, Batch::new(socket)), Vec::new());
    let (mut has_closed, mut counted) = (false, Instant::now());
    pulse.enrol(index);
    loop {
        if !has_closed && is_closing.load(Ordering::SeqCst) {
            board.close(&Goodbye::from(Stopped), Instant::now());
            has_closed = true;
        }
        woken.try_iter().for_each(|key| board.wake(key));
        let has_more = shared.collect(index, &mut datagrams);
        datagrams.drain(..).for_each(|datagram| board.receive(datagram));
        board.turn(Instant::now());
        board.outlet.flush();
        if has_closed && board.is_empty() {
            return;
        }
        let now = Instant::now();
        pulse.count_busy(index, now - std::mem::replace(&mut counted, now));
        match board.deadline() {
            _ if has_more || board.has_newcomers() => continue,
            Some(deadline) => std::thread::park_timeout((deadline + shared.slack()).saturating_duration_since(now)),
            None => std::thread::park(),
        }
        counted = Instant::now();
    }
}

struct Entrance<'a> {
    reception: &'a Arc<Reception>,
    bells: Arc<Bells>,
}

impl Door for Entrance<'_> {
    type Places = Places;
    type Backend = Visit;

    fn is_pressed(&self, address: IpAddr) -> bool {
        self.reception.is_pressed(address)
    }

    fn enter(&mut self, address: SocketAddr) -> Option<Places> {
        self.reception.enter(address)
    }

    fn open(&mut self, places: Places, address: SocketAddr, readings: Arc<Readings>, key: usize) -> Visit {
        let bell = Arc::new(Bell { bells: Arc::clone(&self.bells), key });
        Visit::new(Arc::clone(self.reception), places, address, readings, bell.into())
    }
}

/// What the bells of one loop share.
struct Bells {
    pulse: Arc<Pulse>,
    index: usize,
    /// It needs no bound, as a connection is sent nothing more until it has taken its last packet or answer.
    keys: mpsc::Sender<usize>,
}

/// Has one connection driven.
struct Bell {
    bells: Arc<Bells>,
    key: usize,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.bells.keys.send(self.key).ok();
        self.bells.pulse.wake(self.bells.index);
    }
}

//! The UDP socket under QUIC, which counts packets and deals them the link's fate.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::ReadBuf;
use tokio::net::UdpSocket;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{Instant, Sleep, sleep};

use crate::limits::DELAYED_PACKETS_MAX;
use crate::link::Link;

/// None of this crate's locks guards anything that a panic could leave half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug)]
pub(crate) struct Socket {
    udp: Arc<UdpSocket>,
    link: Arc<Mutex<Link>>,
    arriving: DelayLine,
    /// Leads to a task that only an impaired link needs.
    leaving: Option<mpsc::Sender<Packet>>,
}

impl Socket {
    /// A socket on a free port, of the same family as `server`.
    pub(crate) fn bind(server: SocketAddr, link: Arc<Mutex<Link>>) -> io::Result<Self> {
        let any = if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let udp = std::net::UdpSocket::bind(SocketAddr::new(any, 0))?;
        udp.set_nonblocking(true)?;
        Ok(Self { udp: Arc::new(UdpSocket::from_std(udp)?), link, arriving: DelayLine::new(), leaving: None })
    }

    pub(crate) fn local_address(&self) -> Option<SocketAddr> {
        self.udp.local_addr().ok()
    }

    /// Puts the next packet that is due in `buffer`, and gives its length and sender.
    pub(crate) fn poll_receive(&mut self, context: &mut Context, buffer: &mut [u8]) -> Poll<(usize, SocketAddr)> {
        loop {
            let mut received = ReadBuf::new(buffer);
            let (peer, length) = match self.udp.poll_recv_from(context, &mut received) {
                Poll::Ready(Ok(peer)) => (peer, received.filled().len()),
                // Some systems report here that an earlier packet found nobody, and anyone can forge such a report.
                Poll::Ready(Err(error)) if error.kind() == ErrorKind::ConnectionReset => continue,
                Poll::Ready(Err(_)) | Poll::Pending => break,
            };
            let mut link = lock(&self.link);
            match link.fate_of_arriving(length, std::time::Instant::now) {
                Some(Duration::ZERO) => {
                    link.down.count(length);
                    return Poll::Ready((length, peer));
                }
                Some(delay) => self.arriving.push(Packet::new(delay, peer, received.filled())),
                None => {}
            }
        }
        let Packet { bytes, peer, .. } = ready!(self.arriving.poll_due(context));
        buffer[..bytes.len()].copy_from_slice(&bytes);
        lock(&self.link).down.count(bytes.len());
        Poll::Ready((bytes.len(), peer))
    }

    pub(crate) fn poll_send_ready(&self, context: &mut Context) -> Poll<()> {
        self.udp.poll_send_ready(context).map(drop)
    }

    pub(crate) fn send(&mut self, bytes: &[u8], peer: SocketAddr) {
        let fate = {
            let mut link = lock(&self.link);
            link.up.count(bytes.len());
            link.fate()
        };
        match fate {
            // A network that is down may come back, so this is a lost packet like any other.
            Some(Duration::ZERO) => {
                if let Err(error) = self.udp.try_send_to(bytes, peer) {
                    tracing::debug!(%error, "a packet could not be sent");
                }
            }
            Some(delay) => self.send_later(Packet::new(delay, peer, bytes)),
            None => {}
        }
    }

    fn send_later(&mut self, packet: Packet) {
        // The last packet is sent on a drop, which may be that of the runtime.
        let Ok(runtime) = Handle::try_current() else { return };
        let leaving = self.leaving.get_or_insert_with(|| {
            let (sender, packets) = mpsc::channel(DELAYED_PACKETS_MAX);
            runtime.spawn(send_when_due(self.udp.clone(), packets));
            sender
        });
        let _lost_if_full = leaving.try_send(packet);
    }
}

/// Outlives its socket until the last packet is out, which may be the one that says goodbye.
async fn send_when_due(udp: Arc<UdpSocket>, mut packets: mpsc::Receiver<Packet>) {
    let mut line = DelayLine::new();
    loop {
        let waiting = !line.packets.is_empty();
        tokio::select! {
            Some(packet) = packets.recv() => line.push(packet),
            packet = poll_fn(|context| line.poll_due(context)), if waiting => {
                let _lost_if_failed = udp.send_to(&packet.bytes, packet.peer).await;
            }
            else => return,
        }
    }
}

#[derive(Debug)]
struct Packet {
    due: Instant,
    peer: SocketAddr,
    bytes: Vec<u8>,
}

impl Packet {
    fn new(delay: Duration, peer: SocketAddr, bytes: &[u8]) -> Self {
        Self { due: Instant::now() + delay, peer, bytes: bytes.to_vec() }
    }
}

/// Packets in the order that they are due.
#[derive(Debug)]
struct DelayLine {
    packets: VecDeque<Packet>,
    timer: Pin<Box<Sleep>>,
}

impl DelayLine {
    fn new() -> Self {
        Self { packets: VecDeque::new(), timer: Box::pin(sleep(Duration::ZERO)) }
    }

    fn push(&mut self, packet: Packet) {
        if self.packets.len() < DELAYED_PACKETS_MAX {
            self.packets.insert(self.packets.partition_point(|earlier| earlier.due <= packet.due), packet);
        }
    }

    /// An empty line wakes nobody; whoever pushes polls again.
    fn poll_due(&mut self, context: &mut Context) -> Poll<Packet> {
        let Some(due) = self.packets.front().map(|packet| packet.due) else { return Poll::Pending };
        if due > Instant::now() {
            if self.timer.deadline() != due {
                self.timer.as_mut().reset(due);
            }
            ready!(self.timer.as_mut().poll(context));
        }
        self.packets.pop_front().map_or(Poll::Pending, Poll::Ready)
    }
}

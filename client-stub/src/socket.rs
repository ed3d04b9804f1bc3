//! The UDP socket under QUIC, which counts packets and deals them the link's fate.
//!
//! It does without the segmentation offloads of quinn's own socket. A game's packets are small and come one by one,
//! and the offloads cost each socket 3 MiB of buffers, which a swarm would pay a thousand times.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, UdpPoller};
use tokio::io::ReadBuf;
use tokio::net::UdpSocket;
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
    arriving: Mutex<DelayLine>,
    /// Leads to a task that only an impaired link needs.
    leaving: OnceLock<mpsc::Sender<Packet>>,
}

impl Socket {
    /// A socket on a free port, of the same family as `server`.
    pub(crate) fn bind(server: SocketAddr, link: Arc<Mutex<Link>>) -> io::Result<Arc<Self>> {
        let any = if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let udp = std::net::UdpSocket::bind(SocketAddr::new(any, 0))?;
        udp.set_nonblocking(true)?;
        let udp = Arc::new(UdpSocket::from_std(udp)?);
        Ok(Arc::new(Self { udp, link, arriving: Mutex::new(DelayLine::new()), leaving: OnceLock::new() }))
    }

    fn send_later(&self, packet: Packet) {
        let leaving = self.leaving.get_or_init(|| {
            let (sender, packets) = mpsc::channel(DELAYED_PACKETS_MAX);
            tokio::spawn(send_when_due(self.udp.clone(), packets));
            sender
        });
        let _lost_if_full = leaving.try_send(packet);
    }

    /// Puts the next packet that is due in `buffer`, and gives its length and sender.
    fn poll_packet(&self, context: &mut Context, buffer: &mut [u8]) -> Poll<io::Result<(usize, SocketAddr)>> {
        let mut arriving = lock(&self.arriving);
        loop {
            let mut received = ReadBuf::new(buffer);
            let Poll::Ready(peer) = self.udp.poll_recv_from(context, &mut received)? else { break };
            match lock(&self.link).fate_of_arriving(received.filled().len(), std::time::Instant::now) {
                Some(Duration::ZERO) => return Poll::Ready(Ok((received.filled().len(), peer))),
                Some(delay) => arriving.push(Packet::new(delay, peer, received.filled())),
                None => {}
            }
        }
        let packet = ready!(arriving.poll_due(context));
        let length = packet.bytes.len().min(buffer.len());
        buffer[..length].copy_from_slice(&packet.bytes[..length]);
        Poll::Ready(Ok((length, packet.peer)))
    }
}

impl AsyncUdpSocket for Socket {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(Writable(self.udp.clone()))
    }

    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        let mut link = lock(&self.link);
        match link.fate() {
            Some(Duration::ZERO) => match self.udp.try_send_to(transmit.contents, transmit.destination) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Err(error),
                // A network that is down may come back, so this is a lost packet like any other.
                Err(error) => tracing::debug!(%error, "a packet could not be sent"),
                Ok(_) => {}
            },
            Some(delay) => self.send_later(Packet::new(delay, transmit.destination, transmit.contents)),
            None => {}
        }
        link.up.count(transmit.contents.len());
        Ok(())
    }

    fn poll_recv(
        &self,
        context: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        meta: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        let (len, addr) = ready!(self.poll_packet(context, &mut buffers[0]))?;
        lock(&self.link).down.count(len);
        meta[0] = RecvMeta { addr, len, stride: len, ecn: None, dst_ip: None };
        Poll::Ready(Ok(1))
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }
}

/// tokio keeps one waker for this, which is enough, as a socket has one connection.
#[derive(Debug)]
struct Writable(Arc<UdpSocket>);

impl UdpPoller for Writable {
    fn poll_writable(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.0.poll_send_ready(context)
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

//! The game's UDP socket, which one thread reads and every loop sends on.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use anyhow::anyhow;
use mio::{Interest, Poll, Token};
use quinn_proto::Transmit;
use quinn_udp::{EcnCodepoint, RecvMeta, UdpSocketState};
use socket2::{Domain, Protocol, Type};

use super::Outlet;
use crate::limits::{FULL_SOCKET_PAUSE, FULL_SOCKET_TRIES, SOCKET_BUFFER_BYTES};

/// More of one client's packets in a row would be a burst that its link may not take.
const SEGMENTS_MAX: usize = 10;

/// The first of so many waits for about a fifth of a millisecond.
const BATCH_TRANSMITS: usize = 64;

/// Binds the game's port. `[::]` means IPv4 too, and only IPv4 on a machine without IPv6.
pub(crate) fn bind(address: SocketAddr) -> anyhow::Result<UdpSocket> {
    let is_everywhere = address.is_ipv6() && address.ip().is_unspecified();
    let bound = match bind_exactly(address) {
        Err(error) if is_everywhere && error.kind() != ErrorKind::AddrInUse => {
            bind_exactly((Ipv4Addr::UNSPECIFIED, address.port()).into())
        }
        bound => bound,
    };
    bound.map_err(|error| cannot_listen("UDP", address, "--listen", &error))
}

/// Says why a port cannot be had, and which `option` chooses another.
pub(crate) fn cannot_listen(protocol: &str, address: SocketAddr, option: &str, error: &io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "{protocol} port {} is already in use; stop what has it (another Coldflame?) or choose another with {option}",
            address.port()
        ),
        _ => anyhow!("cannot listen on {address} ({protocol}): {error}; choose another address with {option}"),
    }
}

fn bind_exactly(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // Smaller buffers only mean more loss under load, so a refusal is no reason not to start.
    socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES).ok();
    socket.set_send_buffer_size(SOCKET_BUFFER_BYTES).ok();
    socket.bind(&address.into())?;
    Ok(socket.into())
}

pub(super) struct Socket {
    udp: mio::net::UdpSocket,
    state: UdpSocketState,
}

impl Socket {
    /// Also gives what waits until there is something to receive.
    pub(super) fn new(udp: UdpSocket) -> io::Result<(Self, Poll)> {
        let (state, poll) = (UdpSocketState::new((&udp).into())?, Poll::new()?);
        let mut udp = mio::net::UdpSocket::from_std(udp);
        poll.registry().register(&mut udp, Token(0), Interest::READABLE)?;
        Ok((Self { udp, state }, poll))
    }

    pub(super) fn receive(&self, buffers: &mut [IoSliceMut<'_>], metas: &mut [RecvMeta]) -> io::Result<usize> {
        self.udp.try_io(|| self.state.recv((&self.udp).into(), buffers, metas))
    }

    fn send(&self, transmit: &Transmit, contents: &[u8]) {
        let Transmit { destination, segment_size, src_ip, .. } = *transmit;
        let ecn = transmit.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8));
        let transmit = quinn_udp::Transmit { destination, ecn, contents, segment_size, src_ip };
        // The only error is a full buffer, which no other client's packet would fit in either.
        for _ in 0..FULL_SOCKET_TRIES {
            if self.state.send((&self.udp).into(), &transmit).is_ok() {
                return;
            }
            std::thread::sleep(FULL_SOCKET_PAUSE);
        }
    }
}

/// One loop's packets on their way out. QUIC and the system each push the other's code and data out of the processor's
/// caches, so they take turns by the batch and not by the packet.
pub(super) struct Batch<'a> {
    socket: &'a Socket,
    transmits: Vec<Transmit>,
    bytes: Vec<u8>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(socket: &'a Socket) -> Self {
        Self { socket, transmits: Vec::new(), bytes: Vec::new() }
    }

    pub(super) fn flush(&mut self) {
        let mut rest = &self.bytes[..];
        for transmit in self.transmits.drain(..) {
            let (contents, later) = rest.split_at(transmit.size);
            self.socket.send(&transmit, contents);
            rest = later;
        }
        self.bytes.clear();
    }
}

impl Outlet for Batch<'_> {
    fn segments_max(&self) -> usize {
        self.socket.state.max_gso_segments().min(SEGMENTS_MAX)
    }

    fn send(&mut self, transmit: &Transmit, contents: &[u8]) {
        self.transmits.push(Transmit { size: contents.len(), ..*transmit });
        self.bytes.extend_from_slice(contents);
        if self.transmits.len() == BATCH_TRANSMITS {
            self.flush();
        }
    }
}

//! The thread that reads the socket, and hands each packet to the loop that has its connection.

use std::io::{self, ErrorKind, IoSliceMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::{Events, Poll};
use quinn_proto::EcnCodepoint;
use quinn_udp::RecvMeta;

use super::Datagram;
use super::connection_ids::loop_of;
use super::loops::Shared;
use crate::limits::{NAP_BEFORE_TICK, TICK_LEAD};

/// How many packets one call takes. The system may have joined several from one client, up to so many bytes.
const BATCH: usize = 16;
const JOINED_BYTES_MAX: usize = 1 << 16;

/// A flood never lets the socket run dry, so the loops are also told after so many packets.
const PASS_MAX: usize = 1024;

pub(super) fn run(shared: &Arc<Shared>, mut poll: Poll) -> io::Result<()> {
    let (mut events, mut memory) = (Events::with_capacity(1), vec![0; BATCH * JOINED_BYTES_MAX]);
    let mut buffers = Vec::from_iter(memory.chunks_mut(JOINED_BYTES_MAX).map(IoSliceMut::new));
    let (mut metas, mut has_news) = ([RecvMeta::default(); BATCH], vec![false; shared.pulse.loops()]);
    loop {
        let mut count = 0;
        while count < PASS_MAX {
            let received = match shared.socket.receive(&mut buffers, &mut metas) {
                Ok(received) => received,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Some systems report here that an earlier packet found nobody, and anyone can forge such a report.
                Err(_) => 0,
            };
            let arrived = Instant::now();
            for (meta, buffer) in metas.iter().zip(&buffers).take(received) {
                for bytes in buffer[..meta.len].chunks(meta.stride.max(1)) {
                    let (index, ecn) = (loop_of(bytes, has_news.len()), meta.ecn.map(|ecn| ecn as u8));
                    let ecn = ecn.and_then(EcnCodepoint::from_bits);
                    let datagram = Datagram { arrived, from: meta.addr, to: meta.dst_ip, ecn, bytes: bytes.into() };
                    shared.deliver(index, datagram);
                    has_news[index] = true;
                }
            }
            count += received.max(1);
        }
        for (index, has_news) in has_news.iter_mut().enumerate() {
            if std::mem::take(has_news) {
                shared.pulse.wake(index);
            }
        }
        let nap = nap(shared.slack(), shared.pulse.next_tick().saturating_duration_since(Instant::now()));
        match count {
            PASS_MAX.. => {}
            1.. if !nap.is_zero() => std::thread::sleep(nap),
            _ => match poll.poll(&mut events, None) {
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                _ => {}
            },
        }
    }
}

/// Waking for each packet would cost more than the packet. But an action must not miss its tick for a nap.
fn nap(slack: Duration, until_tick: Duration) -> Duration {
    until_tick.saturating_sub(TICK_LEAD).max(NAP_BEFORE_TICK).min(slack)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nap_ends_before_the_tick_and_a_small_server_takes_none() {
        let milliseconds = Duration::from_millis;
        assert_eq!(nap(milliseconds(8), milliseconds(30)), milliseconds(8));
        assert_eq!(nap(milliseconds(8), milliseconds(5)), milliseconds(5) - TICK_LEAD);
        assert_eq!(nap(milliseconds(8), Duration::ZERO), NAP_BEFORE_TICK);
        assert_eq!(nap(Duration::ZERO, milliseconds(30)), Duration::ZERO);
    }
}

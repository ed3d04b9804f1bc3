//! Writes a client's packets to its view streams, and counts its traffic.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::{Goodbye, Packet};
use tokio::task::JoinHandle;
use web_transport_quinn::{SendStream, Session};

use super::gone;
use crate::limits::SEND_WINDOW_BYTES;
use crate::tick::Link;
use crate::tick::metrics::Metrics;

const SAMPLE_GAP: Duration = Duration::from_millis(500);

/// How many congestion windows QUIC may hold: one on the way, and enough behind it for that to double.
const SEND_WINDOW_FACTOR: u64 = 3;

/// A task apart from the session's, so that waking for a frame does not poll the control stream as well.
pub(super) struct FrameTask(JoinHandle<()>);

impl FrameTask {
    pub(super) fn start(session: Session, link: Arc<Link>, metrics: Arc<Metrics>) -> Self {
        let sampler = Sampler { link: Arc::clone(&link), metrics, due: Instant::now(), totals: [0; 4], window: 0 };
        let mut writer = FrameWriter { session, sampler, stream: None };
        Self(tokio::spawn(async move {
            let Err(goodbye) = writer.write_all().await;
            link.dismiss(goodbye);
        }))
    }

    /// Throws away what has not arrived, which makes room for a goodbye.
    pub(super) async fn abandon(self) {
        self.0.abort();
        self.0.await.ok();
    }
}

struct FrameWriter {
    session: Session,
    sampler: Sampler,
    /// The open stream, and its epoch.
    stream: Option<(u64, SendStream)>,
}

impl FrameWriter {
    async fn write_all(&mut self) -> Result<Infallible, Goodbye> {
        loop {
            let packet = self.sampler.link.next_packet().await;
            self.write(packet).await?;
        }
    }

    async fn write(&mut self, packet: Packet) -> Result<(), Goodbye> {
        if let Some((_, earlier)) = self.stream.as_mut().filter(|(epoch, _)| *epoch != packet.epoch) {
            // A client turns to a new stream as soon as it comes, and would miss any notices still on their way.
            earlier.finish().ok();
            earlier.stopped().await.ok();
            self.stream = None;
        }
        let (_, stream) = match &mut self.stream {
            Some(open) => open,
            none => none.insert((packet.epoch, self.session.open_uni().await.map_err(gone)?)),
        };
        if let Some(datagram) = packet.datagram {
            // A client that takes no datagrams still has the stream.
            self.session.send_datagram(datagram.into()).ok();
        }
        let mut unwritten = [bytes::Bytes::from(packet.stream)];
        while !unwritten[0].is_empty() {
            match stream.write_chunks(&mut unwritten).await {
                Ok(written) => self.sampler.count_taken(written.bytes),
                // A client that has diverged may drop its stream before it has the next one.
                Err(web_transport_quinn::WriteError::Stopped(_)) => break,
                Err(error) => return Err(gone(error)),
            }
        }
        Ok(())
    }
}

impl Drop for FrameWriter {
    fn drop(&mut self) {
        if let Some((_, stream)) = &mut self.stream {
            stream.reset(0).ok();
        }
    }
}

/// It looks only when something has been written, as a timer for each connection costs more than the looks do.
struct Sampler {
    link: Arc<Link>,
    metrics: Arc<Metrics>,
    due: Instant,
    /// Bytes sent and received and packets sent and lost, as last sampled.
    totals: [u64; 4],
    window: u64,
}

impl Sampler {
    fn count_taken(&mut self, bytes: usize) {
        self.link.count_taken(bytes);
        let now = Instant::now();
        if now >= self.due {
            self.due = now + SAMPLE_GAP;
            self.sample();
        }
    }

    fn sample(&mut self) {
        let (stats, metrics) = (self.link.connection.stats(), &self.metrics);
        let totals = [stats.udp_tx.bytes, stats.udp_rx.bytes, stats.path.sent_packets, stats.path.lost_packets];
        let counters = [&metrics.bytes_sent, &metrics.bytes_received, &metrics.packets_sent, &metrics.packets_lost];
        for ((counter, now), before) in counters.into_iter().zip(totals).zip(self.totals) {
            counter.inc_by(now.saturating_sub(before));
        }
        self.totals = totals;
        metrics.round_trip_seconds.observe(stats.path.rtt.as_secs_f64());
        // What QUIC cannot send soon has to wait in the host, which then knows that the link is behind.
        let window = (SEND_WINDOW_FACTOR * stats.path.cwnd).min(SEND_WINDOW_BYTES);
        if std::mem::replace(&mut self.window, window) != window {
            self.link.connection.set_send_window(window);
        }
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.sample();
    }
}

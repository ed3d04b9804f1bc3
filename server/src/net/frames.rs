//! Writes a client's packets to its view streams, and watches how the link is doing.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::{Goodbye, Packet};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use web_transport_quinn::{SendStream, Session};

use super::gone;
use crate::tick::Link;
use crate::tick::metrics::Metrics;

/// A link counts as lossy for this long after it has lost a packet.
const LOSSY_FOR: Duration = Duration::from_secs(30);

const SAMPLE_GAP: Duration = Duration::from_millis(250);
const SAMPLES_PER_ROUND_TRIP_REPORT: u32 = 4;

/// A task apart from the session's, so that waking for a frame does not poll the control stream as well.
pub(super) struct FrameTask(JoinHandle<()>);

impl FrameTask {
    pub(super) fn start(session: Session, link: Arc<Link>, metrics: Arc<Metrics>) -> Self {
        let (samples, totals, last_loss) = Default::default();
        let mut sampler =
            Sampler { link: Arc::clone(&link), metrics, samples, totals, last_loss, heard_at: Instant::now() };
        let mut writer = FrameWriter { session, latest_epoch: link.latest_epoch(), link, stream: None };
        Self(tokio::spawn(async move {
            tokio::select! {
                biased;
                Err(goodbye) = writer.write_all() => writer.link.dismiss(goodbye),
                never = sampler.run() => match never {},
            }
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
    link: Arc<Link>,
    latest_epoch: watch::Receiver<u64>,
    /// The open stream, and its epoch.
    stream: Option<(u64, SendStream)>,
}

impl FrameWriter {
    async fn write_all(&mut self) -> Result<Infallible, Goodbye> {
        // A stream whose write was cut short must get nothing more.
        let mut given_up = None;
        loop {
            let packet = self.link.next_packet().await;
            let epoch = packet.epoch;
            if given_up == Some(epoch) {
                continue;
            }
            tokio::select! {
                biased;
                written = write(&self.session, &self.link, &mut self.stream, packet) => written?,
                _ = self.latest_epoch.wait_for(|latest| *latest > epoch) => given_up = Some(epoch),
            }
        }
    }
}

impl Drop for FrameWriter {
    fn drop(&mut self) {
        reset(&mut self.stream);
    }
}

/// Goes by the clock, as a link that is dead or full takes no writes to go by.
struct Sampler {
    link: Arc<Link>,
    metrics: Arc<Metrics>,
    samples: u32,
    /// Bytes sent and received and packets sent and lost, as last sampled.
    totals: [u64; 4],
    last_loss: Option<Instant>,
    /// The last sample that found more bytes received.
    heard_at: Instant,
}

impl Sampler {
    async fn run(&mut self) -> Infallible {
        loop {
            self.sample();
            tokio::time::sleep(SAMPLE_GAP).await;
        }
    }

    fn sample(&mut self) {
        let (stats, metrics) = (self.link.connection.stats(), &self.metrics);
        let totals = [stats.udp_tx.bytes, stats.udp_rx.bytes, stats.path.sent_packets, stats.path.lost_packets];
        let counters = [&metrics.bytes_sent, &metrics.bytes_received, &metrics.packets_sent, &metrics.packets_lost];
        for ((counter, now), before) in counters.into_iter().zip(totals).zip(self.totals) {
            counter.inc_by(now.saturating_sub(before));
        }
        let ([_, received_before, _, lost_before], now) = (std::mem::replace(&mut self.totals, totals), Instant::now());
        if stats.path.lost_packets > lost_before {
            self.last_loss = Some(now);
        }
        if stats.udp_rx.bytes > received_before {
            self.heard_at = now;
        }
        self.link.report_timing(stats.path.rtt, now - self.heard_at);
        // Datagrams go ahead of the stream, out of the same congestion window, so they get at most half of it.
        let spare = stats.path.cwnd as f64 / stats.path.rtt.as_secs_f64().max(0.001) / 2.0;
        let is_lossy = self.last_loss.is_some_and(|at| now - at < LOSSY_FOR);
        self.link.spare_for_repeats(if is_lossy { spare as u64 } else { 0 });
        self.samples = self.samples.wrapping_add(1);
        if self.samples.is_multiple_of(SAMPLES_PER_ROUND_TRIP_REPORT) {
            metrics.round_trip_seconds.observe(stats.path.rtt.as_secs_f64());
        }
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.sample();
    }
}

async fn write(
    session: &Session,
    link: &Link,
    open: &mut Option<(u64, SendStream)>,
    packet: Packet,
) -> Result<(), Goodbye> {
    if open.as_ref().is_some_and(|(epoch, _)| *epoch != packet.epoch) {
        reset(open);
    }
    let (_, stream) = match open {
        Some(open) => open,
        None => open.insert((packet.epoch, session.open_uni().await.map_err(gone)?)),
    };
    if let Some(datagram) = packet.datagram {
        // A client that takes no datagrams still has the stream.
        session.send_datagram(datagram.into()).ok();
    }
    let mut unwritten = [bytes::Bytes::from(packet.stream)];
    while !unwritten[0].is_empty() {
        match stream.write_chunks(&mut unwritten).await {
            Ok(written) => link.count_taken(written.bytes),
            // A client that has diverged may drop its stream before it has the next one.
            Err(web_transport_quinn::WriteError::Stopped(_)) => break,
            Err(error) => return Err(gone(error)),
        }
    }
    Ok(())
}

fn reset(open: &mut Option<(u64, SendStream)>) {
    if let Some((_, mut stream)) = open.take() {
        stream.reset(0).ok();
    }
}

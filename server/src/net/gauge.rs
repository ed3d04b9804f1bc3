//! Measures a link from its acknowledgements, in the one place where quinn shows them: the congestion controller.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::{Delivery, QUEUE_DELAY_MAX};
use quinn::congestion::{Controller, ControllerFactory, Cubic};
use quinn_proto::RttEstimator;

use crate::limits::UNQUEUED_WINDOW_BYTES_MIN;
use crate::tick::Readings;

/// A reading covers at least this long. One that covers more than the second is of an outage, not of a rate.
const READING: Duration = Duration::from_millis(200);
const READING_MAX: Duration = Duration::from_secs(1);

/// A link counts as lossy for this long after it has lost a packet with no queue to blame.
const LOSSY_FOR: Duration = Duration::from_secs(30);

/// The round trip with no queue is the least of the last one or two such spans, so that a new route is learnt.
const BASE_SPAN: Duration = Duration::from_secs(8);

/// Of IPv4 and UDP, which quinn does not count.
const HEADER_BYTES: u64 = 28;

/// Makes the gauge of each path that one connection takes.
pub(super) struct Gauges(pub(super) Arc<Readings>);

impl ControllerFactory for Gauges {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        Box::new(Gauge {
            cubic: Cubic::new(Arc::default(), now, mtu),
            readings: Arc::clone(&self.0),
            reading: Reading::since(now),
            smoothed_round_trip: Duration::ZERO,
            base: (now, [Duration::MAX; 2]),
            queue_delay: Duration::ZERO,
            last_loss: None,
        })
    }
}

#[derive(Clone)]
struct Gauge {
    cubic: Cubic,
    readings: Arc<Readings>,
    reading: Reading,
    smoothed_round_trip: Duration,
    /// When the newer span began, and the least round trip of each.
    base: (Instant, [Duration; 2]),
    queue_delay: Duration,
    last_loss: Option<Instant>,
}

#[derive(Clone)]
struct Reading {
    started: Instant,
    bytes: u64,
    /// As in CoDel, the least: a queue is standing only if every packet has waited in it.
    least_round_trip: Duration,
}

impl Reading {
    fn since(started: Instant) -> Self {
        Self { started, bytes: 0, least_round_trip: Duration::MAX }
    }
}

impl Gauge {
    fn end_reading(&mut self, now: Instant) {
        let Reading { started, bytes, least_round_trip } = std::mem::replace(&mut self.reading, Reading::since(now));
        let (span_started, [older, newer]) = self.base;
        self.base = match now - span_started > BASE_SPAN {
            true => (now, [newer, least_round_trip]),
            false => (span_started, [older, newer.min(least_round_trip)]),
        };
        self.queue_delay = least_round_trip - self.base.1[0].min(self.base.1[1]);
        // A queue that overflows loses packets too, and repeats would only feed it.
        self.last_loss.take_if(|lost| now - *lost > LOSSY_FOR || self.queue_delay > QUEUE_DELAY_MAX);
        let bytes_per_second = (bytes as f64 / (now - started).as_secs_f64()) as u32;
        let delivery = Delivery::new(bytes_per_second, self.queue_delay);
        self.readings.report(self.smoothed_round_trip, (now - started <= READING_MAX).then_some(delivery));
        self.report_spare();
    }

    /// Datagrams go ahead of the stream, out of the same window, so they get at most half of it.
    fn report_spare(&self) {
        let spare = self.window() as f64 / self.smoothed_round_trip.as_secs_f64().max(0.001) / 2.0;
        self.readings.spare_for_repeats(self.last_loss.map_or(0, |_| spare as u64));
    }
}

impl Controller for Gauge {
    fn on_ack(&mut self, now: Instant, sent: Instant, bytes: u64, is_app_limited: bool, round_trip: &RttEstimator) {
        self.cubic.on_ack(now, sent, bytes, is_app_limited, round_trip);
        self.smoothed_round_trip = round_trip.get();
        self.reading.bytes += bytes + HEADER_BYTES;
        // The first includes the time that the client held its acknowledgement back, and the second lags.
        self.reading.least_round_trip = self.reading.least_round_trip.min(now - sent).min(self.smoothed_round_trip);
    }

    fn on_end_acks(&mut self, now: Instant, in_flight: u64, is_app_limited: bool, largest: Option<u64>) {
        self.cubic.on_end_acks(now, in_flight, is_app_limited, largest);
        self.readings.note_heard(now);
        if self.reading.bytes > 0 && now - self.reading.started >= READING {
            self.end_reading(now);
        }
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, is_persistent: bool, lost_bytes: u64) {
        self.cubic.on_congestion_event(now, sent, is_persistent, lost_bytes);
        if self.queue_delay <= QUEUE_DELAY_MAX {
            self.last_loss = Some(now);
            self.report_spare();
        }
    }

    fn window(&self) -> u64 {
        self.cubic.window().max(if self.queue_delay <= QUEUE_DELAY_MAX { UNQUEUED_WINDOW_BYTES_MIN } else { 0 })
    }

    fn on_mtu_update(&mut self, mtu: u16) {
        self.cubic.on_mtu_update(mtu);
    }

    fn initial_window(&self) -> u64 {
        self.cubic.initial_window()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

//! Measures a link from its acknowledgements, in the one place where quinn shows them: the congestion controller.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::QUEUE_DELAY_MAX;
use quinn_proto::RttEstimator;
use quinn_proto::congestion::{Controller, ControllerFactory, Cubic};

use crate::limits::UNQUEUED_WINDOW_BYTES_MIN;
use crate::net::meter::Meter;
use crate::tick::Readings;

/// A link counts as lossy for this long after it has lost a packet with no queue to blame.
const LOSSY_FOR: Duration = Duration::from_secs(30);

/// Of IPv4 and UDP, which quinn does not count.
const HEADER_BYTES: u64 = 28;

/// Makes the gauge of each path that one connection takes.
pub(super) struct Gauges(pub(super) Arc<Readings>);

impl ControllerFactory for Gauges {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        Box::new(Gauge {
            cubic: Cubic::new(Arc::default(), now, mtu),
            readings: Arc::clone(&self.0),
            meter: Meter::new(now),
            smoothed_round_trip: Duration::ZERO,
            last_loss: None,
        })
    }
}

#[derive(Clone)]
struct Gauge {
    cubic: Cubic,
    readings: Arc<Readings>,
    meter: Meter,
    smoothed_round_trip: Duration,
    last_loss: Option<Instant>,
}

impl Gauge {
    fn end_reading(&mut self, now: Instant) {
        self.readings.report(self.smoothed_round_trip, self.meter.read(now));
        // A queue that overflows loses packets too, and repeats would only feed it.
        self.last_loss.take_if(|lost| now - *lost > LOSSY_FOR || self.meter.queue_delay > QUEUE_DELAY_MAX);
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
        // The first includes the time that the client held its acknowledgement back, and the second lags.
        self.meter.note_acknowledged(bytes + HEADER_BYTES, (now - sent).min(self.smoothed_round_trip));
    }

    fn on_end_acks(&mut self, now: Instant, in_flight: u64, is_app_limited: bool, largest: Option<u64>) {
        self.cubic.on_end_acks(now, in_flight, is_app_limited, largest);
        self.readings.note_heard(now);
        if self.meter.is_due(now) {
            self.end_reading(now);
        }
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, is_persistent: bool, lost_bytes: u64) {
        self.cubic.on_congestion_event(now, sent, is_persistent, lost_bytes);
        if self.meter.queue_delay <= QUEUE_DELAY_MAX {
            self.last_loss = Some(now);
            self.report_spare();
        }
    }

    fn window(&self) -> u64 {
        self.cubic.window().max(if self.meter.queue_delay <= QUEUE_DELAY_MAX { UNQUEUED_WINDOW_BYTES_MIN } else { 0 })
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

//! What each session's link is given, and when.

use std::time::Duration;

use coldflame_protocol::{CloseReason, TICKS_PER_SECOND};

use crate::budget::Allowance;
use crate::limits::{HELD_BYTES_MAX, STALL_MAX};
use crate::{Event, Goodbye, Host, LinkState, Reduction, SessionId};

impl Host {
    /// Notes how a link is doing, and drops a client that has stopped reading.
    pub(crate) fn watch_link(&mut self, id: SessionId, link: LinkState, now: Duration) {
        let Some(session) = self.sessions.by_id.get_mut(&id) else { return };
        session.latency.round_trip = link.round_trip.unwrap_or(session.latency.round_trip);
        let unmoved = session.stall.filter(|(bytes, _)| Some(*bytes) == link.full_at_bytes);
        (session.link, session.stall) = (link, unmoved.or(link.full_at_bytes.map(|bytes| (bytes, now))));
        let has_stalled = unmoved.is_some_and(|(_, since)| now.saturating_sub(since) > STALL_MAX);
        if has_stalled || link.full_at_bytes.is_some() && self.replicator.held_bytes(session.viewer) > HELD_BYTES_MAX {
            let goodbye = Goodbye::new(CloseReason::TooSlow, "your client did not keep up with its frames");
            self.end_session(id, Some(goodbye));
        }
        self.halt_if_silent(id);
    }

    /// Sets what the frames of this tick may cost.
    pub(crate) fn update_budgets(&mut self) {
        let (cap, rate) = (self.config.bytes_per_client, self.config.send_rate.max(1));
        for session in self.sessions.by_id.values_mut() {
            let waiting = session.link.full_at_bytes.map(|_| self.replicator.outbox(session.viewer).arrears_bytes());
            let allowance = session.budget.update(&session.link, waiting.unwrap_or(0), cap, rate);
            if std::mem::replace(&mut session.allowance, allowance) != allowance {
                self.replicator.limit(session.viewer, allowance.map(Allowance::for_frames));
            }
        }
    }

    /// Makes packets for the sessions whose turn it is. Below 30 sends a second, they take turns evenly.
    pub(crate) fn send_frames(&mut self, tick: u64) {
        let per_second = u64::from(TICKS_PER_SECOND);
        self.outputs.packets.reserve(self.sessions.by_id.len());
        self.sessions.reduced_count = 0;
        for (&id, session) in &mut self.sessions.by_id {
            let reduction = (session.allowance.zip(self.replicator.horizon(session.viewer)))
                .map(|(Allowance { bytes_per_second, .. }, horizon)| Reduction { bytes_per_second, horizon });
            if let (None, Some(Reduction { bytes_per_second, .. })) = (session.reduction, reduction) {
                self.outputs.events.push(Event::ViewReduced { name: session.name.clone(), bytes_per_second });
            }
            session.reduction = reduction;
            self.sessions.reduced_count += usize::from(reduction.is_some());

            let rate = u64::from(session.allowance.map_or(self.config.send_rate, |given| given.send_rate).max(1));
            let (link, outbox) = (std::mem::take(&mut session.link), self.replicator.outbox_mut(session.viewer));
            if link.full_at_bytes.is_none() {
                session.stall = None;
                outbox.resume();
            }
            let is_its_turn = tick.wrapping_add(id.0) % per_second * rate % per_second < rate;
            if link.full_at_bytes.is_none() && (is_its_turn || outbox.has_unsent_header()) {
                // Repeats get only what frames leave of a budget, so that they never feed the loss that set them off.
                let left = session.allowance.map(|given| (u64::from(given.for_frames()) / rate) as usize);
                let left = left.map_or(usize::MAX, |left| left.saturating_sub(outbox.backlog_bytes()));
                let spare = if reduction.is_some() { 0 } else { (link.repeat_bytes_per_second / rate) as usize };
                self.outputs.packets.extend(outbox.take_packet(spare.min(left)).map(|packet| (id, packet)));
            }
        }
    }
}

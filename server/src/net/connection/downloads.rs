//! Answers a client's fetches with what its link has to spare.
//!
//! Priority alone would not keep frames on time, as a transfer at full speed fills the queue of the slowest hop, and
//! frames then wait in it. So pieces are paced, and as in LEDBAT the pace gives way at the first sign of a queue.

use std::collections::VecDeque;
use std::task::Poll;
use std::time::{Duration, Instant};

use coldflame_host::{Delivery, Goodbye, QUEUE_DELAY_MAX};
use coldflame_protocol::limits::{ASSET_PIECE_BYTES, FETCHES_MAX};
use coldflame_protocol::message::ServerMessage;
use coldflame_protocol::{AssetId, CloseReason};

use super::outbound::Outbound;
use super::{Backend, Gone, Transport};
use crate::limits::{DOWNLOAD_RATE_FIRST, DOWNLOAD_RATE_MAX, DOWNLOAD_RATE_MIN, FETCH_COST_BYTES};

/// The most that is written at once is this long's worth, or one packet's.
const SLICE: Duration = Duration::from_millis(20);
const SLICE_BYTES_MIN: usize = 500;

pub(super) struct Downloads {
    fetches: VecDeque<(AssetId, u64)>,
    /// In bytes a second.
    rate: u32,
    /// Until it has, the rate doubles with each reading.
    has_met_a_queue: bool,
    /// When all that has been written is paid for.
    paid_at: Instant,
}

impl Downloads {
    pub(super) fn new(now: Instant) -> Self {
        Self { fetches: VecDeque::new(), rate: DOWNLOAD_RATE_FIRST, has_met_a_queue: false, paid_at: now }
    }

    pub(super) fn add(&mut self, id: AssetId, offset: u64) -> Result<(), Goodbye> {
        if self.fetches.len() >= FETCHES_MAX {
            let text = format!("your client had over {FETCHES_MAX} fetches unanswered");
            return Err(Goodbye::new(CloseReason::Flooding, text));
        }
        self.fetches.push_back((id, offset));
        Ok(())
    }

    /// Writes what the pace allows, and gives when it allows more.
    pub(super) fn serve(
        &mut self,
        outbound: &mut Outbound,
        transport: &mut impl Transport,
        backend: &mut impl Backend,
        now: Instant,
    ) -> Result<Option<Instant>, Gone> {
        if self.fetches.is_empty() && !outbound.has_bulk() {
            return Ok(None);
        }
        if let Some(delivery) = backend.delivery() {
            self.adapt(delivery);
        }
        // Frames keep at least half of the operator's limit.
        let rate = backend.bytes_per_second_max().map_or(self.rate, |limit| self.rate.min(limit.div_ceil(2)));
        let slice_bytes = ((SLICE * rate).as_secs() as usize).max(SLICE_BYTES_MIN);
        // Up to a slice's time that was not used still counts, as timers are late.
        self.paid_at = self.paid_at.max(now.checked_sub(SLICE).unwrap_or(now));
        while self.paid_at <= now {
            let cost = if outbound.has_bulk() {
                outbound.write_bulk(transport, slice_bytes)?
            } else if outbound.write_messages(transport)? && self.begin_piece(outbound, backend) {
                FETCH_COST_BYTES
            } else {
                0
            };
            if cost == 0 {
                return Ok(None);
            }
            self.paid_at += Duration::from_secs(cost as u64) / rate;
        }
        outbound.write_messages(transport)?;
        Ok(Some(self.paid_at.max(now + SLICE / 2)))
    }

    /// Says whether there was one to begin.
    fn begin_piece(&mut self, outbound: &mut Outbound, backend: &mut impl Backend) -> bool {
        let Some(&(id, offset)) = self.fetches.front() else { return false };
        let Poll::Ready(asset) = backend.asset(id) else { return false };
        let whole = asset.as_deref().unwrap_or_default();
        let rest = usize::try_from(offset).ok().and_then(|offset| whole.get(offset..)).unwrap_or_default();
        let bytes = rest[..rest.len().min(ASSET_PIECE_BYTES)].to_vec();
        outbound.queue_bulk(&ServerMessage::Asset { id, offset, total: whole.len() as u64, bytes });
        self.fetches.pop_front();
        true
    }

    fn adapt(&mut self, Delivery { bytes_per_second: delivered, queue_delay, .. }: Delivery) {
        if queue_delay > QUEUE_DELAY_MAX / 2 {
            self.has_met_a_queue = true;
            self.rate = self.rate.min(delivered) / 2;
        } else if delivered >= self.rate / 2 {
            // Only a rate that has been tried says anything of the link.
            self.rate += if self.has_met_a_queue { self.rate / 8 } else { self.rate };
        }
        self.rate = self.rate.clamp(DOWNLOAD_RATE_MIN, DOWNLOAD_RATE_MAX);
    }
}

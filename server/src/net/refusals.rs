//! Logs the clients that do not get in, of which there can be any number.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Instant;

use coldflame_protocol::CloseReason;
use parking_lot::Mutex;

use crate::limits::{REFUSAL_LINES, RETRIED_REFUSAL_LINES};
use crate::rate::{Allowance, Ration};

/// Each reason has its own ration, so that a queue at a full server does not hide someone who guesses passwords.
#[derive(Default)]
pub(super) struct RefusalLog(Mutex<HashMap<CloseReason, Ration>>);

impl RefusalLog {
    pub(super) fn note(&self, address: SocketAddr, reason: CloseReason) {
        let (gap, burst) = if reason.is_temporary() { RETRIED_REFUSAL_LINES } else { REFUSAL_LINES };
        let (mut rations, now) = (self.0.lock(), Instant::now());
        let ration = rations.entry(reason).or_insert_with(|| Ration::of(Allowance::one_in(gap, burst, now)));
        if let Some(left_out) = ration.take(now) {
            tracing::info!(%address, reason = reason.name(), left_out, "a client did not get in");
        }
    }
}

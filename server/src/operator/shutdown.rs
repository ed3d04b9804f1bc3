//! An operator's shutdown, with its countdown.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use crate::net::access::readable;
use crate::tick::TickHandle;

/// Players are told when a countdown starts, and again when this many seconds are left.
const WARNING_SECONDS: [u64; 8] = [1800, 600, 300, 60, 30, 10, 5, 0];

/// The time at which an operator wants the server to stop, if any. Its clones share it.
#[derive(Clone, Default)]
pub(crate) struct Shutdown(watch::Sender<Option<Instant>>);

impl Shutdown {
    pub(super) fn schedule(&self, countdown: Duration) {
        self.0.send_replace(Some(Instant::now() + countdown));
    }

    /// Says whether there was one to cancel.
    pub(super) fn cancel(&self) -> bool {
        self.0.send_replace(None).is_some()
    }

    pub(super) fn is_scheduled(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        self.0.borrow().map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Waits until a countdown has run out, and warns the players on the way.
    pub(crate) async fn until_due(&self, tick: &TickHandle) {
        let mut scheduled = self.0.subscribe();
        loop {
            let deadline = *scheduled.borrow_and_update();
            let countdown = async {
                match deadline {
                    Some(deadline) => count_down(tick, deadline).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                () = countdown => return,
                _ = scheduled.changed() => {}
            }
        }
    }
}

async fn count_down(tick: &TickHandle, deadline: Instant) {
    let mut left = deadline.saturating_duration_since(Instant::now()).as_secs_f64().round() as u64;
    while let Some(next) = WARNING_SECONDS.into_iter().find(|warning| *warning < left) {
        let text = format!("The server shuts down in {}.", readable(Duration::from_secs(left)));
        tick.announce(&text).await;
        sleep_until(deadline - Duration::from_secs(next)).await;
        left = next;
    }
    sleep_until(deadline).await;
}

//! What ends a server's run: a signal, an operator's countdown, or having been left empty.

use std::sync::Arc;
use std::time::Duration;

use coldflame_sim::text::printable;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tracing::{error, info};

use crate::limits::{STOP_PATIENCE, STOP_TIMEOUT};
use crate::process::supervisor::Agones;
use crate::server::{Life, Server};

/// Players are told when a countdown starts, and again when this many seconds are left.
const WARNING_SECONDS: [u64; 8] = [1800, 600, 300, 60, 30, 10, 5, 0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Signal,
    Operator,
    Empty,
}

pub(crate) struct Signals {
    terminate: Signal,
    interrupt: Signal,
    hang_up: Signal,
}

impl Signals {
    pub(crate) fn listen() -> std::io::Result<Self> {
        // Handled for good, so that a limit on file size is a failed write like any other instead of the end.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
            hang_up: signal(SignalKind::hangup())?,
        })
    }

    /// Waits for SIGTERM or Ctrl-C.
    pub(crate) async fn stop(&mut self, mut on_hang_up: impl FnMut()) {
        loop {
            tokio::select! {
                _ = self.terminate.recv() => return,
                _ = self.interrupt.recv() => return,
                _ = self.hang_up.recv() => on_hang_up(),
            }
        }
    }

    /// Waits until a stop has taken too long, for the server or for whoever sends another signal.
    pub(crate) async fn give_up(&mut self) {
        sleep(STOP_PATIENCE).await;
        timeout(STOP_TIMEOUT - STOP_PATIENCE, self.stop(|| {})).await.ok();
    }
}

pub(crate) async fn until_stopped(server: &Arc<Server>, signals: &mut Signals, agones: Option<&Agones>) -> Cause {
    let reload = || {
        let server = Arc::clone(server);
        tokio::spawn(async move {
            info!(from = "SIGHUP", command = "reload", "command");
            if let Err(error) = server.reload().await {
                error!(error = printable(&format!("{error:#}")), "the reload failed; the old settings stay");
            }
        });
    };
    tokio::select! {
        () = signals.stop(reload) => Cause::Signal,
        () = operator_says_so(server) => Cause::Operator,
        () = left_empty(server, agones) => Cause::Empty,
    }
}

async fn operator_says_so(server: &Server) {
    let mut life = server.life.subscribe();
    loop {
        let now = *life.borrow_and_update();
        let countdown = async {
            match now {
                Life::Running => std::future::pending().await,
                Life::StoppingAt(deadline) => count_down(server, deadline).await,
                Life::Stopping => {}
            }
        };
        tokio::select! {
            () = countdown => return,
            _ = life.changed() => {}
        }
    }
}

async fn count_down(server: &Server, deadline: Instant) {
    let mut left = deadline.saturating_duration_since(Instant::now()).as_secs_f64().round() as u64;
    while let Some(next) = WARNING_SECONDS.into_iter().find(|warning| *warning < left) {
        let text = format!("The server shuts down in {}.", humantime::format_duration(Duration::from_secs(left)));
        server.tick.announce(&text).await;
        sleep_until(deadline - Duration::from_secs(next)).await;
        left = next;
    }
    sleep_until(deadline).await;
}

/// Counts only once somebody has played or Agones has handed the server out, so that one of a fleet can wait to be used.
async fn left_empty(server: &Server, agones: Option<&Agones>) {
    let (mut empty_seconds, mut interest) = (0_u32, (0, false));
    loop {
        sleep(Duration::from_secs(1)).await;
        let before =
            std::mem::replace(&mut interest, (server.gate.visits(), agones.is_some_and(Agones::was_allocated)));
        let is_wanted = interest == (0, false) || interest != before || server.metrics.players.get() > 0;
        empty_seconds = if is_wanted { 0 } else { empty_seconds.saturating_add(1) };
        let limit = server.settings().server.stop_when_empty_seconds.0;
        if limit > 0 && empty_seconds >= limit {
            return info!("nobody is playing");
        }
    }
}

//! What ends a server's run: a signal, having been left empty, or having been fenced.

use std::sync::Arc;
use std::time::Duration;

use coldflame_sim::text::printable;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{sleep, timeout};
use tracing::{error, info};

use crate::limits::{STOP_PATIENCE, STOP_TIMEOUT};
use crate::net::access::Gate;
use crate::operator::reload::Reloader;
use crate::process::supervisor::Agones;
use crate::settings::LiveSettings;
use crate::tick::metrics::Metrics;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Signal,
    Operator,
    Empty,
    /// Another process has taken the world's place in its cluster.
    Fenced,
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

/// Waits for SIGTERM or Ctrl-C, and reloads at each SIGHUP until then.
pub(crate) async fn signalled(signals: &mut Signals, reloader: &Arc<Reloader>) {
    let reload = || {
        let reloader = Arc::clone(reloader);
        tokio::spawn(async move {
            info!(from = "SIGHUP", command = "reload", "command");
            if let Err(error) = reloader.reload().await {
                error!(error = printable(&format!("{error:#}")), "the reload failed; the old settings stay");
            }
        });
    };
    signals.stop(reload).await;
}

pub(crate) async fn fenced(gate: &Gate) {
    match &gate.cluster {
        Some(cluster) => cluster.until_fenced().await,
        None => std::future::pending().await,
    }
}

/// Counts only once somebody has played or Agones has handed the server out, so that one of a fleet can wait to be used.
pub(crate) async fn left_empty(gate: &Gate, metrics: &Metrics, settings: &LiveSettings, agones: Option<&Agones>) {
    let (mut empty_seconds, mut interest) = (0_u32, (0, 0));
    loop {
        sleep(Duration::from_secs(1)).await;
        let before = std::mem::replace(&mut interest, (gate.visits(), agones.map_or(0, Agones::allocations)));
        let is_wanted = interest == (0, 0) || interest != before || metrics.players.get() > 0;
        empty_seconds = if is_wanted { 0 } else { empty_seconds.saturating_add(1) };
        let limit = settings.get().server.stop_when_empty_seconds.0;
        if limit > 0 && empty_seconds >= limit {
            return info!("nobody is playing");
        }
    }
}

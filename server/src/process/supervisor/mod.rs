//! Tells whatever runs the server, systemd or Agones, how it is doing. Without either, this does nothing.

mod agones;

use std::time::Duration;

use sd_notify::NotifyState;

pub(crate) use self::agones::Agones;
use crate::net::ServerInfo;
use crate::tick::TickHandle;

pub(crate) fn announce_ready(tick: &TickHandle, info: &ServerInfo) -> Option<Agones> {
    notify(NotifyState::Ready);
    let mut watchdog_us = 0;
    if sd_notify::watchdog_enabled(false, &mut watchdog_us) {
        tokio::spawn(feed_watchdog(tick.clone(), Duration::from_micros(watchdog_us) / 3));
    }
    Agones::from_environment().inspect(|agones| drop(tokio::spawn(agones.clone().report(tick.clone(), info.clone()))))
}

pub(crate) fn announce_stopping() {
    notify(NotifyState::Stopping);
}

async fn feed_watchdog(tick: TickHandle, gap: Duration) {
    loop {
        if tick.is_healthy() {
            notify(NotifyState::Watchdog);
        }
        tokio::time::sleep(gap).await;
    }
}

fn notify(state: NotifyState<'_>) {
    if let Err(error) = sd_notify::notify(false, &[state]) {
        tracing::warn!(%error, "cannot notify systemd");
    }
}

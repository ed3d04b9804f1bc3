//! Frees the places of players who do nothing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;

use super::access::{Gate, readable};
use crate::limits::IDLE_WARNING;
use crate::settings::LiveSettings;
use crate::tick::{Stopped, TickHandle};

/// Runs until the tick has stopped. Admins and moderators may just watch.
pub(crate) async fn dismiss_idle(tick: TickHandle, gate: Arc<Gate>, settings: LiveSettings) -> Result<(), Stopped> {
    let (mut last_round, mut limit, mut limit_since) = (Instant::now(), Duration::ZERO, Instant::now());
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let wanted = Duration::from_secs(settings.get().server.idle_seconds.0.into());
        // A new limit counts from now, so that everyone gets the warning.
        if wanted != limit {
            (limit, limit_since) = (wanted, Instant::now());
        }
        let links = if limit.is_zero() { Vec::new() } else { tick.players().await? };
        let (now, warning) = (Instant::now(), IDLE_WARNING.min(limit / 2));
        for (link, _) in links {
            let deadline = link.acted_at().max(limit_since) + limit;
            if now < deadline - warning || gate.identities.role_of(&link.name).is_some() {
                continue;
            } else if last_round < deadline - warning {
                let text = format!("You will be disconnected in {} unless you do something.", readable(warning));
                tick.tell(&link.name, text).await?;
            } else if now >= deadline {
                link.dismiss(Goodbye::new(CloseReason::Idle, format!("you did nothing for {}", readable(limit))));
            }
        }
        last_round = now;
    }
}

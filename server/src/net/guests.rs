//! Forgets guests who have been away for long, so that load tests leave no names or characters behind.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use coldflame_sim::Command;

use super::access::Gate;
use crate::limits::{COMMANDS_PER_TICK_MAX, GUEST_SWEEP_GAP};
use crate::settings::LiveSettings;
use crate::tick::{Stopped, TickHandle};

/// Runs until the tick has stopped.
pub(crate) async fn forget_guests(tick: TickHandle, gate: Arc<Gate>, settings: LiveSettings) -> Result<(), Stopped> {
    loop {
        let patience = Duration::from_secs(settings.get().access.guest_seconds.0.into());
        // Waiting first also gives those who were here at a crash the time to come back.
        tokio::time::sleep(patience.min(GUEST_SWEEP_GAP)).await;
        let mut gone = gate.identities.guests_unseen_for(patience);
        if gone.is_empty() {
            continue;
        }
        let here = BTreeSet::from_iter(tick.players().await?.into_iter().map(|(link, _)| link.name.clone()));
        gone.retain(|name| !here.contains(name));
        for names in gone.chunks(COMMANDS_PER_TICK_MAX) {
            let names = names.iter().filter(|name| gate.identities.forget_guest(name, patience));
            // A character that a rollback has already taken away is no fault.
            drop(tick.apply(names.map(|name| Command::Forget { name: name.clone() }).collect()).await?);
        }
    }
}

//! Forgets guests who have been away for long, so that load tests leave no names or characters behind.

use std::sync::Arc;
use std::time::Duration;

use coldflame_sim::{Command, World};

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
        let gone = gate.identities.guests_unseen_for(patience);
        if gone.is_empty() {
            continue;
        }
        // Among linked worlds, only the one that has the character knows whether its player is there.
        let is_away = |world: &World, name: &str| {
            world.account(name).is_none() && (world.has_character(name) || world.linked_as().is_none())
        };
        let gone = tick.read(move |world| Vec::from_iter(gone.into_iter().filter(|name| is_away(world, name)))).await?;
        for names in gone.chunks(COMMANDS_PER_TICK_MAX) {
            let names = names.iter().filter(|name| gate.identities.forget_guest(name, patience));
            // A character that a rollback has already taken away is no fault.
            drop(tick.apply(names.map(|name| Command::Forget { name: name.clone() }).collect()).await?);
        }
    }
}

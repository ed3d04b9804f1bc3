//! Fair play on real links: a player whose link falls silent halts, and a blow is judged by what its player saw.

use std::collections::BTreeSet;
use std::time::Duration;

use coldflame_protocol::{Action, EntityId, Heading, TICKS_PER_SECOND};
use coldflame_sim::{Command, Entity};

use crate::limits::VIEW_LAG_SLACK_TICKS;
use crate::{Host, SessionId};

/// What the host keeps of one session for that.
#[derive(Default)]
pub(crate) struct Latency {
    pub(crate) round_trip: Duration,
    /// The way that the client last asked to walk.
    pub(crate) heading: Option<Heading>,
    /// The tick of its last action, which may be later news of it than its link has reported.
    acted_at: u64,
}

/// The sessions whose players have been halted, and walk on once they are heard from.
pub(crate) type Halted = BTreeSet<SessionId>;

fn ticks_in(time: Duration) -> u64 {
    (time.as_secs_f64() * f64::from(TICKS_PER_SECOND)).round() as u64
}

impl Host {
    /// The command for a client's action, unless this release does not know the action.
    pub(crate) fn command_for(&mut self, id: SessionId, action: Action) -> Option<Command> {
        let session = self.sessions.get_mut(id)?;
        let (player, latency) = (session.player, &mut session.latency);
        let round_trip_ticks = ticks_in(latency.round_trip);
        latency.acted_at = self.world.tick();
        match action {
            Action::Attack(target) => Some(self.attack(player, target, round_trip_ticks)),
            Action::AttackAsSeen { target, tick } => {
                let claimed = self.world.tick().saturating_sub(1).saturating_sub(tick);
                Some(self.attack(player, target, claimed.min(round_trip_ticks.saturating_add(VIEW_LAG_SLACK_TICKS))))
            }
            action => Command::from_action(player, action).inspect(|command| {
                if let Command::Walk { heading, .. } = command {
                    latency.heading = *heading;
                    self.halted.remove(&id);
                }
            }),
        }
    }

    /// A blow from a player whose view is so many ticks behind the last one that has ended.
    fn attack(&self, player: EntityId, target: EntityId, lag_ticks: u64) -> Command {
        let tick = self.world.tick().saturating_sub(1 + lag_ticks.min(self.world.rewind_ticks()));
        let now_at = self.world.entity(target).map(Entity::position);
        let seen_at = self.replicator.position_at(target, tick).filter(|seen_at| Some(*seen_at) != now_at);
        let (player, target) = (player.into(), target.into());
        match seen_at {
            Some(seen_at) => Command::AttackAsSeen { player, target, seen_at },
            None => Command::Attack { player, target },
        }
    }

    fn is_silent(&self, id: SessionId) -> bool {
        self.sessions.get(id).zip(self.world.silence_ticks()).is_some_and(|(session, limit)| {
            ticks_in(session.link.silent_for).min(self.world.tick() - session.latency.acted_at) >= limit
        })
    }

    /// Halts the session's player, if its link is silent and it is walking as its client asked.
    pub(crate) fn halt_if_silent(&mut self, id: SessionId) {
        let Some(session) = self.sessions.get(id).filter(|_| self.is_silent(id)) else { return };
        let (player, asked) = (session.player, session.latency.heading);
        if asked.is_some() && self.world.entity(player).and_then(Entity::heading) == asked {
            self.apply_or_log(Command::Walk { player: player.into(), heading: None });
            self.halted.insert(id);
        }
    }

    /// Has those walk on whose links are back. Death ends a walk, as it would have anyway.
    pub(crate) fn resume_halted(&mut self) {
        for id in std::mem::take(&mut self.halted) {
            let Some(session) = self.sessions.get(id) else { continue };
            let (player, heading) = (session.player, session.latency.heading);
            if heading.is_none() || self.world.entity(player).is_none_or(|player| player.health() == Some(0)) {
                continue;
            } else if self.is_silent(id) {
                self.halted.insert(id);
            } else {
                self.apply_or_log(Command::Walk { player: player.into(), heading });
            }
        }
    }
}

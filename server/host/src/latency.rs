//! Fair play on real links: a player whose link falls silent halts, and a blow is judged by what its player saw.

use std::collections::BTreeSet;
use std::time::Duration;

use coldflame_engine::{Command, Entity, as_seen};
use coldflame_protocol::{Action, Heading, TICKS_PER_SECOND, Value};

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
    /// The command for a client's action, unless this world does not know the action.
    pub(crate) fn command_for(&mut self, id: SessionId, action: Action, shown_tick: Option<u64>) -> Option<Command> {
        let session = self.sessions.get_mut(id)?;
        let (player, latency) = (session.player, &mut session.latency);
        let mut lag_ticks = ticks_in(latency.round_trip);
        if let Some(tick) = shown_tick {
            let claimed = self.world.tick().saturating_sub(1).saturating_sub(tick);
            lag_ticks = claimed.min(lag_ticks.saturating_add(VIEW_LAG_SLACK_TICKS));
        }
        latency.acted_at = self.world.tick();
        let (verb, target) = match action {
            Action::Walk(_) | Action::Stop => {
                latency.heading = if let Action::Walk(heading) = action { Some(heading) } else { None };
                self.halted.remove(&id);
                return Some(Command::Walk { player: player.into(), heading: latency.heading });
            }
            Action::Chat(text) => return Some(Command::Chat { player: player.into(), text }),
            Action::Do { name, target, arguments } => {
                let arguments = target.map(Value::from).into_iter().chain(arguments).collect();
                return Some(as_seen(&self.world, player, name, arguments, lag_ticks));
            }
            Action::Use(target) => ("use", Some(target)),
            Action::Inspect(target) => ("inspect", Some(target)),
            Action::Whistle => ("whistle", None),
            Action::Attack(target) => ("attack", Some(target)),
            Action::Recruit(target) => ("recruit", Some(target)),
            _ => return None,
        };
        self.world.verb_command(verb, player, target, lag_ticks)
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
            if heading.is_none() || self.world.entity(player).is_none() || self.world.hindrance(player).is_some() {
                continue;
            } else if self.is_silent(id) {
                self.halted.insert(id);
            } else {
                self.apply_or_log(Command::Walk { player: player.into(), heading });
            }
        }
    }
}

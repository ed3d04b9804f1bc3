//! A world from outside: making and loading it, its commands and ticks, and what is shown of it.

mod publish;
mod reload;
mod saves;

use coldflame_protocol::EntityId;

pub use self::reload::{Prepared, Preparer};
use crate::command::{Command, CommandError, Done, Verb};
use crate::state::Entity;
use crate::world::mechanic::{Moment, calls};
use crate::world::zones::doors;
use crate::world::{Changes, Outputs, World, commands, motion, sleep, spectators, stacks, steps, timers};
use crate::{restore, travel};

impl World {
    /// Carries out a command, as part of the tick that the next [`World::advance`] ends.
    pub fn apply(&mut self, command: &Command) -> Result<Done, CommandError> {
        let asks_first = match command {
            Command::Reload { .. } | Command::Rollback { .. } => {
                return self.apply_prepared(&mut self.preparer().prepare(command.clone())?);
            }
            Command::Walk { .. } => return commands::carry_out(self, command),
            Command::Chat { .. } => self.listens_to("chat"),
            Command::Act { verb: verb @ (Verb::USE | Verb::INSPECT), .. } if self.listens_to(verb.name) => true,
            _ => command.actor().is_some() && self.listens_to("action"),
        };
        self.calls.actor = command.actor().and_then(|actor| self.find(actor).ok()).map(Entity::id);
        steps::open(self);
        let outcome = calls::in_command(self, asks_first, |world| match command {
            Command::Restore { scope, tick, changes } => Ok(restore::apply(world, scope, *tick, changes)?),
            Command::Link { world: name, run } => Ok(travel::link(world, name, *run)),
            Command::Cross { crossing, again } => Ok(travel::cross(world, crossing, *again)),
            other => commands::carry_out(world, other),
        });
        steps::close(self);
        self.calls.actor = None;
        outcome
    }

    /// Ends the tick whose commands have been applied, and says what it did.
    pub fn advance(&mut self) -> Changes {
        let near_doors = doors::approaching(self);
        motion::move_everything(self);
        doors::admit(self, near_doors);
        spectators::follow(self);
        sleep::settle(self);
        if !self.is_paused() {
            self.react(EntityId::WORLD, Moment::BeforeTimers);
            timers::run_due(self);
            motion::searches::advance(self);
            self.react(EntityId::WORLD, Moment::AfterTimers);
            self.store.state_mut().time += 1;
        }
        motion::follow_all(self);
        // A snapshot does not hold those that wait.
        if !self.source().is_first_revision() {
            self.deliver_queued();
        }
        stacks::settle(self);
        let mut changes = self.take_changes();
        calls::end_tick(self, &mut changes);
        self.store.state_mut().tick += 1;
        changes
    }

    fn take_changes(&mut self) -> Changes {
        let Outputs { removed, events, notices, mut tiles, mut moved, history, travel_requests, queued, .. } =
            std::mem::take(&mut self.outputs);
        self.outputs.queued = queued;
        let (mut touched, rewound) = (std::mem::take(&mut self.touched), std::mem::take(&mut self.rewound));
        touched.sort_unstable();
        touched.dedup();
        moved.sort_unstable();
        moved.dedup();
        moved.retain(|id| touched.binary_search(id).is_err());
        touched.extend(&moved);
        // This kind of sort merges two runs in one pass.
        touched.sort();
        tiles.sort_unstable();
        tiles.dedup();
        Changes {
            tick: self.tick(),
            touched,
            moved,
            removed,
            events,
            notices,
            tiles,
            rewound,
            history,
            travel_requests,
            ..Changes::default()
        }
    }

    /// The command for a client's action in its short form, unless this world has no such verb. The player's view
    /// is `lag_ticks` behind the last tick that has ended, which counts as far as the rules allow.
    pub fn verb_command(
        &self,
        name: &str,
        player: EntityId,
        target: Option<EntityId>,
        lag_ticks: u64,
    ) -> Option<Command> {
        let &(verb, _) = self.index.active.verbs.iter().find(|(verb, _)| verb.name == name)?;
        let seen_at = target.filter(|_| verb != Verb::INSPECT).and_then(|target| {
            if verb.number_as_seen.is_none() {
                let lag_ticks = lag_ticks.min(motion::rewind_ticks(self).into()) as u32;
                return motion::seen_at(self, target, lag_ticks).filter(|_| !self.source().is_first_revision());
            }
            let allowed = self.rules().iter().map(|rule| rule.rewind_ticks(self)).max()?;
            let then = motion::position_at(self, target, self.tick().saturating_sub(1 + lag_ticks.min(allowed)))?;
            (then != self.entity(target)?.position).then_some(then)
        });
        Some(Command::Act { verb, player: player.into(), target: target.map(Into::into), seen_at })
    }
}

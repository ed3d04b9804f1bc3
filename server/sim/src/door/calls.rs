//! Calling a mechanic: all or nothing, and the same in a replay.
//!
//! The calls of a tick are numbered. Whether one fails may depend on the machine (its memory, its speed), so each
//! failure goes into the journal as a [`Command::Stop`], and a replay fails that call without making it.

use std::collections::BTreeMap;
use std::time::Duration;

use coldflame_protocol::{EntityId, Refusal, Value};

use super::mechanic::Hook;
use super::undo::Undo;
use super::{Game, Registry};
use crate::limits::{CALL_DEPTH_MAX, FAULT_BYTES_MAX};
use crate::restore::Watch;
use crate::travel::Counted;
use crate::{Command, CommandError, Done, World};

/// Why a mechanic's call is undone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// It says no, in words for the player. That cancels what a listener was asked about.
    #[error("{0}")]
    Refusal(String),
    /// It is at fault. That is logged and counted.
    #[error("{0}")]
    Fault(String),
    /// This tick has no time left for it. A timer then waits for the next, and an action is refused as too fast.
    #[error("this tick has no time left")]
    Busy,
}

impl Failure {
    /// A refusal, in words for the player.
    pub fn refusal(text: impl Into<String>) -> Self {
        Self::Refusal(text.into())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Fault(message)
    }
}

impl From<CommandError> for Failure {
    fn from(error: CommandError) -> Self {
        Self::Fault(error.to_string())
    }
}

/// A call that failed, and was undone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} of `{mechanic}` failed: {message}")]
#[non_exhaustive]
pub struct Fault {
    /// The name of the mechanic or mod.
    pub mechanic: String,
    /// What was called, such as "the action `pick`".
    pub what: String,
    /// What went wrong, perhaps with a traceback on further lines.
    pub message: String,
    /// It was one too many, and the mechanic is now switched off.
    pub switched_off: bool,
}

/// A line that a mechanic wrote for the log. It stays even if its call was undone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// The name of the mechanic or mod.
    pub mechanic: String,
    /// What it wrote.
    pub text: String,
}

/// Whether ticks are being run for the first time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Playback {
    /// They are, and mods are held to their limits.
    #[default]
    Live,
    /// They come from a journal. A call that succeeded once has to again, so mods get more room.
    Replay,
    /// As in a replay, but calls that failed are made again to show why, and undone whatever comes of them.
    Explain,
}

/// What a call is for, which decides how much work it may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Occasion {
    /// An action or a timer, which can be [put off](Failure::Busy).
    Deferrable,
    /// A listener or a hook, which cannot.
    Immediate,
    /// An operator's command, a start or a migration, which may visit a whole world.
    Bulk,
}

#[derive(Clone, Debug)]
pub(super) struct Stop {
    call: u32,
    /// `None` if the call was only put off.
    pub(super) fault: Option<Fault>,
}

/// A mechanic's totals since the process started. They are no part of the world's state.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub(super) calls: u64,
    pub(super) faults: u64,
    pub(super) time: Duration,
}

/// The bookkeeping of the tick that is under way.
#[derive(Clone, Debug, Default)]
pub(crate) struct Calls {
    pub(super) playback: Playback,
    next: u32,
    pub(super) depth: usize,
    /// What the journal says of this tick: the calls that failed, and whether each was only put off.
    recorded: BTreeMap<u32, bool>,
    pub(super) stops: Vec<Stop>,
    pub(super) lines: Vec<LogLine>,
    pub(super) usage: Vec<Usage>,
    /// Events that wait for a moment at which the built-in rules are not halfway through something.
    pub(super) queued: Vec<(&'static str, EntityId)>,
    /// Entities whose end listeners are being told of.
    pub(crate) ending: Vec<(&'static str, EntityId)>,
    pub(super) log: Vec<Undo>,
    /// Where the innermost savepoint's part of the log starts, while there is one.
    pub(super) log_start: Option<usize>,
    /// The player whose action is being carried out.
    pub(crate) actor: Option<EntityId>,
    /// The stacks of a linked world that the open step has changed.
    pub(crate) stacks: Vec<Counted>,
    /// Set while a restore is being worked out.
    pub(crate) watch: Option<Box<Watch>>,
}

impl Calls {
    pub(crate) fn is_undoable(&self) -> bool {
        self.log_start.is_some()
    }

    #[inline]
    pub(super) fn record(&mut self, undo: Undo) {
        if self.is_undoable() {
            self.log.push(undo);
        }
    }

    pub(crate) fn expect_stop(&mut self, call: u32, put_off: bool) {
        self.recorded.insert(call, put_off);
    }

    #[inline]
    pub(super) fn usage_mut(&mut self, mechanic: usize) -> &mut Usage {
        if self.usage.len() <= mechanic {
            self.usage.resize(mechanic + 1, Usage::default());
        }
        &mut self.usage[mechanic]
    }

    /// Has what goes by a mechanic's place follow it into another registry.
    pub(crate) fn carry_usage_over(&mut self, earlier: &Registry, later: &Registry) {
        let usage_of = |name: &String| {
            let place = earlier.mechanics.iter().position(|mechanic| mechanic.name == *name)?;
            self.usage.get(place).copied()
        };
        self.usage = later.mechanics.iter().map(|mechanic| usage_of(&mechanic.name).unwrap_or_default()).collect();
    }
}

impl World {
    /// Says whether the coming ticks are run for the first time.
    pub fn set_playback(&mut self, playback: Playback) {
        self.calls.playback = playback;
    }

    pub(crate) fn playback(&self) -> Playback {
        self.calls.playback
    }

    /// Calls a mechanic, and undoes all that it did unless it succeeds.
    pub(super) fn call(
        &mut self,
        hook: &Hook,
        occasion: Occasion,
        id: EntityId,
        values: &[Value],
    ) -> Result<Value, Failure> {
        self.call_with(hook, occasion, |game| (hook.run)(game, id, values))
    }

    pub(super) fn call_with(
        &mut self,
        hook: &Hook,
        occasion: Occasion,
        run: impl FnOnce(&mut Game<'_>) -> Result<Value, Failure>,
    ) -> Result<Value, Failure> {
        let (number, earlier_stops) = (self.calls.next, self.calls.stops.len());
        self.calls.next = number.saturating_add(1);
        self.open_step();
        let savepoint = self.begin();
        let attempt = |world: &mut Self, playback| {
            if world.calls.depth >= CALL_DEPTH_MAX {
                return Err(format!("calls have set each other off over {CALL_DEPTH_MAX} deep").into());
            }
            world.calls.usage_mut(hook.mechanic).calls += 1;
            world.calls.depth += 1;
            let outcome = run(&mut Game::new(world, hook.mechanic, occasion, playback));
            world.calls.depth -= 1;
            outcome
        };
        let as_journalled = || Failure::Fault("the journal says that it was stopped".into());
        let outcome = match (self.calls.recorded.get(&number), self.calls.playback) {
            (None, playback) => attempt(self, playback),
            (Some(true), _) => Err(Failure::Busy),
            (Some(false), Playback::Explain) => {
                // The calls that it sets off take numbers that the journal has given to later ones.
                let recorded = std::mem::take(&mut self.calls.recorded);
                let outcome = attempt(self, Playback::Live);
                self.calls.recorded = recorded;
                Err(outcome.err().filter(|failure| matches!(failure, Failure::Fault(_))).unwrap_or_else(as_journalled))
            }
            (Some(false), _) => Err(as_journalled()),
        };
        if outcome.is_ok() {
            self.commit(savepoint)
        } else {
            self.undo(savepoint)
        }
        self.close_step();
        let message = match &outcome {
            Ok(_) | Err(Failure::Refusal(_)) => return outcome,
            Err(Failure::Fault(message)) => Some(message[..message.floor_char_boundary(FAULT_BYTES_MAX)].to_owned()),
            Err(Failure::Busy) => None,
        };
        // A replay skips the call, and so makes none of those that it set off.
        self.calls.next = number.saturating_add(1);
        self.calls.stops.truncate(earlier_stops);
        let (mechanic, what) = (self.registry.mechanics[hook.mechanic].name.clone(), format!("{hook:?}"));
        let fault = message.map(|message| Fault { mechanic, what, message, switched_off: false });
        self.calls.stops.push(Stop { call: number, fault });
        outcome
    }

    /// Carries out a command that may call mechanics.
    ///
    /// One that fails is not journalled, so it has to leave no trace. But one in which a mechanic was at fault counts as
    /// done, with its refusal, so that a replay can show the fault again.
    pub(crate) fn with_calls(
        &mut self,
        may_fail_late: bool,
        command: impl FnOnce(&mut Self) -> Result<Done, CommandError>,
    ) -> Result<Done, CommandError> {
        let (next, earlier_stops, history) = (self.calls.next, self.calls.stops.len(), self.changes.history.len());
        let savepoint = may_fail_late.then(|| self.begin());
        let outcome = command(self);
        let Err(error) = outcome else {
            self.deliver_queued();
            savepoint.into_iter().for_each(|savepoint| self.commit(savepoint));
            return outcome;
        };
        savepoint.into_iter().for_each(|savepoint| self.undo(savepoint));
        self.changes.history.truncate(history);
        let fault = self.calls.stops[earlier_stops..].iter().filter_map(|stop| stop.fault.as_ref()).next_back();
        let (refusal, text) = match (&error, fault) {
            (CommandError::Refused(Refusal::Fault), Some(fault)) => (Refusal::Fault, Some(fault.to_string())),
            (CommandError::Refused(refusal), Some(_)) => (*refusal, None),
            (CommandError::Declined(text), Some(_)) => (Refusal::Declined, Some(text.clone())),
            _ => {
                self.calls.next = next;
                self.calls.stops.truncate(earlier_stops);
                return Err(error);
            }
        };
        Ok(Done { refusal: Some(refusal), text, ..Done::default() })
    }

    /// Hands the tick's stops, faults and lines to its changes.
    pub(crate) fn end_calls(&mut self) {
        self.calls.next = 0;
        self.calls.recorded.clear();
        self.changes.lines = std::mem::take(&mut self.calls.lines);
        for Stop { call, fault } in std::mem::take(&mut self.calls.stops) {
            self.changes.stops.push(Command::Stop { call, put_off: fault.is_none() });
            let fault = fault.map(|fault| Fault { switched_off: self.count_fault(&fault.mechanic), ..fault });
            self.changes.faults.extend(fault);
        }
    }
}

impl From<Failure> for CommandError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refusal(text) => Self::Declined(crate::text::line_for_players(&text)),
            Failure::Fault(_) => Refusal::Fault.into(),
            Failure::Busy => Refusal::TooFast.into(),
        }
    }
}

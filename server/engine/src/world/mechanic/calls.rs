//! Calling a mechanic: all or nothing, and the same in a replay.
//!
//! The calls of a tick are numbered. Whether one fails may depend on the machine (its memory, its speed), so each
//! failure goes into the journal as a [`Command::Stop`], and a replay fails that call without making it.

use std::cell::Cell;
use std::collections::BTreeMap;

use coldflame_protocol::{EntityId, Refusal, Value};

use super::usage::{self, Usage};
use super::{Cost, Game, Hook, Listing, switch};
use crate::command::{Command, CommandError, Done};
use crate::limits::{CALL_DEPTH_MAX, FAULT_BYTES_MAX};
use crate::world::store::Savepoint;
use crate::world::{Changes, World, steps};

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
    /// An action, a timer or a listener that can be [put off](Failure::Busy).
    Deferrable,
    /// A listener that can cancel something, which does not happen if the tick has far too little time to ask.
    Asked,
    /// Any other listener or hook, which is called however late the tick is.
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

/// The bookkeeping of the tick that is under way.
#[derive(Clone, Debug, Default)]
pub(crate) struct Calls {
    pub(crate) playback: Playback,
    next: u32,
    pub(crate) depth: usize,
    /// What the journal says of this tick: the calls that failed, and whether each was only put off.
    recorded: BTreeMap<u32, bool>,
    pub(super) stops: Vec<Stop>,
    pub(super) lines: Vec<LogLine>,
    pub(crate) usage: Usage,
    /// Entities whose end listeners are being told of.
    pub(crate) ending: Vec<(&'static str, EntityId)>,
    /// The player whose action is being carried out.
    pub(crate) actor: Option<EntityId>,
    /// How far that player's screen was behind.
    pub(crate) lag_ticks: u32,
    /// The target of that action, if the screen had it elsewhere, and where.
    pub(crate) seen: Option<(EntityId, coldflame_protocol::Position)>,
}

impl Calls {
    pub(crate) fn expect_stop(&mut self, call: u32, put_off: bool) {
        self.recorded.insert(call, put_off);
    }
}

/// Calls a mechanic, and undoes all that it did unless it succeeds.
pub(crate) fn call(
    world: &mut World,
    hook: &Hook,
    occasion: Occasion,
    id: EntityId,
    values: &[Value],
) -> Result<Value, Failure> {
    call_with(world, hook, occasion, id, |game| (hook.run)(game, id, values))
}

pub(crate) fn call_with(
    world: &mut World,
    hook: &Hook,
    occasion: Occasion,
    about: EntityId,
    run: impl FnOnce(&mut Game<'_>) -> Result<Value, Failure>,
) -> Result<Value, Failure> {
    let reported = Cell::default();
    // A built-in rule is a part of whatever it is called in.
    if world.registry.mechanics[hook.mechanic].listing == Listing::Optional {
        let playback = world.calls.playback;
        return run(&mut Game::new(world, hook.mechanic, about, occasion, playback, &reported));
    }
    let (number, earlier_stops) = (world.calls.next, world.calls.stops.len());
    world.calls.next = number.saturating_add(1);
    steps::open(world);
    let savepoint = Savepoint::begin(world);
    let attempt = |world: &mut World, playback| {
        if world.calls.depth >= CALL_DEPTH_MAX {
            return Err(format!("calls have set each other off over {CALL_DEPTH_MAX} deep").into());
        }
        if world.calls.playback == Playback::Live {
            usage::admit(world, hook, occasion)?;
        }
        world.calls.depth += 1;
        let outcome = run(&mut Game::new(world, hook.mechanic, about, occasion, playback, &reported));
        world.calls.depth -= 1;
        if !matches!(outcome, Err(Failure::Busy)) {
            let faults = matches!(outcome, Err(Failure::Fault(_))).into();
            usage::count(world, hook, occasion, Cost { calls: 1, faults, ..reported.get() });
        }
        outcome
    };
    let as_journalled = || Failure::Fault("the journal says that it was stopped".into());
    let outcome = match (world.calls.recorded.get(&number), world.calls.playback) {
        (None, playback) => attempt(world, playback),
        (Some(true), _) => Err(Failure::Busy),
        (Some(false), Playback::Explain) => {
            // The calls that it sets off take numbers that the journal has given to later ones.
            let recorded = std::mem::take(&mut world.calls.recorded);
            let outcome = attempt(world, Playback::Live);
            world.calls.recorded = recorded;
            Err(outcome.err().filter(|failure| matches!(failure, Failure::Fault(_))).unwrap_or_else(as_journalled))
        }
        (Some(false), _) => Err(as_journalled()),
    };
    if outcome.is_ok() {
        savepoint.commit(world);
    } else {
        savepoint.undo(world);
    }
    steps::close(world);
    let message = match &outcome {
        Ok(_) | Err(Failure::Refusal(_)) => return outcome,
        Err(Failure::Fault(message)) => Some(message[..message.floor_char_boundary(FAULT_BYTES_MAX)].to_owned()),
        Err(Failure::Busy) => None,
    };
    // A replay skips the call, and so makes none of those that it set off.
    world.calls.next = number.saturating_add(1);
    world.calls.stops.truncate(earlier_stops);
    let (mechanic, what) = (world.registry.mechanics[hook.mechanic].name.clone(), format!("{hook:?}"));
    let fault = message.map(|message| Fault { mechanic, what, message });
    world.calls.stops.push(Stop { call: number, fault });
    outcome
}

/// Carries out a command that may call mechanics.
///
/// One that fails is not journalled, so it has to leave no trace. But one in which a mechanic was at fault counts as
/// done, with its refusal, so that a replay can show the fault again.
pub(crate) fn in_command(
    world: &mut World,
    may_fail_late: bool,
    command: impl FnOnce(&mut World) -> Result<Done, CommandError>,
) -> Result<Done, CommandError> {
    let (next, earlier_stops, history) = (world.calls.next, world.calls.stops.len(), world.outputs.history.len());
    let savepoint = may_fail_late.then(|| Savepoint::begin(world));
    let outcome = command(world);
    let Err(error) = outcome else {
        world.deliver_queued();
        if let Some(savepoint) = savepoint {
            savepoint.commit(world);
        }
        return outcome;
    };
    if let Some(savepoint) = savepoint {
        savepoint.undo(world);
    }
    world.outputs.history.truncate(history);
    let fault = world.calls.stops[earlier_stops..].iter().filter_map(|stop| stop.fault.as_ref()).next_back();
    let (refusal, text) = match (&error, fault) {
        (CommandError::Refused(Refusal::Fault), Some(fault)) => (Refusal::Fault, Some(fault.to_string())),
        (CommandError::Refused(refusal), Some(_)) => (*refusal, None),
        (CommandError::Declined(text), Some(_)) => (Refusal::Declined, Some(text.clone())),
        _ => {
            world.calls.next = next;
            world.calls.stops.truncate(earlier_stops);
            return Err(error);
        }
    };
    Ok(Done { refusal: Some(refusal), text, ..Done::default() })
}

/// Hands the tick's stops, faults and lines to its changes.
pub(crate) fn end_tick(world: &mut World, changes: &mut Changes) {
    world.calls.next = 0;
    world.calls.recorded.clear();
    changes.lines = std::mem::take(&mut world.calls.lines);
    for Stop { call, fault } in std::mem::take(&mut world.calls.stops) {
        changes.stops.push(Command::Stop { call, put_off: fault.is_none() });
        if let Some(fault) = fault {
            switch::count_fault_of_first_revision(world, &fault.mechanic);
            changes.faults.push(fault);
        }
    }
    world.calls.usage.forgive(changes.tick);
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

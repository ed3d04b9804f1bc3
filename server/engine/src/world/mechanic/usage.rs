//! What each handler has cost, and the slowing of one that keeps failing.
//!
//! None of it is the world's state. A call that is skipped for it is journalled as any that was stopped.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::time::Duration;

use coldflame_protocol::{EntityId, TICKS_PER_SECOND};

use super::{Failure, Hook, Listing, Occasion, Registry};
use crate::limits::{PENALTY_TICKS_MAX, PLAYERS_PENALTY_TICKS, RUNAWAYS_PER_TICK_MAX};
use crate::world::{World, timers};

/// What calls have cost, as far as their mechanic [says](super::Game::report_cost).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// How many there were.
    pub calls: u64,
    /// How many of them failed.
    pub faults: u64,
    /// A mod's steps.
    pub steps: u64,
    /// How long they took.
    pub time: Duration,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.faults += more.faults;
        self.steps += more.steps;
        self.time += more.time;
    }
}

/// How a mechanic or mod is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MechanicStatus {
    /// Its name.
    pub name: String,
    /// Its version, or empty.
    pub version: String,
    /// Whether it is being called.
    pub is_on: bool,
    /// Since this world was loaded.
    pub cost: Cost,
    /// Its timers that are due and still wait for a tick with time for them.
    pub backlog: usize,
    /// For how many ticks the oldest of those has waited.
    pub backlog_ticks: u64,
    /// Its timers that have failed, and will be tried again.
    pub retrying: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    by_handler: Vec<Cost>,
    /// By mechanic, up to the last reload.
    earlier: BTreeMap<String, Cost>,
    /// For a handler and the player whose action led to it, the tick by which its faults are forgiven.
    penalties: BTreeMap<(usize, Option<EntityId>), u64>,
    /// For a handler that cannot be put off, the steps that its faults have taken in this tick.
    wasted: BTreeMap<usize, u64>,
}

impl Usage {
    /// Handlers are numbered anew, and new code may have mended them.
    pub(crate) fn start_afresh(&mut self, earlier: &Registry) {
        for (cost, (mechanic, _)) in self.by_handler.drain(..).zip(&earlier.handlers) {
            *self.earlier.entry(earlier.mechanics[*mechanic].name.clone()).or_default() += cost;
        }
        self.penalties.clear();
    }

    pub(super) fn forgive(&mut self, tick: u64) {
        self.wasted.clear();
        self.penalties.retain(|_, forgiven_at| *forgiven_at > tick);
    }
}

#[inline]
pub(super) fn count(world: &mut World, hook: &Hook, occasion: Occasion, cost: Cost) {
    let (tick, actor, steps_per_call) = (world.tick(), world.calls.actor, world.steps_per_call());
    let usage = &mut world.calls.usage;
    if usage.by_handler.len() <= hook.number {
        usage.by_handler.resize(hook.number + 1, Cost::default());
    }
    usage.by_handler[hook.number] += cost;
    if cost.faults > 0 && occasion == Occasion::Immediate {
        *usage.wasted.entry(hook.number).or_default() += cost.steps;
    } else if cost.faults > 0 && occasion != Occasion::Bulk {
        // A second for a call that has run away. A cheap fault does no harm, unless a player can repeat it at will.
        let mut ticks = cost.steps * u64::from(TICKS_PER_SECOND) / steps_per_call;
        if actor.is_some() && (hook.role == "action" || occasion == Occasion::Asked) {
            ticks = ticks.max(PLAYERS_PENALTY_TICKS);
        }
        let forgiven_at = usage.penalties.entry((hook.number, actor)).or_default();
        *forgiven_at = tick.max(*forgiven_at) + ticks;
    }
}

/// Fails for a handler that has been failing too much to be called now.
#[inline]
pub(super) fn admit(world: &World, hook: &Hook, occasion: Occasion) -> Result<(), Failure> {
    let usage = &world.calls.usage;
    if occasion != Occasion::Immediate {
        let forgiven_at = usage.penalties.get(&(hook.number, world.calls.actor));
        let is_slowed = forgiven_at.is_some_and(|tick| *tick >= world.tick() + PENALTY_TICKS_MAX);
        return if is_slowed { Err(Failure::Busy) } else { Ok(()) };
    }
    let wasted = usage.wasted.get(&hook.number);
    if wasted.is_some_and(|steps| *steps >= RUNAWAYS_PER_TICK_MAX * world.steps_per_call()) {
        return Err(
            format!("it has run too long {RUNAWAYS_PER_TICK_MAX} times in this tick, and was not called").into()
        );
    }
    Ok(())
}

pub(crate) fn statuses(world: &World) -> impl Iterator<Item = MechanicStatus> {
    let listed = world.registry.mechanics.iter().enumerate().filter(|(_, each)| each.listing == Listing::Listed);
    listed.map(|(place, mechanic)| {
        let mut cost = world.calls.usage.earlier.get(&mechanic.name).copied().unwrap_or_default();
        for (_, own) in called_handlers(world, place) {
            cost += own;
        }
        let (name, version, is_on) = (mechanic.name.clone(), mechanic.version.clone(), world.index.is_on[place]);
        let mut status = MechanicStatus { name, version, is_on, cost, backlog: 0, backlog_ticks: 0, retrying: 0 };
        timers::count_waiting(world, place, &mut status);
        status
    })
}

pub(crate) fn costliest_handlers<'a>(world: &'a World, mechanic: &str) -> Vec<(&'a str, Cost)> {
    let Some(place) = world.registry.listed(mechanic) else { return Vec::new() };
    let mut handlers = Vec::from_iter(called_handlers(world, place));
    handlers.sort_by_key(|(_, cost)| Reverse((cost.steps, cost.time)));
    handlers
}

fn called_handlers(world: &World, place: usize) -> impl Iterator<Item = (&str, Cost)> {
    let all = world.registry.handlers.iter().zip(&world.calls.usage.by_handler);
    all.filter(move |((owner, _), cost)| *owner == place && cost.calls > 0).map(|((_, what), cost)| (&**what, *cost))
}

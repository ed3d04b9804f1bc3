//! Searches across a whole zone, which walkers with one goal share.
//!
//! Nothing tells a search that the ground has changed. Walkers check each stretch that they take from it, and it is
//! dropped when one finds it out of date, or after a few seconds, so that a new opening is found too.

use std::borrow::Cow;
use std::sync::Arc;

use coldflame_protocol::way::{self, FlowField, Ground, Stretch};
use coldflame_protocol::{Position, TICKS_PER_SECOND, WALKER_RADIUS};

use crate::limits::{SEARCH_BYTES_MAX, SEARCHES_BYTES_MAX};
use crate::state::{Cell, Destination, Location, Search, WALK_REACH, ZoneId};
use crate::world::{World, index};

/// How often a walker that waits for a search asks again.
pub(super) const POLL_TICKS: u64 = 3;

/// A search that was waited for is kept this long whatever else, so that all who waited get their answer.
const GRACE_TICKS: u64 = TICKS_PER_SECOND as u64 / 2;

/// A search is good for two seconds, and a tick more for each so many squares, as a large one is dear to repeat.
const LIFE_TICKS: u64 = 2 * TICKS_PER_SECOND as u64;
const SQUARES_PER_TICK_OF_LIFE: usize = 1024;

/// The least share of a tick's steps. If there is not that for every search, they take turns.
const SHARE_MIN: u32 = 256;

/// Has `look` see a zone as a walker of that radius has to cross it.
pub(super) fn with_ground<T>(world: &World, zone: ZoneId, radius: u16, look: impl FnOnce(&Ground<'_>) -> T) -> T {
    let obstacles = |at: Position, reach: u32| {
        // A cell's own list is complete to that distance.
        if reach <= WALK_REACH {
            index::obstacles(world, Cell::of(zone.at(at)))
        } else {
            Cow::Owned(world.obstacles_around(zone.at(at), reach))
        }
    };
    look(&Ground { edge: world.edge(zone), tiles: world.tiles(zone), radius, obstacles: &obstacles })
}

/// Whether an ordinary walker can get from one place to another, unless finding out takes more than so many steps; and
/// the steps that it took.
pub fn has_way(world: &World, from: Location, to: Position, allowance: u32) -> (Option<bool>, u32) {
    with_ground(world, from.zone, WALKER_RADIUS, |ground| way::has_way(from.position, to, allowance, ground))
}

fn destination(world: &World, goal: Location, radius: u16) -> Destination {
    let square = with_ground(world, goal.zone, radius, |ground| {
        let grid = ground.grid();
        grid.centre(grid.square_at(goal.position))
    });
    Destination { zone: goal.zone, square, radius: radius.into() }
}

/// Whether others are on their way there.
pub(super) fn is_shared(world: &World, goal: Location, radius: u16) -> bool {
    world.state().searches.contains_key(&destination(world, goal, radius))
}

/// The next stretch for a walker that has waited for one since that time. It is never [`Stretch::Stale`].
pub(super) fn ask(world: &mut World, from: Position, goal: Location, radius: u16, waits_since: u64) -> Stretch {
    let (destination, now) = (destination(world, goal, radius), world.time());
    let mut search = world.store.state_mut().searches.remove(&destination).unwrap_or_else(|| {
        let field = with_ground(world, goal.zone, radius, |ground| FlowField::new(goal.position, ground));
        Search { destination, field: field.into(), started_at: now, awaited_at: now, is_stale: false }
    });
    let stretch =
        with_ground(world, goal.zone, radius, |ground| match search.field.stretch(from, goal.position, ground) {
            Stretch::Unknown => {
                Arc::make_mut(&mut search.field).want(from, ground);
                search.awaited_at = now;
                Stretch::Unknown
            }
            Stretch::Stale => {
                search.is_stale = true;
                Stretch::Unknown
            }
            // A way may have been opened since that search passed it.
            Stretch::Unreachable if search.started_at < waits_since => Stretch::Unknown,
            answer => answer,
        });
    world.store.state_mut().searches.insert(destination, search);
    stretch
}

/// Drops the searches that have had their day, and shares a tick's steps among those that walkers wait for.
pub(crate) fn advance(world: &mut World) {
    let (now, mut bytes) = (world.time(), 0);
    let (mut over, mut growing) = (Vec::new(), Vec::new());
    for (destination, search) in &world.state().searches {
        let life = LIFE_TICKS + (search.field.size() / SQUARES_PER_TICK_OF_LIFE) as u64;
        let is_spent = search.is_stale || search.field.is_exhausted() || now.saturating_sub(search.started_at) > life;
        let unawaited = now.saturating_sub(search.awaited_at);
        if is_spent && unawaited > GRACE_TICKS || world.zone(destination.zone).is_none() {
            over.push(*destination);
        } else if search.field.is_growing() && unawaited <= POLL_TICKS {
            growing.push(*destination);
        }
        bytes += search.field.size();
    }
    for destination in over {
        world.store.state_mut().searches.remove(&destination);
    }
    let mut left = world.catalog().engine.steps_per_tick.0;
    let Some(share) = left.checked_div(growing.len() as u32) else { return };
    let turns = (left / SHARE_MIN).max(1) as usize;
    let first = (now as usize).wrapping_mul(turns) % growing.len();
    growing.rotate_left(first);
    for destination in growing {
        left = left.saturating_sub(grow(world, destination, share.max(SHARE_MIN).min(left), bytes));
        if left == 0 {
            break;
        }
    }
}

fn grow(world: &mut World, destination: Destination, allowance: u32, bytes_of_all: usize) -> u32 {
    let Some(mut search) = world.store.state_mut().searches.remove(&destination) else { return 0 };
    let field = Arc::make_mut(&mut search.field);
    let steps = with_ground(world, destination.zone, destination.radius as u16, |ground| field.grow(allowance, ground));
    if field.size() > SEARCH_BYTES_MAX || bytes_of_all > SEARCHES_BYTES_MAX {
        field.give_up();
    }
    world.store.state_mut().searches.insert(destination, search);
    steps
}

//! What a mod may use, with the reasons. Limits on its state are in `coldflame_engine::limits`.
//!
//! A *step* is a call, a return or a turn of a loop, and takes some 50 ns. Dearer work is charged as several.

use std::time::Duration;

/// What one call may use, as a multiple of the rules' `mods.steps_per_call`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance(pub(crate) u64);

/// An action, a timer, a listener or a hook: by default a sixth of a tick.
pub(crate) const CALL: Allowance = Allowance(1);

/// An operator's command, which may look at thousands of entities and still not make the tick late.
pub(crate) const COMMAND: Allowance = Allowance(4);

/// Starting or migrating, which happen once and may visit a whole world. They get the most there is, as loading does.
pub(crate) const SETUP: Allowance = Allowance(SETUP_STEPS);
pub(crate) const SETUP_STEPS: u64 = 20_000_000;

/// How many times its own steps the calls that a call sets off may take together. Beyond that, it is at fault itself.
pub(crate) const NESTED_FACTOR: u64 = 10;

/// How many times a tick's steps are spent before a listener that can cancel something is no longer asked.
pub(crate) const ASKED_FACTOR: u64 = 4;

/// The memory that a call may take for each step of its allowance. Nothing is freed during a call, as the collector's
/// timing must not show.
pub(crate) const BYTES_PER_STEP: u64 = 168;

pub(crate) fn bytes_for(steps: u64, is_live: bool) -> usize {
    (steps * BYTES_PER_STEP).min((256 << 20) * if is_live { 1 } else { REPLAY_FACTOR }) as usize
}

/// The processor time that a call gets for each step of its allowance, which stops work that steps do not count.
pub(crate) const TIME_PER_STEP: Duration = Duration::from_nanos(if cfg!(debug_assertions) { 3000 } else { 150 });

/// How much more a call gets in a replay, where it is known to have succeeded.
pub(crate) const REPLAY_FACTOR: u64 = 4;

/// The garbage that is left before it is collected, between two calls. That takes about a millisecond.
pub(crate) const GARBAGE_BYTES_MAX: usize = 1 << 20;

/// The steps that making an entity is charged, which limits a call to a thousand.
pub(crate) const SPAWN_STEPS: u64 = 100;

/// The steps that a zone is charged for each entity that comes or goes with it, which limits a call to 5,000.
pub(crate) const ZONE_ENTITY_STEPS: u64 = 20;

/// The steps that changing a tile is charged, beside those of any change.
pub(crate) const TILE_STEPS: u64 = 12;

/// The steps that any other change to the world is charged.
pub(crate) const CHANGE_STEPS: u64 = 8;

/// The steps that a node of an interface is charged as it is made, and again as it is shown.
pub(crate) const NODE_STEPS: u64 = 30;

/// The most values in a table that is handed to the world. No field could hold more.
pub(crate) const VALUES_MAX: usize = coldflame_engine::limits::FIELD_BYTES_MAX / 8;

/// The longest delay of a timer, in seconds: a year.
pub(crate) const DELAY_SECONDS_MAX: f64 = 31_536_000.0;

/// The stack for reading a file. Luau nests at most 1,000 deep, and only what is used is ever touched.
pub(crate) const PARSER_STACK_BYTES: usize = 256 << 20;

/// The steps that each square of a search for a way is charged. A call can then search all of a map of 100 by 100.
pub(crate) const SQUARE_STEPS: u64 = 4;

/// The squares of generated terrain that are charged one step. A call can then make a zone of 400 by 400 of them.
pub(crate) const SQUARES_PER_STEP: u64 = 2;

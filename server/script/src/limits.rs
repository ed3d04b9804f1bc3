//! What a mod may use, with the reasons. Limits on its state are in `coldflame_engine::limits`.
//!
//! A *step* is a call, a return or a turn of a loop, and takes some 50 ns. Dearer work is charged as several.

use std::time::Duration;

/// What one call may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allowance {
    /// Steps.
    pub steps: u64,
    /// Bytes allocated. Nothing is freed during a call, as the collector's timing must not show.
    pub bytes: usize,
}

/// An action, a timer, a listener or a hook: a sixth of a tick.
pub const CALL: Allowance = Allowance { steps: 100_000, bytes: 16 << 20 };

/// An operator's command, which may look at thousands of entities and still not make the tick late.
pub const COMMAND: Allowance = Allowance { steps: 400_000, bytes: 32 << 20 };

/// Loading, starting or migrating, which happen once and may visit a whole world.
pub const SETUP: Allowance = Allowance { steps: 20_000_000, bytes: 256 << 20 };

/// The steps of a tick, for all mods. Once they are spent, a mod that has had its share waits for the next tick.
pub const TICK_STEPS: u64 = 200_000;

/// The processor time that a call gets for each step of its allowance, which stops work that steps do not count.
pub(crate) const TIME_PER_STEP: Duration = Duration::from_nanos(if cfg!(debug_assertions) { 3000 } else { 150 });

/// How much more a call gets in a replay, where it is known to have succeeded.
pub(crate) const REPLAY_FACTOR: usize = 4;

/// The garbage that is left before it is collected, between two calls. That takes about a millisecond.
pub(crate) const GARBAGE_BYTES_MAX: usize = 1 << 20;

/// The steps that making an entity is charged, which limits a call to a thousand.
pub(crate) const SPAWN_STEPS: u64 = 100;

/// The steps that any other change to the world is charged.
pub(crate) const CHANGE_STEPS: u64 = 8;

/// The most values in a table that is handed to the world. No field could hold more.
pub(crate) const VALUES_MAX: usize = coldflame_engine::limits::FIELD_BYTES_MAX / 8;

/// The longest delay of a timer, in seconds: a year.
pub(crate) const DELAY_SECONDS_MAX: f64 = 31_536_000.0;

/// The stack for reading a file. Luau nests at most 1,000 deep, and only what is used is ever touched.
pub(crate) const PARSER_STACK_BYTES: usize = 256 << 20;

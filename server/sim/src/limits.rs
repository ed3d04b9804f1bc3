//! The simulation's limits, with their reasons. The wire's are in `coldflame_protocol::limits`.

/// The most entities that commands and spawners fill a world to; at about 600 bytes each, it then fits a small host.
pub const ENTITIES_MAX: usize = 1_000_000;

/// The most names that content and commands may put in a table. The wire's limit leaves room for the rules' own tags.
pub const NAMES_MAX: usize = 4000;

/// The longest name of a prefab, tag, label or source, in bytes.
pub const NAME_BYTES_MAX: usize = 128;

/// The most tags on one entity; all of them travel whenever it changes.
pub const TAGS_PER_ENTITY_MAX: usize = 64;

/// The most persist sources; every check asks each of them about each corpse.
pub const SOURCES_MAX: usize = 256;

/// How deep spawners may nest (a cove, its boat, the boat's crew), which also rules out loops.
pub const SPAWNER_DEPTH_MAX: usize = 4;

/// The longest announcement, in characters.
pub const ANNOUNCEMENT_CHARS_MAX: usize = 500;

/// The last tick that a scenario may name: 38 days, which runs in under a minute when nothing happens.
pub const SCENARIO_TICK_MAX: u64 = 100_000_000;

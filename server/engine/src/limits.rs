//! The engine's limits, with their reasons. The wire's are in `coldflame_protocol::limits`.

/// The most entities that commands and rules fill a world to; at about 600 bytes each, it then fits a small host.
pub const ENTITIES_MAX: usize = 1_000_000;

/// The most names that content and commands may put in a table. The wire's limit leaves room for the rules' own tags.
pub const NAMES_MAX: usize = 4000;

/// Content may go this far beyond that, so that a table full of operators' tags does not keep new content out.
pub(crate) const CONTENT_NAMES_MAX: usize = NAMES_MAX + 80;

/// The longest name of a prefab, tag or label, in bytes.
pub const NAME_BYTES_MAX: usize = 128;

pub use coldflame_protocol::limits::STEP_MAX;

/// The farthest that a player is sure to see, in thousandths of a unit. A zone can have less.
pub const VIEW_RADIUS_MAX: u32 = 64_000;

/// The longest step that one cell's list of obstacles covers, and the longest under content of the first revision.
pub(crate) const SHORT_STEP_MAX: u32 = 1000;

/// The most tags on one entity; all of them travel whenever it changes.
pub const TAGS_PER_ENTITY_MAX: usize = 64;

/// How deep prefabs may make others (a cove, its boat, the boat's crew), which also rules out loops.
pub const FAMILY_DEPTH_MAX: usize = 4;

/// The longest announcement, in characters.
pub const ANNOUNCEMENT_CHARS_MAX: usize = 500;

/// The farthest back that an action may be judged. The world keeps that much of the path of all that is awake.
pub const REWIND_SECONDS_MAX: i64 = 1;

/// The last tick that a scenario may name: 38 days, which runs in under a minute when nothing happens.
pub const SCENARIO_TICK_MAX: u64 = 100_000_000;

/// The most entities that one restore changes, which it does within one tick.
pub const RESTORED_ENTITIES_MAX: usize = 10_000;

/// The most steps since its moment that can have to do with what it puts back.
pub(crate) const TRACED_STEPS_MAX: usize = 200_000;

/// The most steps that play can take while a restore is being worked out: many minutes of a full server.
pub(crate) const WATCHED_STEPS_MAX: usize = 100_000;

/// No real counter gets here, and below it no sum of the rules overflows.
pub const COUNTER_MAX: u64 = 1 << 62;

// Zones

/// The most zones of a world: several for each player of a full server. A reload visits them all.
pub const ZONES_MAX: usize = 10_000;

/// The most squares of generated terrain in all zones together, which share none: twice the largest map.
pub(crate) const GENERATED_SQUARES_MAX: u64 = 1 << 25;

/// How long a zone that does not last stays with no player, unless its preset says: time for one to reconnect.
pub(crate) const EMPTY_ZONE_TICKS: u64 = 1800;

/// The most tiles of all zones that differ from their maps. Each takes about 8 bytes of every snapshot.
pub const TILE_CHANGES_MAX: usize = 1_000_000;

/// The most events for history in a tick to which a changed tile adds another. It leaves room for mechanics' own.
pub(crate) const TILE_EVENTS_PER_TICK_MAX: usize = OWN_EVENTS_PER_TICK_MAX / 2;

/// The most zones through which a player's way back leads.
pub(crate) const TRAIL_MAX: usize = 8;

/// How many squares away a free one is looked for, for one who is in a wall. Beyond that it is the spawn point.
pub(crate) const FREE_SQUARE_RINGS_MAX: i32 = 64;

/// The longest side of a door, in thousandths of a unit. Each cell near one lists it.
pub(crate) const DOOR_SIDE_MAX: u32 = 512_000;

// Bodies

/// How early a client's action may be for its cooldown, as the one before may have been that late on its way.
pub const COOLDOWN_SLACK_TICKS: u64 = 4;

/// The longest dash. Each of its ticks is sent to all who see it.
pub const DASH_TICKS_MAX: u16 = 300;

/// The longest ray, in thousandths of a unit: as far as any player sees.
pub const RAY_LENGTH_MAX: u32 = 96_000;

/// The farthest that an area reaches from its entity, and the most corners that it has. It is searched in every tick.
pub const AREA_REACH_MAX: u32 = 256_000;
/// See [`AREA_REACH_MAX`].
pub const AREA_CORNERS_MAX: usize = 256;

/// The farthest that something is attached from its carrier, in thousandths of a unit, so that both are seen together.
pub const ATTACHMENT_OFFSET_MAX: u32 = 16_000;

/// The longest chain of attached things. Taking one to another zone is a call within a call for each link.
pub(crate) const ATTACHMENT_DEPTH_MAX: usize = 4;

/// How many of the bodies that it has gone through a projectile remembers, so as not to hit them again.
pub(crate) const PASSED_MAX: usize = 64;

// Mechanics and mods

/// The most components, actions, timers, listeners, hooks or commands that one mechanic registers, of each.
pub const REGISTERED_MAX: usize = 1024;

/// The most voices of a sound that clients synthesise, and the longest that one lasts. A page works it out in one go.
pub(crate) const VOICES_MAX: usize = 8;
pub(crate) const SYNTHESISED_SECONDS_MAX: i64 = 120;

/// The longest schema. Every fresh view starts with it.
pub const SCHEMA_BYTES_MAX: usize = 256 * 1024;

/// The most components on an entity and fields in a component. Both are searched one by one.
pub const COMPONENTS_PER_ENTITY_MAX: usize = 64;
/// See [`COMPONENTS_PER_ENTITY_MAX`].
pub const FIELDS_MAX: usize = 64;

/// The most that one field holds, counting 8 bytes for each value: the scores of 10,000 names. A script can just about
/// copy that in one call, and all of it travels when it comes into view.
pub const FIELD_BYTES_MAX: usize = 256 * 1024;

/// What a field holds under content of the first revision.
pub(crate) const FIRST_FIELD_BYTES_MAX: usize = 16 * 1024;

/// The longest key of a store, in bytes: two players' names in any script, and more. Its value holds as much as a field.
pub const KEY_BYTES_MAX: usize = 512;

/// The most timers of mechanics that run on one entity, or on the world.
pub const TIMERS_PER_ENTITY_MAX: usize = 256;

/// The most entities that one carries, however deep. Its player's client is told of them all.
pub const HELD_MAX: usize = 256;

/// How deep entities are held: a coin in a purse in a box in a player's hands is 3.
pub const HOLDING_DEPTH_MAX: usize = 4;

/// The most arguments of an action, beside its target.
pub const ARGUMENTS_MAX: usize = 8;

/// The farthest that an action reaches, in thousandths of a unit: as far as a player is sure to see.
pub const REACH_MAX: u32 = 64_000;

/// The farthest that a search by place reaches, in thousandths of a unit, which is some 1,900 cells.
pub const SEARCH_RADIUS_MAX: u32 = 256_000;

/// The widest light, in thousandths of a unit. Whoever asks whether a place is lit looks this far.
pub const LIGHT_RADIUS_MAX: u32 = 12_000;

/// How deep listeners may set each other off, which also rules out loops.
pub const CALL_DEPTH_MAX: usize = 8;

/// A handler is slowed while its faults would take this long to be forgiven: four that have run away.
pub const PENALTY_TICKS_MAX: u64 = 120;

/// The least that a fault takes to be forgiven if a player's input has caused it, so eight in a row slow that player.
pub const PLAYERS_PENALTY_TICKS: u64 = 15;

/// How often a listener that cannot be put off may run away in one tick, before it is taken to fail for the rest.
pub const RUNAWAYS_PER_TICK_MAX: u64 = 8;

/// The wait before a timer that has failed is tried again. It doubles each time, up to five minutes.
pub const RETRY_TICKS: std::ops::RangeInclusive<u64> = 15..=9000;

/// The most events and notices in a tick to which a mechanic can add another. Each is copied to many clients.
pub const PASSING_PER_TICK_MAX: usize = 4096;

/// The most events for history in a tick to which a mechanic can add another. Each is a row on the disk.
pub const OWN_EVENTS_PER_TICK_MAX: usize = 256;

/// The longest word for a kind of such an event, in bytes.
pub const EVENT_KIND_BYTES_MAX: usize = 32;

/// The most of a fault's message and of a line for the log that is kept, and the most such lines in a tick.
pub(crate) const FAULT_BYTES_MAX: usize = 4096;
pub(crate) const LOG_BYTES_MAX: usize = 1024;
pub(crate) const LOG_LINES_PER_TICK_MAX: usize = 64;

/// Entity ids that a world can still give out while the one that is to replace it is being made.
pub(crate) const IDS_LEFT_TO_PREDECESSOR: u64 = 10_000;

// The interface

/// The most nodes in one tree. A script can just about build that in one call, and no player would read more.
pub const NODES_MAX: usize = 1000;

/// The most windows, panels and labels that one player, entity or zone is shown.
pub const TREES_PER_ENTITY_MAX: usize = 64;

/// The most inputs in a window. Every press carries them all, in one message.
pub const INPUTS_MAX: usize = 16;

/// The most needs of an action or a node. Clients test them many times a second.
pub const NEEDS_MAX: usize = 16;

/// The most nodes in a tree that can each cost a client as much as hundreds of others, and how many slots of a grid
/// and pixels of a picture's side do not yet count as that.
pub(crate) const COSTLY_NODES_MAX: usize = 32;
pub(crate) const PLAIN_SLOTS: u32 = 16;
pub(crate) const PLAIN_PICTURE_PIXELS: u32 = 128;

// Linked worlds

/// The largest payload of a traveller, which is copied into two journals, two ledgers and the cluster's store.
pub const PARTY_BYTES_MAX: usize = 512 * 1024;

/// The most that a mod's message holds, counted as a field is.
pub(crate) const MESSAGE_BYTES_MAX: usize = 16 * 1024;

/// The most mods' messages that wait to be sent, as they do while the cluster's store is away.
pub const OUTBOX_MAX: usize = 1024;

/// The most journeys that can be asked for in one tick: several for each player of a full server.
pub(crate) const TRAVEL_REQUESTS_PER_TICK_MAX: usize = 16_384;

/// The most ranges of serials, and batches, that a stack keeps. Beyond that, its smallest ranges get new serials.
pub(crate) const SERIAL_RANGES_MAX: usize = 256;

/// The most earlier batches that a made thing remembers.
pub(crate) const BATCH_SOURCES_MAX: usize = 16;

/// The most units of a stack that get ids, so that a world cannot run out of them.
pub(crate) const STACK_UNITS_MAX: u64 = 1 << 32;

/// The most squares along a side of a map.
pub const MAP_SIDE_MAX: u32 = 4096;

/// The most layers of tiles in a map.
pub const MAP_LAYERS_MAX: usize = 255;

/// The most squares of a map times its layers: eight layers of the largest map, or 512 MiB if none is empty.
pub const MAP_TILES_MAX: u64 = 1 << 27;

/// The most squares that a map's solid objects cover, counting overlaps: the largest map twice.
pub(crate) const MAP_SOLID_WORK_MAX: usize = 1 << 25;

/// The least side of a square, in thousandths of a unit. A view holds the more chunks, the smaller it is.
pub(crate) const TILE_SIZE_MIN: u32 = 500;

/// The marks of one search for a way, a byte for each square. At the default pace it gives up after nine seconds.
pub(crate) const SEARCH_BYTES_MAX: usize = 1 << 20;

/// The marks of all searches together, as snapshots hold them.
pub(crate) const SEARCHES_BYTES_MAX: usize = 16 << 20;

/// The most players and teams that one entity is shown to by name. Each viewer is looked for in the list.
pub const AUDIENCE_MAX: usize = 64;

/// The most biomes of a generated terrain, each of which is a row of its picture.
pub(crate) const BIOMES_MAX: usize = 64;

/// The most noises, and the most rules, of a terrain. Each is worked out for every square.
pub(crate) const NOISES_MAX: usize = 8;
pub(crate) const TERRAIN_RULES_MAX: usize = 64;

/// The most places that a terrain's roads join. The work grows with the square of it.
pub(crate) const ROAD_STOPS_MAX: u32 = 256;

//! A running world: its entities, the mechanics that change them, and the undoing of what fails.

pub(crate) mod appearance;
mod changes;
pub(crate) mod chat;
pub(crate) mod commands;
mod copies;
mod edit;
mod events;
mod fields;
mod history;
pub(crate) mod holding;
pub(crate) mod index;
pub mod interface;
pub(crate) mod link;
pub(crate) mod mechanic;
pub(crate) mod migration;
pub mod motion;
pub mod players;
mod queries;
pub mod sight;
pub(crate) mod sleep;
pub(crate) mod spectators;
pub(crate) mod stacks;
pub(crate) mod steps;
pub(crate) mod store;
pub(crate) mod sweep;
pub mod teams;
pub(crate) mod terrain;
pub(crate) mod timers;
mod visits;
pub mod zones;

use std::sync::Arc;

use coldflame_protocol::EntityId;
use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::tiles::Tiles;

pub(crate) use self::changes::Outputs;
pub use self::changes::{Changes, Happening, Notice, Removal, TileChange};
pub(crate) use self::events::RECOUNT;
pub use self::events::{EVENTS, EventType};
pub use self::history::HistoryEvent;
use self::index::Index;
use self::mechanic::{Calls, Cost, Listing, MechanicStatus, Mechanics, Playback, Registry, usage};
use self::motion::Past;
pub use self::queries::Search;
use self::store::Store;
pub use self::timers::Timer;
use crate::command::{Command, Grammar};
use crate::content::{Catalog, Numbers, Source};
use crate::random::Random;
use crate::state::{Entities, Head, Snapshot, State, Zone, ZoneId};
use crate::text::ParseError;

/// The one true world.
///
/// From outside it changes only by [commands](Self::apply) and [ticks](Self::advance). Its other methods that change it
/// are for mechanics, while those call them.
#[derive(Debug)]
pub struct World {
    pub(crate) store: Store,
    pub(crate) index: Index,
    pub(crate) registry: Arc<Registry>,
    pub(crate) outputs: Outputs,
    /// See [`Changes`]. Neither is undone, as telling clients of no change does no harm.
    pub(crate) touched: Vec<EntityId>,
    pub(crate) rewound: bool,
    pub(crate) calls: Calls,
    pub(crate) past: Past,
}

impl World {
    /// Builds a world from what a save holds.
    pub(crate) fn assemble(snapshot: Snapshot, registry: Arc<Registry>) -> Self {
        let mut world = Self {
            store: Store::new(snapshot),
            index: Index::default(),
            registry,
            outputs: Outputs::default(),
            touched: Vec::new(),
            rewound: false,
            calls: Calls::default(),
            past: Past::default(),
        };
        index::rebuild(&mut world);
        world
    }

    /// Freezes the world. Call it between [`World::advance`] and the next command.
    pub fn snapshot(&self) -> Snapshot {
        let (state, entities) = (self.state().clone(), self.table().clone());
        Snapshot { state, counters: self.store.counters, source: Arc::clone(self.source()), entities }
    }

    #[inline]
    pub(crate) fn state(&self) -> &State {
        self.store.state()
    }

    #[inline]
    pub(crate) fn table(&self) -> &Entities {
        self.store.entities()
    }

    /// The number of the tick that is under way, or comes next.
    pub fn tick(&self) -> u64 {
        self.state().tick
    }

    /// The ticks that the world has lived through, which leaves out pauses and whatever was rolled back.
    pub fn time(&self) -> u64 {
        self.state().time
    }

    /// Whether its time stands still.
    pub fn is_paused(&self) -> bool {
        self.state().paused
    }

    /// The highest entity id that has been given out.
    pub fn last_id(&self) -> u64 {
        self.store.counters.last_id
    }

    /// The world's only source of chance.
    pub fn random(&mut self) -> &mut Random {
        &mut self.store.counters.random
    }

    /// The text of the content in force, for [`Command::Reload`].
    pub fn source(&self) -> &Arc<Source> {
        &self.registry.source
    }

    /// The prefabs, presets and numbers in force.
    pub fn catalog(&self) -> &Catalog {
        &self.registry.catalog
    }

    /// A mechanic's numbers.
    #[inline]
    pub fn numbers<T: Numbers>(&self) -> T {
        self.catalog().numbers()
    }

    /// How far a player's actions reach unless they say otherwise, in thousandths of a unit.
    pub fn reach(&self) -> u32 {
        self.catalog().engine.reach.get()
    }

    /// The steps that one call of a mod may take.
    #[inline]
    pub fn steps_per_call(&self) -> u64 {
        self.catalog().engine.steps_per_call.0.into()
    }

    /// The steps of a tick, for all mods.
    #[inline]
    pub fn steps_per_tick(&self) -> u64 {
        self.catalog().engine.steps_for_all.0.into()
    }

    /// For how many ticks a player's link may be silent before the server halts the player, if it ever does.
    pub fn silence_ticks(&self) -> Option<u64> {
        self.catalog().engine.silence_seconds.ticks_unless_zero()
    }

    /// The preset that it was made from.
    pub fn preset(&self) -> &str {
        &self.state().terrain().preset
    }

    /// The zone, unless it has gone.
    #[inline]
    pub fn zone(&self, id: ZoneId) -> Option<&Zone> {
        self.state().zones.get(id)
    }

    /// Every zone, oldest first.
    pub fn zones(&self) -> impl Iterator<Item = (ZoneId, &Zone)> {
        self.state().zones.iter()
    }

    /// How far a zone reaches from (0, 0) on each axis, in thousandths of a unit.
    #[inline]
    pub fn edge(&self, zone: ZoneId) -> u32 {
        self.zone(zone).map_or(COORDINATE_MAX as u32, Zone::edge)
    }

    /// A zone's tiles as they are now, if it has a map.
    #[inline]
    pub fn tiles(&self, zone: ZoneId) -> Option<&Tiles> {
        self.zone(zone)?.tiles()
    }

    /// Whether its preset was `still`: nothing collides, and the rules start nothing by themselves.
    #[inline]
    pub fn is_still(&self) -> bool {
        !self.state().terrain().living
    }

    /// Its name in its cluster, if it is linked to other worlds.
    #[inline]
    pub fn linked_as(&self) -> Option<&str> {
        Some(self.state().link.world.as_str()).filter(|name| !name.is_empty())
    }

    /// The last crossing that it has had.
    #[doc(hidden)]
    pub fn crossed(&self) -> Head {
        self.state().link.crossed
    }

    /// Says whether the coming ticks are run for the first time.
    pub fn set_playback(&mut self, playback: Playback) {
        self.calls.playback = playback;
    }

    /// The program's mechanics and the mods, in the order that they were registered.
    pub fn mechanics(&self) -> impl Iterator<Item = MechanicStatus> {
        usage::statuses(self)
    }

    /// A mechanic's handlers that have been called since the last reload, the one with the most steps first.
    pub fn costliest_handlers(&self, mechanic: &str) -> Vec<(&str, Cost)> {
        usage::costliest_handlers(self, mechanic)
    }

    /// Whether the built-in rule of that name is on.
    pub fn has_rule(&self, name: &str) -> bool {
        let mut all = self.registry.mechanics.iter().zip(&self.index.is_on);
        all.any(|(each, is_on)| *is_on && each.listing == Listing::Optional && each.name == name)
    }

    /// Whether it has any of the [`mechanics`](Self::mechanics).
    pub fn has_mechanics(&self) -> bool {
        self.registry.mechanics.iter().any(|each| each.listing == Listing::Listed)
    }

    /// The program's mechanics alone, which can read its journal.
    pub fn program(&self) -> &Mechanics {
        &self.registry.program
    }

    /// The commands that can be typed: the engine's, and those of the mechanics that this world has.
    pub fn grammar(&self) -> &Grammar {
        &self.index.grammar
    }

    /// Reads one of them.
    pub fn parse(&self, line: &str) -> Result<Command, ParseError> {
        self.grammar().parse(line)
    }
}

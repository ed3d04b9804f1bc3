//! All that a save holds, and the structures that index it. Nothing here changes a world or calls a mechanic.

mod components;
mod entities;
mod entity;
pub(crate) mod foreign;
mod grid;
mod ground;
mod link;
mod location;
mod materials;
mod names;
mod player;
mod ranking;
mod record;
mod records;
mod searches;
pub(crate) mod serials;
mod sight;
mod snapshot;
mod timers;
mod view;
mod zone;

use std::sync::Arc;

use imbl::OrdMap;

pub(crate) use self::components::{Attached, ComponentStore, TYPED_NUMBERS, Written};
pub(crate) use self::entities::Entities;
pub use self::entity::Entity;
pub(crate) use self::entity::{Appearance, Guide, Route, Sparse, renumbered};
pub use self::foreign::is_foreign;
pub use self::grid::Cell;
pub(crate) use self::grid::{Grid, WALK_REACH};
pub(crate) use self::ground::{Ground, Placed, TileEdit};
pub use self::link::{Crossing, Head, TravelRequest, Way};
pub(crate) use self::link::{Link, Message};
pub use self::location::{Location, ZoneId};
pub(crate) use self::materials::{Batch, Material};
pub(crate) use self::names::Names;
pub use self::player::Player;
pub(crate) use self::player::Sight;
pub use self::records::Records;
pub(crate) use self::searches::{Destination, Search, Searches};
pub(crate) use self::serials::{SerialRange, SerialSet};
pub(crate) use self::sight::{Audience, Spectator};
pub use self::snapshot::Snapshot;
pub(crate) use self::snapshot::is_free_for_the_world;
pub(crate) use self::timers::{Pending, TimerKind, TimerName, TimerQueue};
pub use self::view::View;
pub use self::zone::Zone;
pub(crate) use self::zone::{Layout, Zones};
use crate::random::Random;
use crate::save::Saved;
use crate::saved;

/// What a world has beside its entities and its counters. A copy costs a few pointers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// The number of the tick that is under way, or comes next. It never goes back.
    pub(crate) tick: u64,
    /// What timers run on. It stands still in a pause and goes back in a rollback.
    pub(crate) time: u64,
    pub(crate) paused: bool,
    pub(crate) zones: Zones,
    pub(crate) prefab_names: Names,
    pub(crate) tag_names: Names,
    /// The characters of players who are away, by name, and what each holds.
    pub(crate) absent: OrdMap<String, Arc<Entity>>,
    pub(crate) held_by_absent: OrdMap<String, Vec<Arc<Entity>>>,
    /// How often the tables of names have been numbered anew.
    pub(crate) sweeps: u64,
    pub(crate) mechanics: OrdMap<String, Installed>,
    pub(crate) link: Arc<Link>,
    /// None of them is empty.
    pub(crate) stores: OrdMap<String, Records>,
    pub(crate) searches: Searches,
}

impl State {
    /// The main zone's, which also has what holds for the whole world.
    #[inline]
    pub(crate) fn terrain(&self) -> &Terrain {
        &self.zones.main.terrain
    }

    pub(crate) fn terrain_mut(&mut self) -> &mut Terrain {
        &mut Arc::make_mut(&mut self.zones.main).terrain
    }

    /// Absent players' characters, and all that they hold.
    pub(crate) fn away(&self) -> impl Iterator<Item = &Arc<Entity>> {
        self.absent.values().chain(self.held_by_absent.values().flatten())
    }

    /// An absent player's character, and then what it holds.
    pub(crate) fn belongings(&self, name: &str) -> impl Iterator<Item = &Arc<Entity>> {
        self.absent.get(name).into_iter().chain(self.held_by_absent.get(name).into_iter().flatten())
    }
}

/// What almost every call changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Counters {
    pub(crate) last_id: u64,
    /// Puts timers in order.
    pub(crate) next_order: u64,
    pub(crate) random: Random,
}

impl Default for Counters {
    fn default() -> Self {
        Self { last_id: 0, next_order: 0, random: Random::zero() }
    }
}

/// What a zone keeps of its preset.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Terrain {
    pub(crate) preset: String,
    pub(crate) edge: u32,
    /// Its preset was not `still`.
    pub(crate) living: bool,
    pub(crate) spawn_spread: u32,
    pub(crate) character: String,
    /// What is made with the world starts asleep, so nothing happens to it before anyone has come.
    pub(crate) being_made: bool,
    /// The built-in rules that are off, which they stay if the content drops the preset.
    pub(crate) left_out: Vec<String>,
    /// That of its generated terrain. The main zone has one only if its preset had such terrain when it was made.
    pub(crate) seed: Option<u64>,
    /// What mods have made of its generated terrain.
    pub(crate) painting: Option<Arc<crate::content::Painting>>,
}

saved!(Terrain {
    1: preset,
    2: edge,
    3: living,
    4: spawn_spread,
    5: character,
    6: being_made,
    7: left_out,
    8: seed,
    9: painting
});

/// What a world keeps of a mechanic that has a version or has failed, even once that is taken away.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Installed {
    pub(crate) version: String,
    pub(crate) is_off: bool,
    /// Each fault is forgiven a second after the one before it. This is the tick by which all are.
    pub(crate) forgiven_at: u64,
    /// The hash of a mod's code, or 0, and the sorted names of what it registers. They tell it under another name.
    pub(crate) code: u64,
    pub(crate) registered: Vec<String>,
    pub(crate) former_names: Vec<String>,
}

saved!(Installed { 1: version, 2: is_off, 3: forgiven_at, 9: code, 10: registered, 11: former_names });

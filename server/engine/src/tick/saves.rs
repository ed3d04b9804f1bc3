//! Making, loading and copying a world.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::EntityId;

use crate::command::CommandError;
use crate::content::Source;
use crate::limits::IDS_LEFT_TO_PREDECESSOR;
use crate::random::Random;
use crate::save::{self, LoadError, Saved};
use crate::state::{Counters, Snapshot, State, TimerKind, ZoneId};
use crate::world::mechanic::{Calls, Mechanics, Moment, Playback, Registry, lifecycle};
use crate::world::{Outputs, World, sweep, terrain, zones};

impl World {
    /// Makes the world that `preset` describes. The same seed gives the same world.
    pub fn new(
        source: Arc<Source>,
        mechanics: impl Into<Mechanics>,
        preset: &str,
        seed: u64,
    ) -> Result<Self, CommandError> {
        let counters = Counters { random: Random::new(seed), ..Counters::default() };
        generate(Snapshot { counters, source, ..Snapshot::zero() }, &mechanics.into(), preset, seed)
    }

    /// Gives a function that makes a new world under this one's content, on any thread. A [`Command::Rollback`] to its
    /// snapshot puts it in this one's place.
    ///
    /// [`Command::Rollback`]: crate::Command::Rollback
    pub fn successor(&self, preset: String, seed: u64) -> impl FnOnce() -> Result<Self, CommandError> + Send + use<> {
        let (source, mechanics) = (Arc::clone(self.source()), self.registry.program.clone());
        let last_id = self.last_id() + IDS_LEFT_TO_PREDECESSOR;
        let counters = Counters { random: Random::new(seed), last_id, next_order: 0 };
        // It numbers its names for itself, as after a sweep.
        let (sweeps, link) = (self.state().sweeps + 1, Arc::new(self.state().link.of_successor()));
        let state = State { sweeps, link, ..State::default() };
        move || generate(Snapshot { state, counters, source, ..Snapshot::zero() }, &mechanics, &preset, seed)
    }

    /// The world that a snapshot's bytes describe, under the content that it had. It goes on exactly as that one would.
    pub fn load(bytes: &[u8], mechanics: impl Into<Mechanics>) -> Result<Self, LoadError> {
        let mechanics = mechanics.into();
        let snapshot: Snapshot = save::decode(bytes, &mechanics.typed().readers)?;
        let registry = Registry::new(&mechanics, &snapshot.source).map_err(LoadError::Mechanics)?;
        let world = Self::assemble(snapshot, registry);
        check_for_rules(&world).map(|()| world)
    }

    /// Freezes the world, and gives a function that makes copies of it. The slow half can so run on another thread.
    pub fn fork(&self) -> impl Fn() -> Self + Send + use<> {
        let (snapshot, registry) = (self.snapshot(), Arc::clone(&self.registry));
        move || Self::assemble(snapshot.clone(), Arc::clone(&registry))
    }

    /// A hash of the whole world, the same on every machine.
    pub fn hash(&self) -> u64 {
        Snapshot::hash_of(&self.snapshot().encode())
    }

    /// Checks that this world could run on that content.
    pub fn check_content(&self, source: &Arc<Source>) -> Result<(), CommandError> {
        let registry = Registry::new(&self.registry.program, source)?;
        Ok(sweep::room_for(self, &registry.catalog).map(drop)?)
    }

    /// The prefabs that the content no longer has, and how many entities (absent players too) are of each. Those stay in
    /// the world, doing nothing, and come back to life if the prefab returns.
    pub fn orphans(&self) -> BTreeMap<&str, usize> {
        let counts = self.prefab_names().iter().map(String::as_str).zip(self.index.by_prefab.iter().map(BTreeSet::len));
        let mut orphans = BTreeMap::from_iter(counts.filter(|(name, _)| self.catalog().prefab(name).is_none()));
        if !orphans.is_empty() {
            for entity in self.state().away() {
                orphans.entry(self.prefab_name(entity)).and_modify(|count| *count += 1);
            }
        }
        orphans.retain(|_, count| *count > 0);
        orphans
    }
}

fn generate(mut empty: Snapshot, mechanics: &Mechanics, preset: &str, seed: u64) -> Result<World, CommandError> {
    let registry = Registry::new(mechanics, &empty.source)?;
    sweep::check_size(&registry.catalog)?;
    *empty.state.terrain_mut() = terrain::of_preset(&registry.catalog, preset)?;
    empty.state.terrain_mut().seed = registry.catalog.preset(preset).filter(|it| it.is_generated()).map(|_| seed);
    let mut world = World::assemble(empty, registry);
    world.react(EntityId::WORLD, Moment::Reloaded { earlier: None, earlier_hooks: &[] });
    zones::populate(&mut world, ZoneId::MAIN);
    zones::create_listed(&mut world)?;
    // Making a world is no tick, so it has no tick's limits.
    world.set_playback(Playback::Replay);
    lifecycle::start(&mut world, None).map_or(Ok(()), Err)?;
    world.store.state_mut().terrain_mut().being_made = false;
    (world.outputs, world.calls, world.touched) = (Outputs::default(), Calls::default(), Vec::new());
    Ok(world)
}

/// Checks that this program has all that a world from a file needs.
pub(super) fn check_for_rules(world: &World) -> Result<(), LoadError> {
    let typed = &world.registry.typed;
    for kind in world.index.timers.kinds() {
        if let TimerKind::Numbered(number) = kind {
            typed.timer(*number).ok_or_else(|| save::unknown("Timer", *number))?;
        }
    }
    typed.rules.iter().try_for_each(|rule| rule.check(world)).map_err(LoadError::Mechanics)
}

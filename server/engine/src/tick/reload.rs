//! Reloads and rollbacks. Their work grows with the content or the world, so each has a slow half that any thread can
//! do and a quick half for the tick.

use std::sync::Arc;

use coldflame_protocol::EntityId;

use super::saves::check_for_rules;
use crate::command::{Command, CommandError, Done};
use crate::content::Catalog;
use crate::save::{self, LoadError};
use crate::state::{Head, Names, Snapshot};
use crate::world::mechanic::{Moment, Registry, lifecycle, renames, switch};
use crate::world::{World, index, link, sweep, timers, zones};

/// What a world's reloads and rollbacks can be prepared with, away from it.
#[derive(Clone, Debug)]
pub struct Preparer {
    registry: Arc<Registry>,
    prefab_names: Names,
    tag_names: Names,
    sweeps: u64,
}

/// A command whose slow half is done. Once it has been applied it holds what it replaced, which is slow to drop.
#[derive(Debug)]
pub struct Prepared {
    command: Command,
    work: Work,
}

#[derive(Debug)]
enum Work {
    None,
    Reload(Arc<Registry>),
    /// The earlier world under the preparer's content, and its own content if that was another.
    Rollback(Box<World>, Option<Box<Catalog>>, Box<Preparer>),
}

impl Prepared {
    /// The command, for the journal.
    pub fn command(&self) -> &Command {
        &self.command
    }

    /// For a rollback, the last crossing that the earlier world has had.
    #[doc(hidden)]
    pub fn crossed(&self) -> Option<Head> {
        if let Work::Rollback(past, ..) = &self.work { Some(past.crossed()) } else { None }
    }
}

impl Preparer {
    /// Does the slow half of a reload or a rollback. Other commands have none.
    pub fn prepare(&self, command: Command) -> Result<Prepared, CommandError> {
        let work = match &command {
            Command::Reload { content } => Work::Reload(Registry::new(&self.registry.program, content)?),
            Command::Rollback { snapshot } => self.rebuild(snapshot).map_err(|error| error.to_string())?,
            _ => Work::None,
        };
        Ok(Prepared { command, work })
    }

    fn rebuild(&self, bytes: &[u8]) -> Result<Work, LoadError> {
        let mut past: Snapshot = save::decode(bytes, &self.registry.typed.readers)?;
        let (is_swept_since, then) = (past.state.sweeps != self.sweeps, &mut past.state);
        if !is_swept_since {
            let tables = [(&self.prefab_names, &mut then.prefab_names), (&self.tag_names, &mut then.tag_names)];
            for (now, then) in tables {
                *then = now.all().starts_with(then.all()).then(|| now.clone()).ok_or_else(not_our_past)?;
            }
        }
        let (program, source) = (&self.registry.program, Arc::clone(&past.source));
        let own = (source != self.registry.source).then(|| program.read(&source).map(Box::new)).transpose()?;
        // Tables from before a sweep may be full, so the present content comes in only once there is room.
        let first = match own.as_ref().filter(|_| is_swept_since) {
            Some(_) => Registry::new(program, &source).map_err(LoadError::Mechanics)?,
            None => Arc::clone(&self.registry),
        };
        let mut world = World::assemble(past, first);
        if is_swept_since {
            put_in_force(&mut world, Arc::clone(&self.registry)).map_err(LoadError::Damaged)?;
            world.store.state_mut().sweeps = self.sweeps + 1;
        }
        check_for_rules(&world)?;
        Ok(Work::Rollback(Box::new(world), own, Box::new(self.clone())))
    }
}

fn not_our_past() -> LoadError {
    LoadError::Damaged("it is not from this world's past".into())
}

impl World {
    /// A handle that prepares this world's reloads and rollbacks on any thread.
    pub fn preparer(&self) -> Preparer {
        let (state, registry) = (self.state(), Arc::clone(&self.registry));
        Preparer {
            registry,
            prefab_names: state.prefab_names.clone(),
            tag_names: state.tag_names.clone(),
            sweeps: state.sweeps,
        }
    }

    /// Does what [`World::apply`] would with the prepared command, but quickly. Drop it on another thread afterwards.
    pub fn apply_prepared(&mut self, prepared: &mut Prepared) -> Result<Done, CommandError> {
        match std::mem::replace(&mut prepared.work, Work::None) {
            Work::Reload(registry) => reload(self, registry)?,
            Work::Rollback(mut past, own, by)
                if Arc::ptr_eq(&by.registry, &self.registry)
                    && by.sweeps == self.state().sweeps
                    && by.prefab_names.all().len() == self.prefab_names().len() =>
            {
                swap_with_past(self, &mut past, own.as_deref())?;
                prepared.work = Work::Rollback(past, own, by);
            }
            // A reload, a sweep or an arrival with a new prefab has overtaken it, or it has nothing to prepare.
            _ => return self.apply(&prepared.command),
        }
        Ok(Done::default())
    }
}

/// Numbers change at once; entities keep the tags and typed components that they were made with.
fn reload(world: &mut World, registry: Arc<Registry>) -> Result<(), CommandError> {
    let (earlier, mut earlier_hooks) = (Arc::clone(&world.registry), Vec::new());
    let way_back = registry.has_versions().then(|| (world.snapshot(), world.outputs.clone(), world.calls.clone()));
    for (role, hooks) in &earlier.hooks {
        earlier_hooks.extend(hooks.keys().map(|name| (*role, Arc::clone(name))));
    }
    put_in_force(world, registry)?;
    world.react(EntityId::WORLD, Moment::Reloaded { earlier: Some(&earlier.catalog), earlier_hooks: &earlier_hooks });
    zones::layout::follow_content(world, &earlier.catalog);
    switch::give_another_chance(world);
    if let (Some(fault), Some((snapshot, outputs, calls))) = (lifecycle::start(world, Some(&earlier)), way_back) {
        let mut failed = std::mem::replace(world, World { outputs, calls, ..World::assemble(snapshot, earlier) });
        (world.touched, world.rewound, world.store.watch) = (failed.touched, failed.rewound, failed.store.watch.take());
        return Err(fault.into());
    }
    link::place_ways_out(world);
    Ok(())
}

/// Lists the entities that it may change, but visits none.
fn put_in_force(world: &mut World, registry: Arc<Registry>) -> Result<(), String> {
    let swept = sweep::room_for(world, &registry.catalog)?;
    let earlier = std::mem::replace(&mut world.registry, registry);
    world.calls.usage.start_afresh(&earlier);
    if let Some(swept) = swept {
        sweep::sweep(world, swept);
        return Ok(());
    }
    let (recipes, rules) = (std::mem::take(&mut world.index.prefabs), world.rules().len());
    index::take_content(world);
    if recipes.iter().zip(&world.index.prefabs).any(|(before, after)| before.radius != after.radius) {
        world.index.grid.forget_obstacles();
    }
    let has_other_rules = earlier.catalog.rules != world.catalog().rules || rules != world.rules().len();
    let has_other_fields = earlier.components != world.registry.components;
    world.touched.extend(crate::world::interface::owners(world));
    let (index, touched) = (&world.index, &mut world.touched);
    for ((before, after), ids) in recipes.iter().zip(&index.prefabs).zip(&index.by_prefab) {
        if before != after || has_other_fields && !after.components.is_empty() {
            touched.extend(ids);
        }
    }
    touched.extend(index.by_number.values().filter(|_| has_other_rules).flatten());
    touched.extend(index.by_name.values().filter(|_| has_other_fields).flatten());
    touched.extend(index.players.values().chain([&EntityId::WORLD]));
    Ok(())
}

/// Becomes the earlier world, but keeps what never goes back: tick, ids, names, content, a pause and a link.
fn swap_with_past(world: &mut World, past: &mut World, own_content: Option<&Catalog>) -> Result<(), String> {
    if past.time() > world.tick() {
        return Err(not_our_past().to_string());
    }
    if let Some(mut watch) = world.store.watch.take() {
        watch.note_rollback(world.tick(), past.tick());
        past.store.watch = Some(watch);
    }
    past.store.counters.last_id = past.last_id().max(world.last_id());
    let (now, then) = (world.state(), past.store.state_mut());
    (then.tick, then.paused) = (now.tick, now.paused);
    Arc::make_mut(&mut then.link).keep_up_with(&now.link);
    if then.sweeps == now.sweeps {
        then.tag_names = now.tag_names.clone();
    }
    renames::recall(past, world);
    std::mem::swap(world, past);
    std::mem::swap(&mut world.calls, &mut past.calls);
    // What was said and done earlier in this tick was still said and done.
    std::mem::swap(&mut world.outputs.notices, &mut past.outputs.notices);
    std::mem::swap(&mut world.outputs.history, &mut past.outputs.history);
    world.rewound = true;
    if let Some(earlier) = own_content {
        world.react(EntityId::WORLD, Moment::Reloaded { earlier: own_content, earlier_hooks: &[] });
        zones::layout::follow_content(world, earlier);
        timers::retry_now(world);
    }
    lifecycle::start(world, None);
    link::place_ways_out(world);
    Ok(())
}

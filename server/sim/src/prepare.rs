//! Reloads and rollbacks. Their work grows with the content or the world, so each has a slow half that any thread can
//! do and a quick half for the tick.

use std::sync::Arc;

use coldflame_protocol::EntityId;

use crate::content::Source;
use crate::door::Registry;
use crate::mechanics::corpses;
use crate::names::Names;
use crate::save::Snapshot;
use crate::{Callbacks, Changes, Command, CommandError, Content, Done, Head, LoadError, World};

/// What a world's reloads and rollbacks can be prepared with, away from it.
#[derive(Clone, Debug)]
pub struct Preparer {
    content: Arc<Content>,
    registry: Arc<Registry>,
    callbacks: Callbacks,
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
    Reload(Arc<Content>, Arc<Registry>),
    /// The earlier world under the preparer's content, and its own content if that was another.
    Rollback(Box<World>, Option<Arc<Content>>, Box<Preparer>),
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
            Command::Reload { content } => self.read(content)?,
            Command::Rollback { snapshot } => self.rebuild(snapshot).map_err(|error| error.to_string())?,
            _ => Work::None,
        };
        Ok(Prepared { command, work })
    }

    fn read(&self, source: &Arc<Source>) -> Result<Work, String> {
        let content = Content::from_source(Arc::clone(source)).map_err(|error| error.to_string())?;
        let registry = Registry::new(&self.callbacks, &content)?;
        Ok(Work::Reload(content, registry))
    }

    fn rebuild(&self, bytes: &[u8]) -> Result<Work, LoadError> {
        let mut past = Snapshot::decode(bytes)?;
        past.check(&self.callbacks, &self.registry)?;
        let (is_swept_since, then) = (past.state.sweeps != self.sweeps, &mut past.state);
        if !is_swept_since {
            let tables = [(&self.prefab_names, &mut then.prefab_names), (&self.tag_names, &mut then.tag_names)];
            for (now, then) in tables {
                *then = now.all().starts_with(then.all()).then(|| now.clone()).ok_or_else(not_our_past)?;
            }
        }
        let own = (past.content != *self.content.source()).then(|| Content::from_source(Arc::clone(&past.content)));
        let (own, registry) = (own.transpose()?, Arc::clone(&self.registry));
        // Tables from before a sweep may be full, so the present content comes in only once there is room.
        let first = Arc::clone(own.as_ref().filter(|_| is_swept_since).unwrap_or(&self.content));
        let mut world = World::assemble(past, first, registry, self.callbacks.clone());
        if is_swept_since {
            world.put_in_force(Arc::clone(&self.content), Arc::clone(&self.registry)).map_err(LoadError::Damaged)?;
            world.state.sweeps = self.sweeps + 1;
        }
        Ok(Work::Rollback(Box::new(world), own, Box::new(self.clone())))
    }
}

fn not_our_past() -> LoadError {
    LoadError::Damaged("it is not from this world's past".into())
}

impl World {
    /// A handle that prepares this world's reloads and rollbacks on any thread.
    pub fn preparer(&self) -> Preparer {
        Preparer {
            content: Arc::clone(&self.content),
            registry: Arc::clone(&self.registry),
            callbacks: self.callbacks.clone(),
            prefab_names: self.state.prefab_names.clone(),
            tag_names: self.state.tag_names.clone(),
            sweeps: self.state.sweeps,
        }
    }

    /// Does what [`World::apply`] would with the prepared command, but quickly. Drop it on another thread afterwards.
    pub fn apply_prepared(&mut self, prepared: &mut Prepared) -> Result<Done, CommandError> {
        match std::mem::replace(&mut prepared.work, Work::None) {
            Work::Reload(content, registry) => self.reload(content, registry)?,
            Work::Rollback(mut past, own, by)
                if Arc::ptr_eq(&by.content, &self.content)
                    && by.sweeps == self.state.sweeps
                    && by.prefab_names.all().len() == self.prefab_names().len() =>
            {
                self.swap_with_past(&mut past, own.as_deref())?;
                prepared.work = Work::Rollback(past, own, by);
            }
            // A reload, a sweep or an arrival with a new prefab has overtaken it, or it has nothing to prepare.
            _ => return self.apply(&prepared.command),
        }
        Ok(Done::default())
    }

    /// Numbers change at once; entities keep the tags and built-in parts that they were made with.
    fn reload(&mut self, content: Arc<Content>, registry: Arc<Registry>) -> Result<(), CommandError> {
        let (earlier, earlier_registry) = (Arc::clone(&self.content), Arc::clone(&self.registry));
        let way_back = registry.has_versions().then(|| (self.snapshot(), self.changes.clone(), self.calls.clone()));
        self.put_in_force(content, registry)?;
        self.update_sources_from(&earlier);
        corpses::release_from_lost_sources(self, &earlier_registry);
        self.switch_all_on();
        if let (Some(fault), Some((snapshot, changes, calls))) =
            (self.start_mechanics(Some(&earlier_registry)), way_back)
        {
            *self =
                Self { changes, calls, ..Self::assemble(snapshot, earlier, earlier_registry, self.callbacks.clone()) };
            return Err(fault.into());
        }
        self.place_ways_out();
        Ok(())
    }

    /// Lists the entities that it may change, but visits none.
    fn put_in_force(&mut self, content: Arc<Content>, registry: Arc<Registry>) -> Result<(), String> {
        let sweep = self.room_for_content(&content)?;
        let earlier = std::mem::replace(&mut self.content, content);
        let earlier_registry = std::mem::replace(&mut self.registry, registry);
        self.calls.carry_usage_over(&earlier_registry, &self.registry);
        if let Some(sweep) = sweep {
            self.sweep_names(sweep);
            return Ok(());
        }
        let recipes = std::mem::take(&mut self.index.prefabs);
        self.index_prefabs();
        if recipes.iter().zip(&self.index.prefabs).any(|(before, after)| before.radius != after.radius) {
            self.index.grid.forget_obstacles();
        }
        let has_other_buff = earlier.rules().coach.buff_multiplier != self.rules().coach.buff_multiplier;
        let has_other_fields = earlier_registry.components != self.registry.components;
        let (index, touched) = (&self.index, &mut self.changes.touched);
        for ((before, after), ids) in recipes.iter().zip(&index.prefabs).zip(&index.by_prefab) {
            let shows_rules = has_other_buff || has_other_fields && !after.components.is_empty();
            if before != after || shows_rules {
                touched.extend(ids);
            }
        }
        touched.extend(index.by_component.values().filter(|_| has_other_fields).flatten());
        touched.extend(index.players.values().chain([&EntityId::WORLD]));
        Ok(())
    }

    /// Becomes the earlier world, but keeps what never goes back: tick, ids, names, content, a pause and a link.
    fn swap_with_past(&mut self, past: &mut Self, own_content: Option<&Content>) -> Result<(), String> {
        let (now, then) = (&self.state, &mut past.state);
        if then.time > now.tick {
            return Err(not_our_past().to_string());
        }
        self.calls.watch.iter_mut().for_each(|watch| watch.note_rollback(now.tick, then.tick));
        (then.tick, then.paused, then.last_id) = (now.tick, now.paused, now.last_id.max(then.last_id));
        then.link.keep_up_with(&now.link);
        if then.sweeps == now.sweeps {
            then.tag_names = now.tag_names.clone();
        }
        std::mem::swap(self, past);
        std::mem::swap(&mut self.calls, &mut past.calls);
        own_content.into_iter().for_each(|earlier| self.update_sources_from(earlier));
        // What was said and done earlier in this tick was still said and done.
        let (notices, history) = (std::mem::take(&mut past.changes.notices), std::mem::take(&mut past.changes.history));
        self.changes = Changes { rewound: true, notices, history, ..Changes::default() };
        self.start_mechanics(None);
        self.place_ways_out();
        Ok(())
    }

    /// Makes the preset's persist sources those of the present content, where it differs from `earlier`.
    fn update_sources_from(&mut self, earlier: &Content) {
        let (before, after) = (earlier.sources_of(self.preset()), self.content.sources_of(self.preset()));
        for (key, _) in before.iter().filter(|(key, _)| after.iter().all(|(kept, _)| kept != key)) {
            corpses::remove_source(self, key);
        }
        self.state.corpse_manager.sources.extend(after.into_iter().filter(|source| !before.contains(source)));
    }
}

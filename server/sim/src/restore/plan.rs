//! Works out what a restore has to put back, by following every step since its moment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::EntityId;

use super::steps::{Change, Entry, Step};
use super::{ComponentPatch, Patch, RestoreScope, Restored, is_player};
use crate::door::{Attached, Extras};
use crate::limits::{PLANNED_ENTITIES_MAX, RESTORED_ENTITIES_MAX};
use crate::text::quoted;
use crate::travel::LotSet;
use crate::{Command, Entity, World, save};

/// A restore that is being worked out.
#[derive(Debug)]
pub struct RestorePlan {
    scope: RestoreScope,
    tick: u64,
    sweeps: u64,
    character: Option<EntityId>,
    /// Or why there can be none.
    cut: Result<Cut, String>,
    /// The cut as each rollback found it, with that one's tick, as a later rollback can return to there.
    abandoned: Vec<(u64, Result<Cut, String>)>,
    /// The players who may be away with something in the cut.
    leavers: BTreeSet<String>,
    /// What has left for another world since the moment, and has not come back.
    gone: LotSet,
}

/// All that goes back, each as it was before the first of its steps that is undone.
#[derive(Clone, Debug, Default)]
struct Cut {
    entities: BTreeMap<EntityId, Past<Arc<Entity>>>,
    /// Other players give back what they gained, but keep their place, their health and their other components.
    components: BTreeMap<(EntityId, Arc<str>), Past<Attached>>,
}

#[derive(Clone, Debug)]
struct Past<T> {
    /// `None` if it did not exist.
    state: Option<T>,
    /// The tick of the step, or `None` for what the scope holds.
    since: Option<u64>,
    /// The world time that its timers count from.
    time: u64,
}

impl Cut {
    fn holds(&self, change: &Change) -> bool {
        self.entities.contains_key(&change.id)
            || change.is_of_a_player()
                && change.components().any(|name| self.components.contains_key(&(change.id, Arc::clone(name))))
    }

    fn undo(&mut self, step: &Step) {
        let (since, time) = (Some(step.tick), step.time);
        for change in &step.changes {
            if !change.is_of_a_player() {
                self.entities.entry(change.id).or_insert_with(|| Past { state: change.before.clone(), since, time });
            } else if !self.entities.contains_key(&change.id) {
                for name in change.components() {
                    let state = change.before.as_ref().and_then(|player| component(player, name)).cloned();
                    self.components.entry((change.id, Arc::clone(name))).or_insert(Past { state, since, time });
                }
            }
        }
    }

    fn before(mut self, tick: u64) -> Self {
        self.entities.retain(|_, past| past.since < Some(tick));
        self.components.retain(|_, past| past.since < Some(tick));
        self
    }
}

fn component<'a>(player: &'a Entity, name: &str) -> Option<&'a Attached> {
    Extras::of(player).iter().find(|attached| &*attached.name == name)
}

impl RestoreScope {
    fn covers(&self, entity: &Entity) -> bool {
        let is_scenery = entity.holder().is_none() && entity.leader().is_none() && !is_player(entity);
        matches!(self, Self::Area(centre, radius) if is_scenery && entity.position.is_within(*radius, *centre))
    }
}

impl RestorePlan {
    /// Starts from the world as it was, which from now on notes its steps.
    pub fn new(past: &mut World, scope: RestoreScope) -> Result<Self, String> {
        let (mut cut, mut character, mut leavers) = (Cut::default(), None, BTreeSet::new());
        let mut keep = |entity: &Arc<Entity>, time| {
            cut.entities.insert(entity.id, Past { state: Some(Arc::clone(entity)), since: None, time }).is_none()
        };
        let mut wanted: Vec<EntityId> = match &scope {
            RestoreScope::Area(centre, radius) => {
                past.entities_within(*radius, *centre).filter(|each| scope.covers(each)).map(Entity::id).collect()
            }
            RestoreScope::Character(name) => {
                let (absent, luggage) = (past.state.absent.get(name), past.state.luggage.get(name));
                // The timers of what is away count from zero.
                absent.into_iter().chain(luggage.into_iter().flatten()).for_each(|entity| _ = keep(entity, 0));
                let present = || past.players().find(|player| player.player_name() == Some(name));
                let player = absent.map(Arc::as_ref).or_else(present);
                let player =
                    player.ok_or_else(|| format!("{} had no character at tick {}", quoted(name), past.tick()))?;
                (character, leavers) = (Some(player.id), [name.clone()].into());
                past.followers(player).chain([player]).map(Entity::id).collect()
            }
        };
        while let Some(id) = wanted.pop() {
            if let Some(entity) = past.entities.get(id).filter(|entity| keep(entity, past.time())) {
                wanted.extend(entity.parent.iter().chain(&entity.children).chain(entity.held()));
            }
        }
        past.watch_steps(true);
        let (tick, sweeps) = (past.tick(), past.state.sweeps);
        Ok(Self {
            scope,
            tick,
            sweeps,
            character,
            cut: Ok(cut),
            abandoned: Vec::new(),
            leavers,
            gone: LotSet::default(),
        })
    }

    /// The tick that it goes back to.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Follows the steps that the world has noted. They have to come straight after those that it followed before.
    pub fn follow(&mut self, world: &mut World) {
        let Some(watch) = &mut world.calls.watch else { return };
        for entry in watch.log.drain(..) {
            match entry {
                Entry::Step(step) => self.follow_step(&step),
                Entry::Left(name) => _ = self.leavers.insert(name),
                Entry::Rollback { tick, to } => self.follow_rollback(tick, to),
                Entry::Crossing { has_left: true, lots } => self.gone.insert(&lots),
                Entry::Crossing { has_left: false, lots } => self.gone.remove(&lots),
            }
        }
        if watch.has_overflowed {
            self.cut = Err("the world changes too quickly to follow; `pause` it, and try again".into());
        }
    }

    fn follow_step(&mut self, step: &Step) {
        let Ok(cut) = &mut self.cut else { return };
        let is_in_scope =
            |entity: &Entity| self.scope.covers(entity) || self.character.is_some_and(|id| entity.leader() == Some(id));
        let arrives = |change: &Change| {
            let was_elsewhere = |after: &Entity| {
                let place = |entity: &Entity| (entity.position, entity.holder(), entity.leader());
                change.before.as_deref().is_none_or(|before| !is_in_scope(before) && place(before) != place(after))
            };
            change.after.as_deref().is_some_and(|after| is_in_scope(after) && was_elsewhere(after))
        };
        let is_undone = step.restored.as_ref().is_some_and(|scope| *scope == self.scope.to_string())
            || step.changes.iter().any(|change| cut.holds(change) || arrives(change));
        if is_undone {
            cut.undo(step);
        }
        if cut.entities.len() + self.gone.len() > PLANNED_ENTITIES_MAX {
            self.cut = Err(too_much());
        }
    }

    fn follow_rollback(&mut self, tick: u64, to: u64) {
        let unrelated = format!(
            "at tick {tick} the world was rolled back to before then, so the present does not follow from tick {}; \
             give a moment up to tick {to} or after tick {tick}",
            self.tick
        );
        self.abandoned.push((tick, std::mem::replace(&mut self.cut, Err(unrelated))));
        if let Some((_, cut)) = self.abandoned.iter().find(|(at, _)| *at >= to).filter(|_| to >= self.tick) {
            self.cut = cut.clone().map(|cut| cut.before(to));
        }
    }

    /// Follows the last steps, and gives the command to apply next, with what it will change.
    pub fn finish(mut self, world: &mut World) -> Result<(Command, Restored), String> {
        self.follow(world);
        world.watch_steps(false);
        let cut = self.cut?;
        if world.state.sweeps != self.sweeps {
            return Err("prefabs and tags have been numbered anew since then, so only `rollback` can go back".into());
        }
        let (present, mut patch) = (Present::of(world, &self.leavers), Patch::default());
        if self.character.is_some_and(|id| present.entity(id).is_none()) {
            return Err("that character has been ended for good since then, or has been to another world".into());
        }
        for (id, Past { state, time, .. }) in cut.entities {
            match (state, present.entity(id)) {
                (None, now) => patch.removed.extend(now.map(Entity::id)),
                (Some(then), Some(now)) if is_unchanged(&then, now) => {}
                (Some(then), _) => patch.entities.push(Arc::new(with_timers_moved(then, time, world.time()))),
            }
        }
        for ((player, name), Past { state, .. }) in cut.components {
            if present.entity(player).is_some_and(|now| component(now, &name) != state.as_ref()) {
                patch.components.push(ComponentPatch { player, name, state });
            }
        }
        if patch.entities.len() + patch.removed.len() > RESTORED_ENTITIES_MAX {
            return Err(too_much());
        }
        let relations = patch.entities.iter().flat_map(|entity| [Some(entity.id), entity.holder(), entity.leader()]);
        let involved = relations.flatten().chain(patch.removed.iter().copied());
        let involved = involved.chain(patch.components.iter().map(|component| component.player));
        let absent = BTreeSet::from_iter(involved.filter_map(|id| Some(present.away.get(&id)?.0)));
        patch.absent = absent.into_iter().map(str::to_owned).collect();

        patch.gone = self.gone.lots().collect();

        let restored = Restored::of(&patch, &present, self.character);
        let changes = save::encode_one(&patch).into();
        Ok((Command::Restore { scope: self.scope.to_string(), tick: self.tick, changes }, restored))
    }
}

fn too_much() -> String {
    format!(
        "that would change over {RESTORED_ENTITIES_MAX} entities; give a smaller area or a later moment, or `rollback`"
    )
}

fn is_unchanged(then: &Entity, now: &Entity) -> bool {
    then == now || then.asleep != now.asleep && *then == Entity { asleep: then.asleep, ..now.clone() }
}

/// Each timer gets the time that it had left.
fn with_timers_moved(entity: Arc<Entity>, from: u64, to: u64) -> Entity {
    let mut entity = Arc::unwrap_or_clone(entity);
    let named = entity.extras.iter_mut().flat_map(|extras| extras.timer_dues());
    for due in entity.timers.iter_mut().map(|timer| &mut timer.due).chain(named) {
        *due = due.saturating_sub(from).saturating_add(to);
    }
    entity
}

/// The world, with what some absent players have taken along.
pub(super) struct Present<'a> {
    pub(super) world: &'a World,
    /// Each with its player's name.
    away: BTreeMap<EntityId, (&'a str, &'a Entity)>,
}

impl<'a> Present<'a> {
    fn of(world: &'a World, names: &'a BTreeSet<String>) -> Self {
        let belongings = |name: &'a String| {
            let all =
                world.state.absent.get(name).into_iter().chain(world.state.luggage.get(name).into_iter().flatten());
            all.map(move |entity| (entity.id, (name.as_str(), &**entity)))
        };
        Self { world, away: names.iter().flat_map(belongings).collect() }
    }

    pub(super) fn entity(&self, id: EntityId) -> Option<&'a Entity> {
        self.world.entity(id).or_else(|| Some(self.away.get(&id)?.1))
    }
}

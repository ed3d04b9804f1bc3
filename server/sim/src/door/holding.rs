//! Entities that others hold. They are nowhere on the ground, never sleep, and go wherever their holder goes.

use std::sync::Arc;

use coldflame_protocol::{Components, EntityId, Position, RemovalCause};

use super::Visibility;
use crate::limits::{HELD_MAX, HOLDING_DEPTH_MAX};
use crate::mechanics::Parts;
use crate::{Entity, World};

impl World {
    /// The entity and each that holds it, from the inside out.
    fn with_holders(&self, id: EntityId) -> impl Iterator<Item = &Entity> {
        std::iter::successors(self.entity(id), |entity| self.entity(entity.holder()?)).take(HOLDING_DEPTH_MAX + 1)
    }

    /// The entity on the ground that holds this one, or else this one.
    pub fn carrier(&self, id: EntityId) -> Option<&Entity> {
        self.with_holders(id).last()
    }

    /// All that the entity holds, each before what that holds in turn, with how deep it is.
    fn contents<'a>(&'a self, holder: &'a Entity) -> Vec<(&'a Entity, usize)> {
        let (mut all, mut stack) = (Vec::new(), vec![(holder, 0)]);
        while let Some((holder, depth)) = stack.pop() {
            all.extend((depth > 0).then_some((holder, depth)));
            let held = holder.held().iter().rev().filter_map(|id| self.entity(*id));
            let held = held.filter(|held| held.holder() == Some(holder.id) && depth < HOLDING_DEPTH_MAX);
            stack.extend(held.map(|held| (held, depth + 1)));
        }
        all
    }

    /// The entity, and then all that it holds.
    pub(crate) fn with_contents<'a>(&'a self, holder: &'a Entity) -> impl Iterator<Item = &'a Entity> {
        [holder].into_iter().chain(self.contents(holder).into_iter().map(|(held, _)| held))
    }

    /// Says that what clients see of the entity may have changed. A held one is seen through its carrier.
    #[inline]
    pub(crate) fn touch(&mut self, id: EntityId) {
        let seen = self.carrier(id).map_or(id, Entity::id);
        self.changes.touched.push(seen);
    }

    pub(crate) fn hand_over(&mut self, id: EntityId, to: EntityId) -> Result<(), String> {
        let (item, carrier) = self.entity(id).zip(self.carrier(to)).ok_or("one of the two has gone")?;
        if item.parts != Parts::default() || item.parent.is_some() || !item.children.is_empty() {
            let name = self.prefab_name(item);
            return Err(format!(
                "a {name} cannot be held: only things can, with no health, brain or other built-in part"
            ));
        }
        if self.with_holders(to).any(|holder| holder.id == id) {
            return Err("an entity cannot hold itself, nor what holds it".into());
        }
        let inside = self.contents(item);
        if self.with_holders(to).count() + inside.iter().map(|(_, depth)| *depth).max().unwrap_or(0) > HOLDING_DEPTH_MAX
        {
            return Err(format!("things can be held at most {HOLDING_DEPTH_MAX} deep"));
        }
        let is_carried_already = self.with_holders(id).any(|holder| holder.id == carrier.id);
        if !is_carried_already && self.contents(carrier).len() + 1 + inside.len() > HELD_MAX {
            return Err(format!("an entity can carry at most {HELD_MAX} things"));
        }
        let position = item.position;
        self.relocate(id, Some(to), position);
        self.extras_mut(to).into_iter().for_each(|extras| extras.held.push(id));
        Ok(())
    }

    /// Takes the entity from the ground or from its holder, and leaves it on the ground or as held by `holder`.
    pub(crate) fn relocate(&mut self, id: EntityId, holder: Option<EntityId>, position: Position) {
        let was_on_the_ground = self.entity(id).is_some_and(|entity| entity.holder().is_none());
        // To those who were watching it on the ground, it has gone.
        let entity = if was_on_the_ground { self.take_out(id, RemovalCause::Removed) } else { self.withdraw(id) };
        let Some(entity) = entity else { return };
        self.let_go_of(&entity);
        let mut entity =
            Entity { position, heading: None, stride: None, asleep: false, ..Arc::unwrap_or_clone(entity) };
        entity.extras.get_or_insert_default().holder = holder;
        self.insert(Arc::new(entity));
    }

    /// Takes the entity off its holder's list.
    pub(crate) fn let_go_of(&mut self, entity: &Entity) {
        if let Some(extras) = entity.holder().and_then(|holder| self.extras_mut(holder)) {
            extras.held.retain(|held| *held != entity.id);
        }
    }

    /// Appends what only the player's own client is told of mechanics' state.
    pub(crate) fn describe_possessions(&self, player: &Entity, out: &mut Components) {
        self.describe_fields(EntityId::WORLD, &[Visibility::Public], true, out);
        self.describe_fields(player.id, &[Visibility::Owner], true, out);
        if player.held().is_empty() {
            return;
        }
        for (held, _) in self.contents(player) {
            out.push_held(held.id, held.prefab, held.holder().unwrap_or(player.id), &held.tags);
            self.describe_fields(held.id, &[Visibility::Public, Visibility::Owner], true, out);
        }
    }
}

/// Takes a player and all that it holds out of the world, the player first. Mechanics' timers stand still meanwhile.
pub(crate) fn pack(world: &mut World, player: EntityId) -> Vec<Arc<Entity>> {
    let held = world.entity(player).map(|player| world.contents(player)).unwrap_or_default();
    let (ids, now) = (Vec::from_iter([player].into_iter().chain(held.iter().map(|(held, _)| held.id))), world.time());
    let taken = Vec::from_iter(ids.into_iter().filter_map(|id| world.take_out(id, RemovalCause::Removed)));
    let packed = taken.into_iter().map(|entity| {
        world.calls.watch.iter_mut().for_each(|watch| watch.note_leaving(&entity));
        let mut kept = Entity { heading: None, stride: None, timers: Vec::new(), ..Arc::unwrap_or_clone(entity) };
        let timers = kept.extras.iter_mut().flat_map(|extras| &mut extras.timers);
        timers.for_each(|timer| timer.due = timer.due.saturating_sub(now));
        Arc::new(kept)
    });
    packed.collect()
}

/// Brings back one of the entities that [`pack`] gave.
pub(crate) fn unpack(world: &mut World, mut entity: Entity) {
    let timers = entity.extras.iter_mut().flat_map(|extras| &mut extras.timers);
    timers.for_each(|timer| timer.due = timer.due.saturating_add(world.time()));
    let entity = Arc::new(entity);
    world.calls.watch.iter_mut().for_each(|watch| watch.note_returning(&entity));
    world.insert(entity);
}

/// Makes a restored entity agree with its holder and with what it holds. If its holder has gone or is full, it is put
/// on the ground.
pub(crate) fn mend_holding(world: &mut World, id: EntityId) {
    let Some(entity) = world.entities.get(id).cloned() else { return };
    let is_inside = |held: &&EntityId| world.entity(**held).is_some_and(|held| held.holder() == Some(id));
    let held = Vec::from_iter(entity.held().iter().filter(is_inside).copied());
    if held != entity.held()
        && let Some(extras) = world.extras_mut(id)
    {
        extras.held = held;
    }
    let Some(holder) = entity.holder() else { return };
    match world.entity(holder).zip(world.carrier(holder)) {
        Some((holder, _)) if holder.held().contains(&id) => world.touch(id),
        Some((_, carrier)) if world.contents(carrier).len() + world.contents(&entity).len() < HELD_MAX => {
            world.extras_mut(holder).into_iter().for_each(|extras| extras.held.push(id));
        }
        full => world.relocate(id, None, full.map_or(entity.position, |(_, carrier)| carrier.position)),
    }
}

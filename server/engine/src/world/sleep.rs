//! Sleep: an entity is awake while its cell is in some player's view.

use coldflame_protocol::EntityId;

use super::World;
use super::mechanic::Moment;
use crate::limits::VIEW_RADIUS_MAX;
use crate::state::{Cell, Entity, Sight, Zone};

/// Works a player's view out anew. What that wakes or leaves behind is settled in step 2.
pub(crate) fn look_around(world: &mut World, id: EntityId) {
    let Some(centre) = world.entity(id).map(Entity::location) else { return };
    let Some(radius) = world.zone(centre.zone).map(Zone::view_radius) else { return };
    let Some(sight) = world.get_unseen_mut::<Sight>(id) else { return };
    let old = sight.view;
    sight.recentre(centre, radius);
    let new = sight.view;
    let (index, mut changed) = (&mut world.index, false);
    for cell in new.without(&old).cells() {
        index.grid.watch(cell, &mut index.sleep_candidates);
        changed = true;
    }
    for cell in old.without(&new).cells() {
        index.grid.unwatch(cell, &mut index.sleep_candidates);
        changed = true;
    }
    world.outputs.moved.extend(changed.then_some(id));
}

/// As [`look_around`], if the player's zone has a radius of its own, which may have changed while the player was away.
pub(crate) fn follow_radius(world: &mut World, id: EntityId) {
    let zone = world.zone_of(id).and_then(|zone| world.zone(zone));
    if zone.is_some_and(|zone| zone.view_radius() != VIEW_RADIUS_MAX) {
        look_around(world, id);
    }
}

/// Wakes what is watched and puts to sleep what is not, looking only at those for which that may have changed.
pub(crate) fn settle(world: &mut World) {
    let mut sleep_candidates = std::mem::take(&mut world.index.sleep_candidates);
    sleep_candidates.sort_unstable();
    sleep_candidates.dedup();
    // A listener can move a player meanwhile. That must not settle one here that a world from a save has not listed.
    if (world.listens_to("sleep") || world.listens_to("wake")) && !world.source().is_first_revision() {
        let is_wrong = |entity: &Entity| entity.asleep == world.index.grid.is_watched(Cell::of(entity.location()));
        sleep_candidates.retain(|id| world.entity(*id).is_some_and(is_wrong));
    }
    for id in sleep_candidates {
        let Some(entity) = world.entity(id).filter(|entity| entity.holder().is_none()) else { continue };
        let asleep = !world.index.grid.is_watched(Cell::of(entity.location()));
        if asleep == entity.asleep {
            continue;
        }
        if let Some(entity) = world.entity_mut(id) {
            entity.asleep = asleep;
        }
        if asleep {
            world.index.asleep += 1;
            world.react(id, Moment::Slept);
        } else {
            world.index.asleep -= 1;
            world.react(id, Moment::Woke);
        }
        world.queue(if asleep { "sleep" } else { "wake" }, id);
    }
    world.deliver_queued();
}

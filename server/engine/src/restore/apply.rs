//! Carries a restore out. No mechanic is told of an entity that it puts back or takes away, as a listener that drops
//! loot or hands out a gift would double it. Holders are told to count anew once all is in place.

use std::collections::BTreeSet;
use std::sync::Arc;

use coldflame_protocol::{EntityId, RemovalCause};

use super::{ComponentPatch, Patch};
use crate::command::Done;
use crate::limits::{ENTITIES_MAX, RESTORED_ENTITIES_MAX};
use crate::state::{Batch, Entity, Player, Sight, Snapshot};
use crate::world::mechanic::Moment;
use crate::world::stacks::{self, count_of};
use crate::world::steps::Cause;
use crate::world::{RECOUNT, World, holding, players, sleep, zones};
use crate::{save, travel};

pub(crate) fn apply(world: &mut World, scope: &str, tick: u64, changes: &[u8]) -> Result<Done, String> {
    let patch: Patch = save::decode(changes, &world.registry.typed.readers).map_err(|error| error.to_string())?;
    check_patch(world, &patch)?;
    let Patch { absent, entities, removed, components, gone, mut accounts, tiles } = patch;
    if let Some(watch) = &mut world.store.watch {
        let undone = accounts.as_mut().and_then(|accounts| accounts.undone.take());
        watch.note_cause(Cause::Restore { scope: scope.to_owned(), tick, undone });
    }
    let ids = Vec::from_iter(entities.iter().map(|entity| entity.id));

    let visitors = Vec::from_iter(absent.iter().filter_map(|name| Some((name, players::unpack(world, name)?))));
    let mut holders = BTreeSet::from_iter(ids.iter().chain(&removed).filter_map(|id| world.entity(*id)?.holder()));
    if let Some(accounts) = &accounts {
        world.store.counters.last_id += accounts.new_ids;
        ids.iter().chain(&removed).for_each(|id| stacks::note(world, *id, false));
    }
    tiles.iter().for_each(|edit| zones::tiles::put(world, edit));
    let is_here = |entity: &&Entity| entity.holder().is_none() && visitors.iter().all(|(_, id)| *id != entity.id);
    let here = ids.iter().filter_map(|id| world.entity(*id)).filter(is_here);
    let (zones_before, mut versions) = (Vec::from_iter(here.map(|entity| (entity.id, entity.zone))), Vec::new());
    for id in removed {
        replace(world, id, None, &mut versions);
    }
    for entity in entities {
        // Any other thing that comes back is known by what it was known by before.
        let is_made = count_of(world, &entity).is_some() || !Batch::of(&entity).is_empty();
        let (id, is_new) = (entity.id, world.entity(entity.id).is_none());
        replace(world, id, Some(Arc::unwrap_or_clone(entity)), &mut versions);
        if accounts.is_some() && is_new && is_made {
            stacks::note(world, id, true);
        }
    }
    for ComponentPatch { player, name, state } in components {
        world.replace_component(player, &name, state);
    }
    for id in &ids {
        holding::mend_holding(world, *id);
        world.react(*id, Moment::PutBack);
        world.react(*id, Moment::Resumed);
        sleep::look_around(world, *id);
    }
    if let Some(accounts) = accounts {
        stacks::settle_restored(world, accounts.revived);
        for id in &ids {
            if world.entity(*id).is_some_and(Entity::is_player) {
                world.react(*id, Moment::Restored { is_away: visitors.iter().any(|(_, visitor)| visitor == id) });
            }
            holders.extend(world.entity(*id).and_then(Entity::holder));
        }
        holders.extend(&ids);
        holders.into_iter().for_each(|holder| world.notify(RECOUNT, holder, &[]));
    } else {
        travel::strip_restored(world, &ids, &gone);
    }
    world.react(EntityId::WORLD, Moment::Replaced(&versions));
    for (name, id) in visitors {
        players::pack(world, name.clone(), id);
    }
    ids.into_iter().for_each(|id| world.react(id, Moment::Settled));
    for (id, before) in zones_before {
        if world.entity(id).is_some_and(|entity| entity.holder().is_none() && entity.zone != before) {
            zones::moving::announce(world, id, before);
        }
    }
    Ok(Done::default())
}

/// Adds the entity to `versions`, as it was and as it is.
fn replace(world: &mut World, id: EntityId, then: Option<Entity>, versions: &mut Vec<Arc<Entity>>) {
    let now = world.take_out(id, RemovalCause::Removed);
    versions.extend(now.clone());
    if let Some(now) = now.as_ref().filter(|now| then.as_ref().and_then(Entity::holder) != now.holder()) {
        holding::let_go_of(world, now);
    }
    let Some(mut then) = then else { return };
    // The visit goes on: the client still walks the way that it asked, and sees what it was sent.
    if let Some(now) = now.filter(|now| now.is_player()) {
        let trail = then.get::<Player>().map(|player| player.trail.clone()).unwrap_or_default();
        then.set(now.get::<Player>().map(|player| Player { trail, ..player.clone() }));
        then.set(now.get::<Sight>().cloned());
        (then.heading, then.stride, then.asleep) = (now.heading, None, now.asleep);
    }
    zones::moving::land(world, &mut then);
    let then = Arc::new(then);
    versions.push(Arc::clone(&then));
    world.insert(then);
}

/// The bytes come from a journal, which is a file.
fn check_patch(world: &World, patch: &Patch) -> Result<(), String> {
    let visitors = patch.absent.iter().filter_map(|name| world.state().absent.get(name));
    let characters = BTreeSet::from_iter(world.players().map(Entity::id).chain(visitors.map(|each| each.id)));
    let new_ids = patch.accounts.as_ref().map_or(0, |accounts| accounts.new_ids);
    let last_id = world.last_id().saturating_add(new_ids);
    let is_fit = |entity: &Arc<Entity>| {
        Snapshot::fits(world.state(), last_id, entity) && entity.is_player() == characters.contains(&entity.id)
    };
    let is_possible = patch.entities.len() + patch.removed.len() <= RESTORED_ENTITIES_MAX
        && new_ids <= 2 * RESTORED_ENTITIES_MAX as u64
        && patch.entities.iter().all(is_fit)
        && patch.removed.iter().all(|id| !characters.contains(id))
        && patch.components.iter().all(|component| characters.contains(&component.player));
    if !is_possible {
        return Err("the restore does not fit this world".into());
    }
    let returning = patch.entities.iter().filter(|entity| world.entity(entity.id).is_none()).count();
    if returning > patch.removed.len() && world.entity_count() + returning > ENTITIES_MAX {
        return Err(format!("the world is full: it holds at most {ENTITIES_MAX} entities"));
    }
    Ok(())
}

//! Puts a party in the world. Its character is away until its player joins, and no listener is told before then.

use std::sync::Arc;

use coldflame_protocol::{EntityId, PrefabId, TagId, UNIT};

use super::departure;
use super::party::{NOW, Party, portable};
use crate::limits::{CONTENT_NAMES_MAX, HELD_MAX, NAMES_MAX, TAGS_PER_ENTITY_MAX};
use crate::state::{Entity, Location, Player, Sight, ZoneId, is_foreign};
use crate::world::mechanic::{Journey, Moment};
use crate::world::{World, holding, index, migration, motion, players, sleep, stacks};

/// No timer of a sound payload runs this long, and below it no sum of the rules overflows.
const TICKS_LEFT_MAX: u64 = 1 << 40;

/// How far from its player a companion appears.
const COMPANION_DISTANCE: u32 = 3 * UNIT as u32;

impl Party {
    /// The bytes come from a database.
    fn is_sound(&self) -> bool {
        self.members.iter().zip(1..).all(|(member, place)| {
            let holder = member.holder().map(|holder| holder.0);
            member.is_player() == (place == 1)
                && holder.is_none_or(|holder| (1..place).contains(&holder))
                && usize::from(member.prefab.0) < self.prefabs.all().len()
                && member.tags.iter().all(|tag| usize::from(tag.0) < self.tags.all().len())
                && member.tags.len() <= 2 * TAGS_PER_ENTITY_MAX
                && member.is_sound()
        })
    }
}

/// A character that has been here before gets its id back, so that the fields which held it hold it again.
pub(super) fn id_for(world: &World, party: &Party) -> EntityId {
    let earlier = party.members.first().into_iter().flat_map(Entity::earlier_ids);
    let mut own = earlier.filter_map(|id| world.state().link.import(id, world.last_id()));
    let free = own.find(|id| world.entity(*id).is_none()).filter(|_| !world.source().is_first_revision());
    free.unwrap_or(EntityId(world.last_id() + 1))
}

/// Gives the character's place, unless the party is empty.
pub(super) fn arrive(world: &mut World, name: &str, mut party: Party) -> Result<Option<Location>, String> {
    if !party.is_sound() {
        return Err("it is not a character with its things".into());
    }
    let Some(set_out_from) = party.members.first().map(Entity::position) else { return Ok(None) };
    learn_names(world, &party)?;
    // One of that name can be here only by an operator's hand. What it holds is kept.
    departure::depart(world, name, &Party::default());
    let place = match world.linked_as() {
        here if here == Some(&party.from) => {
            let zone = party.members[0].remembered_zone().map_or(Some(ZoneId::MAIN), |name| world.zone_named(name));
            zone.map(|zone| zone.at(set_out_from))
        }
        here => party.at.filter(|_| here == Some(&party.to)).map(|position| ZoneId::MAIN.at(position)),
    };
    let place = place.unwrap_or_else(|| players::spawn_point(world, ZoneId::MAIN));
    let place = world.within_zone(place);

    let (base, count) = (world.last_id(), party.members.len() as u64);
    let (character, link) = (id_for(world, &party), Arc::clone(&world.state().link));
    let is_current = !world.source().is_first_revision();
    world.store.counters.last_id += count + 1;
    let renumber = |id: EntityId| match id.0 {
        ..=1 => character,
        _ if is_foreign(id) && is_current => link.import(id, base).unwrap_or(id),
        place => EntityId(base + place.min(count + 1)),
    };
    let ids = Vec::from_iter((1..=count).map(|place| renumber(EntityId(place))));
    for (member, &id) in std::mem::take(&mut party.members).into_iter().zip(&ids) {
        let mut entity =
            Entity { id, zone: place.zone, position: place.position, ..portable(world, member, NOW, world.time()) };
        naturalise(world, &mut entity, &party);
        entity.renumber(&renumber);
        if entity.holder().is_some() {
            put_with_holder(world, entity);
        } else if let Some(player) = entity.get_mut::<Player>() {
            // The other world's ticks and joins mean nothing here.
            (player.account, player.joined, player.chat_paid_at) =
                (Some(name.to_owned()), players::next_place(world), 0);
            entity.set(Some(Sight::default()));
            holding::unpack(world, entity);
            sleep::look_around(world, character);
        } else {
            put_beside(world, entity, character);
        }
    }
    if is_current {
        migration::catch_up(world, &ids);
        stacks::settle(world);
    }
    players::pack(world, name.to_owned(), character);
    ids[1..].iter().for_each(|id| world.react(*id, Moment::Settled));
    Ok(Some(place))
}

/// A prefab that the content lacks does nothing here, as one that it has dropped.
fn learn_names(world: &mut World, party: &Party) -> Result<(), String> {
    let (known, state) = (world.prefab_names().len(), world.store.state_mut());
    if !state.prefab_names.has_room_for(party.prefabs.all().iter().map(String::as_str), CONTENT_NAMES_MAX) {
        return Err(format!("a world can know at most {NAMES_MAX} prefabs"));
    }
    party.prefabs.all().iter().for_each(|name| _ = state.prefab_names.intern(name));
    // A tag that there is no room for is not worth the character.
    for tag in party.tags.all() {
        if state.tag_names.has_room_for([tag.as_str()], CONTENT_NAMES_MAX) {
            state.tag_names.intern(tag);
        }
    }
    if world.prefab_names().len() > known {
        index::take_content(world);
    }
    Ok(())
}

/// Gives the member this world's numbers, and the components that start afresh.
fn naturalise(world: &mut World, entity: &mut Entity, party: &Party) {
    let state = world.state();
    let prefab = state.prefab_names.number(&party.prefabs.all()[usize::from(entity.prefab.0)]);
    let tags = entity.tags.iter().filter_map(|tag| state.tag_names.number(&party.tags.all()[usize::from(tag.0)]));
    (entity.tags, entity.prefab) = (tags.map(TagId).collect(), PrefabId(prefab.unwrap_or_default()));
    entity.tags.sort_unstable();
    entity.tags.dedup();

    // A character from a world without some rule gets what that rule gives a new one.
    let makes_up = entity.is_player() && !world.source().is_first_revision();
    let mut fresh = entity.clone();
    world.equip(&mut fresh);
    for component in fresh.components.typed() {
        let is_missing = entity.components.typed().iter().all(|own| own.number() != component.number());
        if is_missing && (makes_up || world.registry.typed.journey(component.number()) == Some(Journey::Renewed)) {
            entity.components.insert(component.clone());
        }
    }
    entity.sparse_mut().held.clear();
    for timer in &mut entity.timers {
        (timer.due, timer.order) = (timer.due.min(TICKS_LEFT_MAX), world.store.counters.next_order);
        world.store.counters.next_order += 1;
    }
}

fn put_with_holder(world: &mut World, mut thing: Entity) {
    thing.components.retain(|_| false);
    thing.timers.retain(|timer| timer.is_named());
    match thing.holder().and_then(|holder| world.entity_mut(holder)).map(|holder| &mut holder.sparse_mut().held) {
        Some(held) if held.len() < HELD_MAX => held.push(thing.id),
        _ => thing.sparse_mut().holder = None,
    }
    holding::unpack(world, thing);
}

/// It starts asleep, so that waking sets it going.
fn put_beside(world: &mut World, mut companion: Entity, player: EntityId) {
    let (id, position) = (companion.id, motion::free_spot(world, companion.location(), COMPANION_DISTANCE).position);
    world.set_leader(&mut companion, Some(player));
    holding::unpack(world, Entity { position, asleep: true, ..companion });
    world.react(id, Moment::SentTo(position));
    world.react(id, Moment::PutBack);
}

//! A traveller's payload: the character, its companions, and all that they hold. It means the same in every world.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Position, PrefabId, TagId};

use crate::limits::PARTY_BYTES_MAX;
use crate::state::{Entity, Names, Player, SerialRange, TimerKind, TravelRequest, Zone, ZoneId};
use crate::text::quoted;
use crate::world::mechanic::Journey;
use crate::world::stacks::serials_of;
use crate::world::{World, holding, migration};
use crate::{save, saved};

/// The present, for the moments that components remember. It leaves room for those that are past. Timers count from zero.
pub(super) const NOW: u64 = 1 << 31;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Party {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) at: Option<Position>,
    pub(super) prefabs: Names,
    pub(super) tags: Names,
    /// The character first, and each holder before what it holds. Their ids count from 1. Whatever stayed behind has
    /// its foreign id, or else the next.
    pub(super) members: Vec<Entity>,
}

saved!(Party { 1: from, 2: to, 3: at, 4: prefabs, 5: tags, 6: members });

impl Party {
    /// A player who is rescued before any journey has no payload.
    pub(super) fn decode(world: &World, bytes: &[u8]) -> Result<Self, String> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        save::decode(bytes, &world.registry.typed.readers).map_err(|error| error.to_string())
    }

    pub(super) fn serials(&self) -> Vec<SerialRange> {
        self.members
            .iter()
            .flat_map(|member| &member.sparse)
            .flat_map(|sparse| sparse.serials.iter().copied())
            .collect()
    }
}

/// What an entity keeps on a journey, on which the time that was `from` becomes `to`. All else belongs to its place.
pub(super) fn portable(world: &World, entity: Entity, from: u64, to: u64) -> Entity {
    let (Entity { prefab, position, label, tags, mut timers, mut components, sparse, .. }, typed) =
        (entity, &world.registry.typed);
    components.retain(|number| typed.journey(number) == Some(Journey::Kept));
    timers.retain(|timer| match timer.kind {
        TimerKind::Numbered(number) => typed.timer(number).is_some_and(|timer| timer.travels),
        TimerKind::Named(_) => true,
    });
    let mut entity = Entity { prefab, position, label, tags, timers, components, sparse, ..Entity::default() };
    if let Some(Player { safe_until, is_restored, trail, next_instance_at, .. }) = entity.get_mut() {
        *safe_until = safe_until.map(|time| time.saturating_add(to).saturating_sub(from));
        // That safety was from what threatened it where it was.
        *is_restored = false;
        trail.clear();
        *next_instance_at = 0;
    }
    entity.forget_zone();
    typed.rules.iter().for_each(|rule| rule.carry_over(world, &mut entity, from, to));
    entity
}

/// The payload of a journey, for a player who is away. It changes nothing.
pub fn payload(world: &World, request: &TravelRequest) -> Result<Arc<[u8]>, String> {
    let character = world.state().absent.get(&request.name);
    let character = character.ok_or_else(|| format!("{} has no character in this world", quoted(&request.name)))?;
    // Each with the world time that its timers count from.
    let mut members = Vec::from_iter(world.state().belongings(&request.name).map(|entity| (&**entity, 0)));
    for companion in world.companions_of(character).into_iter().filter_map(|id| world.entity(id)) {
        if companion.parent.is_none() && companion.children.is_empty() {
            members.extend(holding::with_contents(world, companion).map(|entity| (entity, world.time())));
        }
    }
    let places = BTreeMap::from_iter(members.iter().map(|(entity, _)| entity.id).zip(1..));
    let (link, gone) = (&world.state().link, EntityId(members.len() as u64 + 1));
    let renumber = |id| places.get(&id).copied().map(EntityId).or_else(|| link.export(id)).unwrap_or(gone);

    let (from, to) = (world.state().link.world.clone(), request.to.clone());
    let mut party = Party { from, to, at: request.at, ..Party::default() };
    for &(entity, time) in &members {
        let mut member = Entity { id: renumber(entity.id), ..portable(world, entity.clone(), world.time(), NOW) };
        member.prefab = PrefabId(party.prefabs.intern(world.prefab_name(entity)));
        member.tags = world.tags(entity).map(|tag| TagId(party.tags.intern(tag))).collect();
        member.renumber(&renumber);
        member.move_timers(time, 0);
        migration::stamp(world, &mut member);
        if entity.id != character.id {
            member.sparse_mut().serials = serials_of(world, entity);
        } else if let Some(id) = link.export(entity.id) {
            member.remember_id(id);
        }
        if entity.id == character.id && entity.zone != ZoneId::MAIN {
            member.remember_zone(world.zone(entity.zone).map_or("", Zone::name));
        }
        party.members.push(member);
    }
    match save::encode(&party) {
        bytes if bytes.len() <= PARTY_BYTES_MAX => Ok(bytes.into()),
        _ => Err(format!("a traveller can take along at most {} KiB of state", PARTY_BYTES_MAX / 1024)),
    }
}

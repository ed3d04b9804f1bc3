//! Zones: making and removing them, their maps, and the ways between them.

pub(crate) mod doors;
pub(crate) mod layout;
pub(crate) mod moving;
pub(crate) mod objects;
mod painting;
mod residents;
pub mod tiles;

use std::sync::Arc;

use coldflame_protocol::{EntityId, RemovalCause};

pub use self::painting::paint;
pub(crate) use self::residents::Residents;
use super::{EventType, Timer, World, terrain};
use crate::limits::{EMPTY_ZONE_TICKS, ENTITIES_MAX, GENERATED_SQUARES_MAX, ZONES_MAX};
use crate::state::{Entity, Player, Terrain, Zone, ZoneId};
use crate::text::{check_name, quoted};

pub(crate) const EVENTS: &[EventType] = &[
    EventType::told("enter_zone", "entity, earlier zone", "an entity has been moved to another zone").shared(),
    EventType::told("zone_created", "zone", "a zone has been made, with its entities").shared(),
    EventType::told("zone_emptied", "zone", "the last player has left a zone other than the main one").shared(),
    EventType::told("zone_removed", "zone", "a zone is about to be removed").shared(),
];

pub(crate) const EXPIRE: Timer = Timer::new(40, "expire", expire);

/// How a zone is to be made.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// What it is found by.
    pub name: Option<String>,
    /// Whether it stays when it has no players. By default, one that has a name does.
    pub lasts: Option<bool>,
    /// That of its generated terrain. By default it is drawn.
    pub seed: Option<u32>,
}

impl Options {
    /// For a zone that has this name, and lasts.
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..Self::default() }
    }
}

/// Makes a zone, with the entities of its preset and of its map. They start asleep.
pub fn create(world: &mut World, preset: &str, options: Options) -> Result<ZoneId, String> {
    let terrain = terrain::of_preset(world.catalog(), preset)?;
    let (zones, id) = (&world.state().zones, ZoneId(EntityId(world.last_id() + 1)));
    if zones.others.len() + 1 >= ZONES_MAX {
        return Err(format!("a world has at most {ZONES_MAX} zones; remove those that are no longer needed"));
    }
    if entities_in_new(world, preset).saturating_add(world.entity_count()) > ENTITIES_MAX {
        return Err(format!("the world is full: it holds at most {ENTITIES_MAX} entities"));
    }
    let squares = |preset: &str| world.catalog().squares_to_generate(preset);
    let generated = || zones.iter().filter(|(_, zone)| zone.seed().is_some()).map(|(_, zone)| squares(zone.preset()));
    if squares(preset) > 0 && squares(preset) + generated().sum::<u64>() > GENERATED_SQUARES_MAX {
        return Err(format!(
            "a world has at most {GENERATED_SQUARES_MAX} squares of generated terrain; remove some zones"
        ));
    }
    let (lasts, is_named) = (options.lasts.unwrap_or(options.name.is_some()), options.name.is_some());
    let mut name = options.name.unwrap_or_else(|| format!("{preset}:{}", id.0));
    if is_named {
        check_name(&name)?;
    }
    while zones.named(&name).is_some() {
        if is_named {
            return Err(format!("there is a zone {} already", quoted(&name)));
        }
        name.push('+');
    }

    world.store.counters.last_id += 1;
    let seed = options.seed.map_or_else(|| world.random().below(1 << 32), u64::from);
    let zone = Zone { name, terrain: Terrain { seed: Some(seed), ..terrain }, lasts, ..Zone::default() };
    world.store.state_mut().zones.insert(id, zone);
    world.store.insert_zone(Entity { id: id.0, zone: id, ..Entity::default() });
    layout::lay_out(world, id);
    populate(world, id);
    change(world, id, |zone| zone.terrain.being_made = false);
    count_down(world, id);
    world.queue("zone_created", id.0);
    Ok(id)
}

/// How many entities a new zone of that preset has at most.
pub fn entities_in_new(world: &World, preset: &str) -> usize {
    let catalog = world.catalog();
    let Some(recipe) = catalog.preset(preset) else { return 0 };
    let map = if recipe.is_generated() { None } else { catalog.map(preset, 0) };
    let drawn = map.iter().flat_map(|map| map.objects()).map(|object| (object.class.as_str(), 1));
    let placed = recipe.place.iter().map(|place| (place.prefab.get_ref().as_str(), 1));
    let scattered = recipe.scatter.iter().map(|scatter| (scatter.prefab.get_ref().as_str(), scatter.count.0 as usize));
    let family = |name| catalog.family_size(catalog.prefab(name)?, crate::limits::FAMILY_DEPTH_MAX);
    let counts =
        drawn.chain(placed).chain(scattered).filter_map(|(name, count)| Some(family(name)?.saturating_mul(count)));
    counts.fold(0, usize::saturating_add)
}

pub(crate) fn populate(world: &mut World, zone: ZoneId) {
    layout::hold_the_map(world, zone);
    objects::follow(world, zone, None);
    terrain::populate(world, zone);
}

/// Makes those that the world's preset lists, unless they are there.
pub(crate) fn create_listed(world: &mut World) -> Result<(), String> {
    let registry = Arc::clone(&world.registry);
    for name in registry.catalog.preset(world.preset()).into_iter().flat_map(|preset| &preset.zones) {
        find_or_create(world, name.get_ref())?;
    }
    Ok(())
}

/// The zone of that name, or else a new one from the preset of that name.
fn find_or_create(world: &mut World, name: &str) -> Result<ZoneId, String> {
    match world.find_zone(name) {
        Err(_) if world.catalog().preset(name).is_some() => create(world, name, Options::named(name)),
        found => found,
    }
}

/// Removes a zone and all that is in it. Its players go back to where they came from, with their companions.
pub fn remove(world: &mut World, zone: ZoneId) -> Result<(), String> {
    check_is_another(world, zone, "be removed")?;
    world.notify_of_end("zone_removed", zone.0, Default::default);
    // Listeners can leave things behind, as loot is. Once the zone has gone they cannot, so the second clearing ends.
    // Players go first, and take along what is theirs.
    let population = world.index.residents.of(zone);
    for id in Vec::from_iter(population.players.iter().chain(&population.entities).copied()) {
        clear_away(world, zone, id);
    }
    world.store.state_mut().zones.remove(zone);
    while let Some(&id) = world.index.residents.of(zone).entities.first() {
        clear_away(world, zone, id);
    }
    if let Some(own) = world.store.remove_zone(zone.0) {
        world.index.remove_contents(&own);
    }
    world.touched.push(zone.0);
    Ok(())
}

fn clear_away(world: &mut World, zone: ZoneId, id: EntityId) {
    let Some(entity) = world.entity(id).filter(|entity| entity.zone == zone && entity.holder().is_none()) else {
        return;
    };
    if entity.is_player() || world.leader_of(entity).is_some() {
        moving::evacuate(world, id);
    } else {
        world.remove(id, RemovalCause::Removed);
    }
}

/// Says whether a zone stays when it has no players.
pub fn set_lasts(world: &mut World, zone: ZoneId, lasts: bool) -> Result<(), String> {
    check_is_another(world, zone, "end")?;
    change(world, zone, |zone| zone.lasts = lasts);
    count_down(world, zone);
    Ok(())
}

fn check_is_another(world: &World, zone: ZoneId, otherwise: &str) -> Result<(), String> {
    if zone == ZoneId::MAIN {
        return Err(format!("the main zone cannot {otherwise}"));
    }
    world.zone(zone).map(drop).ok_or_else(has_gone)
}

pub(crate) fn has_gone() -> String {
    "that zone has gone".into()
}

/// The players in a zone, in the order that they joined.
pub fn players(world: &World, zone: ZoneId) -> Vec<&Entity> {
    if zone == ZoneId::MAIN {
        return world.players().filter(|player| player.zone == zone).collect();
    }
    let mut all = Vec::from_iter(world.index.residents.of(zone).players.iter().filter_map(|id| world.entity(*id)));
    all.sort_by_key(|player| player.get::<Player>().map(|player| player.joined));
    all
}

fn change(world: &mut World, zone: ZoneId, change: impl FnOnce(&mut Zone)) {
    if let Some(zone) = world.store.state_mut().zones.get_mut(zone) {
        change(zone);
    }
}

/// A player has left the zone, for another or for good.
pub(crate) fn note_departure(world: &mut World, zone: ZoneId) {
    if zone != ZoneId::MAIN && world.index.residents.of(zone).players.is_empty() {
        count_down(world, zone);
        if !world.is_telling("zone_removed", zone.0) {
            world.queue("zone_emptied", zone.0);
        }
    }
}

fn count_down(world: &mut World, id: ZoneId) {
    world.cancel_timer(id.0, EXPIRE);
    if let Some(zone) = world.zone(id).filter(|zone| !zone.lasts()) {
        let own = world.catalog().preset(zone.preset()).and_then(|preset| preset.empty_seconds);
        world.add_timer(id.0, EXPIRE, own.map_or(EMPTY_ZONE_TICKS, |seconds| seconds.ticks()));
    }
}

/// It goes on counting while there are players, so that the zone ends however the last of them goes.
fn expire(world: &mut World, id: EntityId) {
    if world.index.residents.of(ZoneId(id)).players.is_empty() {
        remove(world, ZoneId(id)).ok();
    } else {
        count_down(world, ZoneId(id));
    }
}

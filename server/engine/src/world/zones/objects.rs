//! A map's objects whose class is a prefab become entities, and their properties `COMPONENT.FIELD` set fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Fields, Kind, RemovalCause, Value};

use super::change;
use super::doors::{self, DoorKey};
use crate::content::{Map, MapObject, Prefab};
use crate::state::{Entity, Placed, ZoneId};
use crate::text::quoted;
use crate::world::mechanic::{Field, Registry};
use crate::world::motion::body::BodyKey;
use crate::world::{World, motion};

/// Checks the objects of every drawn map against the components that mods have added.
pub(crate) fn check(registry: &Registry) -> Result<(), String> {
    let catalog = &registry.catalog;
    for name in catalog.preset_names().filter(|name| catalog.preset(name).is_some_and(|it| !it.is_generated())) {
        for object in catalog.map(name, 0).iter().flat_map(|map| map.objects()) {
            let Some(prefab) = catalog.prefab(&object.class).filter(|prefab| !prefab.player) else { continue };
            check_object(registry, prefab, object).map_err(|why| {
                let (id, class, layer) = (object.id, quoted(&object.class), quoted(&object.layer));
                format!("the map of the preset {}, layer {layer}, object {id} ({class}): {why}", quoted(name))
            })?;
        }
    }
    Ok(())
}

fn check_object(registry: &Registry, prefab: &Prefab, object: &MapObject) -> Result<(), String> {
    let (fields, door) = split(registry, prefab, object);
    for (component, field, value) in fields {
        let field = registry.component(component)?.field(field)?;
        if !refers_to_an_object(field, value) {
            field.admit(value.clone())?;
        }
    }
    if !object.outline.is_empty() && prefab.get::<BodyKey>().is_some_and(BodyKey::is_area) {
        motion::Shape::Polygon(object.outline.clone()).check(object.position)?;
    }
    DoorKey::drawn(&door).map(drop)
}

/// Tiled's properties of the type `object` are numbers.
fn refers_to_an_object(field: &Field, value: &Value) -> bool {
    field.default.kind() == Kind::Entity && value.as_number().is_some()
}

type Assignment<'a> = (&'a str, &'a str, &'a Value);

/// The properties that set fields, and those that are a door's. A mod's own component `door` comes first.
fn split<'a>(registry: &Registry, prefab: &Prefab, object: &'a MapObject) -> (Vec<Assignment<'a>>, Fields) {
    let (mut fields, mut door) = (Vec::new(), Fields::new());
    for (name, value) in &object.properties {
        let Some((component, field)) = name.rsplit_once('.') else { continue };
        let is_a_field = || registry.find_component(component).is_some_and(|known| known.field(field).is_ok());
        if component == doors::KEY && prefab.get::<DoorKey>().is_some() && !is_a_field() {
            door.insert(field.to_owned(), value.clone());
        } else {
            fields.push((component, field, value));
        }
    }
    (fields, door)
}

/// Does to the zone's entities what has been done to the objects since the map was `before`. One that play has moved or
/// taken stays where it is, and one that play has removed stays away.
pub(super) fn follow(world: &mut World, id: ZoneId, before: Option<&Map>) {
    let Some((zone, map)) = world.zone(id).and_then(|zone| Some((zone, Arc::clone(zone.map()?)))) else { return };
    let earlier = BTreeMap::from_iter(before.iter().flat_map(|map| map.objects()).map(|object| (object.id, object)));
    let mut unclaimed = BTreeMap::from_iter(zone.ground.placed.iter().map(|placed| (placed.object, placed.entity)));
    let is_in_place = |world: &World, entity: EntityId, object: &MapObject| {
        let place = id.at(object.position).offset(0, 0, world.edge(id));
        world.entity(entity).is_some_and(|entity| entity.holder().is_none() && entity.location() == place)
    };
    let (mut placed, mut changed) = (BTreeMap::new(), Vec::new());
    for object in map.objects() {
        let is_a_thing = world.catalog().prefab(&object.class).is_some_and(|prefab| !prefab.player);
        let Some(prefab) = world.prefab_named(&object.class).filter(|_| is_a_thing) else { continue };
        let was = earlier.get(&object.id).copied();
        let kept = if was.is_none_or(|was| was.class == object.class) { unclaimed.remove(&object.id) } else { None };
        let entity = match (kept, was) {
            (Some(entity), Some(was)) if was != object => {
                if is_in_place(world, entity, was) {
                    motion::teleport(world, entity, id.at(object.position));
                }
                changed.push((entity, object, Some(was)));
                entity
            }
            (Some(entity), _) => entity,
            (None, _) if world.has_room_for(&object.class) => {
                let entity = world.spawn(prefab, id.at(object.position), |_| {});
                changed.push((entity, object, None));
                entity
            }
            (None, _) => continue,
        };
        placed.insert(object.id, entity);
    }
    for (entity, object, was) in changed {
        assign(world, entity, object, was, &placed);
    }
    // An object whose prefab the content has dropped keeps its entity, which comes back to life with the prefab.
    let is_unchanged = |number: &u32| earlier.get(number).is_some_and(|was| map.objects().contains(was));
    placed.extend(unclaimed.extract_if(.., |number, _| is_unchanged(number)));
    let list = Vec::from_iter(placed.into_iter().map(|(object, entity)| Placed { object, entity }));
    change(world, id, |zone| zone.ground.placed = Arc::new(list));
    for (number, entity) in unclaimed {
        if earlier.get(&number).is_some_and(|was| is_in_place(world, entity, was)) {
            world.remove(entity, RemovalCause::Removed);
        }
    }
}

/// Writes only the properties that differ from what they were, so that play's values of the others stay.
fn assign(
    world: &mut World,
    id: EntityId,
    object: &MapObject,
    was: Option<&MapObject>,
    placed: &BTreeMap<u32, EntityId>,
) {
    let registry = Arc::clone(&world.registry);
    let Some(prefab) = world.entity(id).map(|entity: &Entity| Arc::clone(world.prefab(entity))) else { return };
    let (fields, door) = split(&registry, &prefab, object);
    let earlier = was.map(|was| split(&registry, &prefab, was).0).unwrap_or_default();
    for (component, name, value) in fields.into_iter().filter(|assignment| !earlier.contains(assignment)) {
        let Ok(field) = registry.component(component).and_then(|known| known.field(name)) else { continue };
        let value = match value.as_number() {
            Some(number) if refers_to_an_object(field, value) => placed.get(&(number as u32)).copied().into(),
            _ => value.clone(),
        };
        // Both were checked as the content was read.
        world.add_component(id, component).and_then(|()| world.write_field(id, component, name, value)).ok();
    }
    if !object.outline.is_empty() && was.is_none_or(|was| was.outline != object.outline) {
        // Only an area takes the shape, which was checked as the content was read.
        motion::set_area(world, id, Some(motion::Shape::Polygon(object.outline.clone()))).ok();
    }
    doors::draw(world, id, object, door);
}

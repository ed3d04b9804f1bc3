//! Doors: entities that take a player who walks into them, or uses them, to another zone or another place.

use coldflame_protocol::{EntityId, Fields, NoticeKind, Position, TICKS_PER_SECOND, UNIT};
use serde::{Deserialize, Serialize};

use super::{Options, create, find_or_create, moving};
use crate::command::CommandError;
use crate::content::{Checking, Coordinate, Decimal, Key, MapObject, Mistake, Prefab};
use crate::limits::{DOOR_SIDE_MAX, STEP_MAX};
use crate::numbered;
use crate::state::{Cell, Entity, Location, Player, ZoneId};
use crate::text::{line_for_players, quoted, suggestion};
use crate::world::store::Savepoint;
use crate::world::{Notice, World, motion, players, steps};

pub(crate) const KEY: &str = "door";

/// The side of a door that was not drawn as an area.
const SIDE: u32 = 2 * UNIT as u32;

/// How long a player waits between instances. Going in and out at a client's pace would otherwise fill the world.
const INSTANCE_TICKS: u64 = 2 * TICKS_PER_SECOND as u64;

/// The prefab's key. An object's properties `door.KEY` take the place of these for its entity.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DoorKey {
    /// Without it, the door leads back to where the player came from.
    to: Option<String>,
    /// The name of an object of that zone's map.
    at: Option<String>,
    x: Option<Coordinate>,
    z: Option<Coordinate>,
    /// `to` is a preset, of which each passage makes a new zone.
    instance: Option<bool>,
    walk_in: Option<bool>,
    size: Option<Decimal<64>>,
}

impl Key for DoorKey {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        checking.require(self.x.is_some() == self.z.is_some(), "needs both `x` and `z` for its door, or neither")?;
        checking.require(checking.prefab.speed.get() == 0 && !checking.prefab.player, "is a door, and cannot walk")?;
        let is_known = |to: &String| self.instance != Some(true) || checking.catalog.preset(to).is_some();
        checking.require(self.to.as_ref().is_none_or(is_known), "is a door to an instance of a preset that is missing")
    }

    fn tag(&self, _: &Prefab) -> Option<&'static str> {
        Some(KEY)
    }
}

impl DoorKey {
    pub(super) fn drawn(properties: &Fields) -> Result<Self, String> {
        let key: Self = serde_json::from_value(serde_json::json!(properties)).map_err(|why| format!("door: {why}"))?;
        if key.x.is_some() != key.z.is_some() {
            return Err("a door needs both `door.x` and `door.z`, or neither".into());
        }
        Ok(key)
    }

    fn of(world: &World, entity: &Entity) -> Option<Self> {
        let (own, prefab) = (Self::drawn(&entity.get::<Door>()?.properties).ok()?, world.prefab(entity).get::<Self>()?);
        let place = if own.at.is_some() || own.x.is_some() || own.to.is_some() { &own } else { prefab };
        Some(Self {
            to: own.to.clone().or_else(|| prefab.to.clone()),
            instance: own.instance.or(prefab.instance),
            walk_in: own.walk_in.or(prefab.walk_in),
            ..place.clone()
        })
    }
}

/// A door's area, which is centred on its entity, and what its object says of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Door {
    width: u32,
    height: u32,
    properties: Fields,
}

numbered!(Door = 60 { 1: width, 2: height, 3: properties });

impl Door {
    fn plain(key: &DoorKey) -> Self {
        let side = key.size.map_or(SIDE, Decimal::get);
        Self { width: side, height: side, properties: Fields::new() }
    }

    /// Those from which a step could enter it, wherever in its own cell it is.
    pub(super) fn cells_near(&self, home: Cell) -> impl Iterator<Item = Cell> + use<> {
        let half = Cell::SIDE / 2;
        let centre = home.zone.at(home.corner()).offset(half.into(), half.into(), u32::MAX);
        Cell::around(centre, self.width.max(self.height).min(DOOR_SIDE_MAX) / 2 + STEP_MAX + half as u32)
    }

    fn contains(&self, centre: Position, point: Position) -> bool {
        centre.x.abs_diff(point.x) <= self.width / 2 && centre.z.abs_diff(point.z) <= self.height / 2
    }

    /// Whether a step from outside leads into it, or through it. So one who has come out in a door is not sent back.
    fn is_entered(&self, centre: Position, from: Position, to: Position) -> bool {
        const STRIDE: u64 = 250;
        let strides = from.distance_squared(to).isqrt().div_ceil(STRIDE) as i64;
        let (x, z) = (i64::from(to.x) - i64::from(from.x), i64::from(to.z) - i64::from(from.z));
        let mut points = (1..=strides).map(|stride| from.offset(x * stride / strides, z * stride / strides, u32::MAX));
        !self.contains(centre, from) && points.any(|point| self.contains(centre, point))
    }
}

pub(crate) fn equip(prefab: &Prefab, entity: &mut Entity) {
    if let Some(key) = prefab.get::<DoorKey>() {
        entity.set(Some(Door::plain(key)));
    }
}

/// Gives a door the area and the properties of its object.
pub(super) fn draw(world: &mut World, id: EntityId, object: &MapObject, properties: Fields) {
    let Some((entity, key)) = world.table().get(id).cloned().zip(world.key::<DoorKey>(id)) else { return };
    let size = DoorKey::drawn(&properties).ok().and_then(|own| own.size).or(key.size);
    let mut door = Door { properties, ..Door::plain(&DoorKey { size, ..DoorKey::default() }) };
    if object.width > 0 && object.height > 0 {
        (door.width, door.height) = (object.width.min(DOOR_SIDE_MAX), object.height.min(DOOR_SIDE_MAX));
    }
    world.index.residents.remove(&entity);
    world.set(id, Some(door));
    if let Some(entity) = world.table().get(id).cloned() {
        world.index.residents.add(&entity);
    }
}

/// The players whose next step could take them into a door, and where they are.
pub(crate) fn approaching(world: &World) -> Vec<(EntityId, Location)> {
    let doors = &world.index.residents.doors;
    if doors.is_empty() {
        return Vec::new();
    }
    let near = world.players().filter(|player| doors.contains_key(&Cell::of(player.location())));
    near.map(|player| (player.id, player.location())).collect()
}

/// Takes those who have since walked into one through it. One who is turned away is told why.
pub(crate) fn admit(world: &mut World, approaching: Vec<(EntityId, Location)>) {
    for (player, from) in approaching {
        let Some(door) = entered(world, player, from) else { continue };
        world.calls.actor = Some(player);
        steps::open(world);
        let outcome = pass(world, player, door);
        world.deliver_queued();
        steps::close(world);
        world.calls.actor = None;
        if let Err(CommandError::Declined(text)) = outcome {
            let (kind, text) = (NoticeKind::Announcement, line_for_players(&text));
            world.outputs.notices.push(Notice { kind, from: String::new(), speaker: None, text, to: Some(player) });
        }
    }
}

fn entered(world: &World, player: EntityId, from: Location) -> Option<EntityId> {
    // Anything farther was no step, but a listener's teleport.
    let to = world.entity(player)?.location();
    let to =
        Some(to).filter(|to| *to != from && from.is_within(2 * STEP_MAX, *to) && world.hindrance(player).is_none())?;
    let mut doors = world.index.residents.doors.get(&Cell::of(from))?.iter().filter_map(|id| world.entity(*id));
    let is_entered = |entity: &&Entity| {
        entity.get::<Door>().is_some_and(|door| door.is_entered(entity.position, from.position, to.position))
            && DoorKey::of(world, entity).is_some_and(|key| key.walk_in.unwrap_or(true))
    };
    doors.find(is_entered).map(Entity::id)
}

/// Takes the player through, if the entity is a door. Says whether it is.
pub(crate) fn use_door(world: &mut World, player: EntityId, id: EntityId) -> Result<bool, CommandError> {
    let Some(door) = world.get::<Door>(id).filter(|_| world.key::<DoorKey>(id).is_some()) else { return Ok(false) };
    players::check_reach(world, player, id, world.reach() + door.width.max(door.height).min(DOOR_SIDE_MAX) / 2)?;
    pass(world, player, id).map(|()| true)
}

/// Listeners of `use` can keep a door shut. What they have taken for it is given back if it leads nowhere.
fn pass(world: &mut World, player: EntityId, door: EntityId) -> Result<(), CommandError> {
    let Some(key) = world.entity(door).and_then(|door| DoorKey::of(world, door)) else { return Ok(()) };
    let (now, makes_a_zone) = (world.time(), key.instance == Some(true) && key.to.is_some());
    if makes_a_zone && world.get::<Player>(player).is_some_and(|player| now < player.next_instance_at) {
        return Err(CommandError::Declined("this door opens again in a moment".into()));
    }
    let savepoint = Savepoint::begin(world);
    let place = world.ask("use", door, &mut [player.into()]).map_err(CommandError::from).and_then(|_| {
        destination(world, player, &key)
            .map_err(|why| CommandError::Declined(format!("this door leads nowhere: {why}")))
    });
    match place {
        Ok(_) => savepoint.commit(world),
        Err(_) => savepoint.undo(world),
    }
    motion::teleport(world, player, place?);
    if makes_a_zone && let Some(player) = world.get_unseen_mut::<Player>(player) {
        player.next_instance_at = now + INSTANCE_TICKS;
    }
    Ok(())
}

fn destination(world: &mut World, player: EntityId, key: &DoorKey) -> Result<Location, String> {
    let trail = world.entity(player).map(moving::trail_of).unwrap_or_default();
    let zone = match &key.to {
        Some(preset) if key.instance == Some(true) => create(world, preset, Options::default())?,
        Some(name) => find_or_create(world, name)?,
        None if key.at.is_some() || key.x.is_some() => world.zone_of(player).unwrap_or_default(),
        None => return Ok(moving::way_back(world, &trail)),
    };
    match (&key.at, key.x.zip(key.z)) {
        (Some(name), _) => object_named(world, zone, name),
        (_, Some((x, z))) => Ok(world.within_zone(zone.at(Position { x: x.0 as i32, z: z.0 as i32 }))),
        _ => Ok(players::spawn_point(world, zone)),
    }
}

fn object_named(world: &World, zone: ZoneId, name: &str) -> Result<Location, String> {
    let objects = super::tiles::map(world, zone)?.objects();
    let found = objects.iter().find(|object| object.name == name).map(|object| zone.at(object.position));
    found.ok_or_else(|| {
        let hint = suggestion(name, objects.iter().map(|object| object.name.as_str()));
        format!("the map has no object named {}{hint}", quoted(name))
    })
}

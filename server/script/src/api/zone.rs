//! Zones and their tiles. A zone's handle is like an entity's, so it can be kept in a field, and have components.

use coldflame_engine::content::{Map, MapObject};
use coldflame_engine::motion::searches;
use coldflame_engine::text::{quoted, suggestion};
use coldflame_engine::{Game, Location, Zone, ZoneId, players, zones};
use coldflame_protocol::tiles::{Tile, Tiles};
use coldflame_protocol::{EntityId, Fields, Position, Value};
use mlua::{IntoLua, Lua};

use super::component::size;
use super::world::{find_in, handles, is_clear, spawn};
use super::{Library, Mistake, charge};
use crate::convert::{Handle, options, position, to_lua, whole};
use crate::limits::{SPAWN_STEPS, SQUARE_STEPS, SQUARES_PER_STEP, TILE_STEPS, ZONE_ENTITY_STEPS};

pub(super) fn existing_zone<'a>(game: &'a Game<'_>, id: EntityId) -> Result<&'a Zone, Mistake> {
    let why = match game.world().entity(id) {
        Some(_) => "this takes a zone, not an entity; use the entity's `zone`",
        None => "the zone has gone; check `exists` first",
    };
    Ok(game.world().zone(ZoneId(id)).ok_or_else(|| why.to_owned())?)
}

pub(super) fn place(game: &Game<'_>, id: EntityId, x: f64, z: f64) -> Result<Location, Mistake> {
    existing_zone(game, id)?;
    Ok(ZoneId(id).at(position(x, z, u32::MAX)?))
}

pub(super) fn map<'a>(game: &'a Game<'_>, id: EntityId) -> Result<&'a Map, Mistake> {
    existing_zone(game, id)?;
    Ok(zones::tiles::map(game.world(), ZoneId(id))?)
}

const PROPERTIES: &[&str] =
    &["name", "label", "preset", "lasts", "light", "edge", "left", "top", "columns", "rows", "tile_size"];

pub(super) fn property(lua: &Lua, id: EntityId, zone: &Zone, name: &str) -> Result<mlua::Value, Mistake> {
    let grid = zone.tiles().map(Tiles::grid);
    Ok(match name {
        "name" => zone.name().into_lua(lua),
        "label" => zone.label().into_lua(lua),
        "preset" => zone.preset().into_lua(lua),
        "lasts" => zone.lasts().into_lua(lua),
        "light" => zone.light().map(|light| f64::from(light) / 100.0).into_lua(lua),
        "edge" => whole(zone.edge()).into_lua(lua),
        "left" => grid.map(|grid| grid.origin.to_units()[0]).into_lua(lua),
        "top" => grid.map(|grid| grid.origin.to_units()[1]).into_lua(lua),
        "columns" => grid.map(|grid| grid.width).into_lua(lua),
        "rows" => grid.map(|grid| grid.height).into_lua(lua),
        "tile_size" => grid.map(|grid| whole(grid.tile_size.get())).into_lua(lua),
        _ => {
            let hint = suggestion(name, PROPERTIES.iter().copied());
            let world = if id == EntityId::WORLD { "game.world has only components and timers, and " } else { "" };
            return Err(format!("{world}a zone has no {}{hint}", quoted(name)).into());
        }
    }?)
}

pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    game.add("zone", |_, game, name: String| Ok(game.world().zone_named(&name).map(|zone| Handle(zone.0))))?;
    game.add("zones", |lua, game, ()| {
        let all = Vec::from_iter(game.world().zones().map(|(zone, _)| Handle(zone.0)));
        charge(lua, all.len() as u64)?;
        Ok(all)
    })?;
    game.add("create_zone", |lua, game, (preset, wanted): (String, mlua::Value)| {
        let wanted = options(&wanted)?;
        // First, so that one which is too large for a call is refused before it is made.
        charge(lua, SPAWN_STEPS + zones::entities_in_new(game.world(), &preset) as u64 * ZONE_ENTITY_STEPS)?;
        charge(lua, game.world().catalog().squares_to_generate(&preset) / SQUARES_PER_STEP)?;
        Ok(Handle(game.change(|world| zones::create(world, &preset, wanted))?.0))
    })
}

pub(super) fn remove(lua: &Lua, game: &mut Game<'_>, id: EntityId) -> Result<(), Mistake> {
    let count = game.world().entity_count();
    game.change(|world| zones::remove(world, ZoneId(id)))?;
    Ok(charge(lua, count.saturating_sub(game.world().entity_count()) as u64 * ZONE_ENTITY_STEPS)?)
}

pub(super) fn methods(zone: &Library<'_>) -> mlua::Result<()> {
    zone.add("set_lasts", |_, game, (Handle(id), lasts): (_, bool)| {
        existing_zone(game, id)?;
        Ok(game.change(|world| zones::set_lasts(world, ZoneId(id), lasts))?)
    })?;
    zone.add("players", |lua, game, Handle(id)| {
        existing_zone(game, id)?;
        let (world, all) = (game.world(), zones::players(game.world(), ZoneId(id)));
        handles(lua, all.into_iter().filter(|player| world.is_listed(player.id())))
    })?;
    zone.add("spawn", |lua, game, (Handle(id), prefab, x, z): (_, String, _, _)| {
        let place = place(game, id, x, z)?;
        spawn(lua, game, &prefab, place)
    })?;
    zone.add("find", |lua, game, (Handle(id), filter): (_, mlua::Value)| {
        existing_zone(game, id)?;
        find_in(lua, game, Some(ZoneId(id)), &filter)
    })?;
    zone.add("is_clear", |_, game, (Handle(id), x, z, margin)| is_clear(game, place(game, id, x, z)?, margin))?;
    zone.add("spawn_point", |_, game, Handle(id)| {
        existing_zone(game, id)?;
        let [x, z] = game.change(|world| Ok(players::spawn_point(world, ZoneId(id))))?.position.to_units();
        Ok((x, z))
    })?;
    zone.add("has_way", |lua, game, (Handle(id), x, z, to_x, to_z)| {
        let (from, to) = (place(game, id, x, z)?, place(game, id, to_x, to_z)?);
        let allowance = game.world().steps_per_call() / SQUARE_STEPS;
        let (answer, squares) = searches::has_way(game.world(), from, to.position, allowance as u32);
        let too_far = || format!("it cannot tell within {allowance} squares; raise rules.mods.steps_per_call");
        let answer = answer.ok_or_else(too_far)?;
        charge(lua, u64::from(squares) * SQUARE_STEPS)?;
        Ok(answer)
    })?;
    tiles(zone)?;
    zone.add("objects", |lua, game, (Handle(id), class, x, z): (_, Option<String>, Option<_>, Option<_>)| {
        let zone = existing_zone(game, id)?;
        let point = match (x, z) {
            (Some(x), Some(z)) => Some(place(game, id, x, z)?.position),
            (None, None) => None,
            _ => return Err("a place needs both x and z".to_owned().into()),
        };
        let all = zone.map().map_or(&[][..], |map| map.objects());
        charge(lua, all.len() as u64 / 4)?;
        let mut found = Vec::new();
        for object in all.iter().filter(|object| class.as_ref().is_none_or(|class| object.class == *class)) {
            if let Some(point) = point {
                charge(lua, object.outline.len() as u64 / 4)?;
                if !object.contains(point) {
                    continue;
                }
            }
            let described = describe(object, zone.entity_of(object.id).filter(|id| game.world().entity(*id).is_some()));
            charge(lua, size(&described))?;
            found.push(to_lua(lua, &described)?);
        }
        Ok(found)
    })
}

fn tiles(zone: &Library<'_>) -> mlua::Result<()> {
    zone.add("is_solid", |_, game, (Handle(id), x, z)| {
        let place = place(game, id, x, z)?;
        Ok(game.world().tiles(place.zone).is_some_and(|tiles| tiles.footing_at(place.position).solid))
    })?;
    zone.add("layers", |_, game, Handle(id)| {
        Ok(existing_zone(game, id)?.map().map(|map| map.layers().to_vec()).unwrap_or_default())
    })?;
    zone.add("tile", |_, game, (Handle(id), layer, x, z): (_, String, _, _)| {
        let (layer, place) = (map(game, id)?.layer(&layer)?, place(game, id, x, z)?);
        let tile =
            game.world().tiles(place.zone).map(|tiles| tiles.tile(layer, tiles.grid().square_at(place.position)));
        Ok(tile.filter(|tile| *tile != Tile::NONE).map(|tile| f64::from(tile.0)))
    })?;
    zone.add("tile_info", |lua, game, (Handle(id), tile): (_, mlua::Value)| {
        let map = map(game, id)?;
        let tile = tile_of(map, &tile)?;
        if !map.has_tile(tile) {
            return Ok(mlua::Value::Nil);
        }
        let (class, properties) =
            map.kind(tile).map(|kind| (&*kind.class, kind.properties.clone())).unwrap_or_default();
        let info =
            record([("id", f64::from(tile.id()).into()), ("class", class.into()), ("properties", properties.into())]);
        charge(lua, size(&info))?;
        Ok(to_lua(lua, &info)?)
    })?;
    zone.add("set_tile", |lua, game, (Handle(id), layer, x, z, tile): (_, String, _, _, mlua::Value)| {
        let (tile, place) = (tile_of(map(game, id)?, &tile)?, place(game, id, x, z)?);
        change_tile(lua, game, place, &layer, Some(tile))
    })?;
    zone.add("reset_tile", |lua, game, (Handle(id), layer, x, z): (_, String, _, _)| {
        let place = place(game, id, x, z)?;
        change_tile(lua, game, place, &layer, None)
    })
}

/// All outside the map is solid, and a player can aim there. So finding no tile to take away is no fault of the mod's.
fn change_tile(
    lua: &Lua,
    game: &mut Game<'_>,
    place: Location,
    layer: &str,
    tile: Option<Tile>,
) -> Result<(), Mistake> {
    charge(lua, TILE_STEPS)?;
    let map = map(game, place.zone.0)?;
    map.layer(layer)?;
    let grid = map.tiles().grid();
    if tile.is_none_or(|tile| tile == Tile::NONE) && !grid.contains(grid.square_at(place.position)) {
        return Ok(());
    }
    Ok(game.change(|world| zones::tiles::set(world, place, layer, tile))?)
}

fn tile_of(map: &Map, value: &mlua::Value) -> Result<Tile, Mistake> {
    let id = |number: f64| Some(Tile(number as u32)).filter(|tile| f64::from(tile.0) == number);
    let tile = match value {
        mlua::Value::Nil => Some(Tile::NONE),
        mlua::Value::String(class) => Some(zones::tiles::named(map, &class.to_str()?)?),
        mlua::Value::Integer(number) => id(*number as f64),
        mlua::Value::Number(number) => id(*number),
        _ => None,
    };
    Ok(tile.ok_or_else(|| "a tile is its id, the name of its class, or nil for none".to_owned())?)
}

fn record<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Fields::from_iter(entries.map(|(key, value)| (key.to_owned(), value))).into()
}

fn describe(object: &MapObject, entity: Option<EntityId>) -> Value {
    let point = |corner: &Position| record([("x", corner.to_units()[0].into()), ("z", corner.to_units()[1].into())]);
    let [x, z] = object.position.to_units();
    record([
        ("id", f64::from(object.id).into()),
        ("name", object.name.as_str().into()),
        ("class", object.class.as_str().into()),
        ("layer", object.layer.as_str().into()),
        ("shape", object.shape.name().into()),
        ("x", x.into()),
        ("z", z.into()),
        ("width", whole(object.width).into()),
        ("height", whole(object.height).into()),
        ("points", Vec::from_iter(object.outline.iter().map(point)).into()),
        ("properties", object.properties.clone().into()),
        ("entity", entity.into()),
    ])
}

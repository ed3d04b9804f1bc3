//! What can be read of an entity, and done to it.

use coldflame_engine::text::{quoted, suggestion};
use coldflame_engine::{Command, Entity, Game, Location, World, ZoneId, is_foreign, teams};
use coldflame_protocol::component::Light;
use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{EntityId, Event, Heading, TICKS_PER_SECOND};
use mlua::{Function, IntoLua, LightUserData, Lua, Value, Variadic};
use serde::Deserialize;

use super::world::emit;
use super::{Library, Mistake, obey, rules, with_game, zone};
use crate::convert::{Handle, options, position, seconds, thousandths, ticks, whole};
use crate::sandbox::PRELUDE;

pub(super) fn existing<'a>(game: &'a Game<'_>, id: EntityId) -> Result<&'a Entity, Mistake> {
    let why = if id == EntityId::WORLD {
        "game.world has only components and timers"
    } else if game.world().zone(ZoneId(id)).is_some() {
        "this takes an entity, not a zone"
    } else {
        "the entity has gone; check `exists` first"
    };
    Ok(game.world().entity(id).ok_or_else(|| why.to_owned())?)
}

/// Something that is held is where its carrier is.
pub(super) fn place_of(game: &Game<'_>, id: EntityId) -> Result<Location, Mistake> {
    Ok(game.world().carrier(id).unwrap_or(existing(game, id)?).location())
}

fn edge_around(game: &Game<'_>, id: EntityId) -> u32 {
    game.world().edge(game.world().zone_of(id).unwrap_or_default())
}

/// Fails unless an argument is valid. Under content of the first revision it is made to fit instead, as it was then.
pub(super) fn require(game: &Game<'_>, is_valid: bool, rule: &str, given: f64) -> Result<(), Mistake> {
    if is_valid || game.world().source().is_first_revision() {
        return Ok(());
    }
    Err(format!("{rule}, not {given}").into())
}

/// In Luau, as finding a method there takes a fraction of a call into Rust.
const INDEX: &str = "local methods, property = ...
    return function(entity, key) return methods[key] or property(entity, key) end";

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let methods = Library { lua, table: lua.create_table()? };
    let of_others = [
        super::bodies::methods,
        super::looks::methods,
        super::sight::methods,
        super::interface::methods,
        rules::methods,
        zone::methods,
        super::terrain::methods,
    ];
    for add in [being, timers, moving, showing].into_iter().chain(of_others) {
        add(&methods)?;
    }
    let (methods, metatable) = (methods.table, Library { lua, table: lua.create_table()? });
    let property = lua.create_function(|lua, (Handle(id), key): (Handle, String)| {
        with_game(|game| read(lua, game, id, &key).map_err(|Mistake(failure)| failure))
    })?;
    let index = lua.load(INDEX).set_name(format!("={PRELUDE}")).call::<Function>((methods, property))?;
    metatable.table.set("__index", index)?;
    metatable.add_plain("__newindex", |_, (_, key): (Handle, String)| -> mlua::Result<()> {
        Err(mlua::Error::runtime(format!(
            "an entity's {} cannot be assigned; use a method, or a component",
            quoted(&key)
        )))
    })?;
    metatable.add_plain("__tostring", |_, Handle(id)| {
        let zone = with_game(|game| Ok(game.world().zone(ZoneId(id)).map(|zone| format!("zone {}", zone.name()))));
        Ok(if id == EntityId::WORLD { "world".into() } else { zone.ok().flatten().unwrap_or(format!("entity {id}")) })
    })?;
    lua.set_type_metatable::<LightUserData>(Some(metatable.table));
    Ok(())
}

/// Makes `property`, which gives the property of that name, if it is one of `PROPERTIES`.
macro_rules! properties {
    (|$world:ident, $entity:ident| { $($name:literal => $value:expr,)* }) => {
        pub(super) const PROPERTIES: &[&str] = &[$($name),*];

        pub(super) fn property(lua: &Lua, $world: &World, $entity: &Entity, name: &str) -> Option<mlua::Result<mlua::Value>> {
            match name {
                $($name => Some($value.into_lua(lua)),)*
                _ => None,
            }
        }
    };
}
pub(super) use properties;

properties!(|world, entity| {
    "x" => world.carrier(entity.id()).unwrap_or(entity).position().to_units()[0],
    "z" => world.carrier(entity.id()).unwrap_or(entity).position().to_units()[1],
    "zone" => world.zone_of(entity.id()).map(|zone| Handle(zone.0)),
    "team" => teams::of(world, entity),
    "prefab" => world.prefab_name(entity),
    "name" => entity.player_name().or(entity.label()),
    "account" => entity.account_id(),
    "is_player" => entity.is_player(),
    "is_spectator" => entity.is_spectator(),
    "watching" => entity.watching().map(Handle),
    "is_asleep" => entity.is_asleep(),
    "speed" => whole(u32::from(world.step(entity)) * TICKS_PER_SECOND),
    "is_walking" => world.placement(entity).heading.is_some(),
    "holder" => entity.holder().map(Handle),
    "parent" => entity.parent().map(Handle),
    "launcher" => coldflame_engine::motion::launcher(entity).map(Handle),
    "attached_to" => coldflame_engine::motion::attached_to(entity).map(Handle),
    "status" => world.status(entity.id()),
});

fn read(lua: &Lua, game: &Game<'_>, id: EntityId, name: &str) -> Result<Value, Mistake> {
    match name {
        "exists" => return Ok(Value::Boolean(game.world().zone_of(id).is_some())),
        "is_elsewhere" => return Ok(Value::Boolean(is_foreign(id))),
        "id" => return Ok(if is_foreign(id) { Value::Nil } else { Value::Number(id.0 as f64) }),
        _ => {}
    }
    if game.world().entity(id).is_none()
        && let Some(zone) = game.world().zone(ZoneId(id))
    {
        return zone::property(lua, id, zone, name);
    }
    let (world, entity) = (game.world(), existing(game, id)?);
    let Some(value) = property(lua, world, entity, name).or_else(|| rules::property(lua, world, entity, name)) else {
        let hint = suggestion(name, PROPERTIES.iter().chain(rules::PROPERTIES).copied());
        return Err(format!("an entity has no {}{hint}", quoted(name)).into());
    };
    Ok(value?)
}

fn being(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("has_tag", |_, game, (Handle(id), tag): (_, String)| {
        Ok(game.world().has_tag(existing(game, id)?, &tag))
    })?;
    for (name, on) in [("add_tag", true), ("remove_tag", false)] {
        entity.add(name, move |_, game, (Handle(id), tag)| obey(game, &Command::Tag { target: id.into(), tag, on }))?;
    }
    entity.add("remove", |lua, game, Handle(id)| match game.world().zone(ZoneId(id)) {
        Some(_) => zone::remove(lua, game, id),
        None => obey(game, &Command::Remove { target: id.into() }),
    })?;
    entity.add("emit", |_, game, (Handle(id), event, rest): (_, String, Variadic<_>)| emit(game, &event, id, &rest))?;
    entity.add("record", |_, game, (Handle(id), what, text): (_, String, Option<String>)| {
        Ok(game.record(id, &what, &text.unwrap_or_default())?)
    })?;
    entity.add("copy", |lua, game, Handle(id)| {
        super::charge(lua, crate::limits::SPAWN_STEPS)?;
        Ok(Handle(game.copy(id)?))
    })?;
    entity.add("is_like", |_, game, (Handle(one), Handle(other))| {
        Ok(game.world().are_alike(existing(game, one)?, existing(game, other)?))
    })?;
    entity.add("set_team", |_, game, (Handle(id), team): (_, Option<String>)| {
        existing(game, id)?;
        Ok(game.change(|world| teams::set(world, id, team.as_deref()))?)
    })?;
    entity.add("is_ally", |_, game, (Handle(one), Handle(other))| {
        Ok(teams::are_allies(game.world(), existing(game, one)?, existing(game, other)?))
    })?;
    entity.add("hold", |_, game, (Handle(holder), Handle(id))| Ok(game.hold(holder, id)?))?;
    entity.add("held", |_, game, Handle(id)| Ok(Vec::from_iter(existing(game, id)?.held().iter().copied().map(Handle))))
}

fn timers(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("after", |_, game, (Handle(id), delay, name): (_, f64, String)| {
        Ok(game.after(id, ticks(delay)?, &name)?)
    })?;
    entity.add("cancel", |_, game, (Handle(id), name): (_, String)| Ok(game.cancel(id, &name)?))?;
    entity.add("time_left", |_, game, (Handle(id), name): (_, String)| Ok(game.ticks_left(id, &name).map(seconds)))
}

fn moving(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("distance", |_, game, (Handle(one), Handle(other))| {
        let (one, other) = (place_of(game, one)?, place_of(game, other)?);
        Ok(if one.zone == other.zone { (one.distance_squared(other) as f64).sqrt() / 1000.0 } else { f64::INFINITY })
    })?;
    entity.add("teleport", |_, game, (Handle(id), x, z, to): (_, _, _, Option<Handle>)| {
        let zone = to.map(|Handle(to)| zone::existing_zone(game, to).map(|zone| zone.name().to_owned())).transpose()?;
        let to = to.map(|Handle(to)| ZoneId(to)).or(game.world().zone_of(id)).unwrap_or_default();
        let position = game.world().within_zone(to.at(position(x, z, COORDINATE_MAX as u32)?)).position;
        obey(game, &Command::Teleport { target: id.into(), position, zone })
    })?;
    entity.add("travel", |_, game, (Handle(id), world, x, z): (_, String, Option<f64>, Option<f64>)| {
        if x.is_some() != z.is_some() {
            return Err("a place in another world needs both `x` and `z`".to_owned().into());
        }
        let place = x.zip(z).map(|(x, z)| position(x, z, COORDINATE_MAX as u32)).transpose()?;
        Ok(game.travel(id, &world, place)?)
    })?;
    entity.add("walk", |_, game, (Handle(id), degrees): (_, f64)| {
        require(game, degrees.is_finite(), "a direction is a number of degrees", degrees)?;
        Ok(game.steer(id, Some(Heading((degrees / 360.0 * 256.0).round() as i64 as u8)))?)
    })?;
    entity.add("stop", |_, game, Handle(id)| Ok(game.steer(id, None)?))?;
    entity.add("go_to", |_, game, (Handle(id), x, z)| {
        let place = position(x, z, edge_around(game, id))?;
        Ok(game.go_to(id, place)?)
    })?;
    entity.add("set_speed", |_, game, (Handle(id), speed): (_, Option<f64>)| {
        Ok(game.set_step(id, speed.map(|speed| thousandths(speed / f64::from(TICKS_PER_SECOND))).transpose()?)?)
    })
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LightOptions {
    colour: [u8; 3],
    intensity: f64,
    falloff: f64,
}

impl Default for LightOptions {
    fn default() -> Self {
        Self { colour: [255, 200, 130], intensity: 0.8, falloff: 0.5 }
    }
}

fn showing(entity: &Library<'_>) -> mlua::Result<()> {
    type Show = fn(std::borrow::Cow<'static, str>) -> Event;
    for (name, event) in [("say", Event::Speech as Show), ("play", Event::Animation), ("sound", Event::Sound)] {
        entity.add(name, move |_, game, (Handle(id), text): (_, String)| Ok(game.emit(id, event(text.into()))?))?;
    }
    entity.add("tell", |_, game, (Handle(id), text): (_, String)| Ok(game.tell(id, &text)?))?;
    entity.add("set_light", |_, game, (Handle(id), radius, wanted): (_, Option<f64>, Value)| {
        let LightOptions { colour, intensity, falloff } = options(&wanted)?;
        for share in [intensity, falloff] {
            require(game, (0.0..=1.0).contains(&share), "a light's intensity and falloff are from 0 to 1", share)?;
        }
        let [intensity, falloff] = [intensity, falloff].map(|share| (share.clamp(0.0, 1.0) * 100.0).round() as u8);
        let radius = radius.map(thousandths).transpose()?;
        Ok(game.set_light(id, radius.map(|radius| Light { radius, intensity, falloff, colour }))?)
    })
}

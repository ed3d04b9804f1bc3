//! The functions of `game` that are about the whole world.

use coldflame_engine::{Command, Entity, Target};
use coldflame_engine::{Game, Location, Search, ZoneId};
use coldflame_protocol::{EntityId, WALKER_RADIUS};
use mlua::{Lua, MultiValue, Variadic};
use serde::Deserialize;

use super::component::ComponentRef;
use super::register::check_own_event;
use super::store::Page;
use super::{Library, Mistake, charge, obey};
use crate::convert::{Handle, from_lua, options, position, seconds, thousandths, whole};
use crate::foreign::GAME;
use crate::limits::SPAWN_STEPS;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Filter {
    near: Option<EntityId>,
    x: Option<f64>,
    z: Option<f64>,
    radius: Option<f64>,
    prefab: Option<String>,
    tag: Option<String>,
    team: Option<String>,
    component: Option<String>,
}

pub(super) fn find(lua: &Lua, game: &Game<'_>, search: &Search<'_>) -> Result<Vec<Handle>, Mistake> {
    let (found, looked_at) = game.world().search(search)?;
    let cells = search.within.map_or(0, |(radius, _)| (u64::from(radius) / 6000 + 2).pow(2));
    charge(lua, looked_at as u64 + cells)?;
    Ok(found.into_iter().map(Handle).collect())
}

/// A search by place that names no zone is in the call's. Any other is then in all.
pub(super) fn find_in(
    lua: &Lua,
    game: &Game<'_>,
    zone: Option<ZoneId>,
    filter: &mlua::Value,
) -> Result<Vec<Handle>, Mistake> {
    let (Filter { near, x, z, radius, prefab, tag, team, component }, mut search) =
        (options(filter)?, Search::default());
    let centre = match (radius, near, x.zip(z)) {
        (None, None, None) if x.or(z).is_none() => None,
        (Some(_), Some(near), None) => Some(super::entity::place_of(game, near)?),
        (Some(_), None, Some((x, z))) => Some(zone.unwrap_or(game.zone()).at(position(x, z, u32::MAX)?)),
        _ => return Err("a search by place needs a `radius`, and either `near` or `x` and `z`".to_owned().into()),
    };
    if zone.zip(centre).is_some_and(|(zone, centre)| zone != centre.zone) {
        return Ok(Vec::new());
    }
    search.within = radius.map(thousandths).transpose()?.zip(centre.map(|centre| centre.position));
    search.zone = centre.map(|centre| centre.zone).or(zone);
    search.team = team.as_deref();
    (search.prefab, search.tag, search.component) = (prefab.as_deref(), tag.as_deref(), component.as_deref());
    find(lua, game, &search)
}

pub(super) fn spawn(lua: &Lua, game: &mut Game<'_>, prefab: &str, place: Location) -> Result<Handle, Mistake> {
    let last_id = game.world().last_id();
    let id = game.spawn_at(prefab, place)?;
    charge(lua, (game.world().last_id() - last_id) * SPAWN_STEPS)?;
    Ok(Handle(id))
}

pub(super) fn is_clear(game: &Game<'_>, place: Location, margin: Option<f64>) -> Result<bool, Mistake> {
    let margin = margin.map_or(Ok(WALKER_RADIUS.into()), thousandths)?;
    super::entity::require(game, margin <= 2500, "a margin is at most 2.5 units", whole(margin))?;
    Ok(game.world().is_clear(place, margin))
}

/// Gives the refusal of a listener, if any.
pub(super) fn emit(
    game: &mut Game<'_>,
    event: &str,
    id: EntityId,
    arguments: &[mlua::Value],
) -> Result<Option<String>, Mistake> {
    check_own_event(event, game.world().events())?;
    Ok(game.raise(event, id, &arguments.iter().map(from_lua).collect::<Result<Vec<_>, _>>()?)?)
}

pub(super) fn handles<'a>(lua: &Lua, entities: impl Iterator<Item = &'a Entity>) -> Result<Vec<Handle>, Mistake> {
    let handles = Vec::from_iter(entities.map(|entity| Handle(entity.id())));
    charge(lua, handles.len() as u64)?;
    Ok(handles)
}

pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    game.table.set("world", Handle(EntityId::WORLD))?;
    game.table.set("settings", game.lua.create_table()?)?;
    game.add_plain("component_named", |_, name: String| Ok(ComponentRef((*name).into())))?;
    game.add_plain("log", |lua, values: MultiValue| {
        let text = crate::eval::shown(lua, values)?;
        // While a mod loads there is no tick to carry a line, and each restore would write it again.
        GAME.is_set().then(|| GAME.with(|mut lent| lent.0.log(&text)));
        Ok(())
    })?;
    game.add("spawn", |lua, game, (prefab, x, z): (String, f64, f64)| {
        let place = game.zone().at(position(x, z, u32::MAX)?);
        spawn(lua, game, &prefab, place)
    })?;
    game.add("find", |lua, game, filter: mlua::Value| find_in(lua, game, None, &filter))?;
    game.add("players", |lua, game, ()| {
        handles(lua, game.world().players().filter(|player| game.world().is_listed(player.id())))
    })?;
    game.add("character", |lua, game, name: String| {
        let count = game.world().entity_count();
        let character = game.character(&name)?;
        // Bringing out one that is away, with its view and its things, is like making them.
        charge(lua, (game.world().entity_count() - count) as u64 * SPAWN_STEPS)?;
        Ok(character.map(Handle))
    })?;
    game.add("characters", |lua, game, page: mlua::Value| {
        let Page { prefix, after, limit } = options(&page)?;
        let names = game.world().character_page(&prefix, after.as_deref(), limit.unwrap_or(usize::MAX));
        charge(lua, 2 * names.len() as u64)?;
        Ok(lua.create_sequence_from(names)?)
    })?;
    game.add("entity", |_, game, name: String| {
        Ok(game.world().find(&Target::Name(name)).ok().map(|one| Handle(one.id())))
    })?;
    game.add("announce", |_, game, text| obey(game, &Command::Announce { text }))?;
    game.add("emit", |_, game, (event, rest): (String, Variadic<_>)| emit(game, &event, EntityId::WORLD, &rest))?;
    game.add("send", |_, game, (world, event, rest): (String, String, Variadic<mlua::Value>)| {
        check_own_event(&event, game.world().events())?;
        Ok(game.send(&world, &event, &rest.iter().map(from_lua).collect::<Result<Vec<_>, _>>()?)?)
    })?;
    game.add("linked_as", |_, game, ()| Ok(game.world().linked_as().map(str::to_owned)))?;
    game.add("record", |_, game, (what, text): (String, Option<String>)| {
        Ok(game.record(EntityId::WORLD, &what, &text.unwrap_or_default())?)
    })?;
    game.add("time", |_, game, ()| Ok(seconds(game.world().time())))?;
    game.add("preset", |_, game, ()| Ok(game.world().preset().to_owned()))?;
    game.add("edge", |_, game, ()| Ok(whole(game.world().edge(game.zone()))))?;
    game.add("is_clear", |_, game, (x, z, margin)| is_clear(game, game.zone().at(position(x, z, u32::MAX)?), margin))
}

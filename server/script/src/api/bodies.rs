//! Launching, dashing, facing, attaching, rays and areas.

use coldflame_engine::limits::{DASH_TICKS_MAX, STEP_MAX};
use coldflame_engine::motion::{self, Aim, Shape};
use coldflame_engine::{Entity, Game};
use coldflame_protocol::collision::Step;
use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{EntityId, Position, TICKS_PER_SECOND};
use mlua::{Error, FromLua, Lua, Value};
use serde::Deserialize;

use super::entity::existing;
use super::{Library, Mistake, charge};
use crate::convert::{Handle, options, position, seconds, thousandths, ticks, whole};
use crate::limits::SPAWN_STEPS;

pub(super) fn methods(entity: &Library<'_>) -> mlua::Result<()> {
    [moves, lines, areas].into_iter().try_for_each(|add| add(entity))
}

/// A tick's move at so many units a second.
pub(super) fn step(speed: f64) -> mlua::Result<u16> {
    let most = whole(STEP_MAX * TICKS_PER_SECOND);
    if !(0.0..=most).contains(&speed) {
        return Err(Error::runtime(format!("a speed is from 0 to {most} units a second, not {speed}")));
    }
    Ok(thousandths(speed / f64::from(TICKS_PER_SECOND))? as u16)
}

pub(super) fn dash_ticks(duration: f64) -> mlua::Result<u16> {
    let most = seconds(DASH_TICKS_MAX.into());
    if !(0.0..=most).contains(&duration) {
        return Err(Error::runtime(format!("a dash lasts from 0 to {most} seconds, not {duration}")));
    }
    Ok(ticks(duration)? as u16)
}

/// An aim may lie beyond the zone's edge.
fn point(x: f64, z: f64) -> mlua::Result<Position> {
    position(x, z, COORDINATE_MAX as u32)
}

fn optional_point(x: Option<f64>, z: Option<f64>) -> mlua::Result<Option<Position>> {
    if x.is_some() != z.is_some() {
        return Err(Error::runtime("a point needs both `x` and `z`"));
    }
    x.zip(z).map(|(x, z)| point(x, z)).transpose()
}

/// The entity, or whatever carries it.
fn on_the_ground<'a>(game: &'a Game<'_>, id: EntityId) -> Result<&'a Entity, Mistake> {
    Ok(game.world().carrier(id).unwrap_or(existing(game, id)?))
}

fn moves(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("launch", |lua, game, (Handle(id), prefab, x, z): (_, String, _, _)| {
        let at = optional_point(x, z)?;
        charge(lua, SPAWN_STEPS)?;
        existing(game, id)?;
        Ok(Handle(game.change(|world| motion::launch(world, id, &prefab, at))?))
    })?;
    entity.add("redirect", |_, game, (Handle(id), x, z, speed): (_, _, _, Option<f64>)| {
        let (at, speed) = (point(x, z)?, speed.map(step).transpose()?);
        Ok(game.change(|world| motion::redirect(world, id, at, speed))?)
    })?;

    for (name, is_away) in [("dash", false), ("knock_back", true)] {
        entity.add(name, move |_, game, (Handle(id), x, z, speed, duration)| {
            let (at, speed, ticks) = (point(x, z)?, step(speed)?, dash_ticks(duration)?);
            let aim = if is_away { Aim::AwayFrom(at) } else { Aim::At(Some(at)) };
            existing(game, id)?;
            Ok(game.change(|world| Ok(motion::dash(world, id, aim, speed, ticks)))?)
        })?;
    }
    entity.add("face", |_, game, (Handle(id), x, z)| {
        let at = optional_point(x, z)?;
        existing(game, id)?;
        Ok(game.change(|world| motion::face(world, id, at))?)
    })?;
    entity.add("facing", |_, game, Handle(id)| {
        let [x, z] = (Position::default() + motion::facing(game.world(), on_the_ground(game, id)?)).to_units();
        Ok((x, z))
    })?;
    entity.add("attach", |_, game, (Handle(id), Handle(to), x, z)| {
        let offset = Step::between(Position::default(), optional_point(x, z)?.unwrap_or_default());
        Ok(game.change(|world| motion::attach(world, id, to, offset))?)
    })?;
    entity.add("detach", |_, game, Handle(id)| {
        existing(game, id)?;
        Ok(game.change(|world| {
            motion::detach(world, id);
            Ok(())
        })?)
    })?;
    entity.add("cooldown", |_, game, (Handle(id), action): (_, String)| {
        motion::check_action(game.world(), &action)?;
        Ok(seconds(motion::cooldown(game.world(), existing(game, id)?, &action)))
    })?;
    entity.add("set_cooldown", |_, game, (Handle(id), action, duration): (_, String, f64)| {
        let ticks = ticks(duration)?.into();
        Ok(game.change(|world| motion::set_cooldown(world, id, &action, ticks))?)
    })
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RayOptions {
    range: Option<f64>,
    hits: Option<Vec<String>>,
}

/// A long line takes about a step for each two units, and more where tiles are small.
fn charge_for_line(lua: &Lua, game: &Game<'_>, from: &Entity, to: Position) -> mlua::Result<()> {
    let Some(grid) = game.world().tiles(from.zone()).map(|tiles| tiles.grid()) else { return Ok(()) };
    let squares = Step::between(from.position(), to).length() / grid.tile_size;
    charge(lua, squares.min(u32::from(grid.width) + u32::from(grid.height)).into())
}

fn lines(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("ray", |lua, game, (Handle(id), x, z, wanted): (_, _, _, Value)| {
        let (from, RayOptions { range, hits }) = (on_the_ground(game, id)?, options(&wanted)?);
        let range = range.map(thousandths).transpose()?;
        let ray = motion::cast_ray(game.world(), from, point(x, z)?, range, hits.as_deref())?;
        charge(lua, ray.looked_at as u64)?;
        charge_for_line(lua, game, from, ray.end)?;
        let ([x, z], found) = (ray.end.to_units(), lua.create_table()?);
        for (key, number) in [("x", x), ("z", z), ("distance", whole(Step::between(from.position(), ray.end).length()))]
        {
            found.set(key, number)?;
        }
        found.set("has_hit", ray.has_hit)?;
        found.set("entity", ray.entity.map(Handle))?;
        Ok(found)
    })?;
    entity.add("can_see", |lua, game, (Handle(id), other, z): (_, Value, Option<f64>)| {
        let from = on_the_ground(game, id)?;
        let to = match z {
            Some(z) => from.zone().at(point(f64::from_lua(other, lua)?, z)?),
            None => on_the_ground(game, Handle::from_lua(other, lua)?.0)?.location(),
        };
        charge_for_line(lua, game, from, to.position)?;
        Ok(motion::can_see(game.world(), from.location(), to))
    })
}

/// Other keys are let through, so that an object of a map is one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ShapeOptions {
    radius: Option<f64>,
    width: Option<f64>,
    height: Option<f64>,
    points: Vec<Corner>,
}

#[derive(Deserialize)]
struct Corner {
    x: f64,
    z: f64,
}

impl ShapeOptions {
    fn into_shape(self, centre: Position) -> mlua::Result<Shape> {
        let half = |side| thousandths(side).map(|side| (side / 2) as i32);
        match (self.radius, self.width.zip(self.height)) {
            _ if !self.points.is_empty() => {
                self.points.iter().map(|corner| point(corner.x, corner.z)).collect::<Result<_, _>>().map(Shape::Polygon)
            }
            (Some(radius), _) => Ok(Shape::Circle(thousandths(radius)?)),
            (None, Some((width, height))) => Ok(Shape::rectangle(centre, half(width)?, half(height)?)),
            (None, None) => Err(Error::runtime("a shape has a `radius`, a `width` and a `height`, or `points`")),
        }
    }
}

fn areas(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("set_area", |lua, game, (Handle(id), wanted): (_, Value)| {
        let (centre, wanted) = (existing(game, id)?.position(), options::<Option<ShapeOptions>>(&wanted)?);
        charge(lua, wanted.as_ref().map_or(0, |shape| 4 * shape.points.len() as u64))?;
        let shape = wanted.map(|wanted| wanted.into_shape(centre)).transpose()?;
        Ok(game.change(|world| motion::set_area(world, id, shape))?)
    })?;
    entity.add("inside", |lua, game, Handle(id)| {
        let all = motion::inside(existing(game, id)?);
        charge(lua, all.len() as u64)?;
        Ok(Vec::from_iter(all.iter().copied().filter(|id| game.world().entity(*id).is_some()).map(Handle)))
    })
}

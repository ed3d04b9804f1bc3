//! Areas: bodies that others pass through, and that hear who enters and who exits.

use coldflame_protocol::collision::{Body, Step, sweep_circle};
use coldflame_protocol::{EntityId, Position};

use super::crowd::{Crowd, Member, cells_over};
use super::parts::{Area, Flying};
use crate::limits::{AREA_CORNERS_MAX, AREA_REACH_MAX};
use crate::state::{Cell, Entity};
use crate::world::World;

/// The ground that an area covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A circle of this radius around the entity. A body is in it as soon as they touch.
    Circle(u32),
    /// A polygon with these corners. A body is in it once its centre is.
    Polygon(Vec<Position>),
}

impl Shape {
    /// A rectangle that reaches so far from its centre on each axis.
    pub fn rectangle(centre: Position, x: i32, z: i32) -> Self {
        Self::Polygon([(-x, -z), (x, -z), (x, z), (-x, z)].map(|(x, z)| centre + Step { x, z }).into())
    }

    /// Checks that an area at that place can have it.
    pub(crate) fn check(&self, centre: Position) -> Result<(), String> {
        let is_in_reach = match self {
            Self::Circle(radius) => *radius <= AREA_REACH_MAX,
            Self::Polygon(corners) if !(3..=AREA_CORNERS_MAX).contains(&corners.len()) => {
                return Err(format!("a polygon has from 3 to {AREA_CORNERS_MAX} corners, not {}", corners.len()));
            }
            Self::Polygon(corners) => corners.iter().all(|corner| centre.is_within(AREA_REACH_MAX, *corner)),
        };
        if !is_in_reach {
            return Err(format!("an area reaches at most {} units from its entity", AREA_REACH_MAX / 1000));
        }
        Ok(())
    }

    fn of(world: &World, entity: &Entity) -> Option<Self> {
        let (build, centre) = (world.index.bodies.build(entity.prefab)?, entity.position);
        Some(match (entity.get::<Area>(), build.half_sides) {
            (Some(Area { radius: Some(radius), .. }), _) => Self::Circle(*radius),
            (Some(Area { corners, .. }), _) if !corners.is_empty() => {
                Self::Polygon(corners.iter().map(|corner| centre + *corner).collect())
            }
            (_, Some((x, z))) => Self::rectangle(centre, x, z),
            (_, None) => Self::Circle(build.body.radius.into()),
        })
    }

    fn cells<'a>(&'a self, entity: &Entity) -> impl Iterator<Item = Cell> + use<'a> {
        let (corners, margin) = match self {
            Self::Circle(radius) => (&[][..], *radius),
            Self::Polygon(corners) => (&corners[..], 0),
        };
        cells_over(entity.location(), corners.iter().copied(), margin)
    }

    fn holds(&self, centre: Position, body: &Member<'_>) -> bool {
        let at = body.at(0);
        match self {
            Self::Circle(radius) => centre.is_nearer_than(radius + body.radius, at),
            Self::Polygon(corners) => {
                let is_to_the_east = |(one, other): &(Position, Position)| {
                    (one.z > at.z) != (other.z > at.z) && side(*one, *other, at) == (other.z - one.z).signum()
                };
                sides(corners).filter(is_to_the_east).count() % 2 == 1
            }
        }
    }

    /// Whether the body's last step went in and out again.
    fn was_crossed(&self, centre: Position, body: &Member<'_>) -> bool {
        let (from, to) = (body.at(1), body.at(0));
        match self {
            Self::Circle(radius) => [(from, to), (to, from)].into_iter().all(|(start, end)| {
                start != end && sweep_circle(start, Step::between(start, end), centre, radius + body.radius).is_some()
            }),
            Self::Polygon(corners) => sides(corners).any(|(one, other)| {
                side(one, other, from) * side(one, other, to) < 0
                    && (side(from, to, one) > 0) != (side(from, to, other) > 0)
            }),
        }
    }
}

fn sides(corners: &[Position]) -> impl Iterator<Item = (Position, Position)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// 1 or -1 for the two sides of a line that a point can be on, and 0 if it is on the line.
fn side(start: Position, end: Position, point: Position) -> i32 {
    let (line, point) = (Step::between(start, end), Step::between(start, point));
    (i64::from(line.x) * i64::from(point.z) - i64::from(line.z) * i64::from(point.x)).signum() as i32
}

/// Whether the entity's prefab makes it an area.
pub fn is_area(world: &World, entity: &Entity) -> bool {
    world.index.bodies.is_area(entity.prefab) && entity.holder().is_none() && !entity.has::<Flying>()
}

/// Gives an area a shape, which then moves with it, or else that of its prefab again.
pub fn set_area(world: &mut World, id: EntityId, shape: Option<Shape>) -> Result<(), String> {
    let entity = world.entity(id).filter(|entity| is_area(world, entity));
    let entity = entity.ok_or("only an area has a shape: give its prefab body = { contact = \"pass\" }")?;
    let mut area = Area { inside: inside(entity).to_vec(), ..Area::default() };
    shape.as_ref().map_or(Ok(()), |shape| shape.check(entity.position))?;
    match shape {
        Some(Shape::Circle(radius)) => area.radius = Some(radius),
        Some(Shape::Polygon(corners)) => {
            area.corners = corners.into_iter().map(|corner| Step::between(entity.position, corner)).collect();
        }
        None => {}
    }
    keep(world, id, area);
    Ok(())
}

fn keep(world: &mut World, id: EntityId, area: Area) {
    world.set(id, (area != Area::default()).then_some(area));
}

/// Those that have entered the area and not exited, oldest first.
pub fn inside(entity: &Entity) -> &[EntityId] {
    entity.get::<Area>().map_or(&[], |area| &area.inside)
}

/// Finds who is in each area that is awake, and tells listeners what has changed. One that falls asleep is left by all.
pub(super) fn watch_all(world: &mut World) {
    let (mut awake, mut idle, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    for &id in &world.index.bodies.areas {
        let area = world.entity(id).filter(|entity| is_area(world, entity) && !entity.asleep);
        match area.and_then(|entity| Some((entity, Shape::of(world, entity)?))) {
            Some(area) => awake.push(area),
            None => idle.push(id),
        }
    }
    let crowd = Crowd::over(world, awake.iter().flat_map(|(entity, shape)| shape.cells(entity)));
    for (entity, shape) in &awake {
        let layers = world.index.bodies.own(entity).hits & !Body::WALL;
        let (before, mut now, mut crossed) = (inside(entity), Vec::new(), Vec::new());
        for body in crowd.members(shape.cells(entity)).filter(|body| body.layers & layers != 0 && body.id != entity.id)
        {
            if shape.holds(entity.position, body) {
                now.push(body.id);
            } else if before.binary_search(&body.id).is_err() && shape.was_crossed(entity.position, body) {
                crossed.push(body.id);
            }
        }
        for ids in [&mut now, &mut crossed] {
            ids.sort_unstable();
            ids.dedup();
        }
        if now != before || !crossed.is_empty() {
            changes.push((entity.id, now, crossed));
        }
    }
    for id in idle {
        // A projectile that passes becomes an area if it is attached.
        if world.get::<Flying>(id).is_none() {
            world.index.bodies.areas.remove(&id);
        }
        if world.entity(id).is_some_and(|entity| !inside(entity).is_empty()) {
            changes.push((id, Vec::new(), Vec::new()));
        }
    }
    for (id, now, crossed) in changes {
        tell(world, id, now, &crossed);
    }
}

fn tell(world: &mut World, id: EntityId, now: Vec<EntityId>, crossed: &[EntityId]) {
    let Some(entity) = world.entity(id).filter(|entity| entity.holder().is_none()) else { return };
    let mut area = entity.get::<Area>().cloned().unwrap_or_default();
    let before = std::mem::replace(&mut area.inside, now.clone());
    keep(world, id, area);
    let left = before.iter().filter(|other| now.binary_search(other).is_err()).map(|other| ("exit", *other));
    let through = crossed.iter().flat_map(|other| [("enter", *other), ("exit", *other)]);
    let come = now.iter().filter(|other| before.binary_search(other).is_err()).map(|other| ("enter", *other));
    for (event, other) in left.chain(through).chain(come) {
        // An earlier listener may have picked it up, and then nobody else gets to.
        if world.entity(id).is_some_and(|entity| entity.holder().is_none()) {
            world.notify(event, id, &[other.into()]);
        }
    }
}

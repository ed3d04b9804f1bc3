//! The bodies in some cells, where they are and where they lately were, and what a straight move meets of them.

use coldflame_protocol::collision::{Body, Impact, Step, sweep, sweep_circle};
use coldflame_protocol::{EntityId, Position};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::as_met;
use super::parts::Trail;
use crate::state::{Cell, Entity, Location};
use crate::world::World;

/// A screen shows others between ticks, so a body in the past is wider by its last step, up to this.
const GRACE_MAX: u32 = 250;

/// The entity is about to move in this tick.
#[inline]
pub(super) fn begin_trail(world: &mut World, id: EntityId) {
    if world.index.bodies.trail_ticks > 0
        && let Some(entity) = world.entity(id).filter(|entity| !entity.has::<Trail>() && !entity.asleep)
        && world.index.bodies.own(entity).layers != 0
    {
        world.set(id, Some(Trail(vec![entity.position])));
    }
}

/// Makes every trail a tick older, before anything moves. One that no longer says anything ends.
pub(super) fn age_trails(world: &mut World) {
    let ticks = world.index.bodies.trail_ticks;
    for id in Vec::from_iter(world.entities_with::<Trail>()) {
        let Some(entity) = world.store.entity_mut(id) else { continue };
        let (position, is_kept, is_walking) = (entity.position, ticks > 0 && !entity.asleep, entity.heading.is_some());
        let Some(Trail(places)) = entity.get_mut() else { continue };
        places.truncate(ticks.saturating_sub(1));
        places.insert(0, position);
        if !is_kept || !is_walking && places.iter().all(|place| *place == position) {
            world.set::<Trail>(id, None);
        }
    }
}

/// A body that can be met.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) id: EntityId,
    pub(super) radius: u32,
    pub(super) layers: u32,
    position: Position,
    trail: &'a [Position],
}

impl<'a> Member<'a> {
    fn new(entity: &'a Entity, body: Body) -> Self {
        let (position, radius) = (entity.position, u32::from(body.radius));
        // All of it stays within a cell's side of its place, so that the neighbours of a cell hold all who can be in it.
        let trail = entity.get().map_or(&[][..], |Trail(places)| places);
        let near = trail.iter().take_while(|place| place.is_within(Cell::SIDE as u32 - radius, position)).count();
        Self { id: entity.id, radius, layers: body.layers, position, trail: &trail[..near] }
    }

    /// Where it was so many ticks ago.
    #[inline]
    pub(super) fn at(&self, ticks_ago: u32) -> Position {
        self.trail[..self.trail.len().min(ticks_ago as usize)].last().copied().unwrap_or(self.position)
    }
}

/// A straight move of a body, or a ray.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub(super) from: Location,
    pub(super) step: Step,
    pub(super) body: Body,
    /// Others are where they were so many ticks ago.
    pub(super) lag_ticks: u32,
    /// It takes a tick, in which the others move too.
    pub(super) takes_time: bool,
}

impl Course {
    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let ends = [self.from.position, self.from.position + self.step];
        cells_over(self.from, ends, u32::from(self.body.radius) + GRACE_MAX)
    }

    /// The first solid tile in its way, or else the zone's edge.
    pub(super) fn wall(&self, world: &World) -> Option<Impact> {
        let Self { from: Location { zone, position: from }, step, body, .. } = *self;
        let tiles = world.tiles(zone).filter(|_| body.meets(Body::WALL));
        tiles.and_then(|tiles| sweep(tiles, from, step, body.radius, |footing| footing.solid)).or_else(|| {
            let within = Step::between(from, (from + step).offset(0, 0, world.edge(zone)));
            let time = |part: i32, whole: i32| (i64::from(part) * i64::from(Impact::END)).checked_div(whole.into());
            let sides = [
                (within.x != step.x).then(|| (time(within.x, step.x), Step { x: -step.x, z: 0 })),
                (within.z != step.z).then(|| (time(within.z, step.z), Step { x: 0, z: -step.z })),
            ];
            let (time, normal) = sides.into_iter().flatten().min_by_key(|(time, _)| *time)?;
            let time = time.unwrap_or(0).clamp(0, Impact::END.into()) as u32;
            Some(Impact { at: (from + step.until(time)).offset(0, 0, world.edge(zone)), time, normal })
        })
    }

    #[inline]
    fn meets(&self, other: &Member<'_>) -> Option<Impact> {
        let (earlier, later) = (other.at(self.lag_ticks.saturating_add(1)), other.at(self.lag_ticks));
        let walked = Step::between(earlier, later);
        let stride = if self.lag_ticks > 0 { walked.x.unsigned_abs() + walked.z.unsigned_abs() } else { 0 };
        // A ray can be up to a tick behind the screen. A flight is drawn in step with it, to the nearest tick.
        let grace = if self.takes_time { stride / 2 } else { stride };
        let (centre, walked) = if self.takes_time { (earlier, walked) } else { (later, Step::NONE) };
        // As the other sees it, so that two fast bodies cannot skip each other.
        let closing = Step { x: self.step.x - walked.x, z: self.step.z - walked.z };
        let clearance = u32::from(self.body.radius) + other.radius + grace.min(GRACE_MAX);
        let time = sweep_circle(self.from.position, closing, centre, clearance)?;
        let at = self.from.position + self.step.until(time);
        Some(Impact { at, time, normal: Step::between(centre + walked.until(time), at) })
    }
}

/// The cells that a box touches, which holds `centre` and the places with a margin.
pub(super) fn cells_over<P: IntoIterator<Item = Position>>(
    centre: Location,
    places: P,
    margin: u32,
) -> impl Iterator<Item = Cell> + use<P> {
    let (mut low, mut high) = (centre.position, centre.position);
    for Position { x, z } in places {
        (low, high) = (Position { x: low.x.min(x), z: low.z.min(z) }, Position { x: high.x.max(x), z: high.z.max(z) });
    }
    let corner = |place: Position, by: i64| Cell::of(centre.zone.at(place.offset(by, by, u32::MAX)));
    let (low, high) = (corner(low, -i64::from(margin)), corner(high, margin.into()));
    (low.z..=high.z).flat_map(move |z| (low.x..=high.x).map(move |x| Cell { x, z, ..low }))
}

/// It is made once for all that moves in a tick, so that projectiles need not look through each other.
pub(super) struct Crowd<'a> {
    by_cell: FxHashMap<Cell, Vec<Member<'a>>>,
    /// How many cells and entities it took to make.
    pub(super) looked_at: usize,
}

impl<'a> Crowd<'a> {
    pub(super) fn over(world: &'a World, cells: impl Iterator<Item = Cell>) -> Self {
        let mut by_cell = FxHashMap::from_iter(cells.map(|cell| (cell, Vec::new())));
        let around = FxHashSet::from_iter(by_cell.keys().flat_map(|cell| cell.with_neighbours()));
        // In short loops, the processor fetches many from memory at once.
        let near = Vec::from_iter(around.iter().flat_map(|cell| world.entities_in(*cell)));
        let looked_at = around.len() + near.len();
        let near = Vec::from_iter(near.into_iter().filter(|entity| world.index.bodies.own(entity).layers != 0));
        let bodies = Vec::from_iter(near.into_iter().filter_map(|entity| Some((entity, as_met(world, entity)?))));
        let members = Vec::from_iter(bodies.into_iter().map(|(entity, body)| (entity, Member::new(entity, body))));
        for (entity, member) in members {
            for cell in cells_over(entity.location(), member.trail.iter().copied(), member.radius) {
                if let Some(members) = by_cell.get_mut(&cell) {
                    members.push(member);
                }
            }
        }
        Self { by_cell, looked_at }
    }

    /// Those that touch the cells or lately did, in no order that means anything, and perhaps twice.
    pub(super) fn members(&self, cells: impl Iterator<Item = Cell>) -> impl Iterator<Item = &Member<'a>> {
        cells.filter_map(|cell| self.by_cell.get(&cell)).flatten()
    }

    /// All that the course meets, walls aside, the earliest first.
    pub(super) fn along(&self, course: &Course, is_spared: impl Fn(EntityId) -> bool) -> Vec<(EntityId, Impact)> {
        let mut met = Vec::new();
        for other in self.members(course.cells()).filter(|other| course.body.meets(other.layers)) {
            met.extend(course.meets(other).filter(|_| !is_spared(other.id)).map(|impact| (other.id, impact)));
        }
        met.sort_unstable_by_key(|(id, impact)| (impact.time, *id));
        met.dedup_by_key(|(id, _)| *id);
        met
    }
}

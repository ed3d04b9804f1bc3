//! The components of what moves other than by plain walking: how they are saved, and what clients see of them.

use std::collections::BTreeMap;

use coldflame_protocol::collision::Step;
use coldflame_protocol::component::{Attachment, Cooldowns, Dash, Facing, Flight, Launched, Ranges};
use coldflame_protocol::{Components, EntityId, Placement, Position};
use serde::Serialize;

use super::body::BodyKey;
use crate::content::Table;
use crate::limits::{AREA_REACH_MAX, STEP_MAX};
use crate::save::Numbered;
use crate::state::Entity;
use crate::world::World;
use crate::world::mechanic::{Journey, Mechanic, Moment, Rule};
use crate::{numbered, saved};

saved!(Step { 1: x, 2: z });

/// It has been launched.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Flying {
    /// None once it has stopped.
    pub(super) step: Step,
    /// How many of those it has taken in a straight line.
    pub(super) straight_ticks: u32,
    pub(super) ticks_left: u32,
    pub(super) launcher: EntityId,
    /// It meets others where they were so many ticks before, which is where its launcher's screen shows them.
    pub(super) lag_ticks: u32,
    /// Those that it has gone through, the latest last.
    pub(super) passed: Vec<EntityId>,
}

impl Flying {
    /// Where the straight line that has taken it there began.
    pub(super) fn origin(&self, now: Position) -> Position {
        let back = |part: i32| -i64::from(part) * i64::from(self.straight_ticks);
        now.offset(back(self.step.x), back(self.step.z), u32::MAX)
    }
}

numbered!(Flying = 48 { 1: step, 2: straight_ticks, 3: ticks_left, 4: launcher, 5: lag_ticks, 6: passed });

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Dashing {
    pub(super) step: Step,
    pub(super) ticks: u32,
}

numbered!(Dashing = 49 { 1: step, 2: ticks });

/// The way that it faces, as a move of one unit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Turned(pub(super) Step);

numbered!(Turned = 50);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Attached {
    pub(super) to: EntityId,
    pub(super) offset: Step,
}

numbered!(Attached = 51 { 1: to, 2: offset });

/// Where a body that is moving was one tick ago, two ticks ago and so on. Before the last of them it stood there.
///
/// Rays and projectiles read it in any tick, so it is state, and a replay that starts from a snapshot has it too.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Trail(pub(super) Vec<Position>);

numbered!(Trail = 52);

/// An area has this while it has something in it, or another shape than its prefab's.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Area {
    pub(super) radius: Option<u32>,
    /// Of a polygon, from the entity's place.
    pub(super) corners: Vec<Step>,
    /// Sorted.
    pub(super) inside: Vec<EntityId>,
}

numbered!(Area = 53 { 1: radius, 2: corners, 3: inside });

/// What is left of its latest actions.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Recovery {
    /// The world time from which each can be done again.
    pub(super) ready_at: BTreeMap<String, u64>,
    pub(super) launched: Option<EntityId>,
}

numbered!(Recovery = 54 { 1: ready_at, 2: launched });

pub(crate) fn register(engine: Mechanic) -> Mechanic {
    engine
        .key::<BodyKey>(Table::Prefab, "body")
        .typed::<Flying>("flight", Journey::Dropped)
        .typed::<Dashing>("dash", Journey::Dropped)
        .typed::<Turned>("facing", Journey::Kept)
        .typed::<Attached>("attachment", Journey::Dropped)
        .typed::<Trail>("trail", Journey::Dropped)
        .typed::<Area>("area", Journey::Dropped)
        .typed::<Recovery>("recovery", Journey::Kept)
        .rule(&Moving)
}

/// Whether the component is one of these, which a thing loses when it is picked up.
pub(crate) fn is_of_the_ground(number: u32) -> bool {
    (Flying::NUMBER..=Recovery::NUMBER).contains(&number)
}

/// As a teleport does, for an entity that is not in the world.
pub(crate) fn forget_course(entity: &mut Entity) {
    entity.components.retain(|number| ![Trail::NUMBER, Dashing::NUMBER, Attached::NUMBER].contains(&number));
}

/// Its flight up to the end of `tick`, unless it is not under way.
fn flight(world: &World, entity: &Entity, tick: u64) -> Option<Flight> {
    let flying = entity.get::<Flying>()?;
    let (origin, step) = (flying.origin(entity.position), flying.step);
    let since = tick.saturating_sub(flying.straight_ticks.into());
    (step != Step::NONE && !world.is_paused()).then_some(Flight { origin, step, since })
}

/// Where clients are told that the entity is, and how it got there in the last tick.
#[inline]
pub(crate) fn placement(world: &World, entity: &Entity) -> Placement {
    if let Some(ticks) = entity.get::<Flying>().map(|flying| u64::from(flying.straight_ticks))
        && let Some(flight) = flight(world, entity, ticks)
    {
        return flight.as_walk(world.edge(entity.zone)).at(ticks);
    }
    // What is attached walks as its carrier does, and so costs no more bytes than that.
    let walker = entity.get().and_then(|Attached { to, .. }| world.entity(*to)).unwrap_or(entity);
    Placement { position: entity.position, speed: world.step(walker), heading: walker.stride }
}

#[derive(Debug)]
struct Moving;

impl Rule for Moving {
    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        if matches!(moment, Moment::Woke)
            && !world.index.bodies.is_empty()
            && let Some(entity) = world.store.entities().get(id)
        {
            world.index.bodies.note(entity);
        }
        // A prefab may have become an obstacle, which never moves.
        if matches!(moment, Moment::Reloaded { .. }) {
            for id in Vec::from_iter(world.entities_with::<Flying>().chain(world.entities_with::<Attached>())) {
                if world.entity(id).and_then(|entity| world.obstacle(entity)).is_some() {
                    world.set::<Flying>(id, None);
                    world.set::<Attached>(id, None);
                }
            }
        }
    }

    fn describe(&self, world: &World, entity: &Entity, out: &mut Components) {
        if let Some(flight) = flight(world, entity, world.tick().saturating_sub(1)) {
            out.push(flight);
        }
        if let Some(&Dashing { step, ticks }) = entity.get().filter(|_| !world.is_paused()) {
            out.push(Dash { step, ticks: ticks as u16 });
        }
        if let Some(&Turned(facing)) = entity.get() {
            out.push(Facing(facing));
        }
        if let Some(&Attached { to, offset }) = entity.get() {
            out.push(Attachment { to, offset });
        }
    }

    fn describe_to_player(&self, _: &World, player: &Entity, _: &mut Ranges, out: &mut Components) {
        let Some(Recovery { ready_at, launched }) = player.get() else { return };
        out.push(Cooldowns(ready_at.iter().map(|(action, time)| (action.clone(), *time)).collect()));
        if let Some(id) = launched {
            out.push(Launched(*id));
        }
    }

    fn check(&self, world: &World) -> Result<(), String> {
        let flights = world.entities_with::<Flying>().filter_map(|id| Some(world.get::<Flying>(id)?.step));
        let dashes = world.entities_with::<Dashing>().filter_map(|id| Some(world.get::<Dashing>(id)?.step));
        let is_too_wide = |area: &Area| {
            area.corners.iter().map(|corner| corner.length()).chain(area.radius).any(|reach| reach > AREA_REACH_MAX)
        };
        let mut areas = world.entities_with::<Area>().filter_map(|id| world.get(id));
        // Rounding can add a little to the longest step.
        if flights.chain(dashes).any(|step| step.length() > 2 * STEP_MAX) || areas.any(is_too_wide) {
            return Err("a body is impossibly fast or wide".into());
        }
        Ok(())
    }

    fn carry_over(&self, _: &World, entity: &mut Entity, from: u64, to: u64) {
        let Some(Recovery { ready_at, launched }) = entity.get_mut() else { return };
        ready_at.values_mut().for_each(|time| *time = time.saturating_sub(from).saturating_add(to));
        *launched = None;
    }
}

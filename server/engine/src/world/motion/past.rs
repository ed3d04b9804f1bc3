//! Where things have lately been, by which an action is judged as its player saw it. It is no part of the state: what
//! comes of it enters the journal with the action.

use std::collections::VecDeque;

use coldflame_protocol::{EntityId, Placement, Position, TICKS_PER_SECOND};

use super::parts::Dashing;
use crate::limits::REWIND_SECONDS_MAX;
use crate::world::World;

/// Each change of course, as its tick and the entity's placement at the end of the tick before.
#[derive(Debug, Default)]
pub(crate) struct Past(VecDeque<(u64, EntityId, Placement)>);

impl Past {
    #[inline]
    pub(super) fn note(&mut self, tick: u64, id: EntityId, before: Placement) {
        let oldest = tick.saturating_sub(REWIND_SECONDS_MAX as u64 * u64::from(TICKS_PER_SECOND));
        while self.0.pop_front_if(|(tick, ..)| *tick < oldest).is_some() {}
        self.0.push_back((tick, id, before));
    }
}

/// Where the entity was at the end of a recent tick.
pub(crate) fn position_at(world: &World, id: EntityId, tick: u64) -> Option<Position> {
    let entity = world.entity(id)?;
    let (changes, now) = (&world.past.0, (world.tick(), id, world.placement(entity)));
    let mut since = changes.range(changes.partition_point(|(changed_at, ..)| *changed_at <= tick)..);
    // Until its next change of course it went straight on, so its steps can be taken back.
    let &(changed_at, _, Placement { position, speed, heading }) =
        since.find(|(_, each, _)| *each == id).unwrap_or(&now);
    let ((x, z), steps) =
        (heading.map_or((0, 0), |way| way.step(speed.into())), changed_at.saturating_sub(tick + 1) as i64);
    Some(position.offset(-x * steps, -z * steps, world.edge(entity.zone)))
}

/// The most ticks by which an action is judged in the past.
pub(crate) fn rewind_ticks(world: &World) -> u32 {
    (world.catalog().engine.rewind_seconds.get() * TICKS_PER_SECOND).div_ceil(1000)
}

/// Where a screen that is so many ticks behind shows the entity, if that is elsewhere and it has not teleported since.
pub(crate) fn seen_at(world: &World, id: EntityId, lag_ticks: u32) -> Option<Position> {
    let (entity, then) =
        world.entity(id).zip(position_at(world, id, world.tick().saturating_sub(1 + u64::from(lag_ticks))))?;
    let dash = entity.get::<Dashing>().map_or(0, |dash| dash.step.length());
    // A tick's walk can be a little over a step.
    let could_go = u32::from(world.step(entity)).max(dash) * rewind_ticks(world) * 9 / 8;
    (then != entity.position && then.is_within(could_go, entity.position)).then_some(then)
}

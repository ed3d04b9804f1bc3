//! Aimless walking, asleep or awake. It is the load in the benchmarks' worlds, and no brain.

use coldflame_protocol::EntityId;
use serde::Serialize;

use super::{Part, Timer, movement};
use crate::World;
use crate::content::Prefab;
use crate::save::saved;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Drift {}

saved!(Drift {});

impl Part for Drift {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.drift.map(|_| Self {})
    }

    fn on_spawn(world: &mut World, id: EntityId) {
        turn(world, id);
    }
}

pub(super) fn turn(world: &mut World, id: EntityId) {
    let drift = world.prefab_of(id).and_then(|prefab| prefab.drift);
    let mean_ticks = drift.map_or(coldflame_protocol::TICKS_PER_SECOND.into(), |drift| drift.seconds.ticks());
    let random = &mut world.state.random;
    let (heading, ticks) = (drift.map(|_| random.heading()), 1 + random.below(2 * mean_ticks - 1));
    movement::steer(world, id, heading);
    world.add_timer(id, Timer::Drift, ticks);
}

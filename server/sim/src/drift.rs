//! Aimless walking, asleep or awake. It is the load in the benchmarks' worlds, and no brain.

use coldflame_engine::content::{Checking, Key, Mistake, Prefab, Seconds, Table};
use coldflame_engine::{Entity, Journey, Mechanic, Moment, Rule, Timer, World, motion, numbered};
use coldflame_protocol::{EntityId, TICKS_PER_SECOND};
use serde::{Deserialize, Serialize};

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("drift")
        .key::<DriftKey>(Table::Prefab, "drift")
        .typed::<Drifter>("drift", Journey::Kept)
        .typed_timer(TURN)
        .rule(&Drift)
}

/// The prefab's key: how long it walks one way, on average.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct DriftKey {
    seconds: Seconds,
}

impl Key for DriftKey {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        checking.require_no_player()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Drifter {}

numbered!(Drifter = 18 {});

const TURN: Timer = Timer::new(18, "drift", turn).travelling();

#[derive(Debug)]
struct Drift;

impl Rule for Drift {
    fn equip(&self, _: &World, prefab: &Prefab, entity: &mut Entity) {
        entity.set(prefab.get::<DriftKey>().map(|_| Drifter {}));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        if matches!(moment, Moment::Spawned) && world.get::<Drifter>(id).is_some() {
            turn(world, id);
        }
    }
}

fn turn(world: &mut World, id: EntityId) {
    let mean_ticks = world.key::<DriftKey>(id).map(|key| key.seconds.ticks());
    let heading = mean_ticks.map(|_| world.random().heading());
    let ticks = 1 + world.random().below(2 * mean_ticks.unwrap_or(TICKS_PER_SECOND.into()) - 1);
    motion::steer(world, id, heading);
    world.add_timer(id, TURN, ticks);
}

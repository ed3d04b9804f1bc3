//! A torch's flame: an entity of its own that gives light, and smokes once it is out.

use coldflame_protocol::component::Light;
use coldflame_protocol::{Components, EntityId, Position, RemovalCause, UNIT};
use serde::Serialize;

use super::torch::Torch;
use super::{Part, Timer};
use crate::content::{Prefab, Rules};
use crate::limits::LIGHT_RADIUS_MAX;
use crate::save::saved;
use crate::{Entity, World};

const BRIGHTEST_LEVEL: u8 = 3;

/// A flame that is burning.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Flame {
    level: u8,
}

saved!(Flame { 1: level });

impl Part for Flame {
    fn describe(&self, _: &Entity, _: &Prefab, _: &Rules, out: &mut Components) {
        out.push(Light { radius: light_radius(self.level), intensity: 25, falloff: 50, colour: [180, 240, 255] });
    }

    fn on_remove(&self, world: &mut World, entity: &Entity) {
        if let Some(torch) = entity.parent.and_then(|torch| world.part_mut::<Torch>(torch)) {
            torch.flame = None;
        }
    }
}

fn light_radius(level: u8) -> u32 {
    (u32::from(level) + 1) * UNIT as u32
}

/// Makes a new flame on the torch.
pub(crate) fn make(world: &mut World, torch: EntityId) -> Option<EntityId> {
    let entity = world.entity(torch)?;
    let prefab = world.prefab_named(world.prefab(entity).torch.as_ref()?.flame.get_ref())?;
    Some(world.spawn_child(torch, prefab, entity.position))
}

pub(crate) fn burn(world: &mut World, id: EntityId, level: u8) {
    world.set_part(id, Some(Flame { level }));
}

pub(crate) fn put_out(world: &mut World, id: EntityId) {
    world.set_part::<Flame>(id, None);
    world.set_tag(id, "smoking", true);
    world.add_timer(id, Timer::SmokeEnds, world.rules().torch.smoke_seconds.ticks());
}

pub(super) fn stop_smoking(world: &mut World, id: EntityId) {
    world.remove(id, RemovalCause::Removed);
}

impl World {
    /// Whether a flame, or a light that a mechanic has set, reaches the point.
    pub fn is_lit(&self, point: Position) -> bool {
        let radius = |entity: &Entity| {
            let flame = entity.parts.flame.as_ref().map(|flame| light_radius(flame.level));
            flame.or_else(|| Some(entity.extras.as_ref()?.light?.radius))
        };
        let reach = if self.registry.is_empty() { light_radius(BRIGHTEST_LEVEL) } else { LIGHT_RADIUS_MAX };
        let mut nearby = self.entities_within(reach, point);
        nearby.any(|entity| radius(entity).is_some_and(|radius| point.is_within(radius, entity.position)))
    }
}

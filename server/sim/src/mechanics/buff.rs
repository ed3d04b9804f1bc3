//! The coach's buff, which doubles damage for a while and never stacks.

use coldflame_protocol::{Components, EntityId, component};
use serde::Serialize;

use super::{Part, Timer};
use crate::content::{Prefab, Rules};
use crate::save::saved;
use crate::{Entity, World};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Buff {}

saved!(Buff {});

impl Part for Buff {
    fn describe(&self, entity: &Entity, _: &Prefab, rules: &Rules, out: &mut Components) {
        out.push(component::Buff { name: "wolfgang_coach_buff", damage_multiplier: damage_multiplier(entity, rules) });
    }
}

pub(crate) fn give(world: &mut World, id: EntityId) {
    world.set_part(id, Some(Buff {}));
    world.restart_timer(id, Timer::BuffEnds, world.rules().coach.buff_seconds.ticks());
}

pub(super) fn end(world: &mut World, id: EntityId) {
    world.set_part::<Buff>(id, None);
}

/// In thousandths.
pub(crate) fn damage_multiplier(entity: &Entity, rules: &Rules) -> u32 {
    if entity.parts.buff.is_some() { rules.coach.buff_multiplier.get() } else { 1000 }
}

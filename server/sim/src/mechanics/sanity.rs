//! Sanity, and how dusk, darkness and corpses wear it down.

use coldflame_protocol::component::Phase;
use coldflame_protocol::{EntityId, TICKS_PER_SECOND, UNIT};
use serde::Serialize;

use super::{Part, Timer, combat};
use crate::content::Prefab;
use crate::save::saved;
use crate::text::Thousandths;
use crate::{Entity, World};

/// Sanity counts sixtieths of a thousandth of a point, so that a second's share of a rate per minute is exact.
const PER_THOUSANDTH: u32 = 60;

/// A corpse does its worst up to this distance, and less and less from there to the rules' radius.
const NEXT_TO_CORPSE: u64 = UNIT as u64;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Sanity {
    amount: u32,
}

saved!(Sanity { 1: amount });

impl Sanity {
    pub(crate) fn thousandths(&self) -> u32 {
        self.amount / PER_THOUSANDTH
    }
}

impl Part for Sanity {
    fn create(prefab: &Prefab, world: &World) -> Option<Self> {
        prefab.player.then(|| Self { amount: full(world) })
    }
}

fn full(world: &World) -> u32 {
    world.rules().sanity.max.get() * PER_THOUSANDTH
}

pub(crate) fn set(world: &mut World, id: EntityId, thousandths: u32) -> Result<(), String> {
    let max = world.rules().sanity.max.get();
    if thousandths > max {
        return Err(format!("sanity goes from 0 to {}", Thousandths(max.into())));
    }
    world.set_part(id, Some(Sanity { amount: thousandths * PER_THOUSANDTH }));
    Ok(())
}

pub(crate) fn gain(world: &mut World, id: EntityId, thousandths: u32) {
    let full = full(world);
    if let Some(sanity) = world.part_mut::<Sanity>(id) {
        sanity.amount = sanity.amount.saturating_add(thousandths.saturating_mul(PER_THOUSANDTH)).min(full);
    }
}

pub(crate) fn is_under(world: &World, player: &Entity, percent: u32) -> bool {
    let threshold = u64::from(full(world)) * u64::from(percent);
    player.parts.sanity.as_ref().is_some_and(|sanity| u64::from(sanity.amount) * 100 < threshold)
}

pub(crate) fn start_draining(world: &mut World, id: EntityId) {
    if world.is_living() {
        world.add_timer(id, Timer::SanityDrain, TICKS_PER_SECOND.into());
    }
}

/// Takes one second's loss.
pub(super) fn drain(world: &mut World, id: EntityId) {
    let player = world.entity(id).filter(|player| combat::is_alive(player));
    let loss = player.map_or(0, |player| loss_to_darkness(world, player) + loss_to_corpses(world, player));
    if loss > 0
        && let Some(sanity) = world.part_mut::<Sanity>(id)
    {
        sanity.amount = sanity.amount.saturating_sub(loss);
    }
    start_draining(world, id);
}

/// In thousandths a minute.
fn loss_to_darkness(world: &World, player: &Entity) -> u32 {
    let rules = &world.rules().sanity;
    match world.clock().phase(world.tick()) {
        Phase::Dusk => rules.dusk_per_minute.get(),
        Phase::Night if world.is_lit(player.position) => rules.lit_night_per_minute.get(),
        Phase::Night => rules.dark_per_minute.get(),
        _ => 0,
    }
}

/// In thousandths a minute. Only the nearest corpse counts.
fn loss_to_corpses(world: &World, player: &Entity) -> u32 {
    let rules = &world.rules().sanity;
    let corpses =
        world.entities_within(rules.corpse_radius.get(), player.position).filter(|e| e.parts.corpse.is_some());
    let (worst, radius) = (rules.corpse_per_minute.get(), u64::from(rules.corpse_radius.get()));
    match corpses.map(|corpse| corpse.position.distance_squared(player.position)).min().map(u64::isqrt) {
        None => 0,
        Some(distance) if distance <= NEXT_TO_CORPSE => worst,
        Some(distance) => (u64::from(worst) * (radius - distance) / (radius - NEXT_TO_CORPSE)) as u32,
    }
}

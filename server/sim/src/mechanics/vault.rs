//! The vault puzzle: 3 × 3 torches, where using one also toggles its neighbours, to be got all on.
//!
//! A puzzle is set by starting from the solution and making moves. A move made twice undoes itself, and moves commute,
//! so every state that players can reach can be solved.

use coldflame_protocol::{EntityId, Event, TorchMode, UNIT};
use serde::Serialize;

use super::torch::{self, Torch};
use super::{Part, Timer, combat, sanity, switch};
use crate::content::Prefab;
use crate::save::saved;
use crate::{Entity, World};

const SIDE: usize = 3;
const TORCHES: usize = SIDE * SIDE;
const SPACING: i64 = 6 * UNIT as i64;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Vault {
    /// Row by row.
    torches: Vec<EntityId>,
}

saved!(Vault { 1: torches });

impl Part for Vault {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.vault.is_some().then(Self::default)
    }

    fn on_spawn(world: &mut World, id: EntityId) {
        let Some(vault) = world.entity(id) else { return };
        let kind = world.prefab(vault).vault.as_ref().and_then(|vault| world.prefab_named(vault.torch.get_ref()));
        let (Some(kind), centre, edge) = (kind, vault.position, world.edge()) else { return };
        let offset = |index: usize| (index as i64 - 1) * SPACING;
        let place = |place: usize| centre.offset(offset(place % SIDE), offset(place / SIDE), edge);
        let torches = (0..TORCHES).map(|index| world.spawn_child(id, kind, place(index))).collect();
        world.set_part(id, Some(Self { torches }));
        set_anew(world, id);
    }
}

fn neighbours(place: usize) -> impl Iterator<Item = usize> {
    let steps = move |other: usize| (other % SIDE).abs_diff(place % SIDE) + (other / SIDE).abs_diff(place / SIDE);
    (0..TORCHES).filter(move |other| steps(*other) == 1)
}

/// The vault that the torch belongs to, and its torches.
fn around(world: &World, torch: EntityId) -> Option<(EntityId, Vec<EntityId>)> {
    let vault = world.entity(torch)?.parent?;
    Some((vault, world.part::<Vault>(vault)?.torches.clone()))
}

/// A player has used the torch.
pub(crate) fn spread(world: &mut World, used: EntityId) {
    if world.part::<Torch>(used).is_some_and(|torch| torch.mode == TorchMode::Normal)
        && let Some((_, torches)) = around(world, used)
        && let Some(place) = torches.iter().position(|torch| *torch == used)
    {
        neighbours(place).filter_map(|place| torches.get(place)).for_each(|neighbour| torch::toggle(world, *neighbour));
        judge(world, used);
    }
}

/// The torch has changed, which may have solved its vault.
pub(crate) fn judge(world: &mut World, changed: EntityId) {
    let Some((id, torches)) = around(world, changed) else { return };
    let is_solved_already = world.timer_ticks_left(id, Timer::VaultReset).is_some();
    if is_solved_already || !torches.iter().all(|torch| switch::is_on(world, *torch)) {
        return;
    }
    let (rules, Some(centre)) = (world.rules().vault, world.entity(id).map(Entity::position)) else { return };
    let inside = world
        .players()
        .filter(|player| combat::is_alive(player) && player.position.is_within(rules.radius.get(), centre));
    for player in inside.map(Entity::id).collect::<Vec<_>>() {
        sanity::gain(world, player, u32::MAX);
    }
    world.set_tag(id, "solved", true);
    world.emit(id, Event::Sound("vault_solved".into()));
    world.add_timer(id, Timer::VaultReset, rules.reset_seconds.ticks());
    world.record("vault", world.calls.actor, id, |_| "solved".into());
    world.queue("solved", id);
}

pub(super) fn set_anew(world: &mut World, id: EntityId) {
    let random = &mut world.state.random;
    let stuck = random.below(TORCHES as u64) as usize;
    let broken = (stuck + 1 + random.below(TORCHES as u64 - 1) as usize) % TORCHES;
    let normal: Vec<usize> = (0..TORCHES).filter(|place| ![stuck, broken].contains(place)).collect();
    let mut on = [true; TORCHES];
    let make_move = |on: &mut [bool; TORCHES], place: usize| {
        neighbours(place).chain([place]).filter(|place| *place != stuck).for_each(|place| on[place] ^= true);
    };
    normal.iter().filter(|_| random.below(2) == 1).for_each(|place| make_move(&mut on, *place));
    if on == [true; TORCHES] {
        make_move(&mut on, normal[0]);
    }
    let torches = world.part::<Vault>(id).map(|vault| vault.torches.clone()).unwrap_or_default();
    for (place, (torch, on)) in torches.into_iter().zip(on).enumerate() {
        let mode = match place {
            _ if place == stuck => TorchMode::StuckOn,
            _ if place == broken => TorchMode::Broken,
            _ => TorchMode::Normal,
        };
        torch::arrange(world, torch, mode, on);
    }
    world.set_tag(id, "solved", false);
}

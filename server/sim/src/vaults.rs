//! The vault puzzle: 3 × 3 torches, where using one also toggles its neighbours, to be got all on.
//!
//! A puzzle is set by starting from the solution and making moves. A move made twice undoes itself, and moves commute,
//! so every state that players can reach can be solved.

use coldflame_engine::content::{Checking, Decimal, Key, Mistake, Name, Prefab, Reach, Seconds, Table};
use coldflame_engine::{Entity, EventType, Journey, Mechanic, Moment, Rule, Timer, World, numbered, numbers};
use coldflame_protocol::{EntityId, Event, Refusal, TorchMode, UNIT};
use serde::{Deserialize, Serialize};

use crate::{fighting, sanity, torches};

const SIDE: usize = 3;
const TORCHES: usize = SIDE * SIDE;
const SPACING: i64 = 6 * UNIT as i64;

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("vaults")
        .numbers::<Numbers>()
        .key::<VaultKey>(Table::Prefab, "vault")
        .typed::<Vault>("vault", Journey::Dropped)
        .typed_timer(RESET)
        .event(EventType::told("solved", "vault", "a vault has been solved"))
        .records(&["vault"])
        .rule(&Vaults)
}

numbers!(Numbers {
    vault.radius: Reach = Decimal::whole(15),
    vault.reset_seconds: Seconds = Decimal::whole(60),
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct VaultKey {
    torch: Name,
}

impl Key for VaultKey {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        torches::require_fixed(checking)?;
        torches::require_torch(&checking.named(&self.torch)?)
    }

    fn tag(&self, _: &Prefab) -> Option<&'static str> {
        Some("vault")
    }

    fn makes(&self) -> Option<(&Name, usize)> {
        Some((&self.torch, TORCHES))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
struct Vault {
    /// Row by row.
    torches: Vec<EntityId>,
}

numbered!(Vault = 15 { 1: torches });

const RESET: Timer = Timer::new(16, "vault reset", set_anew);

#[derive(Debug)]
struct Vaults;

impl Rule for Vaults {
    fn equip(&self, _: &World, prefab: &Prefab, entity: &mut Entity) {
        entity.set(prefab.get::<VaultKey>().map(|_| Vault::default()));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        if matches!(moment, Moment::Spawned) {
            build(world, id);
        }
    }

    fn hindrance(&self, entity: &Entity) -> Option<Refusal> {
        entity.has::<Vault>().then_some(Refusal::WrongKind)
    }
}

fn build(world: &mut World, id: EntityId) {
    let kind = world.key::<VaultKey>(id).and_then(|vault| world.prefab_named(vault.torch.get_ref()));
    let (Some(kind), Some(centre)) = (kind, world.entity(id).map(Entity::location)) else { return };
    let edge = world.edge(centre.zone);
    let offset = |index: usize| (index as i64 - 1) * SPACING;
    let place = |place: usize| centre.offset(offset(place % SIDE), offset(place / SIDE), edge);
    let torches = (0..TORCHES).map(|index| world.spawn_child(id, kind, place(index))).collect();
    world.set(id, Some(Vault { torches }));
    set_anew(world, id);
}

fn neighbours(place: usize) -> impl Iterator<Item = usize> {
    let steps = move |other: usize| (other % SIDE).abs_diff(place % SIDE) + (other / SIDE).abs_diff(place / SIDE);
    (0..TORCHES).filter(move |other| steps(*other) == 1)
}

/// The vault that the torch belongs to, and its torches.
fn around(world: &World, torch: EntityId) -> Option<(EntityId, Vec<EntityId>)> {
    let vault = world.entity(torch)?.parent()?;
    Some((vault, world.get::<Vault>(vault)?.torches.clone()))
}

/// A player has used the torch.
pub(crate) fn spread(world: &mut World, used: EntityId) {
    if world.entity(used).and_then(torches::state).is_some_and(|torch| torch.mode == TorchMode::Normal)
        && let Some((_, torches)) = around(world, used)
        && let Some(place) = torches.iter().position(|torch| *torch == used)
    {
        neighbours(place)
            .filter_map(|place| torches.get(place))
            .for_each(|neighbour| torches::toggle(world, *neighbour));
        judge(world, used);
    }
}

/// The torch has changed, which may have solved its vault.
pub(crate) fn judge(world: &mut World, changed: EntityId) {
    let Some((id, torches)) = around(world, changed) else { return };
    let is_solved_already = world.ticks_left(id, RESET).is_some();
    if is_solved_already || !torches.iter().all(|torch| torches::is_on(world, *torch)) {
        return;
    }
    let (rules, Some(centre)) = (world.numbers::<Numbers>(), world.entity(id).map(Entity::location)) else { return };
    let inside = world
        .players()
        .filter(|player| !fighting::is_dead(player) && player.location().is_within(rules.radius.get(), centre));
    for player in inside.map(Entity::id).collect::<Vec<_>>() {
        sanity::gain(world, player, u32::MAX);
    }
    world.set_tag(id, "solved", true);
    world.emit(id, Event::Sound("vault_solved".into()));
    world.add_timer(id, RESET, rules.reset_seconds.ticks());
    world.record("vault", world.actor(), id, |_| "solved".into());
    world.queue("solved", id);
}

fn set_anew(world: &mut World, id: EntityId) {
    let random = world.random();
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
    let torches = world.get::<Vault>(id).map(|vault| vault.torches.clone()).unwrap_or_default();
    for (place, (torch, on)) in torches.into_iter().zip(on).enumerate() {
        let mode = match place {
            _ if place == stuck => TorchMode::StuckOn,
            _ if place == broken => TorchMode::Broken,
            _ => TorchMode::Normal,
        };
        torches::arrange(world, torch, mode, on);
    }
    world.set_tag(id, "solved", false);
}

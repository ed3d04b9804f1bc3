//! Solving a vault from what can be seen of it.

use coldflame_protocol::component::{Parent, Torch};
use coldflame_protocol::{Entity, Position, TorchMode};

use super::sight::Sight;

const TORCHES: usize = 9;

/// Neighbours are 6 units apart, and the corners of a square 8.5.
const NEIGHBOUR_DISTANCE: u32 = 7000;

/// The torches that must still be used, in any order. `None` if not all are in view, or nothing would light them all.
///
/// Every bot picks the same shortest solution, and using one of its torches leaves the rest of it. So bots that share
/// a vault help each other, and a torch's cooldown keeps two from using it at once.
pub(super) fn torches_to_use<'a>(sight: &Sight<'a>, vault: &Entity) -> Option<Vec<&'a Entity>> {
    let belongs = |entity: &&Entity| entity.components.get() == Some(Parent(vault.id));
    let (entities, torches): (Vec<_>, Vec<_>) = (sight.replica.entities().filter(belongs))
        .filter_map(|entity| Some((entity, (sight.position(entity), entity.components.get()?))))
        .unzip();
    let solution = solve(torches.as_slice().try_into().ok()?)?;
    Some(members(solution).map(|index| entities[index]).collect())
}

/// Sets of torches are bits. There are only 512 of them, so trying each is the plainest way.
fn solve(torches: &[(Position, Torch); TORCHES]) -> Option<u16> {
    let set = |belongs: &dyn Fn(Position, Torch) -> bool| {
        (0..).zip(torches).map(|(index, &(at, torch))| u16::from(belongs(at, torch)) << index).sum::<u16>()
    };
    let usable = set(&|_, torch| torch.mode == TorchMode::Normal);
    let unlit = set(&|_, torch| !torch.on && torch.mode != TorchMode::StuckOn);
    let toggled = torches.map(|(used, _)| {
        set(&|at, torch| {
            at.is_within(NEIGHBOUR_DISTANCE, used) && matches!(torch.mode, TorchMode::Normal | TorchMode::Broken)
        })
    });
    let lights_all = |uses: &u16| members(*uses).fold(0, |all, index| all ^ toggled[index]) == unlit;
    (0..1 << TORCHES).filter(|uses| uses & !usable == 0).filter(lights_all).min_by_key(|uses| uses.count_ones())
}

fn members(set: u16) -> impl Iterator<Item = usize> {
    (0..TORCHES).filter(move |index| set >> index & 1 == 1)
}

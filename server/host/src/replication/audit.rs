//! Checksums of views. They are taken from the world itself, never from what was sent, so they catch any mistake in
//! between.

use coldflame_engine::{Cell, Entity, World};
use coldflame_protocol::frame::Record;
use coldflame_protocol::limits::CHECKSUM_TICKS;
use coldflame_protocol::{Checksum, Components, EntityId, Position, PrivateHasher, UNIT};
use rustc_hash::FxHashMap;

use super::common::ZoneCache;

/// The world is checked in strips, each on a tick of its own, so that no tick hashes all of it and yet neighbours
/// share their cells' hashes. Narrower strips would hash too many cells twice.
const STRIP_WIDTH: i32 = 256 * UNIT;
const TICKS_BETWEEN_STRIPS: i64 = 7;

/// When to check a player who is at `position` again: within a second, along with the rest of its strip.
pub(super) fn next_due(tick: u64, position: Position) -> u64 {
    let strip = i64::from(position.z.div_euclid(STRIP_WIDTH));
    let turn = (strip * TICKS_BETWEEN_STRIPS).rem_euclid(CHECKSUM_TICKS as i64) as u64;
    tick + CHECKSUM_TICKS - (tick + turn) % CHECKSUM_TICKS
}

#[derive(Default)]
pub(super) struct Audit {
    /// Each cell is hashed once in a tick, however many see it.
    cells: FxHashMap<Cell, Checksum>,
    /// Likewise the world's own fields, and each zone's.
    private: Option<PrivateHasher>,
    zones: ZoneCache,
    components: Components,
    bytes: Vec<u8>,
}

impl Audit {
    pub(super) fn start_tick(&mut self) {
        self.cells.clear();
        self.private = None;
        self.zones.0.clear();
    }

    pub(super) fn checksum(
        &mut self,
        world: &World,
        player: &Entity,
        withheld: impl Iterator<Item = EntityId>,
    ) -> Checksum {
        let Self { cells, private, zones, components, bytes } = self;
        zones.own_components(world, player, components);
        let mut sum = private.get_or_insert_with(|| PrivateHasher::new(world.common_components())).hash(components);
        let mut hash = |entity: &Entity| {
            world.public_components(entity, components);
            let (id, prefab, placement) = (entity.id(), entity.prefab(), world.placement(entity));
            Checksum::of(&Record::Enter { id, prefab, placement, components: components.as_bytes() }, bytes)
        };
        for cell in player.view().into_iter().flat_map(|view| view.cells()) {
            sum += *cells.entry(cell).or_insert_with(|| world.entities_in(cell).map(&mut hash).sum());
        }
        Checksum(sum.0.wrapping_sub(withheld.filter_map(|id| world.entity(id)).map(hash).sum::<Checksum>().0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_are_checked_on_different_ticks_and_nobody_waits_over_a_second() {
        let due = |tick, z: i32| next_due(tick, Position { x: 0, z: z * UNIT });
        assert_eq!([-500, -1, 0, 255, 256].map(|z| due(60, z)), [74, 67, 90, 90, 83]);
        for (tick, z) in (0..60).flat_map(|tick| (-9000..9000).step_by(100).map(move |z| (tick, z))) {
            assert!((tick + 1..=tick + 30).contains(&due(tick, z)));
            assert_eq!(due(due(tick, z), z), due(tick, z) + 30);
        }
    }
}

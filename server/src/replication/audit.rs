//! Checksums of views. They are taken from the world itself, never from what was sent, so they catch any mistake in
//! between.

use coldflame_protocol::frame::Record;
use coldflame_protocol::{Checksum, Components};
use coldflame_sim::{Cell, Entity, World};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Audit {
    /// Each cell is hashed once in a tick, however many see it.
    cells: FxHashMap<Cell, Checksum>,
    components: Components,
    bytes: Vec<u8>,
}

impl Audit {
    pub(super) fn start_tick(&mut self) {
        self.cells.clear();
    }

    pub(super) fn checksum(&mut self, world: &World, player: &Entity) -> Checksum {
        let Self { cells, components, bytes } = self;
        world.private_components(player, components);
        let mut sum = Checksum::of(&Record::Private { components: components.as_bytes() }, bytes);
        let mut hash = |entity: &Entity| {
            world.public_components(entity, components);
            let (id, prefab, placement) = (entity.id(), entity.prefab(), world.placement(entity));
            Checksum::of(&Record::Enter { id, prefab, placement, components: components.as_bytes() }, bytes)
        };
        for cell in player.view().into_iter().flat_map(|view| view.cells()) {
            sum += *cells.entry(cell).or_insert_with(|| world.entities_in(cell).map(&mut hash).sum());
        }
        sum
    }
}

//! What one client has been told, and the frame that is being made for it.

use coldflame_protocol::frame::{FrameBuilder, Record, Table};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Components, EntityId};
use coldflame_sim::{View, World};

use super::Outbox;

pub(super) struct Viewer {
    pub(super) player: EntityId,
    /// The cells that it is subscribed to.
    pub(super) view: View,
    /// Its client reads the schema, patches and reasons.
    pub(super) reads_schema: bool,
    pub(super) frame: FrameBuilder,
    pub(super) outbox: Outbox,
    /// The tick of its next checksum. A fresh view has one at once.
    pub(super) checksum_due: u64,
    private: Components,
    /// How many names of prefabs and of tags it knows.
    names_known: [usize; 2],
}

impl Viewer {
    pub(super) fn new(player: EntityId, features: Features, first_frame: u64) -> Self {
        Self::knowing_nothing(player, features.contains(Features::SCHEMA), Outbox::new(first_frame))
    }

    pub(super) fn start_afresh(&mut self, player: EntityId) {
        *self = Self::knowing_nothing(player, self.reads_schema, self.outbox.next_epoch());
    }

    fn knowing_nothing(player: EntityId, reads_schema: bool, outbox: Outbox) -> Self {
        let (view, frame, private, names_known) = Default::default();
        Self { player, view, reads_schema, frame, outbox, checksum_due: 0, private, names_known }
    }

    pub(super) fn update_private(&mut self, world: &World, scratch: &mut Components, patch: &mut Vec<u8>) {
        let Some(player) = world.entity(self.player) else { return };
        world.private_components(player, scratch);
        if *scratch == self.private {
            return;
        }
        if self.reads_schema && !self.outbox.is_fresh() {
            self.private.patch_to(scratch, patch);
            self.frame.push(&Record::PrivatePatch { patch });
        } else {
            self.frame.push(&Record::Private { components: scratch.as_bytes() });
        }
        self.private = scratch.clone();
    }

    pub(super) fn update_names(&mut self, world: &World) {
        let tables = [(Table::Prefab, world.prefab_names()), (Table::Tag, world.tag_names())];
        for ((table, names), known) in tables.into_iter().zip(&mut self.names_known) {
            names.iter().skip(*known).for_each(|name| self.frame.push(&Record::Name { table, name }));
            *known = names.len();
        }
    }
}

//! What many clients' private states have in common, and so is encoded once for them all.

use coldflame_engine::{Entity, World, ZoneId};
use coldflame_protocol::{Components, Splice};
use rustc_hash::FxHashMap;

/// The components of the zones that have been asked for. Its owner forgets those that may have changed.
#[derive(Default)]
pub(super) struct ZoneCache(pub(super) FxHashMap<ZoneId, Components>);

impl ZoneCache {
    /// As [`World::own_components`].
    pub(super) fn own_components(&mut self, world: &World, player: &Entity, out: &mut Components) {
        let of_zone = self.0.entry(player.zone()).or_insert_with(|| world.zone_components(player.zone()));
        world.own_components_with(player, of_zone, out);
    }
}

/// The world's own fields, with which every client's private state begins.
#[derive(Default)]
pub(super) struct Common {
    pub(super) components: Components,
    /// Set in a tick that has changed them: what they were, and the splice from that.
    change: Option<(Components, Splice)>,
}

impl Common {
    /// Starts a tick.
    pub(super) fn update(&mut self, world: &World, may_have_changed: bool) {
        self.change = None;
        if may_have_changed {
            let before = std::mem::replace(&mut self.components, world.common_components());
            if before != self.components {
                let splice = Splice::default().then(&before, &self.components);
                self.change = Some((before, splice));
            }
        }
    }

    pub(super) fn has_changed(&self) -> bool {
        self.change.is_some()
    }

    /// As they were before this tick.
    pub(super) fn before(&self) -> &Components {
        self.change.as_ref().map_or(&self.components, |(before, _)| before)
    }

    /// How each client's splice of this tick begins.
    pub(super) fn splice(&self) -> Splice {
        match &self.change {
            Some((_, splice)) => splice.clone(),
            None => Splice::default().then_same(&self.components),
        }
    }
}

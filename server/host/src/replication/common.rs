//! The world's own fields, with which every client's private state begins. They are encoded and compared once for all.

use coldflame_engine::World;
use coldflame_protocol::{Components, Splice};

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

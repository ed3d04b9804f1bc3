//! A replica from its player's point of view.

use coldflame_protocol::component::{Health, Leader, Parent, Ranges, Torch};
use coldflame_protocol::{Entity, Position, Replica, TorchMode};

/// The most health, in thousandths, that a bot takes on without a band behind it.
const FAIR_FIGHT_HEALTH: u32 = 500_000;

pub(super) struct Sight<'a> {
    pub(super) replica: &'a Replica,
    pub(super) tick: u64,
    pub(super) me: &'a Entity,
    pub(super) here: Position,
}

impl<'a> Sight<'a> {
    /// `None` while there is no player to look through.
    pub(super) fn new(replica: &'a Replica, tick: u64) -> Option<Self> {
        let me = replica.player().filter(|me| !replica.has_tag(me, "dead"))?;
        Some(Self { replica, tick, me, here: me.motion.at(tick).position })
    }

    pub(super) fn position(&self, entity: &Entity) -> Position {
        entity.motion.at(self.tick).position
    }

    pub(super) fn ranges(&self) -> Ranges {
        self.replica.private().get().unwrap_or(Ranges { interact: 0, attack: 0, coach: 0 })
    }

    pub(super) fn nearest(&self, wanted: impl Fn(&Entity) -> bool) -> Option<&'a Entity> {
        let candidates = self.replica.entities().filter(|entity| wanted(entity));
        candidates.min_by_key(|entity| self.here.distance_squared(self.position(entity)))
    }

    pub(super) fn followers(&self) -> usize {
        self.replica.entities().filter(|entity| entity.components.get() == Some(Leader(self.me.id))).count()
    }

    pub(super) fn is_prey(&self, entity: &Entity, has_band: bool) -> bool {
        let is_beatable = |health: Health| health.current > 0 && (has_band || health.current <= FAIR_FIGHT_HEALTH);
        self.replica.has_tag(entity, "hostile") && entity.components.get().is_some_and(is_beatable)
    }

    pub(super) fn is_recruit(&self, entity: &Entity) -> bool {
        self.replica.has_tag(entity, "recruitable") && entity.components.get::<Leader>().is_none()
    }

    /// A torch that can be played with, and spoils nobody's puzzle.
    pub(super) fn is_loose_torch(&self, entity: &Entity) -> bool {
        entity.components.get().is_some_and(|torch: Torch| torch.mode == TorchMode::Normal)
            && entity.components.get::<Parent>().is_none()
    }

    pub(super) fn is_open_vault(&self, entity: &Entity) -> bool {
        self.replica.has_tag(entity, "vault") && !self.replica.has_tag(entity, "solved")
    }
}

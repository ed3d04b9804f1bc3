//! A replica from its player's point of view.

use coldflame_protocol::component::{Health, Leader, Parent, Ranges, Torch};
use coldflame_protocol::interface::Offer;
use coldflame_protocol::schema::ActionSchema;
use coldflame_protocol::{Entity, EntityId, Position, Replica, TorchMode, collision};

/// About as far as a screen shows.
const AIM_DISTANCE: u32 = 20_000;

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

    /// Whether the action is offered, and its cooldown is over.
    pub(super) fn can_do(&self, action: &ActionSchema, target: Option<EntityId>) -> bool {
        self.replica.ready_tick(&action.name) <= self.tick && self.replica.offer(action, target) == Offer::Offered
    }

    /// The nearest other who is alive and in a clear line. Clients are not told who is a friend.
    pub(super) fn mark(&self) -> Option<&'a Entity> {
        self.nearest(|other| {
            let there = self.position(other);
            other.id != self.me.id
                && self.here.is_within(AIM_DISTANCE, there)
                && (self.replica.has_tag(other, "player") || self.replica.has_tag(other, "creature"))
                && !self.replica.has_tag(other, "dead")
                && self.replica.tiles().is_none_or(|tiles| collision::can_see(tiles, self.here, there))
        })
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

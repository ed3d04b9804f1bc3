//! A thing in the world.

use coldflame_protocol::{EntityId, Heading, Position, PrefabId, TagId, component};
use serde::Serialize;

use crate::View;
use crate::door::Extras;
use crate::mechanics::Parts;
use crate::mechanics::route::Route;
use crate::save::saved;
use crate::timers::Pending;

/// A thing in the world: a place, tags, and a part for each mechanic that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
// In this order, what a step touches shares a cache line with the count of the `Arc` that holds it.
#[repr(C)]
pub struct Entity {
    pub(crate) id: EntityId,
    pub(crate) prefab: PrefabId,
    pub(crate) position: Position,
    /// The way that it means to walk.
    pub(crate) heading: Option<Heading>,
    /// The way that it did walk in the last tick.
    pub(crate) stride: Option<Heading>,
    pub(crate) asleep: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) extras: Option<Box<Extras>>,
    pub(crate) label: Option<String>,
    /// Sorted.
    pub(crate) tags: Vec<TagId>,
    pub(crate) parent: Option<EntityId>,
    pub(crate) children: Vec<EntityId>,
    pub(crate) timers: Vec<Pending>,
    pub(crate) parts: Parts,
    /// Not a part, as those would keep it from being picked up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) route: Option<Box<Route>>,
}

saved!(Entity {
    1: id,
    2: prefab,
    3: position,
    4: heading,
    5: stride,
    6: asleep,
    7: label,
    8: tags,
    9: parent,
    10: children,
    11: timers,
    12: parts,
    13: extras,
    14: route,
});

impl Entity {
    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its kind; [`World::prefab_name`](crate::World::prefab_name) has the name.
    pub fn prefab(&self) -> PrefabId {
        self.prefab
    }

    /// Where it is.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The way that it means to walk, even if something holds it up.
    pub fn heading(&self) -> Option<Heading> {
        self.heading
    }

    /// Whether no player is near.
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// What commands may call it.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// What it belongs to, and goes with.
    pub fn parent(&self) -> Option<EntityId> {
        self.parent
    }

    /// What holds it. A held entity is nowhere on the ground; [`World::carrier`](crate::World::carrier) has its place.
    #[inline]
    pub fn holder(&self) -> Option<EntityId> {
        self.extras.as_ref()?.holder
    }

    /// What it holds, in the order that it was taken.
    pub fn held(&self) -> &[EntityId] {
        self.extras.as_ref().map_or(&[], |extras| &extras.held)
    }

    /// Whether it has the coach's buff.
    pub fn is_buffed(&self) -> bool {
        self.parts.buff.is_some()
    }

    /// What its brain is fighting.
    pub fn target(&self) -> Option<EntityId> {
        self.parts.brain.as_ref()?.target
    }

    /// A player's name: the one joined under, or else the label.
    pub fn player_name(&self) -> Option<&str> {
        self.parts.player.as_ref()?.account.as_deref().or(self.label())
    }

    /// The cells that a player sees.
    pub fn view(&self) -> Option<&View> {
        self.parts.sight.as_ref().map(|sight| &sight.view)
    }

    /// A player's sanity, in thousandths of a point.
    pub fn sanity(&self) -> Option<u32> {
        self.parts.sanity.as_ref().map(|sanity| sanity.thousandths())
    }

    /// A creature's or player's health, in thousandths of a point.
    pub fn health(&self) -> Option<u32> {
        self.parts.fighter.as_ref().map(|fighter| fighter.health)
    }

    /// The player that it follows, who may be away.
    pub fn leader(&self) -> Option<EntityId> {
        self.parts.follower.as_ref().map(|follower| follower.leader)
    }

    /// A torch's state.
    pub fn torch(&self) -> Option<component::Torch> {
        Some(self.parts.torch.as_ref()?.state(self.parts.switch.as_ref()?))
    }

    /// The keys of the persist sources that hold a corpse, sorted.
    pub fn corpse_sources(&self) -> Option<&[String]> {
        self.parts.corpse.as_ref().map(|corpse| &corpse.sources[..])
    }
}

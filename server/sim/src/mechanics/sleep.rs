//! Sleep: an entity is awake while its cell is in some player's view.

use coldflame_protocol::{EntityId, Position};
use serde::Serialize;

use super::{Part, Parts};
use crate::content::Prefab;
use crate::save::saved;
use crate::view::SLACK;
use crate::{Cell, View, World};

/// What a player watches. It depends on the way that the player came, so it is state.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Sight {
    /// Where the view was last worked out from.
    centre: Position,
    #[serde(skip)]
    pub(crate) view: View,
}

saved!(Sight { 1: centre, 2: view });

impl Part for Sight {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.player.then(Self::default)
    }

    fn on_spawn(world: &mut World, id: EntityId) {
        look_around(world, id);
    }
}

impl Sight {
    pub(crate) fn is_stale_at(&self, position: Position) -> bool {
        !position.is_within(SLACK, self.centre)
    }

    pub(super) fn recentre(&mut self, centre: Position) {
        *self = Self { centre, view: self.view.recentred(centre) };
    }
}

/// Works a player's view out anew. What that wakes or leaves behind is settled in step 2.
pub(crate) fn look_around(world: &mut World, id: EntityId) {
    let Some(entity) = world.entity_unpublished(id) else { return };
    let Some(sight) = &mut entity.parts.sight else { return };
    let old = sight.view;
    sight.recentre(entity.position);
    let new = sight.view;
    let (index, mut changed) = (&mut world.index, false);
    for cell in new.without(&old).cells() {
        index.grid.watch(cell, &mut index.sleep_candidates);
        changed = true;
    }
    for cell in old.without(&new).cells() {
        index.grid.unwatch(cell, &mut index.sleep_candidates);
        changed = true;
    }
    world.changes.touched.extend(changed.then_some(id));
}

/// Wakes what is watched and puts to sleep what is not, looking only at those for which that may have changed.
pub(crate) fn settle(world: &mut World) {
    let mut sleep_candidates = std::mem::take(&mut world.index.sleep_candidates);
    sleep_candidates.sort_unstable();
    sleep_candidates.dedup();
    for id in sleep_candidates {
        let Some(entity) = world.entity(id).filter(|entity| entity.holder().is_none()) else { continue };
        let asleep = !world.index.grid.is_watched(Cell::of(entity.position));
        if asleep == entity.asleep {
            continue;
        }
        if let Some(entity) = world.entity_mut(id) {
            entity.asleep = asleep;
        }
        if asleep {
            world.index.asleep += 1;
            Parts::on_sleep(world, id);
        } else {
            world.index.asleep -= 1;
            Parts::on_wake(world, id);
        }
        world.queue(if asleep { "sleep" } else { "wake" }, id);
    }
    world.deliver_queued();
}

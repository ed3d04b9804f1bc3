//! The three steps that tell each client of the entities in its cells.

use std::collections::BTreeSet;

use coldflame_engine::{Cell, Changes, Entity, View, World};
use coldflame_protocol::frame::Record;
use coldflame_protocol::{EntityId, RemovalCause};

use super::mirror::Difference;
use super::viewer::{Delta, Viewer};
use super::{Replicator, ViewerId, on_the_ground, tell};

impl Replicator {
    /// Shrinks the view to the cells that it keeps, and gives those that it is about to gain.
    pub(super) fn drop_lost_cells(&mut self, world: &World, id: ViewerId) -> View {
        let viewer = &mut self.viewers[id.0];
        let wanted = view_of(world, viewer.player);
        for cell in viewer.view.without(&wanted).cells() {
            for id in self.mirror.members(cell) {
                if viewer.forgets(id) {
                    viewer.frame.push(&Record::Leave { id });
                }
            }
            self.mirror.unsubscribe(cell, id);
        }
        let gained = wanted.without(&viewer.view);
        viewer.view = wanted.without(&gained);
        gained
    }

    pub(super) fn add_gained_cells(&mut self, world: &World, id: ViewerId, gained: View, tick: u64) {
        let viewer = &mut self.viewers[id.0];
        if viewer.outbox.is_fresh() {
            viewer.settle(world);
        }
        for cell in gained.cells() {
            self.mirror.subscribe(cell, id, world, tick, &mut self.components);
            let is_newly_watched = self.mirror.viewers(cell).len() == 1;
            for member in self.mirror.members(cell) {
                let needs_a_look = is_newly_watched || self.sight.can_hide(member);
                let figure = needs_a_look.then(|| self.sight.meet(world, world.entity(member)?)).flatten();
                if let Some(record) = self.mirror.enter_record(member, tick)
                    && viewer.admits(&record, viewer.sees(world, figure.as_ref()))
                {
                    viewer.frame.push(&record);
                }
            }
        }
        viewer.view = view_of(world, viewer.player);
    }

    pub(super) fn send_changes(&mut self, world: &World, changes: &Changes) {
        // The last removal is the one that holds, and none does for a player who has come back within the tick.
        for removal in
            changes.removed.iter().rev().filter(|removal| on_the_ground(world, removal.entity.id()).is_none())
        {
            self.send_removal(removal.entity.id(), removal.cause);
        }
        for entity in changes.touched.iter().filter_map(|id| on_the_ground(world, *id)) {
            let has_only_moved = changes.moved.binary_search(&entity.id()).is_ok();
            self.send_change(world, entity, has_only_moved, changes.tick);
        }
    }

    /// Cells that nobody watches yet need no check, as they are about to be filled from the world.
    pub(super) fn check_cells_of_fresh_views(&mut self, world: &World, gains: &[(ViewerId, View)], tick: u64) {
        let fresh = gains.iter().filter(|(id, _)| self.viewers[id.0].outbox.is_fresh());
        let watched = fresh.flat_map(|(_, view)| view.cells()).filter(|cell| !self.mirror.viewers(*cell).is_empty());
        for cell in watched.collect::<BTreeSet<Cell>>() {
            let believed = self.mirror.members(cell);
            let ids: BTreeSet<EntityId> = believed.chain(world.entities_in(cell).map(Entity::id)).collect();
            for id in ids {
                let entity = on_the_ground(world, id);
                if entity.map(Entity::prefab) != self.mirror.prefab(id) {
                    self.send_removal(id, RemovalCause::Removed);
                }
                entity.into_iter().for_each(|entity| self.send_change(world, entity, false, tick));
            }
        }
    }

    fn send_removal(&mut self, id: EntityId, cause: RemovalCause) {
        if let Some((cell, had_team_fields)) = self.mirror.forget(id) {
            if had_team_fields {
                self.private_news.extend(self.mirror.viewers(cell));
            }
            let record = Record::Remove { id, cause };
            tell(&mut self.viewers, self.mirror.viewers(cell), &mut self.record, &record, |viewer| viewer.forgets(id));
        }
    }

    fn note_team_news(&mut self, difference: &Difference, cell: Cell) {
        let before = difference.cell_before;
        if difference.is_team_news || difference.has_team_fields && before != Some(cell) {
            for &watcher in before.into_iter().chain([cell]).flat_map(|cell| self.mirror.viewers(cell)) {
                let view = &self.viewers[watcher.0].view;
                if difference.is_team_news || before.is_some_and(|before| view.contains(before)) != view.contains(cell)
                {
                    self.private_news.push(watcher);
                }
            }
        }
    }

    pub(super) fn send_private_news(&mut self, world: &World) {
        self.private_news.sort_unstable_by_key(|id| id.0);
        self.private_news.dedup();
        for id in self.private_news.drain(..) {
            let viewer = &mut self.viewers[id.0];
            match world.entity(viewer.player) {
                Some(player) => self.zones.own_components(world, player, &mut self.components),
                None => self.components.clone_from(&viewer.private),
            }
            viewer.update_private(&self.common, &self.components, &mut self.patch);
        }
    }

    fn send_change(&mut self, world: &World, entity: &Entity, has_only_moved: bool, tick: u64) {
        if !self.mirror.is_watched(entity) {
            return;
        }
        let (id, cell) = (entity.id(), Cell::of(entity.location()));
        let difference = self.mirror.update(world, entity, has_only_moved, &mut self.components, tick);
        self.note_team_news(&difference, cell);
        let (viewers, mirror, scratch) = (&mut self.viewers, &self.mirror, &mut self.record);
        if let Some(before) = difference.cell_before {
            let stays = |viewer: &Viewer| before == cell || viewer.view.contains(cell);
            let follows = |viewer: &mut Viewer| stays(viewer) && viewer.is_shown(id);
            if let Some((old, splice)) = &difference.components {
                let watchers = mirror.viewers(before);
                for delta in [Delta::Splice, Delta::Patch, Delta::WholeList] {
                    if watchers.iter().all(|watcher| viewers[watcher.0].delta() != delta) {
                        continue;
                    }
                    let record = match delta {
                        Delta::Splice => Record::Splice { id, splice },
                        Delta::Patch => {
                            old.patch_to(&self.components, &mut self.patch);
                            Record::Patch { id, patch: &self.patch }
                        }
                        Delta::WholeList => Record::Update { id, components: self.components.as_bytes() },
                    };
                    tell(viewers, watchers, scratch, &record, |viewer| viewer.delta() == delta && follows(viewer));
                }
            }
            if let Some(record) = &difference.motion {
                tell(viewers, mirror.viewers(before), scratch, record, follows);
            }
            if before == cell {
                return;
            }
            tell(viewers, mirror.viewers(before), scratch, &Record::Leave { id }, |viewer| {
                !stays(viewer) && viewer.forgets(id)
            });
        }
        let is_new = |viewer: &Viewer| difference.cell_before.is_none_or(|before| !viewer.view.contains(before));
        if let Some(record) = mirror.enter_record(id, tick) {
            let figure = self.sight.meet(world, entity);
            tell(viewers, mirror.viewers(cell), scratch, &record, |viewer| {
                is_new(viewer) && viewer.admits(&record, viewer.sees(world, figure.as_ref()))
            });
        }
    }
}

pub(super) fn view_of(world: &World, player: EntityId) -> View {
    world.entity(player).and_then(Entity::view).copied().unwrap_or_default()
}

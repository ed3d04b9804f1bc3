//! Withholds from each client what its player may not see.
//!
//! An entity is looked at as it comes into a viewer's cells, and again every few ticks, as the engine's margins allow.
//! One that jumps or rushes is looked at in that very tick, before its move is sent. What nothing can hide costs nothing.

use std::collections::BTreeMap;

use coldflame_engine::sight::{Eye, Figure, REVIEW_TICKS};
use coldflame_engine::{Changes, Entity, World};
use coldflame_protocol::EntityId;
use coldflame_protocol::frame::Record;

use super::viewer::Viewer;
use super::withheld::Cause;
use super::{Replicator, ViewerId, on_the_ground};

/// What is remembered of a watched entity that something can hide.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Concealable {
    is_limited: bool,
    /// It goes faster than margins allow for, which need not touch it.
    is_rushing: bool,
}

#[derive(Default)]
pub(super) struct Sight {
    concealable: BTreeMap<EntityId, Concealable>,
    /// Those that enter once this tick's changes have been sent.
    revealed: Vec<(ViewerId, EntityId)>,
}

impl Sight {
    /// Whether something can hide an entity that is already watched.
    pub(super) fn can_hide(&self, id: EntityId) -> bool {
        self.concealable.contains_key(&id)
    }

    /// Notes an entity that has come into some viewer's cells, and gives it if something can hide it.
    pub(super) fn meet<'a>(&mut self, world: &'a World, entity: &'a Entity) -> Option<Figure<'a>> {
        let figure = Figure::of(world, entity)?;
        self.concealable
            .entry(entity.id())
            .or_insert(Concealable { is_limited: figure.is_limited(), is_rushing: true });
        Some(figure)
    }
}

impl Viewer {
    pub(super) fn eye<'a>(&self, world: &'a World) -> Option<Eye<'a>> {
        Some(Eye::of(world, world.entity(self.player)?))
    }

    /// Whether its player may see an entity that is `figure` if something can hide it.
    pub(super) fn sees(&self, world: &World, figure: Option<&Figure<'_>>) -> bool {
        figure.is_none_or(|figure| self.eye(world).is_some_and(|eye| eye.sees(figure)))
    }

    /// Hides the entity if need be, and says whether it has to be revealed.
    fn judge(&mut self, id: EntityId, is_seen: bool) -> bool {
        if !is_seen && self.withheld.insert(id, Cause::Hidden) {
            self.frame.push(&Record::Leave { id });
        }
        is_seen && self.withheld.cause(id) == Some(Cause::Hidden)
    }
}

impl Replicator {
    /// Comes before the tick's changes are sent, but goes by the world as it is after them.
    pub(super) fn review_sight(&mut self, world: &World, changes: &Changes) {
        let mut due = Vec::new();
        for entity in changes.touched.iter().filter_map(|id| on_the_ground(world, *id)) {
            if self.has_outrun_reviews(world, entity, changes.tick) {
                due.push(entity.id());
            }
        }
        for (id, known) in &self.sight.concealable {
            if known.is_rushing || id.0.wrapping_add(changes.tick).is_multiple_of(REVIEW_TICKS) {
                due.push(*id);
            }
        }
        if due.is_empty() {
            return;
        }
        due.sort_unstable();
        due.dedup();
        let mut eyes = vec![None; self.viewers.capacity()];
        for id in due {
            self.review_entity(world, id, changes.tick, &mut eyes);
        }
    }

    /// Whether a change to the entity cannot wait for its turn.
    fn has_outrun_reviews(&self, world: &World, entity: &Entity, tick: u64) -> bool {
        let known = self.sight.concealable.get(&entity.id());
        match (Figure::of(world, entity), known) {
            (None, None) => false,
            (Some(figure), Some(Concealable { is_limited: false, .. })) => {
                figure.is_limited() || self.has_rushed(entity, &figure, tick)
            }
            _ => true,
        }
    }

    fn has_rushed(&self, entity: &Entity, figure: &Figure<'_>, tick: u64) -> bool {
        let before = self.mirror.location(entity.id(), tick.saturating_sub(1));
        before.is_none_or(|before| !before.is_within(figure.pace(), entity.location()))
    }

    fn review_entity<'a>(&mut self, world: &'a World, id: EntityId, tick: u64, eyes: &mut [Option<Eye<'a>>]) {
        let Some((entity, cell)) = on_the_ground(world, id).zip(self.mirror.cell(id)) else {
            self.sight.concealable.remove(&id);
            return;
        };
        let figure = Figure::of(world, entity);
        let now = figure.map(|figure| Concealable {
            is_limited: figure.is_limited(),
            is_rushing: self.has_rushed(entity, &figure, tick),
        });
        let before = match now {
            Some(now) => self.sight.concealable.insert(id, now),
            None => self.sight.concealable.remove(&id),
        };
        for &watcher in self.mirror.viewers(cell) {
            let (viewer, eye) = (&mut self.viewers[watcher.0], &mut eyes[watcher.0]);
            if eye.is_none() {
                *eye = viewer.eye(world);
            }
            let is_seen = figure.as_ref().is_none_or(|figure| eye.as_ref().is_some_and(|eye| eye.sees(figure)));
            if viewer.judge(id, is_seen) {
                self.sight.revealed.push((watcher, id));
            }
        }
        if let Some(&own) = self.by_player.get(&id).filter(|_| now != before || now.is_some_and(|now| now.is_rushing)) {
            self.review_viewer(world, own);
        }
    }

    /// For a player who has jumped or rushes, or has begun or ceased to be a spectator.
    fn review_viewer(&mut self, world: &World, watcher: ViewerId) {
        let viewer = &mut self.viewers[watcher.0];
        let Some(eye) = viewer.eye(world) else { return };
        for id in viewer.view.cells().flat_map(|cell| self.mirror.members(cell)) {
            let Some(figure) = on_the_ground(world, id).and_then(|entity| Figure::of(world, entity)) else { continue };
            if viewer.judge(id, eye.sees(&figure)) {
                self.sight.revealed.push((watcher, id));
            }
        }
    }

    /// Comes after the tick's changes, which an entity that enters already has.
    pub(super) fn reveal(&mut self, tick: u64) {
        for (watcher, id) in self.sight.revealed.drain(..) {
            let viewer = &mut self.viewers[watcher.0];
            if viewer.withheld.cause(id) == Some(Cause::Hidden)
                && let Some(record) = self.mirror.enter_record(id, tick)
            {
                viewer.withheld.remove(id);
                if viewer.admits(&record, true) {
                    viewer.frame.push(&record);
                }
            }
        }
    }
}

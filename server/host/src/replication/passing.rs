//! Events and lines of text, which leave no state behind. Neither gives away an entity that is hidden.

use std::cell::LazyCell;

use coldflame_engine::sight::{self, Figure};
use coldflame_engine::{Cell, Changes, Entity, Happening, Location, World};
use coldflame_protocol::frame::Record;
use coldflame_protocol::{EntityId, Event};
use rustc_hash::FxHashMap;

use super::viewer::Viewer;
use super::withheld::Cause;
use super::{Replicator, tell};

impl Replicator {
    pub(super) fn send_passing_things(&mut self, world: &World, changes: &Changes) {
        let removed = LazyCell::new(|| {
            FxHashMap::from_iter(changes.removed.iter().map(|removal| (removal.entity.id(), &*removal.entity)))
        });
        let find = |id| world.entity(id).or_else(|| removed.get(&id).copied());
        self.send_events(world, changes, find);
        self.send_notices(world, changes, find);
    }

    /// `find` also knows the entities that this tick has removed.
    fn send_events<'a>(&mut self, world: &World, changes: &Changes, find: impl Fn(EntityId) -> Option<&'a Entity>) {
        for Happening { id, zone, position, event, .. } in &changes.events {
            let place = zone.at(*position);
            let watchers = self.mirror.viewers(Cell::of(place));
            if watchers.is_empty() {
                continue;
            }
            let subject = find(*id);
            let figure = subject.and_then(|subject| Figure::at(world, subject, place));
            let struck = if let Event::Blow { target, .. } = event { find(*target) } else { None };
            let struck = struck.and_then(|struck| Figure::of(world, struck));
            let perceives = |viewer: &mut Viewer| match subject {
                Some(subject) => {
                    viewer.is_shown(subject.id())
                        && viewer.sees(world, figure.as_ref())
                        && viewer.sees(world, struck.as_ref())
                }
                None => sees_place(viewer, world, place),
            };
            tell(
                &mut self.viewers,
                watchers,
                &mut self.record,
                &Record::Event { id: *id, event: event.clone() },
                perceives,
            );
        }
    }

    fn send_notices<'a>(&mut self, world: &World, changes: &Changes, find: impl Fn(EntityId) -> Option<&'a Entity>) {
        for notice in &changes.notices {
            let is_for = |viewer: &Viewer| notice.to.is_none_or(|to| to == viewer.player);
            if let Some(id) = notice.speaker {
                let speaker = find(id).filter(|speaker| Figure::of(world, speaker).is_some());
                let record = self.record.set(&Record::Speaker { id, name: &notice.from });
                for (_, viewer) in &mut self.viewers {
                    let is_in_sight = |speaker: &Entity| {
                        viewer.withheld.cause(id) != Some(Cause::Hidden)
                            && world.entity(viewer.player).is_some_and(|player| sight::sees(world, player, speaker))
                    };
                    if is_for(viewer) && speaker.is_none_or(is_in_sight) {
                        viewer.frame.push_encoded(record);
                    }
                }
            }
            let record = self.record.set(&Record::Notice { kind: notice.kind, from: &notice.from, text: &notice.text });
            for (_, viewer) in &mut self.viewers {
                if is_for(viewer) {
                    viewer.frame.push_encoded(record);
                }
            }
        }
    }
}

fn sees_place(viewer: &Viewer, world: &World, place: Location) -> bool {
    sight::walls(world, place.zone).is_none() || viewer.eye(world).is_some_and(|eye| eye.sees_place(place.position))
}

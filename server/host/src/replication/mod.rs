//! Turns what a tick changed into a frame for each client.
//!
//! A change is encoded once and copied to those who watch its cell, so a tick costs what changed, not what exists.
//! Each tick goes in three steps, which between them tell every client of every entity exactly once:
//!
//! 1. views give up the cells that they have lost, as those were before the tick;
//! 2. changes go to the views that have kept their cells;
//! 3. views take in the cells that they have gained, as those are after it.
//!
//! A client is not told of what its player may not see, nor of more than a thin link carries. Such entities are withheld
//! before step 2, and shown again after step 3.
//!
//! The mirror only saves work: the world is the truth. Before a fresh view is made, its cells are compared with the world
//! whole, and what differs is one more change. So if a change was ever missed, one client's Resync puts it right for all.

mod audit;
mod chunks;
mod common;
mod entities;
mod ground;
mod mirror;
mod outbox;
mod passing;
mod ration;
mod sight;
#[cfg(test)]
mod tests;
mod viewer;
mod withheld;

use std::sync::Arc;

use coldflame_engine::sight::TeamFields;
use coldflame_engine::{Changes, Entity, World, ZoneId};
use coldflame_protocol::component::Clock;
use coldflame_protocol::frame::{EncodedRecord, Record};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Components, EntityId, NoticeKind, Refusal};
use rustc_hash::FxHashMap;
use slab::Slab;

use self::audit::Audit;
use self::chunks::ChunkCache;
use self::common::{Common, ZoneCache};
use self::entities::view_of;
use self::mirror::Mirror;
use self::outbox::Outbox;
pub use self::outbox::Packet;
use self::sight::Sight;
use self::viewer::{Setting, Viewer};

/// A client, for as long as it is being replicated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ViewerId(usize);

/// Replicates one world to any number of clients.
pub(crate) struct Replicator {
    mirror: Mirror,
    viewers: Slab<Viewer>,
    by_player: FxHashMap<EntityId, ViewerId>,
    clock: Clock,
    common: Common,
    zones: ZoneCache,
    /// As clients that read it were last told.
    schema: Option<Arc<str>>,
    audit: Audit,
    chunks: ChunkCache,
    sight: Sight,
    /// Those whose private state may have changed in this tick.
    private_news: Vec<ViewerId>,
    record: EncodedRecord,
    components: Components,
    patch: Vec<u8>,
}

impl Replicator {
    /// Starts from the world as it is between two ticks.
    pub(crate) fn new(world: &World) -> Self {
        Self {
            mirror: Mirror::default(),
            viewers: Slab::new(),
            by_player: FxHashMap::default(),
            clock: world.clock(),
            common: Common::default(),
            zones: ZoneCache::default(),
            schema: None,
            audit: Audit::default(),
            chunks: ChunkCache::default(),
            sight: Sight::default(),
            private_news: Vec::new(),
            record: EncodedRecord::default(),
            components: Components::default(),
            patch: Vec::new(),
        }
    }

    /// Adds the one client of this player. Its frames are numbered from `first_frame`.
    pub(crate) fn add_viewer(&mut self, player: EntityId, features: Features, first_frame: u64) -> ViewerId {
        let id = ViewerId(self.viewers.insert(Viewer::new(player, features, first_frame)));
        self.by_player.insert(player, id);
        id
    }

    /// Forgets a client.
    pub(crate) fn remove_viewer(&mut self, id: ViewerId) {
        let viewer = self.viewers.remove(id.0);
        viewer.view.cells().for_each(|cell| self.mirror.unsubscribe(cell, id));
        self.by_player.remove(&viewer.player);
    }

    /// Starts a new epoch for the client, as this player: its next frame is its whole view.
    pub(crate) fn refresh(&mut self, id: ViewerId, player: EntityId) {
        let viewer = &mut self.viewers[id.0];
        viewer.view.cells().for_each(|cell| self.mirror.unsubscribe(cell, id));
        self.by_player.remove(&viewer.player);
        self.by_player.insert(player, id);
        viewer.start_afresh(player);
    }

    /// Whether the client takes an answer to an action of this epoch.
    pub(crate) fn awaits_answer(&self, id: ViewerId, epoch: u64) -> bool {
        let viewer = &self.viewers[id.0];
        viewer.outbox.epoch() == epoch || viewer.reads_late_answers()
    }

    /// Whether a walk or a stop of this epoch still counts. One that was sent on the way through a door does.
    pub(crate) fn takes_steering(&self, id: ViewerId, epoch: u64) -> bool {
        let viewer = &self.viewers[id.0];
        (viewer.steers_since..=viewer.outbox.epoch()).contains(&epoch)
    }

    /// The bytes of notices and answers that wait for the client's next frame.
    pub(crate) fn held_bytes(&self, id: ViewerId) -> usize {
        self.viewers[id.0].frame.len()
    }

    /// Answers an action in the frame of the tick that is under way. A refusal can have a reason in words.
    pub(crate) fn answer(&mut self, id: ViewerId, number: u64, outcome: Result<&str, Refusal>, reason: Option<&str>) {
        let viewer = &mut self.viewers[id.0];
        if let Some(text) = reason.filter(|_| viewer.reads_schema()) {
            viewer.frame.push(&Record::Reason { number, text });
        }
        viewer.frame.push(&Record::Answer { number, outcome });
    }

    /// Gives the client a line of text in the frame of the tick that is under way.
    pub(crate) fn tell(&mut self, id: ViewerId, text: &str) {
        self.viewers[id.0].frame.push(&Record::Notice { kind: NoticeKind::Announcement, from: "", text });
    }

    /// As [`Self::tell`], to every client.
    pub(crate) fn tell_all(&mut self, kind: NoticeKind, from: &str, text: &str) {
        let record = self.record.set(&Record::Notice { kind, from, text });
        for (_, viewer) in &mut self.viewers {
            viewer.frame.push_encoded(record);
        }
    }

    /// Sets the most that the client's frames may take in a second.
    pub(crate) fn limit(&mut self, id: ViewerId, bytes_per_second: Option<u32>) {
        self.viewers[id.0].limit_to(bytes_per_second);
    }

    /// Set if the client's view is reduced.
    pub(crate) fn horizon(&self, id: ViewerId) -> Option<u32> {
        self.viewers[id.0].horizon
    }

    /// The frames that wait for the client.
    pub(crate) fn outbox(&self, id: ViewerId) -> &Outbox {
        &self.viewers[id.0].outbox
    }

    pub(crate) fn outbox_mut(&mut self, id: ViewerId) -> &mut Outbox {
        &mut self.viewers[id.0].outbox
    }

    /// Makes the frames of the tick that has just ended, at `clock_ms` on the server's clock.
    pub(crate) fn publish(&mut self, world: &World, changes: &Changes, clock_ms: u64) {
        self.restart_where_needed(changes);
        self.restart_in_new_settings(world, changes);
        served(&mut self.viewers).for_each(Viewer::withhold_surplus);
        let unsettled = self.unsettled_viewers(world, changes);
        let gains: Vec<_> = unsettled.into_iter().map(|id| (id, self.drop_lost_cells(world, id))).collect();
        self.review_sight(world, changes);
        self.send_changes(world, changes);
        self.check_cells_of_fresh_views(world, &gains, changes.tick);
        for (id, gained) in gains {
            self.add_gained_cells(world, id, gained, changes.tick);
        }
        self.send_private_news(world);
        self.reveal(changes.tick);
        self.send_schema(world);
        self.send_passing_things(world, changes);
        self.finish_frames(world, changes, clock_ms);
    }

    fn restart_where_needed(&mut self, changes: &Changes) {
        let needs_it =
            |viewer: &Viewer| (changes.rewound && !viewer.outbox.is_fresh()) || viewer.outbox.is_overflowing();
        let restarts = self.viewers.iter().filter(|(_, viewer)| needs_it(viewer));
        for (id, player) in restarts.map(|(id, viewer)| (ViewerId(id), viewer.player)).collect::<Vec<_>>() {
            self.refresh(id, player);
        }
    }

    /// Gives a fresh view to those who have changed zone, or whose zone a reload has given another shape.
    fn restart_in_new_settings(&mut self, world: &World, changes: &Changes) {
        let suspects: Vec<ViewerId> = if is_world_touched(changes) {
            self.viewers.iter().map(|(id, _)| ViewerId(id)).collect()
        } else {
            altered(changes).filter_map(|player| self.by_player.get(&player).copied()).collect()
        };
        for id in suspects {
            let Viewer { player, setting, steers_since, .. } = self.viewers[id.0];
            if setting.is_some_and(|before| Setting::of(world, player).is_some_and(|now| now != before)) {
                self.refresh(id, player);
                self.viewers[id.0].steers_since = steers_since;
            }
        }
    }

    /// Those whose view may have changed. It also notes whose private state may have.
    fn unsettled_viewers(&mut self, world: &World, changes: &Changes) -> Vec<ViewerId> {
        let has_clock_changed = std::mem::replace(&mut self.clock, world.clock()) != self.clock;
        let is_world_touched = is_world_touched(changes);
        let has_fresh_view = served(&mut self.viewers).any(|viewer| viewer.outbox.is_fresh());
        self.common.update(world, is_world_touched || has_fresh_view);
        if is_world_touched || has_fresh_view {
            self.zones.0.clear();
        }
        altered(changes).for_each(|id| drop(self.zones.0.remove(&ZoneId(id))));
        let everyone = has_clock_changed || is_world_touched || self.common.has_changed();
        let all = self.viewers.iter().filter(|(_, viewer)| everyone || viewer.outbox.is_fresh());
        let changed = altered(changes).chain(changes.removed.iter().map(|removal| removal.entity.id()));
        let own = changed.filter_map(|player| self.by_player.get(&player).copied());
        let mut unsettled: Vec<ViewerId> = all.map(|(id, _)| ViewerId(id)).chain(own).collect();
        let altered_count = unsettled.len();
        let walkers = changes.moved.iter().filter_map(|player| self.by_player.get(player).copied());
        unsettled.extend(walkers.filter(|id| self.viewers[id.0].view != view_of(world, self.viewers[id.0].player)));
        let is_served = |id: &ViewerId| !self.viewers[id.0].outbox.is_suspended();
        // Only a team's fields depend on what is in view.
        let with_news = if TeamFields::are_possible(world) { &unsettled } else { &unsettled[..altered_count] };
        self.private_news.extend(with_news.iter().copied().filter(is_served));
        unsettled.retain(is_served);
        unsettled.sort_unstable_by_key(|id| id.0);
        unsettled.dedup();
        unsettled
    }

    /// A fresh view starts from the empty schema.
    fn send_schema(&mut self, world: &World) {
        let schema = world.schema();
        let has_changed = schema != self.schema.as_ref();
        self.schema = schema.cloned();
        let needs_it = |viewer: &Viewer| if viewer.outbox.is_fresh() { schema.is_some() } else { has_changed };
        let mut readers =
            served(&mut self.viewers).filter(|viewer| viewer.reads_schema() && needs_it(viewer)).peekable();
        if readers.peek().is_some() {
            let record = self.record.set(&Record::Schema { json: schema.map_or("{}", |json| json) });
            readers.for_each(|viewer| viewer.frame.push_encoded(record));
        }
    }

    fn finish_frames(&mut self, world: &World, changes: &Changes, clock_ms: u64) {
        let (tick, is_world_touched) = (changes.tick, is_world_touched(changes));
        let may_have_changed =
            |zone| is_world_touched || changes.tiles.binary_search_by_key(&zone, |tile| tile.zone).is_ok();
        self.audit.start_tick();
        self.chunks.start_tick(tick);
        for viewer in served(&mut self.viewers) {
            viewer.update_names(world);
            viewer.spend_ration(world, &self.mirror, tick);
            viewer.update_tiles(world, &mut self.chunks, may_have_changed, tick >= viewer.checksum_due);
            if tick >= viewer.checksum_due
                && let Some(player) = world.entity(viewer.player)
            {
                viewer.frame.push(&Record::Checksum(self.audit.checksum(world, player, viewer.withheld.ids()).0));
                viewer.checksum_due = audit::next_due(tick, player.position());
            }
            viewer.finish_frame(tick, clock_ms);
        }
    }
}

fn is_world_touched(changes: &Changes) -> bool {
    changes.touched.binary_search(&EntityId::WORLD).is_ok()
}

/// The touched entities that have not only moved.
fn altered(changes: &Changes) -> impl Iterator<Item = EntityId> {
    let mut moved = changes.moved.iter().peekable();
    changes.touched.iter().copied().filter(move |id| moved.next_if_eq(&id).is_none())
}

/// Those that frames are being made for.
fn served(viewers: &mut Slab<Viewer>) -> impl Iterator<Item = &mut Viewer> {
    viewers.iter_mut().map(|(_, viewer)| viewer).filter(|viewer| !viewer.outbox.is_suspended())
}

/// One that is held is in no cell. Only the player who carries it knows of it, as private state.
fn on_the_ground(world: &World, id: EntityId) -> Option<&Entity> {
    world.entity(id).filter(|entity| entity.holder().is_none())
}

/// Encodes the record at most once, and adds it to the frame of each of `watchers` that it `concerns`.
fn tell(
    viewers: &mut Slab<Viewer>,
    watchers: &[ViewerId],
    scratch: &mut EncodedRecord,
    record: &Record<'_>,
    concerns: impl Fn(&mut Viewer) -> bool,
) {
    if watchers.is_empty() {
        return;
    }
    let encoded = scratch.set(record);
    for id in watchers {
        let viewer = &mut viewers[id.0];
        if concerns(viewer) {
            viewer.frame.push_encoded(encoded);
        }
    }
}

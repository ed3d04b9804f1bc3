//! What a handle stands for: a connection, and all that has been lent to the game.

mod actions;
mod scene;

use std::collections::{BTreeMap, VecDeque, btree_map};
use std::sync::Arc;

use coldflame_stub::protocol::component::{Clock, Dash, Facing, Flight, Ranges, Spectator};
use coldflame_stub::protocol::{
    self, Action, AssetId, BUILT_IN_COMPONENTS, Change, EntityId, Replica, TICKS_PER_SECOND, UNIT,
};
use coldflame_stub::{Error, FrameUpdate, Options, Update};

use self::scene::OwnedZone;
use crate::connection::Connection;
use crate::events::OwnedEvent;
use crate::interface::Interface;
use crate::lent::{Text, Tree};
use crate::steering::Steering;
use crate::types::{Chunk, Code, Entity, Event, EventKind, Info, Status, Value};

/// A player on a server.
pub struct Client {
    connection: Connection,
    steering: Steering,
    /// Those of one frame at most.
    events: VecDeque<OwnedEvent>,
    /// The game is told of a join once the view has come, so that it can act at once.
    has_untold_join: bool,
    has_ended: bool,
    lent: Lent,
    pub(crate) interface: Interface,
}

/// Each is made when it is first asked for, and dropped only within a poll.
#[derive(Default)]
struct Lent {
    event: Option<OwnedEvent>,
    server_name: Text,
    fingerprint: Text,
    world: Text,
    world_name: Text,
    phase: Option<Text>,
    entities: Option<Vec<u64>>,
    held: Option<Vec<u64>>,
    outlines: BTreeMap<EntityId, Outline>,
    components: BTreeMap<EntityId, Tree>,
    schema: Option<Tree>,
    zone: Option<OwnedZone>,
    chunks: Option<Vec<Chunk>>,
    staging: Option<Tree>,
    assets: BTreeMap<AssetId, Arc<[u8]>>,
    /// Launches' prefabs and the reasons of offers.
    texts: BTreeMap<String, Text>,
}

struct Outline {
    prefab: Text,
    tags: Tree,
    holder: EntityId,
    look: Option<Tree>,
}

impl Client {
    pub(crate) fn open(options: Result<Options, Error>) -> Result<Self, Code> {
        let (connection, steering) = (Connection::open(options).map_err(|_| Code::Internal)?, Steering::new());
        let (events, lent, interface) = Default::default();
        Ok(Self { connection, steering, events, has_untold_join: false, has_ended: false, lent, interface })
    }

    pub(crate) fn poll(&mut self) -> Option<Event> {
        while self.events.is_empty() && !self.has_ended {
            match self.connection.poll() {
                Ok(Some(update)) => self.take(update),
                Ok(None) => break,
                Err(error) => {
                    self.has_ended = true;
                    self.events.push_back(OwnedEvent::of_error(EventKind::Ended, &error));
                }
            }
        }
        self.steer();
        self.lent.event = self.events.pop_front();
        self.lent.event.as_ref().map(OwnedEvent::lend)
    }

    fn take(&mut self, update: Update) {
        match update {
            Update::Joined(welcome) => {
                self.has_untold_join = true;
                self.lent.server_name = welcome.server_name.as_str().into();
                self.lent.fingerprint = welcome.fingerprint.to_string().as_str().into();
                self.lent.world = welcome.world.as_str().into();
                self.lent.world_name = welcome.world_name.as_str().into();
            }
            Update::Moved(to) => self.events.push_back(OwnedEvent::new(EventKind::Moved, None, &to.world, "")),
            Update::Asset(id) => {
                let error = self.connection.client.as_mut().and_then(|client| client.asset(id)?.err());
                let why = error.map(|error| error.to_string()).unwrap_or_default();
                self.events.push_back(OwnedEvent::new(EventKind::Asset, None, &id.to_string(), &why));
            }
            Update::Frame(frame) => self.take_frame(frame),
            Update::Disconnected(error) => self.events.push_back(OwnedEvent::of_error(EventKind::Disconnected, &error)),
            _ => {}
        }
    }

    fn take_frame(&mut self, mut frame: FrameUpdate) {
        let Some(client) = &self.connection.client else { return };
        self.steering.follow(&mut frame);
        self.lent.forget(&frame, client.replica());
        if std::mem::take(&mut self.has_untold_join) {
            let player = client.replica().player().map(|player| player.id);
            self.events.push_back(OwnedEvent::new(EventKind::Joined, player, "", ""));
        }
        let (replica, zone) = (client.replica(), Some(OwnedZone::of(client.replica())));
        if zone != self.lent.zone {
            self.lent.zone = zone;
            self.events.push_back(OwnedEvent::new(EventKind::Zone, None, replica.zone().name, replica.zone().label));
        }
        self.events.extend(frame.changes.iter().filter_map(|change| OwnedEvent::of_change(change, &frame, client)));
        // A binding can follow any field, or the clock, so only the trees themselves say whether they changed.
        if self.interface.windows.replace(replica.windows()) {
            self.events.push_back(OwnedEvent::new(EventKind::Windows, None, "", ""));
        }
        if self.interface.labels.replace(replica.labels()) {
            self.events.push_back(OwnedEvent::new(EventKind::Labels, None, "", ""));
        }
    }

    pub(crate) fn act(&mut self, action: Action) -> Result<u64, Code> {
        Ok(self.connection.client.as_mut().ok_or(Code::NotConnected)?.act(action)?)
    }

    pub(crate) fn walk(&mut self, x: f64, z: f64) -> Result<(), Code> {
        if !(x.is_finite() && z.is_finite()) {
            return Err(Code::BadArgument);
        }
        self.steering.want(x, z);
        self.steer();
        Ok(())
    }

    fn steer(&mut self) {
        if let Some(client) = &mut self.connection.client {
            self.steering.send(client);
        }
    }

    pub(crate) fn info(&mut self) -> Info {
        let client = self.connection.client.as_ref();
        let (replica, stats) = (client.map(|client| client.replica()), client.map(|client| client.stats()));
        let clock = replica.and_then(|replica| replica.private().get::<Clock>());
        let ranges = replica.and_then(|replica| replica.private().get::<Ranges>());
        let spectator = replica.and_then(|replica| replica.private().get::<Spectator>());
        let day = clock.filter(|clock| clock.day_ticks() > 0);
        let phase = day.zip(replica).map_or("", |(clock, replica)| clock.phase(replica.tick()).name());
        let stats = stats.unwrap_or_default();
        Info {
            size: size_of::<Info>(),
            status: match client.map(|client| client.status()) {
                _ if self.has_ended => Status::Ended,
                None => Status::Connecting,
                Some(coldflame_stub::Status::Connected) if !self.has_untold_join => Status::Connected,
                Some(coldflame_stub::Status::Silent) if !self.has_untold_join => Status::Silent,
                Some(_) => Status::Reconnecting,
            },
            player: replica.and_then(Replica::player).map_or(0, |player| player.id.0),
            server_name: self.lent.server_name.as_ptr(),
            fingerprint: self.lent.fingerprint.as_ptr(),
            world: self.lent.world.as_ptr(),
            phase: self.lent.phase.get_or_insert_with(|| phase.into()).as_ptr(),
            paused: clock.is_some_and(|clock| clock.paused).into(),
            use_reach: ranges.map_or(0.0, |ranges| units(ranges.interact.into())),
            attack_reach: ranges.map_or(0.0, |ranges| units(ranges.attack.into())),
            tick: client.map_or(0.0, |client| client.server_tick()),
            round_trip_seconds: client.and_then(|client| client.round_trip()).unwrap_or_default().as_secs_f64(),
            frames: stats.frames,
            checksums: stats.checksums_verified,
            divergences: stats.divergences,
            reconnects: stats.reconnects,
            bytes_received: stats.down_bytes,
            bytes_sent: stats.up_bytes,
            world_name: self.lent.world_name.as_ptr(),
            day_seconds: clock.map_or(0.0, |clock| clock.day_ticks() as f64 / f64::from(TICKS_PER_SECOND)),
            spectator: spectator.is_some().into(),
            following: spectator.and_then(|spectator| spectator.following).unwrap_or_default().0,
        }
    }

    pub(crate) fn entities(&mut self) -> &[u64] {
        let entities = self.connection.client.iter().flat_map(|client| client.replica().entities());
        self.lent.entities.get_or_insert_with(|| entities.map(|entity| entity.id.0).collect())
    }

    pub(crate) fn held(&mut self) -> &[u64] {
        let held = self.connection.client.iter().flat_map(|client| client.replica().held());
        self.lent.held.get_or_insert_with(|| held.map(|held| held.id.0).collect())
    }

    pub(crate) fn entity(&mut self, id: EntityId) -> Option<Entity> {
        let client = self.connection.client.as_ref()?;
        let (replica, player) = (client.replica(), client.replica().player());
        let outline = self.lent.outline(id, replica)?;
        let body = replica.entity(id).or(player)?;
        let is_player = player.is_some_and(|player| player.id == body.id);
        let [x, z] = if is_player { client.predicted_position() } else { client.smoothed_position(id) }?;
        let placement = body.motion.at(replica.tick());
        let [server_x, server_z] = placement.position.to_units();
        let speed = u32::from(placement.speed) * TICKS_PER_SECOND;
        let step = placement.heading.map_or((0, 0), |heading| heading.step(speed));
        let (velocity_x, velocity_z) = (units(step.0 as f64), units(step.1 as f64));
        let (prefab, tags, holder) = (outline.prefab.as_ptr(), outline.tags.lend(), outline.holder.0);
        let ([facing_x, facing_z], size) = (facing(body, step), size_of::<Entity>());
        Some(Entity {
            size,
            prefab,
            tags,
            holder,
            x,
            z,
            server_x,
            server_z,
            velocity_x,
            velocity_z,
            facing_x,
            facing_z,
        })
    }

    pub(crate) fn has_tag(&mut self, id: EntityId, tag: &str) -> bool {
        let outline = self.connection.client.as_ref().and_then(|client| self.lent.outline(id, client.replica()));
        outline.is_some_and(|outline| outline.tags.branches.iter().any(|has| has.text.as_str() == tag))
    }

    pub(crate) fn read<'a>(&mut self, id: EntityId, mut path: impl Iterator<Item = &'a str>) -> Option<Value> {
        let replica = self.connection.client.as_ref()?.replica();
        if id != EntityId::WORLD {
            self.lent.outline(id, replica)?;
        }
        let components = self.lent.components.entry(id).or_insert_with(|| {
            let built_in = BUILT_IN_COMPONENTS.iter().filter_map(|name| Some((*name, replica.component(id, name)?)));
            Tree::map(built_in.chain(replica.components(id)).map(|(name, fields)| (name, Tree::map(&fields))))
        });
        path.try_fold(&*components, Tree::get).map(Tree::lend)
    }
}

impl Lent {
    fn outline(&mut self, id: EntityId, replica: &Replica) -> Option<&mut Outline> {
        let vacant = match self.outlines.entry(id) {
            btree_map::Entry::Occupied(known) => return Some(known.into_mut()),
            btree_map::Entry::Vacant(vacant) => vacant,
        };
        let (prefab, tags, holder) = match replica.entity(id) {
            Some(entity) => (entity.prefab, entity.components.tags().collect(), EntityId::default()),
            None => replica.held().find(|held| held.id == id).map(|held| (held.prefab, held.tags, held.holder))?,
        };
        let tags = Tree::list(tags.into_iter().map(|tag| Tree::text(replica.tag_name(tag))));
        Some(vacant.insert(Outline { prefab: replica.prefab_name(prefab).into(), tags, holder, look: None }))
    }

    /// Drops what the frame has put out of date.
    fn forget(&mut self, frame: &FrameUpdate, replica: &Replica) {
        (self.phase, self.entities, self.held, self.chunks, self.staging, self.texts) = Default::default();
        if frame.fresh || frame.changes.contains(&Change::Schema) {
            (self.outlines, self.components, self.schema) = Default::default();
        }
        for change in &frame.changes {
            match change {
                Change::Entered(id) | Change::Updated { id, .. } => self.forget_entity(*id),
                Change::Left(entity) | Change::Removed(entity, _) => self.forget_entity(entity.id),
                Change::Private { .. } => {
                    let player = replica.player().map(|player| player.id);
                    let is_public = |id: &EntityId| Some(*id) != player && replica.entity(*id).is_some();
                    self.outlines.retain(|id, _| is_public(id));
                    self.components.retain(|id, _| is_public(id));
                }
                _ => {}
            }
        }
    }

    fn forget_entity(&mut self, id: EntityId) {
        self.outlines.remove(&id);
        self.components.remove(&id);
    }
}

/// A direction of length 1, or none.
fn facing(entity: &protocol::Entity, walk: (i64, i64)) -> [f64; 2] {
    let components = &entity.components;
    let turned = components.get().map(|Facing(step)| step);
    let flight = components.get().map(|Flight { step, .. }| step);
    let dash = components.get().map(|Dash { step, .. }| step);
    let (x, z) = flight.or(turned).or(dash).map_or(walk, |step| (step.x.into(), step.z.into()));
    let length = (x as f64).hypot(z as f64).max(1.0);
    [x as f64 / length, z as f64 / length]
}

fn units(thousandths: f64) -> f64 {
    thousandths / f64::from(UNIT)
}

//! The real simulation, replication, codec and replicas in one thread, joined by links on virtual time.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use coldflame_host::replication::{Replicator, ViewerId};
use coldflame_protocol::{Action, Change, EntityId, Frame, FrameQueue, Refusal, Replica};
use coldflame_sim::{Callbacks, Command, CommandError, Content, World};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::link::{Arrival, Faults, Link};
use crate::oracle::Picture;

pub struct Client {
    pub name: String,
    pub player: EntityId,
    pub viewer: ViewerId,
    pub link: Link,
    pub replica: Replica,
    /// What the last tick's frames did.
    pub changes: Vec<Change>,
    pub frames: u64,
    pub last_frame_number: u64,
    pub send_every_ticks: u64,
    queue: FrameQueue,
    stream_epoch: u64,
    /// What it should see at each tick that it has not reached yet.
    expected: BTreeMap<u64, Picture>,
    /// What is in view, going by the changes alone.
    announced: BTreeSet<EntityId>,
    /// When each arrives, its epoch, its number, and what it is.
    actions: VecDeque<(u64, u64, u64, Action)>,
    last_action: u64,
}

pub struct Arena {
    pub world: World,
    pub replicator: Replicator,
    pub clients: Vec<Client>,
    /// Without the oracle, only the checksums are checked, which is far quicker.
    pub has_oracle: bool,
    pub first_frame: u64,
    now: u64,
}

impl Arena {
    pub fn new(world: World) -> Self {
        Self {
            replicator: Replicator::new(&world),
            world,
            clients: Vec::new(),
            has_oracle: true,
            first_frame: 0,
            now: 0,
        }
    }

    pub fn of_preset(preset: &str) -> Self {
        Self::new(World::new(Content::built_in(), Callbacks::default(), preset, 1).unwrap())
    }

    pub fn join(&mut self, name: &str, character: &str, faults: Faults) {
        let player = self.enter_world(name, character);
        let link = Link::new(faults, StdRng::seed_from_u64(self.now << 20 | player.0));
        let (replica, changes, queue, expected, announced, actions) = Default::default();
        let (name, viewer) = (name.to_owned(), self.replicator.add_viewer(player, self.first_frame));
        let [frames, last_frame_number, stream_epoch, last_action, send_every_ticks] = [0, 0, 0, 0, 1];
        self.clients.push(Client {
            name,
            player,
            viewer,
            link,
            replica,
            changes,
            frames,
            last_frame_number,
            send_every_ticks,
            queue,
            stream_epoch,
            expected,
            announced,
            actions,
            last_action,
        });
    }

    fn enter_world(&mut self, name: &str, character: &str) -> EntityId {
        self.world.apply(&Command::Join { name: name.into(), character: character.into() }).unwrap().entity.unwrap()
    }

    pub fn leave(&mut self, index: usize) -> Client {
        let client = self.clients.swap_remove(index);
        self.replicator.remove_viewer(client.viewer);
        self.world.apply(&Command::Leave { name: client.name.clone() }).unwrap();
        client
    }

    /// Gives the entity that the command made, if any.
    pub fn command(&mut self, line: &str) -> Option<EntityId> {
        self.world.apply(&line.parse().unwrap()).unwrap().entity
    }

    pub fn roll_back(&mut self, snapshot: &[u8]) {
        self.world.apply(&Command::Rollback { snapshot: snapshot.into() }).unwrap();
        for index in 0..self.clients.len() {
            let player = self.enter_world(&self.clients[index].name.clone(), "");
            self.clients[index].player = player;
            self.replicator.refresh(self.clients[index].viewer, player);
        }
    }

    /// Sends an action up the client's link, and gives its number.
    pub fn act(&mut self, index: usize, action: Action) -> u64 {
        let client = &mut self.clients[index];
        client.last_action += 1;
        let due = self.now + client.link.delay();
        client.actions.push_back((due, client.replica.epoch(), client.last_action, action));
        client.last_action
    }

    pub fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.tick());
    }

    pub fn tick(&mut self) {
        self.apply_actions();
        let changes = self.world.advance();
        self.replicator.publish(&self.world, &changes, self.now * 33);
        for client in &mut self.clients {
            if self.has_oracle {
                client.expected.insert(changes.tick, Picture::of_world(&self.world, client.player));
            }
            let outbox = self.replicator.outbox(client.viewer);
            client.link.start_epoch(outbox.epoch());
            let repeat_bytes = if client.link.faults.loss > 0.0 { 600 } else { 0 };
            if self.now.is_multiple_of(client.send_every_ticks)
                && client.link.has_room()
                && let Some(packet) = outbox.take_packet(repeat_bytes)
            {
                client.link.send(self.now, packet);
            }
            client.receive(self.now);
        }
        self.now += 1;
    }

    fn apply_actions(&mut self) {
        for client in &mut self.clients {
            while let Some((_, epoch, number, action)) = client.actions.pop_front_if(|(due, ..)| *due <= self.now) {
                if epoch == self.replicator.outbox(client.viewer).epoch() {
                    let outcome = match self.world.apply(&Command::from_action(client.player, action).unwrap()) {
                        Ok(done) => Ok(done.status.unwrap_or_default()),
                        Err(CommandError::Refused(refusal)) => Err(refusal),
                        Err(error) => panic!("{error}"),
                    };
                    self.replicator.answer(client.viewer, number, outcome);
                }
            }
        }
    }

    /// Runs on until every client has applied a frame of this tick or a later one.
    pub fn catch_up(&mut self) {
        let tick = self.world.tick();
        for _ in 0..2000 {
            if self.clients.iter().all(|client| client.replica.tick() >= tick && client.frames > 0) {
                return;
            }
            self.tick();
        }
        panic!("a client never reached tick {tick}");
    }

    pub fn answer(&mut self, index: usize, action: u64) -> Result<Option<String>, Refusal> {
        let mut ticks = (0..2000).flat_map(|_| {
            self.tick();
            self.clients[index].changes.clone()
        });
        let answer = ticks.find_map(|change| match change {
            Change::Answer { number, outcome } if number == action => Some(outcome),
            _ => None,
        });
        answer.expect("the action was never answered")
    }
}

impl Client {
    fn receive(&mut self, now: u64) {
        self.changes.clear();
        for arrival in self.link.receive(now) {
            match arrival {
                Arrival::Datagram(bytes) => self.queue.receive_datagram(&bytes).unwrap(),
                Arrival::Stream { epoch, bytes } => {
                    if std::mem::replace(&mut self.stream_epoch, epoch) != epoch {
                        self.queue = FrameQueue::default();
                    }
                    self.queue.receive_stream(&bytes).unwrap();
                }
            }
            while let Some(frame) = self.queue.pop() {
                self.apply(&frame);
            }
        }
    }

    fn apply(&mut self, frame: &Frame) {
        let later = self.expected.split_off(&(frame.tick + 1));
        let mut due = std::mem::replace(&mut self.expected, later);
        let at_this_frame = due.remove(&frame.tick);
        if !frame.fresh {
            assert_eq!(frame.number, self.last_frame_number + 1);
            // A tick without a frame says that nothing changed in it.
            due.iter().for_each(|(tick, picture)| picture.assert_matches(&self.replica, *tick));
        }
        let first_change = self.changes.len();
        let applied = self.replica.apply(frame, &mut self.changes);
        at_this_frame.iter().for_each(|picture| picture.assert_matches(&self.replica, frame.tick));
        applied.unwrap();
        for change in &self.changes[first_change..] {
            match change {
                Change::Entered(id) => assert!(self.announced.insert(*id), "{id} entered twice"),
                Change::Left(entity) | Change::Removed(entity, _) => assert!(self.announced.remove(&entity.id)),
                _ => {}
            }
        }
        assert_eq!(self.announced.len(), self.replica.entities().len());
        (self.frames, self.last_frame_number) = (self.frames + 1, frame.number);
    }
}

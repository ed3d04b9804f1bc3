//! A client at the far end of a link, which checks every frame against the oracle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use coldflame_host::{Input, SessionId};
use coldflame_protocol::frame::{Record, records};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Action, Change, EntityId, Frame, FrameQueue, Replica};

use crate::link::{Arrival, Link};
use crate::oracle::{Picture, Sightings};

pub struct Client {
    pub name: String,
    pub session: SessionId,
    pub features: Features,
    pub link: Link,
    pub replica: Replica,
    /// What the last tick's frames did.
    pub changes: Vec<Change>,
    /// The text of every notice so far.
    pub heard: Vec<String>,
    pub frames: u64,
    /// What the groups of those frames came to.
    pub frame_bytes: usize,
    /// Those groups.
    pub received: Vec<Vec<u8>>,
    pub last_frame_number: u64,
    pub sightings: Sightings,
    queue: FrameQueue,
    stream_epoch: u64,
    /// What it should see at each tick that it has not reached yet.
    expected: BTreeMap<u64, Picture>,
    /// What is in view, going by the changes alone.
    announced: BTreeSet<EntityId>,
    /// What it has sent, and when each arrives.
    sent: VecDeque<(u64, Input)>,
    last_action: u64,
    last_answered: u64,
}

impl Client {
    pub fn new(name: &str, session: SessionId, features: Features, link: Link) -> Self {
        let (replica, changes, queue, expected, announced, sent) = Default::default();
        let [frames, last_frame_number, stream_epoch, last_action, last_answered] = [0; 5];
        let name = name.to_owned();
        Self {
            name,
            session,
            features,
            link,
            replica,
            changes,
            heard: Vec::new(),
            frames,
            frame_bytes: 0,
            received: Vec::new(),
            sightings: Sightings::default(),
            last_frame_number,
            queue,
            stream_epoch,
            expected,
            announced,
            sent,
            last_action,
            last_answered,
        }
    }

    pub fn act(&mut self, now: u64, action: Action, shown_tick: Option<u64>) -> u64 {
        self.last_action += 1;
        let (session, epoch, number) = (self.session, self.replica.epoch(), self.last_action);
        let input = Input::Act { session, epoch, number, action: Ok(action), shown_tick };
        self.sent.push_back((now + self.link.delay(), input));
        number
    }

    /// Adds what has reached the server by now, and the state of the link.
    pub fn report(&mut self, now: u64, inputs: &mut Vec<Input>) {
        inputs.extend(std::iter::from_fn(|| self.sent.pop_front_if(|(due, _)| *due <= now)).map(|(_, input)| input));
        inputs.push(Input::Link(self.session, self.link.state(now)));
    }

    pub fn expect(&mut self, tick: u64, picture: Picture) {
        self.expected.insert(tick, picture);
    }

    pub fn receive(&mut self, now: u64) {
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

    fn assert_is_in_its_dialect(&self, frame: &Frame) {
        let reads_schema = self.features.contains(Features::SCHEMA);
        let reads_splices = self.features.contains(Features::SPLICES);
        for record in records(&frame.groups).map(Result::unwrap) {
            let fits = match record {
                Record::Schema { .. } | Record::Reason { .. } => reads_schema,
                Record::Patch { .. } | Record::PrivatePatch { .. } => reads_schema && !reads_splices,
                Record::Splice { .. } | Record::PrivateSplice { .. } => reads_splices,
                Record::Update { .. } | Record::Private { .. } => !reads_schema || frame.fresh,
                Record::Chunk { .. } | Record::Square(_) | Record::TileChecksum(_) => {
                    self.features.contains(Features::TILES)
                }
                _ => true,
            };
            assert!(fits, "{record:?} for a client that offers {:?}", self.features);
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
        self.assert_is_in_its_dialect(frame);
        self.frame_bytes += frame.groups.len();
        if let Some(picture) = &at_this_frame {
            self.received.push(frame.groups.clone());
            picture.assert_gives_nothing_away(frame);
        }
        let first_change = self.changes.len();
        let applied = self.replica.apply(frame, &mut self.changes);
        at_this_frame.iter().for_each(|picture| picture.assert_matches(&self.replica, frame.tick));
        applied.unwrap();
        for change in &self.changes[first_change..] {
            match change {
                Change::Entered(id) => assert!(self.announced.insert(*id), "{id} entered twice"),
                Change::Left(entity) | Change::Removed(entity, _) => assert!(self.announced.remove(&entity.id)),
                Change::Notice { text, .. } => self.heard.push(text.clone()),
                Change::Answer { number, .. } if self.features.contains(Features::LATE_ANSWERS) => {
                    self.last_answered += 1;
                    assert_eq!(*number, self.last_answered, "each action has one answer, in order");
                }
                _ => {}
            }
        }
        assert_eq!(self.announced.len(), self.replica.entities().len());
        (self.frames, self.last_frame_number) = (self.frames + 1, frame.number);
    }
}

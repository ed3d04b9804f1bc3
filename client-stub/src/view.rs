//! A client's state apart from its connection: the replica, the actions in flight, and the clock. No I/O.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use coldflame_protocol::frame::{FrameBuilder, Record};
use coldflame_protocol::{
    Action, Change, Divergence, EntityId, Frame, FrameQueue, Placement, PrefabId, Refusal, Replica, TICKS_PER_SECOND,
    ViewHeader,
};

use crate::clock::Clock;
use crate::prediction::Prediction;
use crate::{FrameUpdate, Launch};

#[derive(Debug)]
pub(crate) struct View {
    pub(crate) replica: Replica,
    pub(crate) clock: Clock,
    /// The next view is of another world.
    pub(crate) has_moved: bool,
    prediction: Prediction,
    /// The next view is on a new connection.
    has_rejoined: bool,
    /// The server's answers outlast a fresh view.
    has_late_answers: bool,
    /// Those of the last frame, by the number of their action.
    pub(crate) reasons: BTreeMap<u64, String>,
}

impl View {
    pub(crate) fn new() -> Self {
        Self {
            replica: Replica::default(),
            clock: Clock::new(),
            has_moved: false,
            prediction: Prediction::default(),
            has_rejoined: false,
            has_late_answers: false,
            reasons: BTreeMap::new(),
        }
    }

    pub(crate) fn rejoin(&mut self, has_late_answers: bool) {
        (self.has_rejoined, self.has_late_answers) = (true, has_late_answers);
        self.clock.forget_pongs();
    }

    pub(crate) fn unanswered(&self) -> usize {
        self.prediction.unanswered().len()
    }

    /// The tick at which others are drawn.
    pub(crate) fn shown_tick(&self, now: Instant) -> u64 {
        self.clock.tick(now, -1.0) as u64
    }

    pub(crate) fn sent(&mut self, number: u64, action: &Action, now: Instant) {
        self.prediction.sent(&self.replica, number, action, self.clock.tick(now, 1.0).ceil() as u64);
    }

    /// A frame that diverges has still changed what it reached, and the update says what.
    pub(crate) fn apply(&mut self, frame: &Frame, arrived: Instant) -> (FrameUpdate, Option<Divergence>) {
        let mut changes = Vec::new();
        if std::mem::take(&mut self.has_rejoined) || frame.fresh && !self.has_late_answers {
            for number in self.prediction.unanswered() {
                changes.push(Change::Answer { number, outcome: Err(Refusal::OutcomeUnknown) });
            }
        }
        if std::mem::take(&mut self.has_moved) {
            let mut nothing = frame.clone();
            nothing.groups.clear();
            let _cannot_diverge = self.replica.apply(&nothing, &mut changes);
            self.prediction.forget_places();
        }
        let divergence = self.replica.apply(frame, &mut changes).err();
        self.note(&changes);
        self.clock.frame(frame.tick, frame.clock_ms, arrived);
        let delay = self.clock.round_trip().map(|_| self.clock.frame_age(Instant::now()));
        (FrameUpdate { tick: frame.tick, fresh: frame.fresh, delay, changes }, divergence)
    }

    /// The answers and notices of a frame that cannot be applied, if it has any.
    pub(crate) fn overhear(&mut self, frame: &Frame) -> Option<FrameUpdate> {
        let changes = Vec::from_iter(frame.messages());
        self.note(&changes);
        (!changes.is_empty()).then_some(FrameUpdate { tick: frame.tick, fresh: false, delay: None, changes })
    }

    fn note(&mut self, changes: &[Change]) {
        self.reasons.clear();
        for change in changes {
            if let Change::Reason { number, text } = change {
                self.reasons.insert(*number, text.clone());
            }
        }
        self.prediction.follow(&self.replica, changes);
    }

    pub(crate) fn smoothed_position(&self, id: EntityId, now: Instant) -> Option<[f64; 2]> {
        self.prediction.position(&self.replica, id, self.clock.tick(now, -1.0), self.clock.tick(now, 1.0))
    }

    pub(crate) fn predicted_position(&self, now: Instant) -> Option<[f64; 2]> {
        self.prediction.own_position(&self.replica, self.clock.tick(now, -1.0), self.clock.tick(now, 1.0))
    }

    pub(crate) fn launches(&self, now: Instant) -> Vec<Launch> {
        self.prediction.launches(&self.replica, self.clock.tick(now, 1.0))
    }

    /// What is sent during one tick is applied by the next.
    pub(crate) fn cooldown(&self, action: &str, now: Instant) -> Duration {
        let ticks = self.prediction.ready_tick(&self.replica, action) as f64 - 1.0 - self.clock.tick(now, 1.0);
        Duration::try_from_secs_f64(ticks / f64::from(TICKS_PER_SECOND)).unwrap_or_default()
    }

    /// Applies a frame that the server never sent, in which an entity enters that it does not have.
    pub(crate) fn corrupt(&mut self) {
        let (mut stream, mut builder, mut queue) = (Vec::new(), FrameBuilder::default(), FrameQueue::default());
        ViewHeader { epoch: self.replica.epoch(), first_frame: 0, tick: self.replica.tick(), clock_ms: 0 }
            .encode(&mut stream);
        builder.push(&Record::Enter {
            id: EntityId(u64::MAX),
            prefab: PrefabId(0),
            placement: Placement::default(),
            components: &[],
        });
        builder.finish(0, 0, &mut stream);
        if let (Ok(()), Some(mut frame)) = (queue.receive_stream(&stream), queue.pop()) {
            frame.fresh = false;
            let _already_corrupt = self.replica.apply(&frame, &mut Vec::new());
        }
    }
}

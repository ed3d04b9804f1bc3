//! A client's state apart from its connection: the replica, the actions in flight, and the clock. No I/O.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::time::Instant;

use coldflame_protocol::component::Clock as WorldClock;
use coldflame_protocol::frame::{FrameBuilder, Record};
use coldflame_protocol::{
    Action, Change, Divergence, Entity, EntityId, Frame, FrameQueue, Heading, Placement, PrefabId, Refusal, Replica,
    ViewHeader, WALKER_RADIUS,
};

use crate::FrameUpdate;
use crate::clock::Clock;
use crate::limits::FORECAST_TICKS_MAX;
use crate::smoothing::{Forecast, Track};
use crate::socket::lock;

#[derive(Debug)]
struct Unanswered {
    number: u64,
    /// For a walk or a stop, the tick expected to apply it and the heading from then on.
    turn: Option<(u64, Option<Heading>)>,
}

#[derive(Debug)]
pub(crate) struct View {
    pub(crate) replica: Replica,
    pub(crate) clock: Clock,
    /// The next view is of another world.
    pub(crate) has_moved: bool,
    unanswered: VecDeque<Unanswered>,
    /// The next view is on a new connection.
    has_rejoined: bool,
    /// The server's answers outlast a fresh view.
    has_late_answers: bool,
    /// Those of the last frame, by the number of their action.
    pub(crate) reasons: BTreeMap<u64, String>,
    /// Behind locks so that a game can ask for positions while it goes through the replica.
    tracks: Mutex<BTreeMap<EntityId, Track>>,
    own_track: Mutex<Option<Track>>,
}

impl View {
    pub(crate) fn new() -> Self {
        let (unanswered, reasons, tracks, own_track) = Default::default();
        Self {
            replica: Replica::default(),
            clock: Clock::new(),
            has_moved: false,
            unanswered,
            has_rejoined: false,
            has_late_answers: false,
            reasons,
            tracks,
            own_track,
        }
    }

    pub(crate) fn rejoin(&mut self, has_late_answers: bool) {
        (self.has_rejoined, self.has_late_answers) = (true, has_late_answers);
        self.clock.forget_pongs();
    }

    pub(crate) fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    /// The tick at which others are drawn.
    pub(crate) fn shown_tick(&self, now: Instant) -> u64 {
        self.clock.tick(now, -1.0) as u64
    }

    pub(crate) fn sent(&mut self, number: u64, action: &Action, now: Instant) {
        let tick = self.clock.tick(now, 1.0).ceil() as u64;
        let turn = match action {
            Action::Walk(heading) => Some((tick, Some(*heading))),
            Action::Stop => Some((tick, None)),
            _ => None,
        };
        self.unanswered.push_back(Unanswered { number, turn });
    }

    /// A frame that diverges has still changed what it reached, and the update says what.
    pub(crate) fn apply(&mut self, frame: &Frame, arrived: Instant) -> (FrameUpdate, Option<Divergence>) {
        let mut changes = Vec::new();
        if std::mem::take(&mut self.has_rejoined) || frame.fresh && !self.has_late_answers {
            for Unanswered { number, .. } in self.unanswered.drain(..) {
                changes.push(Change::Answer { number, outcome: Err(Refusal::OutcomeUnknown) });
            }
        }
        if std::mem::take(&mut self.has_moved) {
            let mut nothing = frame.clone();
            nothing.groups.clear();
            let _cannot_diverge = self.replica.apply(&nothing, &mut changes);
            *lock(&self.own_track) = None;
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
            match change {
                Change::Reason { number, text } => drop(self.reasons.insert(*number, text.clone())),
                Change::Answer { number, .. } => self.unanswered.retain(|action| action.number != *number),
                Change::Left(entity) | Change::Removed(entity, _) => drop(lock(&self.tracks).remove(&entity.id)),
                _ => {}
            }
        }
    }

    pub(crate) fn smoothed_position(&self, id: EntityId, now: Instant) -> Option<[f64; 2]> {
        let (forecast, tick) = (self.forecast(self.replica.entity(id)?), self.clock.tick(now, -1.0));
        Some(lock(&self.tracks).entry(id).or_insert_with(|| Track::new(forecast.clone(), tick)).follow(forecast, tick))
    }

    pub(crate) fn predicted_position(&self, now: Instant) -> Option<[f64; 2]> {
        let player = self.replica.player()?;
        let (mut forecast, tick) = (self.forecast(player), self.clock.tick(now, 1.0));
        let is_paused = self.replica.private().get().is_some_and(|clock: WorldClock| clock.paused);
        if !is_paused && !self.replica.has_tag(player, "dead") {
            let reach = u32::from(forecast.start.speed) * (FORECAST_TICKS_MAX + 1) + u32::from(WALKER_RADIUS);
            let from = forecast.start.position;
            forecast.turns = self.unanswered.iter().filter_map(|action| action.turn).collect();
            forecast.obstacles = self
                .replica
                .obstacles()
                .filter(|near| from.is_within(reach + u32::from(near.radius), near.position))
                .collect();
        }
        Some(lock(&self.own_track).get_or_insert_with(|| Track::new(forecast.clone(), tick)).follow(forecast, tick))
    }

    fn forecast(&self, entity: &Entity) -> Forecast {
        let (start_tick, edge) = (self.replica.tick(), self.replica.edge());
        Forecast { start: entity.motion.at(start_tick), start_tick, edge, turns: Vec::new(), obstacles: Vec::new() }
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

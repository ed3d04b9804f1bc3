//! Where to draw things, and what the actions that have no answer yet are expected to do. No I/O and no clock.
//!
//! Nothing is ever undone. Each forecast starts from the last frame and the unanswered actions, so one that is refused
//! just drops out, and a [`Track`] fades the difference.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Mutex;

use coldflame_protocol::collision::{self, Body, Step, Surroundings};
use coldflame_protocol::component::{Attachment, Clock, Flight, Launched, Spectator};
use coldflame_protocol::prediction::{Intent, Walker};
use coldflame_protocol::schema::LaunchSchema;
use coldflame_protocol::{Action, Change, Entity, EntityId, Heading, Position, Replica};

use crate::limits::{ATTACHMENT_DEPTH_MAX, FORECAST_TICKS_MAX};
use crate::smoothing::{Course, Forecast, Track};
use crate::socket::lock;

/// Something that the player has launched, and that the server has not answered for yet.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// The number of the action that launched it.
    pub action: u64,
    /// What to draw it as.
    pub prefab: String,
    /// Where, as x and z in units.
    pub position: [f64; 2],
    /// The way that it flies, in radians from +x towards +z.
    pub angle: f64,
}

#[derive(Debug)]
struct Unanswered {
    number: u64,
    /// The tick that is expected to apply it.
    due: u64,
    intent: Option<Intent>,
    /// The action's name, and the tick from which it can be done again.
    cooldown: Option<(String, u64)>,
    launch: Option<(LaunchSchema, Flight)>,
}

/// Ticks are the server's, and have a fraction where something is drawn.
#[derive(Debug, Default)]
pub struct Prediction {
    unanswered: VecDeque<Unanswered>,
    /// The way that the server last agreed to walk.
    steering: Option<Heading>,
    /// What the player has launched, which is drawn as far ahead as the player is.
    own_shots: BTreeSet<EntityId>,
    zone: String,
    /// Behind locks so that a game can ask for positions while it goes through the replica.
    tracks: Mutex<BTreeMap<EntityId, Track>>,
    own_track: Mutex<Option<Track>>,
    launches_drawn_at: Mutex<f64>,
}

impl Prediction {
    /// The numbers of the actions that have no answer yet.
    pub fn unanswered(&self) -> impl ExactSizeIterator<Item = u64> {
        self.unanswered.iter().map(|action| action.number)
    }

    /// Notes an action that the tick `due` is expected to apply.
    pub fn sent(&mut self, replica: &Replica, number: u64, action: &Action, due: u64) {
        let mut sent =
            Unanswered { number, due, intent: Intent::of(action, replica.schema()), cooldown: None, launch: None };
        if let Action::Do { name, arguments, .. } = action
            && let Some(schema) = replica.schema().actions.iter().find(|schema| schema.name == *name)
        {
            if due < self.ready_tick(replica, name) || !can_act(replica) || is_spectating(replica) {
                sent.intent = None;
            } else {
                sent.cooldown = schema.cooldown.map(|ticks| (name.clone(), due + u64::from(ticks)));
                if let Some(launch) = &schema.launch
                    && let Some(walker) = self.walker_at(replica, due.saturating_sub(1))
                {
                    sent.launch = Some((launch.clone(), walker.launch(schema.aim(arguments), launch, due)));
                }
            }
        }
        self.unanswered.push_back(sent);
    }

    /// Notes what a frame has done to the replica.
    pub fn follow(&mut self, replica: &Replica, changes: &[Change]) {
        let mut last_launch = None;
        for change in changes {
            match change {
                Change::Answer { number, outcome } => {
                    let index = self.unanswered.iter().position(|action| action.number == *number);
                    let done = index.and_then(|index| self.unanswered.remove(index)).filter(|_| outcome.is_ok());
                    let Some(Unanswered { intent, launch, .. }) = done else { continue };
                    if let Some(Intent::Steer(heading)) = intent {
                        self.steering = heading;
                    }
                    last_launch = launch.or(last_launch);
                }
                Change::Left(entity) | Change::Removed(entity, _) => {
                    lock(&self.tracks).remove(&entity.id);
                    self.own_shots.remove(&entity.id);
                }
                Change::Private { .. } if self.zone != replica.zone().name => {
                    self.zone = replica.zone().name.to_owned();
                    self.forget_places();
                }
                _ => {}
            }
        }
        // The entity takes over from what was drawn in its place.
        if let Some((launch, flight)) = last_launch
            && let Some(Launched(id)) = replica.private().get()
            && replica.entity(id).is_some()
            && self.own_shots.insert(id)
        {
            let drawn_at = *lock(&self.launches_drawn_at);
            lock(&self.tracks).insert(id, Track::new(flight_course(replica, flight, launch.body), drawn_at));
        }
    }

    /// In another zone or world, nothing glides from where it was.
    pub fn forget_places(&mut self) {
        lock(&self.tracks).clear();
        *lock(&self.own_track) = None;
    }

    /// The first tick in which the action can be done again.
    pub fn ready_tick(&self, replica: &Replica, action: &str) -> u64 {
        let cooldowns = self.unanswered.iter().filter_map(|sent| sent.cooldown.as_ref());
        cooldowns.filter(|(name, _)| name == action).map(|(_, ready)| *ready).fold(replica.ready_tick(action), u64::max)
    }

    /// The player as it is expected to be at the end of that tick, exactly.
    pub fn walker_at(&self, replica: &Replica, tick: u64) -> Option<Walker> {
        Some(self.own_forecast(replica)?.after(tick))
    }

    /// Where to draw the player at the tick `ahead`. One who follows another is where that one is at `shown`.
    pub fn own_position(&self, replica: &Replica, shown: f64, ahead: f64) -> Option<[f64; 2]> {
        if let Some(Spectator { following: Some(id) }) = replica.private().get() {
            return [id, replica.player()?.id].into_iter().find_map(|id| self.position(replica, id, shown, ahead));
        }
        let course = Course::Walk(self.own_forecast(replica)?);
        Some(lock(&self.own_track).get_or_insert_with(|| Track::new(course.clone(), ahead)).follow(course, ahead))
    }

    /// Where to draw an entity, when others are drawn at the tick `shown` and the player at `ahead`.
    pub fn position(&self, replica: &Replica, id: EntityId, shown: f64, ahead: f64) -> Option<[f64; 2]> {
        let (mut entity, mut offset) = (replica.entity(id)?, Position::default());
        // Counted, as a server could send a ring of attachments.
        for _ in 0..ATTACHMENT_DEPTH_MAX {
            let Some(attachment) = entity.components.get::<Attachment>() else { break };
            let Some(bearer) = replica.entity(attachment.to) else { break };
            (entity, offset) = (bearer, offset + attachment.offset);
        }
        let is_on_the_player = entity.id != id && replica.player().is_some_and(|player| player.id == entity.id);
        let [x, z] = if is_on_the_player && !is_spectating(replica) {
            self.own_position(replica, shown, ahead)?
        } else {
            let (course, tick) =
                (course_of(replica, entity), if self.own_shots.contains(&entity.id) { ahead } else { shown });
            lock(&self.tracks).entry(entity.id).or_insert_with(|| Track::new(course.clone(), tick)).follow(course, tick)
        };
        let [east, south] = offset.to_units();
        Some([x + east, z + south])
    }

    /// What the player has launched and the server has not answered for, at the tick `ahead`.
    pub fn launches(&self, replica: &Replica, ahead: f64) -> Vec<Launch> {
        *lock(&self.launches_drawn_at) = ahead;
        let mut launches = Vec::new();
        for Unanswered { number, launch, .. } in &self.unanswered {
            if let Some((launch, flight)) = launch
                && ahead <= (flight.since + u64::from(launch.ticks)) as f64
            {
                let position = flight_course(replica, *flight, launch.body).at(ahead);
                let angle = f64::from(flight.step.z).atan2(flight.step.x.into());
                launches.push(Launch { action: *number, prefab: launch.prefab.clone(), position, angle });
            }
        }
        launches
    }

    fn own_forecast(&self, replica: &Replica) -> Option<Forecast> {
        let player = replica.player()?;
        let mut forecast = forecast_of(replica, player);
        if !can_act(replica) && !is_spectating(replica) || is_paused(replica) {
            return Some(forecast);
        }
        forecast.intents = self.unanswered.iter().filter_map(|action| Some((action.due, action.intent?))).collect();
        if !is_spectating(replica) {
            let (Walker { position, body, .. }, fastest) = (forecast.start, forecast.fastest_step());
            let reach = fastest * (FORECAST_TICKS_MAX + 1) + u32::from(body.radius);
            forecast.tiles = replica.tiles().cloned();
            forecast.obstacles = replica.obstacles_for(player);
            forecast.obstacles.retain(|near| position.is_within(reach + u32::from(near.radius), near.position));
        }
        // One who pushes against a wall is sent as halted, and one who dashes as going that way. Both mean to walk on.
        let mut meant = Walker { heading: self.steering, ..forecast.start };
        let around =
            Surroundings { edge: forecast.edge, tiles: forecast.tiles.as_ref(), obstacles: &forecast.obstacles };
        meant.step(&around);
        if forecast.start.dash.is_some()
            || forecast.start.heading.is_none() && meant.position == forecast.start.position
        {
            forecast.start.heading = self.steering;
        }
        Some(forecast)
    }
}

fn is_paused(replica: &Replica) -> bool {
    replica.private().get().is_some_and(|clock: Clock| clock.paused)
}

fn is_spectating(replica: &Replica) -> bool {
    replica.private().get::<Spectator>().is_some()
}

fn can_act(replica: &Replica) -> bool {
    !is_paused(replica) && replica.player().is_some_and(|player| !replica.has_tag(player, "dead"))
}

/// Straight on, as the server says when anything gets in the way.
fn forecast_of(replica: &Replica, entity: &Entity) -> Forecast {
    let mut start = Walker::of(replica, entity);
    start.dash.take_if(|_| is_paused(replica));
    let (start_tick, edge) = (replica.tick(), replica.edge());
    Forecast { start, start_tick, edge, intents: Vec::new(), tiles: None, obstacles: Vec::new() }
}

fn course_of(replica: &Replica, entity: &Entity) -> Course {
    match entity.components.get() {
        Some(flight) => flight_course(replica, flight, replica.body(entity)),
        None => Course::Walk(forecast_of(replica, entity)),
    }
}

/// From where it is in the last frame, or will start, to the first wall.
fn flight_course(replica: &Replica, flight: Flight, body: Body) -> Course {
    let since = flight.since.max(replica.tick());
    let (origin, ticks) = (flight.at(since), u64::from(FORECAST_TICKS_MAX));
    let path = Step::between(origin, flight.at(since.saturating_add(ticks)));
    let tiles = replica.tiles().filter(|tiles| body.meets(Body::WALL) && !tiles.footing_at(origin).solid);
    let impact = tiles.and_then(|tiles| collision::sweep(tiles, origin, path, body.radius, |footing| footing.solid));
    let share = impact.map_or(1.0, |impact| f64::from(impact.time) / f64::from(collision::Impact::END));
    Course::Flight { flight, until: since as f64 + share * ticks as f64 }
}

//! Steering for `goto`. The server only knows "walk this way" and "stop".

use std::time::{Duration, Instant};

use coldflame_stub::protocol::component::Radius;
use coldflame_stub::protocol::{Action, EntityId, Heading, Position, Replica, UNIT};

/// Near enough, unless the player's step is longer and so could miss it.
const AT_A_PLACE: u32 = 200;

/// Beyond an entity's own radius; within the reach of a blow.
const AT_AN_ENTITY: u32 = 1200;

/// It searches for a way again once the goal has moved this far.
const GOAL_SLACK: u32 = 1000;

/// And once it has got no nearer to the next corner for this long.
const HELD_UP: Duration = Duration::from_millis(500);

/// It gives up once it has searched this often, and tried for this long, since it last got nearer to the goal.
const SEARCHES_MAX: u32 = 8;
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub enum Goal {
    Place(Position),
    Entity(EntityId),
}

pub enum Progress {
    Going(Option<Action>),
    Arrived,
    Failed(&'static str),
}

pub struct Journey {
    goal: Goal,
    heading: Option<Heading>,
    /// The next is last. Without any, it walks straight at the goal.
    corners: Vec<Position>,
    /// Where the goal was when they were found.
    searched_for: Option<Position>,
    /// How near it has been to the next corner, and when.
    progress: (u64, Instant),
    /// How near it has been to the goal, and when.
    nearest: (u64, Instant),
    /// Since then.
    searches: u32,
}

impl Journey {
    pub fn new(goal: Goal) -> Self {
        Self {
            goal,
            heading: None,
            corners: Vec::new(),
            searched_for: None,
            progress: (u64::MAX, Instant::now()),
            nearest: (u64::MAX, Instant::now()),
            searches: 0,
        }
    }

    /// `predicted` is where the player will be when an action sent now arrives, in units.
    pub fn steer(&mut self, replica: &Replica, predicted: [f64; 2]) -> Progress {
        let [x, z] = predicted.map(|units| (units * f64::from(UNIT)) as i32);
        let here = Position { x, z };
        let (goal, margin) = match self.goal {
            Goal::Place(place) => (place, AT_A_PLACE),
            Goal::Entity(id) => {
                let Some(entity) = replica.entity(id) else { return Progress::Failed("it is not in view") };
                (
                    replica.position(entity),
                    AT_AN_ENTITY + entity.components.get().map_or(0, |Radius(radius)| radius.into()),
                )
            }
        };
        let distance = here.distance_squared(goal).isqrt();
        let step = replica.player().map_or(0, |player| player.motion.at(replica.tick()).speed.into());
        if distance <= margin.max(step).into() {
            return Progress::Arrived;
        } else if distance + u64::from(AT_A_PLACE) < self.nearest.0 {
            (self.nearest, self.searches) = ((distance, Instant::now()), 0);
        } else if self.searches > SEARCHES_MAX && self.nearest.1.elapsed() > PATIENCE {
            return Progress::Failed("it gets no nearer");
        }
        let wanted = Heading::towards(here, self.next_corner(replica, here, goal, step));
        let is_off =
            self.heading.is_none_or(|heading| heading.0.wrapping_sub(wanted.0).cast_signed().unsigned_abs() > 2);
        Progress::Going(is_off.then(|| Action::Walk(*self.heading.insert(wanted))))
    }

    fn next_corner(&mut self, replica: &Replica, here: Position, goal: Position, step: u32) -> Position {
        let has_turned = self.corners.pop_if(|corner| here.is_within(AT_A_PLACE.max(step), *corner)).is_some();
        let is_out_of_date = self.searched_for.is_none_or(|earlier| !goal.is_within(GOAL_SLACK, earlier));
        let must_search =
            is_out_of_date || has_turned && self.corners.is_empty() || self.progress.1.elapsed() > HELD_UP;
        if must_search {
            self.corners = replica.way(here, goal);
            self.corners.reverse();
            (self.searched_for, self.searches) = (Some(goal), self.searches + 1);
        }
        let next = self.corners.last().copied().unwrap_or(goal);
        let distance = here.distance_squared(next).isqrt();
        if has_turned || must_search || distance + u64::from(AT_A_PLACE) < self.progress.0 {
            self.progress = (distance, Instant::now());
        }
        next
    }
}

//! Steering for `goto`. The server only knows "walk this way" and "stop".

use std::time::{Duration, Instant};

use coldflame_stub::protocol::component::Radius;
use coldflame_stub::protocol::{Action, EntityId, Heading, Position, Replica, UNIT};

/// Over half of a player's step, so that no step can miss it.
const AT_A_PLACE: u32 = 200;

/// Beyond an entity's own radius; within the reach of a blow.
const AT_AN_ENTITY: u32 = 1200;

/// With no progress for this long, it steps aside for as long, and then tries again.
const SIDESTEP: Duration = Duration::from_millis(500);

/// With no progress for this long, it gives up.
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
    nearest: u64,
    nearest_at: Instant,
}

impl Journey {
    pub fn new(goal: Goal) -> Self {
        Self { goal, heading: None, nearest: u64::MAX, nearest_at: Instant::now() }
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
        if distance <= margin.into() {
            return Progress::Arrived;
        } else if distance + u64::from(AT_A_PLACE) < self.nearest {
            (self.nearest, self.nearest_at) = (distance, Instant::now());
        } else if self.nearest_at.elapsed() > PATIENCE {
            return Progress::Failed("it gets no nearer");
        }
        let is_sidestepping = self.nearest_at.elapsed().as_millis() / SIDESTEP.as_millis() % 3 == 1;
        let wanted = Heading(Heading::towards(here, goal).0.wrapping_add(if is_sidestepping { 64 } else { 0 }));
        let is_off =
            self.heading.is_none_or(|heading| heading.0.wrapping_sub(wanted.0).cast_signed().unsigned_abs() > 2);
        Progress::Going(is_off.then(|| Action::Walk(*self.heading.insert(wanted))))
    }
}

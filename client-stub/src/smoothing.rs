//! Positions for drawing: between ticks, ahead of the last frame, and without jumps when the server corrects them.

use coldflame_protocol::collision::Surroundings;
use coldflame_protocol::component::Flight;
use coldflame_protocol::prediction::{Intent, Walker};
use coldflame_protocol::tiles::Tiles;
use coldflame_protocol::{Obstacle, TICKS_PER_SECOND, UNIT};

use crate::limits::FORECAST_TICKS_MAX;

/// The ticks in which a correction shrinks to a third: too slow to see as a jump, too quick to see as sliding.
const CORRECTION_TICKS: f64 = 3.0;

/// A correction of more units than this is a teleport, and is shown as one.
const TELEPORT_UNITS: f64 = 8.0;

/// For a fast walker it has to be more steps than this too, as a turn that is heard of late is that far off.
const TELEPORT_STEPS: f64 = 8.0;

/// Where a walker is expected to go after the last frame.
#[derive(Clone, Debug)]
pub(crate) struct Forecast {
    pub(crate) start: Walker,
    pub(crate) start_tick: u64,
    pub(crate) edge: u32,
    /// Those of actions without an answer, each with the tick expected to apply it.
    pub(crate) intents: Vec<(u64, Intent)>,
    pub(crate) tiles: Option<Tiles>,
    pub(crate) obstacles: Vec<Obstacle>,
}

impl Forecast {
    /// At the end of that tick.
    pub(crate) fn after(&self, tick: u64) -> Walker {
        let mut walker = self.start;
        for ticks_ahead in 1..=tick.saturating_sub(self.start_tick).min(FORECAST_TICKS_MAX.into()) {
            self.step(&mut walker, ticks_ahead);
        }
        walker
    }

    /// In units, at a tick with its fraction.
    fn at(&self, tick: f64) -> [f64; 2] {
        let ahead = (tick - self.start_tick as f64).clamp(0.0, FORECAST_TICKS_MAX.into());
        let mut walker = self.after(self.start_tick.saturating_add(ahead as u64));
        let from = walker.position.to_units();
        self.step(&mut walker, ahead as u64 + 1);
        let to = walker.position.to_units();
        [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * ahead.fract())
    }

    /// An action that is overdue is expected in the first tick.
    fn step(&self, walker: &mut Walker, ticks_ahead: u64) {
        for (due, intent) in &self.intents {
            if due.saturating_sub(self.start_tick).max(1) == ticks_ahead {
                walker.obey(*intent);
            }
        }
        walker.step(&Surroundings { edge: self.edge, tiles: self.tiles.as_ref(), obstacles: &self.obstacles });
    }

    /// The longest of its steps on plain ground.
    pub(crate) fn fastest_step(&self) -> u32 {
        let mut fastest = self.start.dash.map_or(0, |dash| dash.step.length()).max(self.start.speed.into());
        for (_, intent) in &self.intents {
            if let Intent::Dash(dash, _) = intent {
                fastest = fastest.max(dash.speed.into());
            }
        }
        fastest
    }
}

/// Where anything is expected to go.
#[derive(Clone, Debug)]
pub(crate) enum Course {
    Walk(Forecast),
    /// It stands still from the tick `until` on.
    Flight {
        flight: Flight,
        until: f64,
    },
}

impl Course {
    /// In units, at a tick with its fraction.
    pub(crate) fn at(&self, tick: f64) -> [f64; 2] {
        match self {
            Self::Walk(forecast) => forecast.at(tick),
            Self::Flight { flight: Flight { origin, step, since }, until } => {
                let ticks = (tick.min(*until) - *since as f64).max(0.0);
                let along = |from: i32, by: i32| (f64::from(from) + f64::from(by) * ticks) / f64::from(UNIT);
                [along(origin.x, step.x), along(origin.z, step.z)]
            }
        }
    }

    fn fastest_step(&self) -> u32 {
        match self {
            Self::Walk(forecast) => forecast.fastest_step(),
            Self::Flight { flight, .. } => flight.step.length(),
        }
    }
}

/// What was last drawn of an entity.
#[derive(Debug)]
pub(crate) struct Track {
    course: Course,
    tick: f64,
    error: [f64; 2],
}

impl Track {
    pub(crate) fn new(course: Course, tick: f64) -> Self {
        Self { course, tick, error: [0.0; 2] }
    }

    /// The position at `tick`. Where the new course disagrees with the old, the difference fades rather than jumps.
    pub(crate) fn follow(&mut self, course: Course, tick: f64) -> [f64; 2] {
        let elapsed = (tick - self.tick).abs();
        let (expected, actual) = (self.course.at(tick), course.at(tick));
        let fading = (-elapsed / CORRECTION_TICKS).exp();
        let error = [0, 1].map(|axis| (self.error[axis] + expected[axis] - actual[axis]) * fading);
        let teleport = TELEPORT_UNITS
            .max(TELEPORT_STEPS * f64::from(course.fastest_step().max(self.course.fastest_step())) / f64::from(UNIT));
        let is_continuous = error[0].hypot(error[1]) < teleport && elapsed < TICKS_PER_SECOND.into();
        *self = Self { course, tick, error: if is_continuous { error } else { [0.0; 2] } };
        [0, 1].map(|axis| actual[axis] + self.error[axis])
    }
}

#[cfg(test)]
mod tests {
    use coldflame_protocol::{Heading, Position};

    use super::*;

    fn walker(x: i32, heading: Option<Heading>) -> Forecast {
        let start = Walker { position: Position::from_units(x, 0), speed: 250, heading, ..Walker::default() };
        Forecast { start, start_tick: 100, edge: 512_000, intents: Vec::new(), tiles: None, obstacles: Vec::new() }
    }

    #[test]
    fn a_walker_moves_between_ticks_but_not_for_ever() {
        let forecast = walker(0, Some(Heading(0)));
        assert_eq!([99.0, 100.0, 102.5, 9000.0].map(|tick| forecast.at(tick)[0]), [0.0, 0.0, 0.625, 7.5]);
    }

    #[test]
    fn unanswered_actions_count_from_their_tick_and_meet_obstacles() {
        let mut forecast = walker(0, None);
        let turns = [(90, Some(Heading(64))), (103, Some(Heading(0))), (120, None)];
        forecast.intents = turns.map(|(due, heading)| (due, Intent::Steer(heading))).into();
        assert_eq!(forecast.at(104.0), [0.5, 0.5]);
        assert_eq!(forecast.at(125.0), [4.25, 0.5]);
        forecast.obstacles = vec![Obstacle { position: Position { x: 2000, z: 500 }, radius: 500 }];
        assert_eq!(forecast.at(125.0), [1.0, 0.5]);
    }

    #[test]
    fn a_correction_fades_and_a_teleport_jumps() {
        let mut track = Track::new(Course::Walk(walker(0, None)), 100.0);
        let drawn: Vec<_> =
            (0..=20).map(|tick| track.follow(Course::Walk(walker(1, None)), 100.0 + f64::from(tick))[0]).collect();
        assert_eq!(drawn[0], 0.0);
        assert!(drawn.is_sorted() && drawn[1] < 0.3 && drawn[20] > 0.99, "{drawn:?}");
        assert_eq!(track.follow(Course::Walk(walker(50, None)), 120.5), [50.0, 0.0]);
    }

    #[test]
    fn a_fast_walker_that_is_two_steps_off_does_not_jump() {
        let [before, mut after] = [walker(0, None), walker(16, None)];
        after.start.speed = 8000;
        assert_eq!(Track::new(Course::Walk(before), 100.0).follow(Course::Walk(after), 100.0), [0.0, 0.0]);
    }
}

//! Positions for drawing: between ticks, ahead of the last frame, and without jumps when the server corrects them.

use coldflame_protocol::{Heading, Obstacle, Placement, Position, TICKS_PER_SECOND, UNIT, walk};

use crate::limits::FORECAST_TICKS_MAX;

/// The ticks in which a correction shrinks to a third: too slow to see as a jump, too quick to see as sliding.
const CORRECTION_TICKS: f64 = 3.0;

/// A correction of more units than this is a teleport, and is shown as one.
const TELEPORT_UNITS: f64 = 8.0;

/// For a fast walker it has to be more steps than this too, as a turn that is heard of late is that far off.
const TELEPORT_STEPS: f64 = 8.0;

/// Where an entity is expected to go after the last frame.
#[derive(Clone, Debug)]
pub(crate) struct Forecast {
    pub(crate) start: Placement,
    pub(crate) start_tick: u64,
    pub(crate) edge: u32,
    /// Walks and stops without an answer, each with the tick expected to apply it.
    pub(crate) turns: Vec<(u64, Option<Heading>)>,
    pub(crate) obstacles: Vec<Obstacle>,
}

impl Forecast {
    /// In units, at a tick with its fraction.
    fn at(&self, tick: f64) -> [f64; 2] {
        let ahead = (tick - self.start_tick as f64).clamp(0.0, FORECAST_TICKS_MAX.into());
        let before = (1..=ahead as u64).fold(self.start.position, |position, step| self.step(position, step));
        let (from, to) = (before.to_units(), self.step(before, ahead as u64 + 1).to_units());
        [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * ahead.fract())
    }

    fn step(&self, from: Position, ticks_ahead: u64) -> Position {
        let tick = self.start_tick.saturating_add(ticks_ahead);
        let heading = self.turns.iter().rfind(|(due, _)| *due <= tick).map_or(self.start.heading, |turn| turn.1);
        heading.map_or(from, |heading| walk(from, heading, self.start.speed, self.edge, &self.obstacles))
    }
}

/// What was last drawn of an entity.
#[derive(Debug)]
pub(crate) struct Track {
    forecast: Forecast,
    tick: f64,
    error: [f64; 2],
}

impl Track {
    pub(crate) fn new(forecast: Forecast, tick: f64) -> Self {
        Self { forecast, tick, error: [0.0; 2] }
    }

    /// The position at `tick`. Where the new forecast disagrees with the old, the difference fades rather than jumps.
    pub(crate) fn follow(&mut self, forecast: Forecast, tick: f64) -> [f64; 2] {
        let elapsed = (tick - self.tick).abs();
        let (expected, actual) = (self.forecast.at(tick), forecast.at(tick));
        let fading = (-elapsed / CORRECTION_TICKS).exp();
        let error = [0, 1].map(|axis| (self.error[axis] + expected[axis] - actual[axis]) * fading);
        let teleport = TELEPORT_UNITS.max(TELEPORT_STEPS * f64::from(forecast.start.speed) / f64::from(UNIT));
        let is_continuous = error[0].hypot(error[1]) < teleport && elapsed < TICKS_PER_SECOND.into();
        *self = Self { forecast, tick, error: if is_continuous { error } else { [0.0; 2] } };
        [0, 1].map(|axis| actual[axis] + self.error[axis])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walker(x: i32, heading: Option<Heading>) -> Forecast {
        let start = Placement { position: Position::from_units(x, 0), speed: 250, heading };
        Forecast { start, start_tick: 100, edge: 512_000, turns: Vec::new(), obstacles: Vec::new() }
    }

    #[test]
    fn a_walker_moves_between_ticks_but_not_for_ever() {
        let forecast = walker(0, Some(Heading(0)));
        assert_eq!([99.0, 100.0, 102.5, 9000.0].map(|tick| forecast.at(tick)[0]), [0.0, 0.0, 0.625, 7.5]);
    }

    #[test]
    fn unanswered_actions_count_from_their_tick_and_meet_obstacles() {
        let mut forecast = walker(0, None);
        forecast.turns = vec![(90, Some(Heading(64))), (103, Some(Heading(0))), (120, None)];
        assert_eq!(forecast.at(104.0), [0.5, 0.5]);
        assert_eq!(forecast.at(125.0), [4.25, 0.5]);
        forecast.obstacles = vec![Obstacle { position: Position { x: 2000, z: 500 }, radius: 500 }];
        assert_eq!(forecast.at(125.0), [1.0, 0.5]);
    }

    #[test]
    fn a_correction_fades_and_a_teleport_jumps() {
        let mut track = Track::new(walker(0, None), 100.0);
        let drawn: Vec<_> = (0..=20).map(|tick| track.follow(walker(1, None), 100.0 + f64::from(tick))[0]).collect();
        assert_eq!(drawn[0], 0.0);
        assert!(drawn.is_sorted() && drawn[1] < 0.3 && drawn[20] > 0.99, "{drawn:?}");
        assert_eq!(track.follow(walker(50, None), 120.5), [50.0, 0.0]);
    }

    #[test]
    fn a_fast_walker_that_is_two_steps_off_does_not_jump() {
        let [before, mut after] = [walker(0, None), walker(16, None)];
        after.start.speed = 8000;
        assert_eq!(Track::new(before, 100.0).follow(after, 100.0), [0.0, 0.0]);
    }
}

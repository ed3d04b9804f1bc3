//! The time of day. It follows the world's time, but an operator can move it on without any timer running early.

use coldflame_protocol::component::{Clock, Phase};

use crate::World;

pub(crate) const PHASES: [Phase; 3] = [Phase::Day, Phase::Dusk, Phase::Night];

impl World {
    /// The time of day. When it or the content changes, so may every player's private components.
    pub fn clock(&self) -> Clock {
        let (tick, time, mut phase_ticks) = (self.state.tick, self.time_in_calendar(), self.phase_ticks());
        if self.state.paused {
            return Clock { paused: true, reference_ticks: time, phase_ticks };
        }
        let Some(lead) = time.checked_sub(tick).filter(|lead| *lead > 0 && self.day_ticks() > 0) else {
            return Clock { paused: false, reference_ticks: tick.saturating_sub(time), phase_ticks };
        };
        // A clock cannot be ahead of the tick, so it is set whole days back. Until there is a day to take away, clients
        // are told of a first day that lacks what was skipped.
        let mut skipped = lead % self.day_ticks();
        let lag = self.day_ticks() - skipped;
        if tick >= lag {
            return Clock { paused: false, reference_ticks: lag, phase_ticks };
        }
        for length in &mut phase_ticks {
            let cut = skipped.min((*length).into());
            (*length, skipped) = (*length - cut as u32, skipped - cut);
        }
        Clock { paused: false, reference_ticks: 0, phase_ticks }
    }

    /// The number of the day, from 1.
    pub fn day(&self) -> u64 {
        self.time_in_calendar().checked_div(self.day_ticks()).unwrap_or(0) + 1
    }

    /// The part of the day that begins in this tick, if one does.
    pub(crate) fn new_phase(&self) -> Option<Phase> {
        let at = |time| Clock { paused: true, reference_ticks: time, phase_ticks: self.phase_ticks() }.phase(0);
        let now = self.time_in_calendar();
        Some(at(now)).filter(|phase| *phase != at(now.saturating_sub(1)))
    }

    fn time_in_calendar(&self) -> u64 {
        self.state.time + self.state.day_skipped
    }

    fn phase_ticks(&self) -> [u32; 3] {
        let day = &self.rules().day;
        let lengths = [day.daylight_seconds, day.dusk_seconds, day.night_seconds];
        lengths.map(|length| if self.is_living() && length.0 > 0 { length.ticks() as u32 } else { 0 })
    }

    fn day_ticks(&self) -> u64 {
        self.phase_ticks().into_iter().map(u64::from).sum()
    }
}

/// Goes forward to the next start of that part of the day.
pub(crate) fn skip_to(world: &mut World, name: &str) -> Result<(), String> {
    let (lengths, whole) = (world.phase_ticks(), world.day_ticks());
    let index = PHASES.iter().position(|phase| phase.name() == name).filter(|index| lengths[*index] > 0);
    let index = index.ok_or_else(|| match whole {
        0 => "it is always day in this world".to_owned(),
        _ => format!("this world's days have no {}", crate::text::quoted(name)),
    })?;
    let start: u64 = lengths[..index].iter().copied().map(u64::from).sum();
    world.state.day_skipped += (start + whole - world.time_in_calendar() % whole) % whole;
    Ok(())
}

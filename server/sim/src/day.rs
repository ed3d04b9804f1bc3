//! The time of day. It follows the world's time, but an operator can move it on without any timer running early.

use std::fmt;

use coldflame_engine::content::{Decimal, Seconds};
use coldflame_engine::limits::COUNTER_MAX;
use coldflame_engine::text::quoted;
use coldflame_engine::{
    Apply, CommandError, Done, EventType, Mechanic, Moment, Rule, TypedCommand, Words, World, numbered, numbers,
};
use coldflame_protocol::EntityId;
use coldflame_protocol::component::{Clock, Phase};

const PHASES: [Phase; 3] = [Phase::Day, Phase::Dusk, Phase::Night];

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("day")
        .numbers::<Numbers>()
        .typed_of_the_world::<Skipped>()
        .typed_command::<SetTime>()
        .line(("time", "day|dusk|night", "move the time of day on"), |words| {
            Ok(SetTime { phase: words.choice(&PHASES.map(Phase::name))?.to_owned() }.into())
        })
        .event(EventType::told("phase", "name", "day, dusk or night has begun"))
        .rule(&Day)
}

numbers!(Numbers {
    day.daylight_seconds: Seconds = Decimal::whole(300),
    day.dusk_seconds: Seconds = Decimal::whole(120),
    day.night_seconds: Seconds = Decimal::whole(60),
});

/// The ticks by which operators have moved the time of day ahead of the world's.
#[derive(Clone, Debug, PartialEq)]
struct Skipped(u64);

numbered!(Skipped = 16);

#[derive(Debug)]
struct Day;

impl Rule for Day {
    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        if matches!(moment, Moment::BeforeTimers) && world.listens_to("phase") {
            let at = |time| Clock { paused: true, reference_ticks: time, phase_ticks: phase_ticks(world) }.phase(0);
            let (now, before) = (at(time_in_calendar(world)), at(time_in_calendar(world).saturating_sub(1)));
            if now != before {
                world.notify("phase", id, &[now.name().into()]);
            }
        }
    }

    fn check(&self, world: &World) -> Result<(), String> {
        let is_sound = world.own().is_none_or(|Skipped(ticks)| *ticks <= COUNTER_MAX);
        if is_sound { Ok(()) } else { Err("the time of day is out of range".into()) }
    }

    fn clock(&self, world: &World) -> Option<Clock> {
        let (tick, time, mut phase_ticks) = (world.tick(), time_in_calendar(world), phase_ticks(world));
        if world.is_paused() {
            return Some(Clock { paused: true, reference_ticks: time, phase_ticks });
        }
        let Some(lead) = time.checked_sub(tick).filter(|lead| *lead > 0 && day_ticks(&phase_ticks) > 0) else {
            return Some(Clock { paused: false, reference_ticks: tick.saturating_sub(time), phase_ticks });
        };
        // A clock cannot be ahead of the tick, so it is set whole days back. Until there is a day to take away, clients
        // are told of a first day that lacks what was skipped.
        let mut skipped = lead % day_ticks(&phase_ticks);
        let lag = day_ticks(&phase_ticks) - skipped;
        if tick >= lag {
            return Some(Clock { paused: false, reference_ticks: lag, phase_ticks });
        }
        for length in &mut phase_ticks {
            let cut = skipped.min((*length).into());
            (*length, skipped) = (*length - cut as u32, skipped - cut);
        }
        Some(Clock { paused: false, reference_ticks: 0, phase_ticks })
    }
}

/// The number of the day, from 1.
pub fn number(world: &World) -> u64 {
    let has_days = world.clock().phase_ticks != [0; 3];
    if has_days { time_in_calendar(world) / day_ticks(&phase_ticks(world)) + 1 } else { 1 }
}

fn time_in_calendar(world: &World) -> u64 {
    world.time() + world.own().map_or(0, |Skipped(ticks)| *ticks)
}

fn phase_ticks(world: &World) -> [u32; 3] {
    let Numbers { daylight_seconds, dusk_seconds, night_seconds } = world.numbers();
    let ticks = |length: Seconds| length.ticks_unless_zero().filter(|_| !world.is_still()).unwrap_or(0) as u32;
    [daylight_seconds, dusk_seconds, night_seconds].map(ticks)
}

fn day_ticks(phases: &[u32]) -> u64 {
    phases.iter().copied().map(u64::from).sum()
}

/// Moves the time of day on to the next start of `day`, `dusk` or `night`. No timer runs sooner for it.
#[derive(Clone, Debug, PartialEq)]
struct SetTime {
    phase: String,
}

numbered!(SetTime = 36 { 1: phase });

impl TypedCommand for SetTime {}

impl fmt::Display for SetTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "time {}", Words::escape(&self.phase))
    }
}

impl Apply for SetTime {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        let lengths = phase_ticks(world);
        let (whole, index) = (day_ticks(&lengths), PHASES.iter().position(|phase| phase.name() == self.phase));
        let index = index.filter(|index| lengths[*index] > 0).ok_or_else(|| match whole {
            0 => "it is always day in this world".to_owned(),
            _ => format!("this world's days have no {}", quoted(&self.phase)),
        })?;
        world.own_mut::<Skipped>().0 +=
            (day_ticks(&lengths[..index]) + whole - time_in_calendar(world) % whole) % whole;
        Ok(Done::default())
    }
}

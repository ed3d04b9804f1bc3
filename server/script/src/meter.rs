//! Counts a call's steps and a tick's, and stops a call that has had too many.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;

use crate::limits::{TICK_STEPS, TIME_PER_STEP};

/// How often the clock is read. One step can copy or compare megabytes.
const STEPS_PER_LOOK: u64 = 8;

/// The processor's clock is dear to read, so it is only started for a call that has taken this long.
const QUICK_CALL: Duration = Duration::from_millis(1);

/// The clocks that mods are timed by. A mod never sees them, and whatever they decide is journalled.
#[derive(Clone, Copy, Debug)]
pub struct Clocks {
    wall: fn() -> Duration,
    processor: fn() -> Duration,
}

impl Clocks {
    /// `wall` is a monotonic clock that is cheap to read, and `processor` the time that this thread has run. Only that
    /// one stops a call, so a busy machine stops none.
    pub fn new(wall: fn() -> Duration, processor: fn() -> Duration) -> Self {
        Self { wall, processor }
    }
}

/// Clocks that stand still, which leaves only steps and memory to stop a call.
impl Default for Clocks {
    fn default() -> Self {
        Self::new(Duration::default, Duration::default)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Call {
    depth: usize,
    /// `None` in a replay.
    time_allowed: Option<Duration>,
    started: Duration,
    processor_started: Option<Duration>,
    /// It and the calls that it sets off count towards the tick's steps.
    is_in_tick: bool,
}

#[derive(Debug, Default)]
struct Counts {
    call: Call,
    tick: u64,
    /// By the mod's place.
    spent_in_tick: Vec<u64>,
}

#[derive(Debug)]
pub(crate) struct Meter {
    clocks: Clocks,
    counts: Mutex<Counts>,
    /// The innermost call's. It is outside the lock, which would cost more than a step; calls take turns anyway.
    steps_left: AtomicU64,
}

/// A call that is under way.
pub(crate) struct Running {
    outer: Call,
    outer_steps: u64,
    steps: u64,
    started: Duration,
}

/// What a call is started with.
pub(crate) struct Grant {
    pub(crate) steps: u64,
    pub(crate) is_timed: bool,
    /// The tick and the mod that it counts towards, if any.
    pub(crate) account: Option<(u64, usize)>,
}

impl Running {
    pub(crate) fn is_outermost(&self) -> bool {
        self.outer.depth == 0
    }
}

impl Meter {
    pub(crate) fn new(clocks: Clocks, mod_count: usize) -> Self {
        let counts = Mutex::new(Counts { spent_in_tick: vec![0; mod_count], ..Counts::default() });
        Self { clocks, counts, steps_left: 0.into() }
    }

    /// Gives `None` if the tick's steps are spent, and this mod has had its share of them.
    pub(crate) fn start(&self, Grant { steps, is_timed, account }: Grant) -> Option<Running> {
        let (mut counts, started) = (self.counts.lock(), (self.clocks.wall)());
        let (outer, outer_steps) = (counts.call, self.steps_left.load(Relaxed));
        if outer.depth > 0 {
            // A call that another has set off leaves that one enough to go on with.
            let steps = steps.min(outer_steps / 2);
            counts.call.depth += 1;
            self.steps_left.store(steps, Relaxed);
            return Some(Running { outer, outer_steps, steps, started });
        }
        if let Some((tick, place)) = account {
            if std::mem::replace(&mut counts.tick, tick) != tick {
                counts.spent_in_tick.fill(0);
            }
            let spent = &counts.spent_in_tick;
            if spent[place] * spent.len() as u64 >= TICK_STEPS && spent.iter().sum::<u64>() >= TICK_STEPS {
                return None;
            }
        }
        let time_allowed = is_timed.then(|| TIME_PER_STEP * steps as u32);
        let is_in_tick = account.is_some();
        counts.call = Call { depth: 1, time_allowed, started, processor_started: None, is_in_tick };
        self.steps_left.store(steps, Relaxed);
        Some(Running { outer, outer_steps, steps, started })
    }

    /// Ends a call of the mod at `place`, and gives the time that it took.
    pub(crate) fn end(
        &self,
        Running { mut outer, outer_steps, steps, started }: Running,
        place: usize,
        has_failed: bool,
    ) -> Duration {
        let (mut counts, time) = (self.counts.lock(), (self.clocks.wall)().saturating_sub(started));
        let spent = steps - self.steps_left.load(Relaxed);
        if outer.depth > 0 {
            outer.processor_started = counts.call.processor_started;
        } else if counts.call.is_in_tick {
            // What a call wasted before it failed may have been time or memory rather than steps.
            let wasted = if has_failed { (time.as_nanos() / TIME_PER_STEP.as_nanos()) as u64 * 3 } else { 0 };
            counts.spent_in_tick[place] += spent.max(wasted).max(1);
        }
        counts.call = outer;
        self.steps_left.store(outer_steps.saturating_sub(spent), Relaxed);
        time
    }

    /// Once it has failed, it fails for the rest of the call.
    #[inline]
    pub(crate) fn charge(&self, steps: u64) -> mlua::Result<()> {
        let before = self.steps_left.load(Relaxed);
        let mut left = before.saturating_sub(steps);
        if before / STEPS_PER_LOOK != left / STEPS_PER_LOOK && self.is_out_of_time(&mut self.counts.lock().call) {
            left = 0;
        }
        self.steps_left.store(left, Relaxed);
        if left == 0 && self.counts.lock().call.depth > 0 {
            return Err(mlua::Error::runtime("it ran too long; do less in one call, and leave the rest to a timer"));
        }
        Ok(())
    }

    fn is_out_of_time(&self, call: &mut Call) -> bool {
        let Some(allowed) = call.time_allowed else { return false };
        let elapsed = (self.clocks.wall)().saturating_sub(call.started);
        match call.processor_started {
            None if elapsed > QUICK_CALL => call.processor_started = Some((self.clocks.processor)()),
            Some(started) if elapsed > allowed => return (self.clocks.processor)().saturating_sub(started) > allowed,
            _ => {}
        }
        false
    }
}

//! Counts a call's steps and a tick's, and stops a call that has had too many.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;

use crate::limits::{BYTES_PER_STEP, NESTED_FACTOR, TIME_PER_STEP};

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
    steps_allowed: u64,
    /// `None` in a replay.
    time_allowed: Option<Duration>,
    /// What the calls that it has set off took, which is not held against it.
    time_of_others: Duration,
    started: Duration,
    /// How long it had run when the clock was last read.
    last_look: Duration,
    processor_started: Option<Duration>,
    is_out_of_time: bool,
    /// The mod whose share of the tick it counts towards.
    payer: Option<usize>,
}

#[derive(Debug, Default)]
struct Counts {
    call: Call,
    /// What is left for all the calls that the outermost one sets off.
    nested_steps_left: u64,
    /// That one's mod, which has to wait too once they have filled a tick.
    outermost_payer: Option<usize>,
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
    /// The last steps were so slow that the clock is read at each.
    is_crawling: AtomicBool,
}

/// A call that is under way, as what it has interrupted.
pub(crate) struct Running {
    outer: Call,
    outer_steps_left: u64,
}

/// What a call is started with.
pub(crate) struct Grant {
    pub(crate) steps: u64,
    pub(crate) is_timed: bool,
    pub(crate) account: Option<Account>,
}

/// The tick and the mod that a call counts towards.
pub(crate) struct Account {
    pub(crate) tick: u64,
    pub(crate) place: usize,
    /// The call is not made once all mods together have spent this, and its own has had its share of that.
    pub(crate) ceiling: u64,
}

impl Running {
    pub(crate) fn is_outermost(&self) -> bool {
        self.outer.depth == 0
    }
}

impl Meter {
    pub(crate) fn new(clocks: Clocks, mod_count: usize) -> Self {
        let counts = Mutex::new(Counts { spent_in_tick: vec![0; mod_count], ..Counts::default() });
        Self { clocks, counts, steps_left: 0.into(), is_crawling: false.into() }
    }

    /// Gives `None` if the account is at its ceiling. A call that another sets off has an allowance of its own, so that
    /// neither fails for what the other does.
    pub(crate) fn start(&self, Grant { steps, is_timed, account }: Grant) -> Option<Running> {
        let (mut counts, started) = (self.counts.lock(), (self.clocks.wall)());
        if let Some(Account { tick, place, ceiling }) = account {
            if std::mem::replace(&mut counts.tick, tick) != tick {
                counts.spent_in_tick.fill(0);
            }
            let spent = &counts.spent_in_tick;
            if spent[place] * spent.len() as u64 >= ceiling && spent.iter().sum::<u64>() >= ceiling {
                return None;
            }
        }
        let running = Running { outer: counts.call, outer_steps_left: self.steps_left.load(Relaxed) };
        if running.is_outermost() {
            counts.nested_steps_left = steps * NESTED_FACTOR;
            counts.outermost_payer = account.as_ref().map(|account| account.place);
        }
        counts.call = Call {
            depth: running.outer.depth + 1,
            steps_allowed: steps,
            time_allowed: is_timed.then(|| TIME_PER_STEP * steps as u32),
            started,
            payer: account.map(|account| account.place),
            ..Call::default()
        };
        self.steps_left.store(if counts.nested_steps_left == 0 { 0 } else { steps }, Relaxed);
        Some(running)
    }

    /// Ends a call that has left `garbage` bytes, and gives its own time and steps.
    pub(crate) fn end(&self, running: Running, garbage: usize, has_failed: bool) -> (Duration, u64) {
        let (mut counts, Running { mut outer, mut outer_steps_left }) = (self.counts.lock(), running);
        let call = counts.call;
        let whole_time = (self.clocks.wall)().saturating_sub(call.started);
        let time = whole_time.saturating_sub(call.time_of_others);
        let (mut steps, garbage) =
            (call.steps_allowed - self.steps_left.load(Relaxed), garbage as u64 / BYTES_PER_STEP);
        if counts.nested_steps_left == 0 && outer.depth > 0 {
            // It was stopped for what the outermost has done.
            steps = 0;
        } else if has_failed {
            steps = steps.max(garbage).min(call.steps_allowed);
        }
        if let Some(place) = call.payer {
            counts.spent_in_tick[place] += steps.max(1);
        }
        if outer.depth > 0 {
            outer.time_of_others += whole_time;
            // A stall of the machine is in this time too, so one call cannot count for more than its allowance.
            let by_time =
                call.time_allowed.map_or(0, |allowed| (time.min(allowed).as_nanos() / TIME_PER_STEP.as_nanos()) as u64);
            counts.nested_steps_left = counts.nested_steps_left.saturating_sub(steps.max(garbage).max(by_time));
            if let Some(place) = counts.outermost_payer.filter(|place| !has_failed && call.payer != Some(*place)) {
                counts.spent_in_tick[place] += steps;
            }
            if counts.nested_steps_left == 0 {
                outer_steps_left = 0;
            }
        }
        counts.call = outer;
        self.steps_left.store(outer_steps_left, Relaxed);
        (time, steps)
    }

    /// Once it has failed, it fails for the rest of the call.
    #[inline]
    pub(crate) fn charge(&self, steps: u64) -> mlua::Result<()> {
        let before = self.steps_left.load(Relaxed);
        let mut left = before.saturating_sub(steps);
        let is_due = before / STEPS_PER_LOOK != left / STEPS_PER_LOOK || self.is_crawling.load(Relaxed);
        if is_due && self.is_out_of_time(&mut self.counts.lock().call) {
            left = 0;
        }
        self.steps_left.store(left, Relaxed);
        if left == 0 { self.stop() } else { Ok(()) }
    }

    /// Looks at the clock, in a call that the mod did not write, and so gives back the step which that call took.
    pub(crate) fn checkpoint(&self) -> mlua::Result<()> {
        if self.is_out_of_time(&mut self.counts.lock().call) {
            self.steps_left.store(0, Relaxed);
        }
        match self.steps_left.load(Relaxed) {
            0 => self.stop(),
            left => {
                self.steps_left.store(left + 1, Relaxed);
                Ok(())
            }
        }
    }

    #[cold]
    fn stop(&self) -> mlua::Result<()> {
        let Counts { call, nested_steps_left, .. } = *self.counts.lock();
        let limit = match call.time_allowed {
            _ if call.depth == 0 => return Ok(()),
            _ if nested_steps_left == 0 => "the steps for the listeners that it sets off".into(),
            Some(time) if call.is_out_of_time => format!("its {} ms of processor time", time.as_millis()),
            _ => format!("its {} steps", call.steps_allowed),
        };
        let advice = "do less in one call, and leave the rest to a timer";
        Err(mlua::Error::runtime(format!("it ran too long, and used up {limit}; {advice}")))
    }

    fn is_out_of_time(&self, call: &mut Call) -> bool {
        let Some(allowed) = call.time_allowed.map(|own| own + call.time_of_others) else {
            self.is_crawling.store(false, Relaxed);
            return false;
        };
        let elapsed = (self.clocks.wall)().saturating_sub(call.started);
        let since_last = elapsed.saturating_sub(std::mem::replace(&mut call.last_look, elapsed));
        self.is_crawling.store(since_last > QUICK_CALL / 10, Relaxed);
        match call.processor_started {
            None if elapsed > QUICK_CALL => call.processor_started = Some((self.clocks.processor)()),
            Some(started) if elapsed > allowed => {
                call.is_out_of_time = (self.clocks.processor)().saturating_sub(started) > allowed;
            }
            _ => {}
        }
        call.is_out_of_time
    }
}

//! The one Luau VM of a world's mods, and how a call into it is made.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use coldflame_engine::{Failure, Game, Occasion, Playback};
use mlua::{Lua, Table, VmState};
use parking_lot::ReentrantMutex;

use crate::foreign::{GAME, Lent};
use crate::limits::{ASKED_FACTOR, Allowance, GARBAGE_BYTES_MAX, REPLAY_FACTOR, SETUP_STEPS, bytes_for};
use crate::meter::{Account, Clocks, Grant, Meter};
use crate::{api, errors, sandbox};

pub(crate) struct Vm {
    pub(crate) lua: Lua,
    /// What each file returned, by the name that errors call it.
    pub(crate) modules: Table,
    meter: Arc<Meter>,
    /// The memory in use after the last collection.
    live_bytes: AtomicUsize,
    limit: AtomicUsize,
    /// Copies of a world share their VM, and take turns with it.
    turn: ReentrantMutex<()>,
}

impl Vm {
    pub(crate) fn new(clocks: Clocks, mod_count: usize) -> mlua::Result<Arc<Self>> {
        let meter = Arc::new(Meter::new(clocks, mod_count));
        let lua = sandbox::new(&meter)?;
        api::install(&lua, &meter)?;
        lua.set_interrupt({
            let meter = Arc::clone(&meter);
            move |_| meter.charge(1).map(|()| VmState::Continue)
        });
        let vm = Self {
            modules: lua.create_table()?,
            lua,
            meter,
            live_bytes: 0.into(),
            limit: 0.into(),
            turn: ReentrantMutex::new(()),
        };
        vm.collect()?;
        Ok(Arc::new(vm))
    }

    /// Runs files as they load. There is no world yet.
    pub(crate) fn set_up<T>(&self, run: impl FnOnce() -> mlua::Result<T>) -> Result<T, String> {
        let running = self.meter.start(Grant { steps: SETUP_STEPS, is_timed: true, account: None });
        let outcome = self.set_limit(bytes_for(SETUP_STEPS, true)).and_then(|()| run());
        running.into_iter().for_each(|running| _ = self.meter.end(running, 0, false));
        self.collect().and(outcome).map_err(|error| errors::describe(&error))
    }

    /// Makes one call of the mod at `place`, within its allowance.
    #[inline]
    pub(crate) fn call<T>(
        &self,
        game: &mut Game<'_>,
        place: usize,
        allowance: Allowance,
        run: impl FnOnce(&Lua) -> mlua::Result<T>,
    ) -> Result<T, Failure> {
        let (_turn, is_live, world) = (self.turn.lock(), game.playback() == Playback::Live, game.world());
        let steps = (allowance.0 * world.steps_per_call()).min(SETUP_STEPS) * if is_live { 1 } else { REPLAY_FACTOR };
        let ceiling = match game.occasion() {
            Occasion::Deferrable => world.steps_per_tick(),
            Occasion::Asked => world.steps_per_tick() * ASKED_FACTOR,
            _ => u64::MAX,
        };
        let account = Account { tick: world.tick(), place, ceiling };
        let account = Some(account).filter(|_| is_live && game.occasion() != Occasion::Bulk);
        let running = self.meter.start(Grant { steps, is_timed: is_live, account }).ok_or(Failure::Busy)?;

        let (is_outermost, outer_limit) = (running.is_outermost(), self.limit.load(Ordering::Relaxed));
        let (live_bytes, used) = (self.live_bytes.load(Ordering::Relaxed), self.lua.used_memory());
        let limit = if is_outermost { live_bytes + GARBAGE_BYTES_MAX } else { used } + bytes_for(steps, is_live);
        let mut outcome = self.set_limit(limit).and_then(|()| GAME.set(Lent(game.reborrow()), || run(&self.lua)));
        let garbage = self.lua.used_memory().saturating_sub(used);
        if !is_outermost {
            // Its garbage stays until the outer call has ended, and is not held against that one.
            outcome = self.set_limit(outer_limit + garbage).and(outcome);
        } else if used + garbage > live_bytes + GARBAGE_BYTES_MAX {
            outcome = self.collect().and(outcome);
        }
        // Its last act may have been to set off too much.
        outcome = outcome.and_then(|answer| self.meter.charge(0).map(|()| answer));
        let (time, steps) = self.meter.end(running, garbage, outcome.is_err());
        game.report_cost(time, steps);
        outcome.map_err(|error| Failure::Fault(errors::describe(&error)))
    }

    #[inline]
    fn set_limit(&self, bytes: usize) -> mlua::Result<()> {
        if self.limit.swap(bytes, Ordering::Relaxed) == bytes {
            Ok(())
        } else {
            self.lua.set_memory_limit(bytes).map(drop)
        }
    }

    /// Only ever between calls, where not even a weak table can show it.
    fn collect(&self) -> mlua::Result<()> {
        self.set_limit(usize::MAX / 4)?;
        self.lua.gc_collect()?;
        self.lua.gc_stop();
        self.live_bytes.store(self.lua.used_memory(), Ordering::Relaxed);
        Ok(())
    }
}

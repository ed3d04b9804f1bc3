//! The one Luau VM of a world's mods, and how a call into it is made.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use coldflame_engine::{Failure, Game, Occasion, Playback};
use mlua::{Lua, Table, VmState};
use parking_lot::ReentrantMutex;

use crate::foreign::{GAME, Lent};
use crate::limits::{Allowance, GARBAGE_BYTES_MAX, REPLAY_FACTOR, SETUP};
use crate::meter::{Clocks, Grant, Meter};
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
        let running = self.meter.start(Grant { steps: SETUP.steps, is_timed: true, account: None });
        let outcome = self.set_limit(SETUP.bytes).and_then(|()| run());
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
        let (_turn, is_live) = (self.turn.lock(), game.playback() == Playback::Live);
        let factor = if is_live { 1 } else { REPLAY_FACTOR };
        let account = (is_live && game.occasion() != Occasion::Bulk).then(|| (game.world().tick(), place));
        let Some(running) =
            self.meter.start(Grant { steps: allowance.steps * factor as u64, is_timed: is_live, account })
        else {
            return Err(match game.occasion() {
                Occasion::Deferrable => Failure::Busy,
                _ => Failure::Fault("the mod has used up its share of this tick".into()),
            });
        };
        let (is_outermost, bytes) = (running.is_outermost(), allowance.bytes * factor);
        // A call that another has set off may use half of what is left, as its garbage stays until both have ended.
        let outer_limit = self.limit.load(Ordering::Relaxed);
        let limit = match self.live_bytes.load(Ordering::Relaxed) + GARBAGE_BYTES_MAX + bytes {
            own if is_outermost => own,
            _ => self.lua.used_memory().midpoint(outer_limit),
        };
        let mut outcome = self.set_limit(limit).and_then(|()| GAME.set(Lent(game.reborrow()), || run(&self.lua)));
        if !is_outermost {
            outcome = self.set_limit(outer_limit).and(outcome);
        } else if self.lua.used_memory() > self.live_bytes.load(Ordering::Relaxed) + GARBAGE_BYTES_MAX {
            outcome = self.collect().and(outcome);
        }
        game.report_time(self.meter.end(running, place, outcome.is_err()));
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

//! Past worlds for the map. A thread keeps the last one and keyframes before it, so that playing on or dragging nearby
//! replays a few ticks rather than all since a snapshot.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};

use anyhow::Context;
use coldflame_sim::{Callbacks, World};
use rusqlite::Connection;
use tokio::sync::oneshot;

use super::history::History;
use super::limits::{KEYFRAME_TICKS, KEYFRAMES_MAX, LOOKS_WAITING_MAX, STRETCHES_MAX, VIEWER_MEMORY};
use super::{Moment, database, moment};

type Job = Box<dyn FnOnce(&mut Keyframes, &Path) + Send>;

/// A handle to that thread, which ends with the last handle.
#[derive(Clone)]
pub(super) struct Viewer(SyncSender<Job>);

impl Viewer {
    pub(super) fn start(file: PathBuf, callbacks: Callbacks) -> std::io::Result<Self> {
        let (jobs, inbox) = mpsc::sync_channel(LOOKS_WAITING_MAX);
        std::thread::Builder::new().name("viewer".into()).spawn(move || serve(&inbox, &file, callbacks))?;
        Ok(Self(jobs))
    }

    /// `look` is also given the world's time of day, in RFC 3339.
    pub(super) async fn look<T: Send + 'static>(
        &self,
        moment: Moment,
        look: impl FnOnce(&World, String) -> T + Send + 'static,
    ) -> Result<T, String> {
        let (done, answer) = oneshot::channel();
        let job = move |keyframes: &mut Keyframes, file: &Path| {
            // Whoever drags the timeline has often gone on to another moment.
            if !done.is_closed() {
                let seen = database::open_to_read(file).and_then(|connection| {
                    let world = keyframes.seek(&connection, moment.nearest_tick(&connection)?)?;
                    Ok(look(world, moment::format_exact_time(moment::time_of(&connection, world.tick())?)))
                });
                done.send(seen.map_err(|error| format!("{error:#}"))).ok();
            }
        };
        self.0.try_send(Box::new(job)).map_err(|_| "too many looks at the past are waiting; try again")?;
        answer.await.unwrap_or_else(|_| Err("the viewer thread panicked".to_owned()))
    }
}

fn serve(inbox: &Receiver<Job>, file: &Path, callbacks: Callbacks) {
    let mut keyframes = Keyframes { callbacks, stretches: VecDeque::new(), current: None };
    loop {
        match inbox.recv_timeout(VIEWER_MEMORY) {
            Ok(job) => job(&mut keyframes, file),
            Err(RecvTimeoutError::Timeout) => (keyframes.stretches, keyframes.current) = (VecDeque::new(), None),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Worlds from one snapshot on, by tick. They share every entity that has not changed between them.
type Stretch = BTreeMap<u64, Box<dyn Fn() -> World + Send>>;

struct Keyframes {
    callbacks: Callbacks,
    /// Each with the tick of its snapshot. The one used last is last.
    stretches: VecDeque<(u64, Stretch)>,
    current: Option<World>,
}

impl Keyframes {
    fn seek(&mut self, connection: &Connection, tick: u64) -> anyhow::Result<&World> {
        let query = "SELECT max(tick) FROM snapshots WHERE tick <= ?";
        let base: Option<u64> = connection.query_row(query, [tick], |row| row.get(0))?;
        let base = base.with_context(|| format!("tick {tick} is no longer kept"))?;
        let known = self.stretches.iter().position(|(snapshot, _)| *snapshot == base);
        let (_, mut stretch) = known.and_then(|place| self.stretches.remove(place)).unwrap_or_default();

        let (history, keyframe) = (History::new(connection, &self.callbacks), stretch.range(..=tick).next_back());
        let earliest = keyframe.map_or(base, |(at, _)| *at);
        let mut world = match (self.current.take().filter(|world| (earliest..=tick).contains(&world.tick())), keyframe)
        {
            (Some(current), _) => current,
            (None, Some((_, thaw))) => thaw(),
            (None, None) => history.base(tick)?.world,
        };
        let mut keep = |world: &World| {
            let is_due =
                stretch.range(..=world.tick()).next_back().is_none_or(|(at, _)| world.tick() - at >= KEYFRAME_TICKS);
            if is_due {
                stretch.insert(world.tick(), Box::new(world.fork()));
            }
            if stretch.len() > KEYFRAMES_MAX {
                let farthest = stretch.keys().copied().max_by_key(|at| at.abs_diff(world.tick()));
                farthest.and_then(|at| stretch.remove(&at));
            }
        };
        keep(&world);
        history.replay(&mut world, tick, &mut keep).with_context(|| format!("tick {tick} cannot be rebuilt"))?;
        self.stretches.push_back((base, stretch));
        if self.stretches.len() > STRETCHES_MAX {
            self.stretches.pop_front();
        }
        Ok(self.current.insert(world))
    }
}

//! What waits for the cluster's thread. The lock is only held to add to it or to swap it out.

use std::collections::BTreeSet;
use std::time::Duration;

use coldflame_host::Request;
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use super::lists::Key;
use super::{Notice, Store};

/// Dropping it tells whoever waits that it has failed.
pub(super) type Errand = Box<dyn FnOnce(&mut Store) -> anyhow::Result<()> + Send>;

#[derive(Default)]
pub(super) struct Work {
    /// The host makes one at a time.
    pub(super) request: Option<Request>,
    /// Those who wait for the reply to the next.
    pub(super) pollers: Vec<oneshot::Sender<()>>,
    pub(super) changed: BTreeSet<Key>,
    pub(super) notices: Vec<Notice>,
    pub(super) players: Option<Vec<String>>,
    pub(super) errands: Vec<Errand>,
    is_urgent: bool,
}

#[derive(Default)]
pub(super) struct Agenda {
    work: Mutex<Work>,
    wake: Condvar,
}

impl Agenda {
    pub(super) fn add(&self, add: impl FnOnce(&mut Work)) {
        self.add_for_later(|work| {
            add(work);
            work.is_urgent = true;
        });
        self.wake.notify_one();
    }

    /// It goes with the next round, whenever that is.
    pub(super) fn add_for_later(&self, add: impl FnOnce(&mut Work)) {
        add(&mut self.work.lock());
    }

    /// Waits until something is urgent, or for `timeout`.
    pub(super) fn take(&self, timeout: Duration) -> Work {
        let mut work = self.work.lock();
        self.wake.wait_while_for(&mut work, |work| !work.is_urgent, timeout);
        let pollers = if work.request.is_none() { std::mem::take(&mut work.pollers) } else { Vec::new() };
        std::mem::replace(&mut work, Work { pollers, ..Work::default() })
    }
}

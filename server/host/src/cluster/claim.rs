//! Which process may be a world. A name belongs to one save and its backups, and to one of those at a time.

use std::time::Duration;

use coldflame_engine::Head;

/// What the store has of the last process that was a world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Holder {
    /// Rises with each start. It is 0 before the first.
    pub epoch: u64,
    /// Keeps changing while that process lives, and is 0 once it has signed off.
    pub heartbeat: u64,
    /// Its [`Claim::save`], which earlier releases did not note.
    pub save: Option<String>,
    /// The store's last crossing of that world, of those that do not come after the end of [`Claim::ledger`].
    pub crossing: Option<Head>,
    /// The number of the oldest crossing that the store still has of that world, or 0.
    pub oldest: u64,
}

/// What a starting process shows.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// The same for a save and all its backups, and empty for a folder with no world.
    pub save: String,
    /// The save has been this world before.
    pub is_member: bool,
    /// The save is known to have a twin.
    pub is_set_aside: bool,
    /// As much of its ledger as it has, in order.
    pub ledger: Vec<Head>,
    /// The epoch that an operator wants ended. Naming it makes the order good for one start only.
    pub take_over: Option<u64>,
}

/// Whether a claim holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It may begin a new epoch, unless the holder has changed by then.
    Granted,
    /// It may do so even if the holder lives.
    Forced,
    /// The name is another save's.
    Stranger,
    /// It is set aside, or the store has crossings in the place of its own.
    Superseded,
    /// The store has forgotten crossings that the save has missed.
    Outdated,
    /// The holder lives.
    Occupied,
}

/// Watches a holder for signs of life. An old heartbeat proves nothing, as it may be the store that was away.
#[derive(Debug, Default)]
pub struct Vigil {
    /// When the watch began.
    start: Option<Duration>,
    /// The holder, and since when it has been like that.
    last: Option<(Holder, Duration)>,
}

impl Claim {
    /// Gives `None` until it has watched for long enough: a holder that is silent for `patience` has gone.
    pub fn judge(&self, holder: &Holder, vigil: &mut Vigil, now: Duration, patience: Duration) -> Option<Verdict> {
        let has_diverged = holder.crossing.is_some_and(|theirs| {
            self.ledger.iter().any(|ours| ours.number == theirs.number && ours.run != theirs.run)
        });
        if self.take_over == Some(holder.epoch) {
            return Some(Verdict::Forced);
        } else if holder.epoch == 0 {
            return Some(Verdict::Granted);
        } else if !holder.save.as_ref().map_or(self.is_member, |save| *save == self.save) {
            return Some(Verdict::Stranger);
        } else if self.is_set_aside || has_diverged {
            return Some(Verdict::Superseded);
        } else if holder.oldest > self.ledger.last().map_or(0, |last| last.number) + 1 {
            return Some(Verdict::Outdated);
        } else if holder.heartbeat == 0 && vigil.start.is_none() {
            // One that signs off while it is watched may only be restarting.
            return Some(Verdict::Granted);
        }
        let start = *vigil.start.get_or_insert(now);
        let (last, since) = vigil.last.get_or_insert_with(|| (holder.clone(), now));
        if last != holder {
            // An early change may be the last commit of a process that has died.
            if now >= start + patience {
                return Some(Verdict::Occupied);
            }
            (*last, *since) = (holder.clone(), now);
        }
        (now >= *since + patience).then_some(Verdict::Granted)
    }
}

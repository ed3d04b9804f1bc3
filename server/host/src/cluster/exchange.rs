//! Keeps the store's copy of the ledger the same as the world's, and takes in what the store has for the world.

use std::sync::Arc;

use coldflame_engine::{Crossing, Head, Way};

use super::{Cluster, Contact, Parcel, Reply, Request};
use crate::limits::{BATCH_BYTES_MAX, BATCH_MAX, HEARTBEAT, RETRY_PAUSE, UNPUBLISHED_MAX};
use crate::{Event, Host};

impl Cluster {
    /// Gives the next request, unless there is nothing to ask yet.
    pub(super) fn request(&mut self) -> Option<Request> {
        if self.asked.is_some() || matches!(self.contact, Contact::Halted(_)) {
            return None;
        }
        // Were one published before it is on disk, a crash would leave its character in both worlds.
        let synced = self.unpublished().take_while(|crossing| crossing.number <= self.synced);
        let mut bytes = 0;
        let fits = |crossing: &&Crossing| {
            let had_room = bytes < BATCH_BYTES_MAX;
            bytes += crossing.payload.len();
            had_room
        };
        let crossings = Vec::from_iter(synced.take(BATCH_MAX).take_while(fits).cloned());
        let end = self.stored.number + crossings.len() as u64;

        let is_on_its_way = |name: &String| self.ledger.after(end).any(|crossing| crossing.name == *name);
        let mut names = Vec::from_iter(self.journeys.iter().map(|(name, journey)| (&journey.since, name)));
        names.extend(self.waiters.iter().map(|(name, waiter)| (&waiter.since, name)));
        names.sort_unstable();
        let names = names.into_iter().map(|(_, name)| name).filter(|name| !is_on_its_way(name));
        let mut locate = Vec::from_iter(names.take(BATCH_MAX).cloned());
        // In one order, so that two worlds cannot wait for each other's locks.
        locate.sort_unstable();
        locate.dedup();

        let has_work = !(crossings.is_empty() && locate.is_empty() || matches!(self.contact, Contact::Lost(_)));
        if !has_work && self.now < self.ask_at {
            return None;
        }
        (self.asked, self.ask_at) = (Some(end), self.now + HEARTBEAT);
        Some(Request { head: self.stored, crossings, locate })
    }

    pub(super) fn unpublished(&self) -> impl Iterator<Item = &Crossing> {
        self.ledger.after(self.stored.number)
    }

    /// Whether the ledger can grow. One that may have missed something must not, or the two would part ways.
    pub(super) fn has_room(&self) -> bool {
        self.contact == Contact::InStep && self.ledger.head().number - self.stored.number < UNPUBLISHED_MAX
    }

    /// The store offers a parcel until its arrival is published.
    fn has_taken_in(&self, parcel: &Parcel) -> bool {
        self.unpublished().filter(|crossing| crossing.generation == parcel.generation).any(|crossing| {
            match &parcel.name {
                Some(name) => crossing.way == Way::Came && crossing.name == *name,
                None => crossing.way == Way::Heard && crossing.world == parcel.from,
            }
        })
    }

    /// The next crossing of the ledger.
    pub(super) fn crossing(&self, way: Way, world: String, payload: Arc<[u8]>) -> Crossing {
        let (number, run) = (self.ledger.head().number + 1, self.run);
        Crossing { number, run, way, world, name: String::new(), generation: 0, payload }
    }
}

impl Host {
    pub(super) fn take_reply(&mut self, cluster: &mut Cluster, reply: Result<Reply, String>) {
        let (Some(end), now) = (cluster.asked.take(), cluster.now) else { return };
        let Reply { head, missed, inbox, located, worlds } = match reply {
            Ok(reply) => reply,
            Err(reason) => {
                (cluster.contact, cluster.ask_at) = (Contact::Lost(reason), now + RETRY_PAUSE);
                return;
            }
        };
        cluster.peers = worlds.into_iter().map(|peer| (peer.destination.world.clone(), peer)).collect();
        let reconciled = match &missed {
            Some(missed) if head.number > cluster.ledger.head().number => self.adopt(cluster, missed),
            None if head.number < end => {
                let refused = cluster.ledger.after(head.number).next().map(ToString::to_string).unwrap_or_default();
                Err(format!("the database has no record that fits this world's {refused}, so it has lost commits"))
            }
            _ => self.confirm(cluster, head),
        };
        if let Err(reason) = reconciled {
            return self.halt(cluster, reason);
        } else if missed.is_some() {
            (cluster.contact, cluster.ask_at) = (Contact::Unknown, now);
            return;
        }
        cluster.contact = Contact::InStep;
        if inbox.len() >= BATCH_MAX {
            cluster.ask_at = now;
        }
        inbox.into_iter().for_each(|parcel| self.take_in(cluster, parcel));
        located.into_iter().for_each(|traveller| self.route(cluster, &traveller));
    }

    /// The store's copy of the ledger ends here.
    fn confirm(&mut self, cluster: &mut Cluster, head: Head) -> Result<(), String> {
        if head.number < cluster.confirmed {
            let (now, before) = (head.number, cluster.confirmed);
            return Err(format!("the database has gone back from crossing {before} of this world to crossing {now}"));
        } else if !cluster.ledger.passes(head) {
            return Err(format!("crossing {} of this world is not the one that the database has", head.number));
        }
        for crossing in cluster.unpublished().take_while(|crossing| crossing.number <= head.number) {
            if crossing.way == Way::Left && crossing.run == cluster.run {
                let (name, to) = (crossing.name.clone(), crossing.world.clone());
                self.outputs.events.push(Event::Sent { name, to, outcome: Ok(()) });
            }
        }
        (cluster.stored, cluster.confirmed) = (head, head.number);
        cluster.ledger.trim(head.number);
        Ok(())
    }

    /// The store knows of later crossings, as the world is a restored backup, or an operator has rescued its players.
    fn adopt(&mut self, cluster: &mut Cluster, missed: &[Crossing]) -> Result<(), String> {
        let too_old = || "this world is older than all that the database remembers of it".to_owned();
        let before = cluster.ledger.head().number;
        for crossing in missed {
            let end = cluster.ledger.head().number;
            if crossing.number > end + 1 {
                return Err(too_old());
            } else if crossing.number > end {
                self.unseat(cluster, &crossing.name);
                self.cross(cluster, crossing.clone(), true);
            }
            if crossing.number >= cluster.confirmed {
                self.confirm(cluster, crossing.into())?;
            }
        }
        let crossings = cluster.ledger.head().number - before;
        self.outputs.events.extend((crossings > 0).then_some(Event::Corrected { crossings }));
        if missed.is_empty() { Err(too_old()) } else { Ok(()) }
    }

    fn take_in(&mut self, cluster: &mut Cluster, parcel: Parcel) {
        if !cluster.has_room() || cluster.has_taken_in(&parcel) {
            return;
        }
        let Parcel { name, from, generation, payload } = parcel;
        let way = if name.is_some() { Way::Came } else { Way::Heard };
        if let Some(name) = name.clone() {
            self.unseat(cluster, &name);
            self.outputs.events.push(Event::Arrived { name, from: from.clone() });
        }
        let crossing = Crossing { name: name.unwrap_or_default(), generation, ..cluster.crossing(way, from, payload) };
        self.cross(cluster, crossing, false);
    }

    pub(super) fn post_messages(&mut self, cluster: &mut Cluster) {
        while cluster.has_room()
            && let Some((to, payload)) = coldflame_engine::travel::next_message(&self.world)
        {
            let crossing = cluster.crossing(Way::Sent, to, payload);
            self.cross(cluster, crossing, false);
        }
    }

    /// It asks nothing more, so its heartbeat goes stale, and other worlds keep their players.
    pub(super) fn halt(&mut self, cluster: &mut Cluster, reason: String) {
        self.outputs.events.push(Event::Halted { reason: reason.clone() });
        cluster.contact = Contact::Halted(reason);
    }
}

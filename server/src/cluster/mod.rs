//! Linked worlds: this server's tie to its cluster's database.
//!
//! ```text
//! tick ───── requests, chat ─────▶┐                ┌▶ replies ─▶ tick
//! gate ───── changed entries ────▶├ Agenda ▶ Worker┼▶ the gate's lists
//! console ── questions, rescues ─▶┘           ▲▼   └▶ news ────▶ players
//!                                            Store
//! ```
//!
//! The host has the protocol of travel. One thread does all of the waiting for the database.

mod agenda;
mod claim;
mod joining;
mod lists;
mod member;
mod merge;
mod sql;
mod store;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use coldflame_host::ClusterInput;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use self::agenda::Agenda;
pub(crate) use self::joining::{Joining, Residents};
pub(crate) use self::lists::List;
pub(crate) use self::member::{Intent, set_aside};
pub(crate) use self::sql::Database;
pub(crate) use self::store::{Fate, Fenced, Store, WorldInfo};
pub(crate) use self::worker::Worker;
use crate::limits::{CLUSTER_ERRANDS_MAX, CLUSTER_PATIENCE, CLUSTER_TIMEOUT, NOTICES_WAITING_MAX};
use crate::tick::{Outbound, TickHandle};

/// What players are told. Only operators get the database's own words.
pub(crate) const AWAY: &str = "the database that links the worlds cannot be reached";

/// Something for the players of the other worlds. It gets there at most once. The fields are part of the tables.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Notice {
    Chat { from: String, text: String },
    Announcement { text: String },
    Tell { name: String, text: String },
    Kick { name: String, text: String },
    SentOn { name: String },
    TurnedBack { name: String, from: String, to: String, reason: String },
}

/// What comes from the other worlds.
pub(crate) enum News {
    Notice(Notice),
    /// The list of this name has changed.
    List(&'static str),
}

/// How the tie to the database is.
#[derive(Clone, Debug, PartialEq)]
enum Contact {
    Made,
    Lost(String),
    Fenced(Fenced),
}

/// A handle to the thread that talks to the database.
#[derive(Clone)]
pub(crate) struct Cluster {
    /// This world's name.
    pub(crate) world: Arc<str>,
    agenda: Arc<Agenda>,
    contact: watch::Sender<Contact>,
    risk: Arc<Mutex<Option<&'static str>>>,
}

impl Cluster {
    /// Why the database cannot be reached, while it cannot.
    pub(crate) fn trouble(&self) -> Option<String> {
        match &*self.contact.borrow() {
            Contact::Made => None,
            Contact::Lost(error) => Some(error.clone()),
            Contact::Fenced(why) => Some(why.to_string()),
        }
    }

    /// Why the database could lose what it has confirmed, if it is known that it could.
    pub(crate) fn risk_of_loss(&self) -> Option<&'static str> {
        *self.risk.lock()
    }

    /// Why this server has to stop, once it has to.
    pub(crate) fn fenced(&self) -> Option<Fenced> {
        match &*self.contact.borrow() {
            Contact::Fenced(why) => Some(why.clone()),
            _ => None,
        }
    }

    pub(crate) async fn until_fenced(&self) {
        self.contact.subscribe().wait_for(|contact| matches!(contact, Contact::Fenced(_))).await.ok();
    }

    /// Takes what the tick has for the cluster, and never waits.
    pub(crate) fn post(&self, outbound: Outbound) {
        match outbound {
            Outbound::Request(request) => self.agenda.add(|work| work.request = Some(request)),
            Outbound::Chat { from, text } => self.publish(Notice::Chat { from, text }),
            Outbound::TurnedBack { name, to, reason } => {
                self.publish(Notice::TurnedBack { name, from: self.world.to_string(), to, reason });
            }
        }
    }

    pub(crate) fn publish(&self, notice: Notice) {
        self.agenda.add(|work| work.notices.extend((work.notices.len() < NOTICES_WAITING_MAX).then_some(notice)));
    }

    /// The other worlds get the entry soon, or once the database is back.
    pub(crate) fn note_change(&self, list: &str, key: String) {
        self.agenda.add_for_later(|work| _ = work.changed.insert((list.to_owned(), key)));
    }

    /// Says who is connected here.
    pub(crate) fn set_players(&self, names: Vec<String>) {
        self.agenda.add_for_later(|work| work.players = Some(names));
    }

    /// Ends once this world has the others' changes to the lists, and they can have its own.
    pub(crate) async fn catch_up(&self) -> Result<(), String> {
        self.ask_within(CLUSTER_PATIENCE, |_| Ok(())).await
    }

    /// Ends once the host has heard from the database anew, or that has taken too long.
    pub(crate) async fn poll(&self, tick: &TickHandle) {
        let (done, heard) = oneshot::channel();
        self.agenda
            .add_for_later(|work| work.pollers.extend((work.pollers.len() < CLUSTER_ERRANDS_MAX).then_some(done)));
        if self.trouble().is_none() && tick.tell_of_cluster(ClusterInput::Poll).await.is_ok() {
            timeout(CLUSTER_TIMEOUT, heard).await.ok();
        }
    }

    /// Has the thread do something with the database, after it has caught up.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Store) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        self.ask_within(CLUSTER_TIMEOUT * 2, errand).await
    }

    /// For a server whose tick has ended.
    pub(crate) async fn sign_off(&self) {
        self.ask_within(CLUSTER_PATIENCE, Store::sign_off).await.ok();
    }

    async fn ask_within<T: Send + 'static>(
        &self,
        patience: Duration,
        errand: impl FnOnce(&mut Store) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let (done, answer) = oneshot::channel();
        let errand: agenda::Errand = Box::new(|store| {
            // What an operator has been told has failed is not begun afterwards.
            if !done.is_closed() {
                done.send(errand(store)?).ok();
            }
            Ok(())
        });
        let is_taken = self.trouble().is_none();
        self.agenda.add(move |work| {
            work.errands.extend((is_taken && work.errands.len() < CLUSTER_ERRANDS_MAX).then_some(errand))
        });
        let answer = timeout(patience, answer).await.ok().and_then(Result::ok);
        answer.ok_or_else(|| format!("{AWAY}: {}", self.trouble().as_deref().unwrap_or("it is slow to answer")))
    }
}

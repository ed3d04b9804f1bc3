//! The thread that talks to the database.

use std::time::{Duration, Instant};

use anyhow::Context;
use coldflame_host::{ClusterInput, Request};
use coldflame_protocol::message::Destination;
use coldflame_sim::text::printable;
use tokio::sync::mpsc;
use tracing::{error, info, warn};

use super::agenda::{Errand, Work};
use super::joining::{Tie, as_final};
use super::lists::Lists;
use super::{AWAY, Cluster, Contact, News, Notice, Store};
use crate::limits::{CLUSTER_HOUSEKEEPING, CLUSTER_POLL, CLUSTER_RETRY, CLUSTER_STALE, NOTICES_WAITING_MAX};
use crate::tick::TickHandle;

/// How clients get to this world just now.
pub(crate) type Here = Box<dyn Fn() -> anyhow::Result<Destination> + Send>;

pub(crate) struct Worker {
    cluster: Cluster,
    tie: Tie,
    lists: Lists,
    /// The version up to which notices have been passed on. Those from before a connection are old news.
    heard: u64,
    /// Who is connected, and whether the database has that.
    players: (Vec<String>, bool),
    keep_crossings: Duration,
    next_try: Instant,
    next_poll: Instant,
    next_housekeeping: Instant,
    last_sign_of_life: Instant,
}

/// Those whom the thread serves.
struct Clients {
    tick: TickHandle,
    here: Here,
    news: mpsc::Sender<News>,
}

impl Worker {
    pub(super) fn new(cluster: Cluster, tie: Tie, lists: Lists, keep_crossings: Duration) -> Self {
        let now = Instant::now();
        Self {
            cluster,
            tie,
            lists,
            heard: u64::MAX,
            players: (Vec::new(), true),
            keep_crossings,
            next_try: now,
            next_poll: now,
            next_housekeeping: now,
            last_sign_of_life: now,
        }
    }

    /// The thread runs until the process ends, or is fenced.
    pub(crate) fn start(mut self, tick: TickHandle, here: Here) -> std::io::Result<mpsc::Receiver<News>> {
        let (news, arriving) = mpsc::channel(NOTICES_WAITING_MAX);
        let clients = Clients { tick, here, news };
        std::thread::Builder::new().name("cluster".into()).spawn(move || {
            while self.cluster.fenced().is_none() {
                let work = self.cluster.agenda.take(self.next_poll.saturating_duration_since(Instant::now()));
                self.round(work, &clients);
            }
        })?;
        Ok(arriving)
    }

    /// Travel comes first, as someone is waiting for it.
    fn round(&mut self, work: Work, clients: &Clients) {
        let Work { request, pollers, mut changed, notices, players, errands, .. } = work;
        self.lists.unsent.append(&mut changed);
        if let Some(names) = players.filter(|names| *names != self.players.0) {
            self.players = (names, false);
        }
        if let Some(request) = request {
            self.exchange(&request, clients);
            pollers.into_iter().for_each(|poller| _ = poller.send(()));
        }
        if !notices.is_empty() || !errands.is_empty() || Instant::now() >= self.next_poll {
            self.with_store(clients, |worker, store| worker.share(store, &notices, errands, clients));
            self.next_poll = Instant::now() + CLUSTER_POLL;
        }
    }

    fn exchange(&mut self, request: &Request, clients: &Clients) {
        self.last_sign_of_life = Instant::now();
        let reply = self.with_store(clients, |_, store| store.exchange(request, &(clients.here)()?));
        clients.tick.blocking_tell_of_cluster(ClusterInput::Reply(reply.ok_or_else(|| AWAY.to_owned())));
    }

    fn share(
        &mut self,
        store: &mut Store,
        notices: &[Notice],
        errands: Vec<Errand>,
        clients: &Clients,
    ) -> anyhow::Result<()> {
        let version = store.version()?;
        self.lists.sync(store, version, notices.iter().map(serde_json::to_string).collect::<Result<_, _>>()?)?;
        self.lists.changed.retain(|list| clients.news.try_send(News::List(list)).is_err());
        let after = std::mem::replace(&mut self.heard, version);
        let notices = if after < version { store.notices(after, version)? } else { Vec::new() };
        // A later release may have kinds that this one does not know.
        for notice in notices.iter().filter_map(|notice| serde_json::from_str(notice).ok()) {
            clients.news.try_send(News::Notice(notice)).ok();
        }
        if let (names, is_stored @ false) = &mut self.players {
            store.set_players(names)?;
            *is_stored = true;
        }
        errands.into_iter().try_for_each(|errand| errand(store))?;
        // A host whose travel has halted, or whose tick is stalled, has no heartbeat.
        if self.last_sign_of_life.elapsed() > CLUSTER_STALE / 3 {
            self.last_sign_of_life = Instant::now();
            store.stir()?;
        }
        if Instant::now() >= self.next_housekeeping {
            self.next_housekeeping = Instant::now() + CLUSTER_HOUSEKEEPING;
            store.prune(self.keep_crossings)?;
            clients.tick.metrics().cluster.stuck.set(store.count_stuck()?.cast_signed());
            let risk = store.risk_of_loss();
            if std::mem::replace(&mut *self.cluster.risk.lock(), risk) != risk
                && let Some(risk) = risk
            {
                warn!("the cluster's database can lose commits: {risk}");
            }
        }
        Ok(())
    }

    /// Connects if need be, and notes how it went. After a failure, it fails at once for a while.
    fn with_store<T>(
        &mut self,
        clients: &Clients,
        work: impl FnOnce(&mut Self, &mut Store) -> anyhow::Result<T>,
    ) -> Option<T> {
        if Instant::now() < self.next_try {
            return None;
        }
        let outcome = self.tie.store.take().map_or_else(|| self.reconnect(), Ok).and_then(|mut store| {
            let outcome = work(self, &mut store)?;
            self.tie.store = Some(store);
            Ok(outcome)
        });
        clients.tick.metrics().cluster.database_failing.set(outcome.is_err().into());
        let contact = match &outcome {
            Ok(_) => Contact::Made,
            Err(error) => {
                as_final(error).map_or_else(|| Contact::Lost(printable(&format!("{error:#}"))), Contact::Fenced)
            }
        };
        if outcome.is_err() {
            self.next_try = Instant::now() + CLUSTER_RETRY;
        }
        match (self.cluster.contact.send_replace(contact.clone()), contact) {
            (Contact::Made, Contact::Lost(error)) => error!(error, "{AWAY}; play goes on, and travel is refused"),
            (Contact::Lost(_), Contact::Made) => info!("the cluster's database answers again"),
            _ => {}
        }
        outcome.ok()
    }

    fn reconnect(&mut self) -> anyhow::Result<Store> {
        let mut store = self.tie.connect().context("cannot connect")?;
        self.heard = store.version()?;
        self.lists.note_new_connection(self.heard);
        self.players.1 = false;
        Ok(store)
    }
}

//! How a world starts as one of a cluster: for the first time, or again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use coldflame_host::{Claim, Head};
use coldflame_sim::Crossing;
use coldflame_sim::text::{printable, quoted};
use ring::digest::{SHA256, digest};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tracing::{error, info};

use super::claim::{self, Stranger};
use super::lists::Lists;
use super::member::{self, HOW_TO_LEAVE, Intent, Member, Standing};
use super::worker::Worker;
use super::{AWAY, Cluster, Contact, Database, Fenced, List, Store};
use crate::limits::{CLUSTER_FIRST_TRIES, CLUSTER_RETRY, RECORDS_PER_WRITE};
use crate::{settings, storage};

#[derive(Debug, thiserror::Error)]
#[error("cluster.database is not the database that this world is linked to; {HOW_TO_LEAVE}")]
struct OtherCluster;

/// What outlasts a connection.
pub(super) struct Tie {
    database: Database,
    member: Member,
    claim: Claim,
    /// 0 until the database has been reached.
    epoch: u64,
    pub(super) store: Option<Store>,
}

impl Tie {
    /// The first connection of a process claims the world's name.
    pub(super) fn connect(&mut self) -> anyhow::Result<Store> {
        let mut store = Store::open(&self.database, &self.member.world, self.epoch)?;
        ensure!(store.secret == self.member.secret, OtherCluster);
        if self.epoch == 0 {
            let holder = claim::check(&self.claim, &mut store)?.ok_or_else(retired)?;
            store.take_over(&holder, &self.claim)?;
            self.epoch = store.epoch;
        }
        Ok(store)
    }
}

/// Gives the error as the reason to stop, if trying again is of no use.
pub(super) fn as_final(error: &anyhow::Error) -> Option<Fenced> {
    error.downcast_ref().cloned().or_else(|| error.downcast_ref().map(|why: &Stranger| Fenced(why.to_string())))
}

fn retired() -> Fenced {
    Fenced(format!("this world has been retired from its cluster; {HOW_TO_LEAVE}"))
}

/// What a world brings to a cluster.
pub(crate) struct Residents {
    pub(crate) characters: Vec<String>,
    pub(crate) ledger: Vec<Head>,
    pub(crate) last_crossing: Option<Crossing>,
    /// The first has the players' names.
    pub(crate) lists: Vec<Arc<dyn List>>,
}

/// A start that is under way.
pub(crate) struct Joining {
    pub(crate) cluster: Cluster,
    tie: Tie,
    disk: storage::Store,
    keep_crossings: Duration,
}

impl Joining {
    /// Refuses to make a world whose name is taken, so that a folder that should have been mounted stays empty.
    pub(crate) fn check_new_world(settings: &settings::Cluster, intent: Intent) -> anyhow::Result<()> {
        let check = || {
            let mut store = first_contact(&Database::parse(settings.database.reveal())?, &settings.world)?;
            claim::check(&Claim { take_over: intent.take_over, ..Claim::default() }, &mut store).map(drop)
        };
        if !settings.database.is_set() {
            return Ok(());
        }
        // A connection has a runtime of its own, which cannot run within the caller's.
        std::thread::scope(|scope| scope.spawn(check).join()).map_err(|_| anyhow!("the cluster's thread has failed"))?
    }

    /// Gives `None` for a world that is not linked. One that is linked for the first time needs the database now.
    /// `own_key` is a secret that the save has had since it was made.
    pub(crate) async fn begin(
        settings: &settings::Cluster,
        intent: Intent,
        disk: &storage::Store,
        own_key: &[u8],
    ) -> anyhow::Result<Option<Self>> {
        let standing = Standing::load(disk)?;
        if !settings.database.is_set() {
            return standing.start_alone(disk, intent).await.map(|()| None);
        }
        standing.check(&settings.world, intent)?;
        let (database, world) = (Database::parse(settings.database.reveal())?, settings.world.clone());
        let claim = Claim {
            save: hex::encode(digest(&SHA256, own_key)),
            is_member: standing.member.is_some(),
            is_set_aside: standing.is_set_aside,
            ledger: Vec::new(),
            take_over: intent.take_over,
        };
        let tie = match standing.member {
            Some(member) if !standing.is_set_aside => Tie { database, member, claim, epoch: 0, store: None },
            earlier => {
                let contact = move || {
                    let store = first_contact(&database, &world)?;
                    ensure!(earlier.is_none_or(|member| member.secret == store.secret), OtherCluster);
                    let member = Member { world, secret: store.secret.clone() };
                    Ok(Tie { database, member, claim, epoch: 0, store: Some(store) })
                };
                spawn_blocking(contact).await??
            }
        };
        let (world, contact) = (tie.member.world.as_str().into(), watch::Sender::new(Contact::Made));
        let cluster = Cluster { world, agenda: Arc::default(), contact, risk: Arc::default() };
        let keep_crossings = Duration::from_hours(24) * settings.keep_days.0;
        Ok(Some(Self { cluster, tie, disk: disk.clone(), keep_crossings }))
    }

    /// All worlds of the cluster have the same.
    pub(crate) fn secret(&self) -> &[u8] {
        self.tie.member.secret.as_bytes()
    }

    pub(crate) async fn finish(self, residents: Residents) -> anyhow::Result<Worker> {
        let (disk, member, is_new) = (self.disk.clone(), self.tie.member.clone(), self.tie.store.is_some());
        let worker = spawn_blocking(|| self.link(residents)).await?;
        match &worker {
            Ok(_) if is_new => {
                member::set_member(&disk, Some(&member)).await?;
                info!(world = member.world, "this world has joined the cluster");
            }
            Err(error) if error.is::<Fenced>() => member::set_aside(&disk).await?,
            _ => {}
        }
        worker
    }

    fn link(self, residents: Residents) -> anyhow::Result<Worker> {
        let Self { cluster, mut tie, disk, keep_crossings } = self;
        tie.claim.ledger.clone_from(&residents.ledger);
        let (mut lists, is_new) = (Lists::load(disk, residents.lists.clone())?, tie.store.is_some());
        let connected = match tie.store.take() {
            Some(mut store) => enlist(&mut store, &tie.claim, &residents, &mut lists).map(|()| store),
            None => tie.connect(),
        };
        let linked = connected.and_then(|mut store| {
            tie.epoch = store.epoch;
            let version = store.version()?;
            lists.sync(&mut store, version, Vec::new()).map(|()| store)
        });
        match linked {
            Ok(store) => tie.store = Some(store),
            Err(error) if is_new || as_final(&error).is_some() || error.is::<OtherCluster>() => return Err(error),
            Err(error) => {
                let error = printable(&format!("{error:#}"));
                error!(error, "{AWAY}; the world starts without it, and travel is refused");
                cluster.contact.send_replace(Contact::Lost(error));
            }
        }
        Ok(Worker::new(cluster, tie, lists, keep_crossings))
    }
}

/// Worlds that start together race to make the tables, and their database may be starting too.
fn first_contact(database: &Database, world: &str) -> anyhow::Result<Store> {
    let mut opened = Store::open(database, world, 0);
    for _ in 1..CLUSTER_FIRST_TRIES {
        opened = opened.or_else(|_| {
            std::thread::sleep(CLUSTER_RETRY);
            Store::open(database, world, 0)
        });
    }
    opened.context("cannot use cluster.database, which a world needs for its first start in a cluster")
}

/// Makes the save the cluster's world, unless any of its names clash. Then nothing has changed on either side.
fn enlist(store: &mut Store, claim: &Claim, residents: &Residents, lists: &mut Lists) -> anyhow::Result<()> {
    let (holder, last) = (claim::check(claim, store)?, residents.last_crossing.as_ref());
    if holder.is_none() {
        ensure!(!claim.is_member, retired());
        lists.forget_agreement();
    }
    let owned_twice = lists.clashes(store, residents.lists.first().map_or("", |names| names.name()))?;
    let mut clashes: BTreeSet<String> =
        owned_twice.iter().filter_map(|entry| entry["name"].as_str()).map(quoted).collect();
    // A backup has characters that have left since, and the host takes those out.
    let departed = store.departures_after(last.map_or(0, |last| last.number))?;
    for name in residents.characters.iter().filter(|name| !departed.contains(*name)) {
        clashes.extend(store.locate(name)?.filter(|found| found.world != store.world).map(|_| quoted(name)));
    }
    ensure!(
        clashes.is_empty(),
        "this world cannot join the cluster, as these names clash with players who are in it: {}\n\
         Start the world with --test-copy, and `forget` each of them there; that deletes their characters in it.",
        Vec::from_iter(clashes).join(", ")
    );
    store.enlist(last)?;
    store.take_over(&holder.unwrap_or_default(), claim)?;
    residents.characters.chunks(RECORDS_PER_WRITE).try_for_each(|characters| store.settle(characters))
}

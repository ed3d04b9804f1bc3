//! How a world starts as one of a cluster: for the first time, again, or no longer.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use coldflame_sim::Crossing;
use coldflame_sim::text::{printable, quoted};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tracing::{error, info, warn};

use super::lists::Lists;
use super::worker::Worker;
use super::{AWAY, Cluster, Contact, Database, Fenced, List, Store};
use crate::limits::{CLUSTER_FIRST_TRIES, CLUSTER_RETRY, RECORDS_PER_WRITE};
use crate::{settings, storage};

/// The record of the save that says which cluster it is a world of.
const MEMBER_RECORD: (&str, &str) = ("cluster", "member");

const HOW_TO_LEAVE: &str = "to take it out of that cluster, start it once with no cluster settings";

/// The fields are part of the save format.
#[derive(Clone, Serialize, Deserialize)]
struct Member {
    world: String,
    secret: String,
}

#[derive(Debug, thiserror::Error)]
#[error("cluster.database is not the database that this world is linked to; {HOW_TO_LEAVE}")]
struct OtherCluster;

/// What outlasts a connection.
pub(super) struct Tie {
    database: Database,
    member: Member,
    /// 0 until the database has been reached.
    epoch: u64,
    pub(super) store: Option<Store>,
}

impl Tie {
    /// The first connection of a process takes the world's name over.
    pub(super) fn connect(&mut self) -> anyhow::Result<Store> {
        let mut store = Store::open(&self.database, &self.member.world, self.epoch)?;
        ensure!(store.secret == self.member.secret, OtherCluster);
        if self.epoch == 0 {
            store.take_over()?;
            self.epoch = store.epoch;
        }
        Ok(store)
    }
}

/// What a world brings to a cluster.
pub(crate) struct Residents {
    pub(crate) characters: Vec<String>,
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
    /// Gives `None` for a world that is not linked. One that is linked for the first time needs the database now.
    pub(crate) async fn begin(settings: &settings::Cluster, disk: &storage::Store) -> anyhow::Result<Option<Self>> {
        let record = disk.records(MEMBER_RECORD.0)?.into_iter().find(|(key, _)| key == MEMBER_RECORD.1);
        let member: Option<Member> = record.map(|(_, json)| serde_json::from_slice(&json)).transpose()?;
        if !settings.database.is_set() {
            if let Some(Member { world, .. }) = member {
                warn!(world, "this world has left its cluster, as there are no cluster settings");
                set_member(disk, None).await?;
            }
            return Ok(None);
        }
        let (database, world) = (Database::parse(settings.database.reveal())?, settings.world.clone());
        let tie = match member {
            Some(member) if member.world == world => Tie { database, member, epoch: 0, store: None },
            Some(member) => bail!("this world is {} in its cluster; {HOW_TO_LEAVE}", quoted(&member.world)),
            None => spawn_blocking(|| first_contact(database, world)).await??,
        };
        let (world, contact) = (tie.member.world.as_str().into(), watch::Sender::new(Contact::Made));
        let cluster = Cluster { world, agenda: Arc::default(), contact };
        let keep_crossings = Duration::from_hours(24) * settings.keep_days.0;
        Ok(Some(Self { cluster, tie, disk: disk.clone(), keep_crossings }))
    }

    /// All worlds of the cluster have the same.
    pub(crate) fn secret(&self) -> &[u8] {
        self.tie.member.secret.as_bytes()
    }

    pub(crate) async fn finish(self, residents: Residents) -> anyhow::Result<Worker> {
        let (disk, member, is_new) = (self.disk.clone(), self.tie.member.clone(), self.tie.store.is_some());
        let worker = spawn_blocking(|| self.link(residents)).await??;
        if is_new {
            set_member(&disk, Some(&member)).await?;
            info!(world = member.world, "this world has joined the cluster");
        }
        Ok(worker)
    }

    fn link(self, residents: Residents) -> anyhow::Result<Worker> {
        let Self { cluster, mut tie, disk, keep_crossings } = self;
        let mut lists = Lists::load(disk, residents.lists.clone())?;
        let first = tie.store.take().map(|mut store| enlist(&mut store, &residents, &mut lists)).transpose()?;
        let linked = tie.connect().and_then(|mut store| {
            let newcomers = if first.is_some() { &residents.characters[..] } else { &[] };
            newcomers.chunks(RECORDS_PER_WRITE).try_for_each(|characters| store.settle(characters))?;
            let version = store.version()?;
            lists.sync(&mut store, version, Vec::new()).map(|()| store)
        });
        match linked {
            Ok(store) => tie.store = Some(store),
            Err(error) if error.is::<Fenced>() => bail!("this world has been retired from its cluster; {HOW_TO_LEAVE}"),
            Err(error) if first.is_some() || error.is::<OtherCluster>() => return Err(error),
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
fn first_contact(database: Database, world: String) -> anyhow::Result<Tie> {
    let mut opened = Store::open(&database, &world, 0);
    for _ in 1..CLUSTER_FIRST_TRIES {
        opened = opened.or_else(|_| {
            std::thread::sleep(CLUSTER_RETRY);
            Store::open(&database, &world, 0)
        });
    }
    let store = opened.context("cannot use cluster.database, which a world needs for its first start in a cluster")?;
    Ok(Tie { database, member: Member { world, secret: store.secret.clone() }, epoch: 0, store: Some(store) })
}

/// Puts the world on the cluster's list, unless any of its names clash. Then nothing has changed on either side.
fn enlist(store: &mut Store, residents: &Residents, lists: &mut Lists) -> anyhow::Result<()> {
    let (head, last) = (store.head()?, residents.last_crossing.as_ref());
    if head.is_none() {
        lists.forget_agreement();
    }
    let owned_twice = lists.clashes(store, residents.lists.first().map_or("", |names| names.name()))?;
    let mut clashes: BTreeSet<String> =
        owned_twice.iter().filter_map(|entry| entry["name"].as_str()).map(quoted).collect();
    // A backup from before the world joined has characters that have left since, and the host takes those out.
    if head.is_none_or(|head| head.number <= last.map_or(0, |last| last.number)) {
        for name in &residents.characters {
            clashes.extend(store.locate(name)?.filter(|found| found.world != store.world).map(|_| quoted(name)));
        }
    }
    ensure!(
        clashes.is_empty(),
        "this world cannot join the cluster, as these names clash with players who are in it: {}\n\
         Start the world with no cluster settings, and `forget` each of them there; that deletes their characters in it.",
        Vec::from_iter(clashes).join(", ")
    );
    store.enlist(last)
}

async fn set_member(disk: &storage::Store, member: Option<&Member>) -> anyhow::Result<()> {
    let stored = disk.put(MEMBER_RECORD.0, MEMBER_RECORD.1.to_owned(), member.map(serde_json::to_vec).transpose()?);
    stored.await.map_err(|error| anyhow!("cannot store which cluster the world is in: {error}"))
}

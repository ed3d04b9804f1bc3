//! What a save remembers of its cluster, and what an operator can ask a start to do about that.

use anyhow::{anyhow, bail, ensure};
use coldflame_sim::text::quoted;
use serde::{Deserialize, Serialize};
use tracing::warn;

use crate::storage::Store;

const TABLE: &str = "cluster";

/// The record that says which cluster the save is a world of.
const MEMBER: &str = "member";

/// The record of a save that is known to have a twin. It is the world again only once an operator says so, or a
/// supervisor that keeps restarting it would get its way as soon as the twin paused.
const SET_ASIDE: &str = "set-aside";

pub(super) const HOW_TO_LEAVE: &str =
    "to take it out of that cluster for good, start it once with --leave-cluster and no cluster settings";

/// What no start does unless it is asked to.
#[derive(Clone, Copy, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Intent {
    /// Run a copy of a world beside the live one: with no cluster, and with its backups in its own data folder
    #[arg(long, conflicts_with_all = ["leave_cluster", "take_over"])]
    pub(crate) test_copy: bool,
    /// Take this world out of its cluster for good, with the characters that are in it
    #[arg(long, conflicts_with = "take_over")]
    leave_cluster: bool,
    /// Make this save the cluster's world of its name, and stop any other; a refused start gives the number
    #[arg(long, value_name = "EPOCH")]
    pub(super) take_over: Option<u64>,
}

/// The fields are part of the save format.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) world: String,
    pub(super) secret: String,
}

#[derive(Default)]
pub(super) struct Standing {
    pub(super) member: Option<Member>,
    pub(super) is_set_aside: bool,
}

impl Standing {
    pub(super) fn load(disk: &Store) -> anyhow::Result<Self> {
        let mut standing = Self::default();
        for (key, value) in disk.records(TABLE)? {
            match key.as_str() {
                MEMBER => standing.member = Some(serde_json::from_slice(&value)?),
                SET_ASIDE => standing.is_set_aside = true,
                _ => {}
            }
        }
        Ok(standing)
    }

    /// For a start with no cluster settings.
    pub(super) async fn start_alone(self, disk: &Store, intent: Intent) -> anyhow::Result<()> {
        ensure!(intent.take_over.is_none(), "--take-over needs the cluster settings");
        let Some(Member { world, .. }) = self.member else { return Ok(()) };
        if intent.test_copy {
            warn!(world, "this is a test copy, which the cluster knows nothing of");
            set_aside(disk).await
        } else if intent.leave_cluster {
            warn!(world, "this world has left its cluster; `retire` it in another world");
            set_member(disk, None).await
        } else {
            bail!(
                "this world is {} in a cluster, and there are no cluster settings. Without them, a character could be \
                 in two worlds.\nGive it its settings, or give --test-copy to run it as a copy; {HOW_TO_LEAVE}",
                quoted(&world)
            )
        }
    }

    /// For a start with them.
    pub(super) fn check(&self, world: &str, intent: Intent) -> anyhow::Result<()> {
        ensure!(!intent.leave_cluster, "--leave-cluster is for a start with no cluster settings; remove them first");
        match &self.member {
            Some(member) if member.world != world => {
                bail!("this world is {} in its cluster; {HOW_TO_LEAVE}", quoted(&member.world))
            }
            _ => Ok(()),
        }
    }
}

pub(super) async fn set_member(disk: &Store, member: Option<&Member>) -> anyhow::Result<()> {
    let member = member.map(serde_json::to_vec).transpose()?;
    disk.put_later(TABLE, SET_ASIDE.into(), None).map_err(not_stored)?;
    disk.put(TABLE, MEMBER.into(), member).await.map_err(not_stored)
}

pub(crate) async fn set_aside(disk: &Store) -> anyhow::Result<()> {
    disk.put(TABLE, SET_ASIDE.into(), Some(Vec::new())).await.map_err(not_stored)
}

fn not_stored(error: String) -> anyhow::Error {
    anyhow!("cannot store how the world stands with its cluster: {error}")
}

//! Puts a starting process's [`Claim`] to the database, and tells the operator what came of it.

use std::thread::sleep;
use std::time::Instant;

use anyhow::bail;
use coldflame_host::{Claim, Holder, Verdict, Vigil};
use coldflame_sim::text::quoted;
use tracing::{info, warn};

use super::{Fenced, Store};
use crate::limits::{CLUSTER_POLL, CLUSTER_STALE};

/// The name is another save's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Stranger(String);

/// Gives the holder to take over from, or `None` if the world is not on the list. It changes nothing, and after a crash
/// it takes some seconds.
pub(super) fn check(claim: &Claim, store: &mut Store) -> anyhow::Result<Option<Holder>> {
    let (mut vigil, start) = (Vigil::default(), Instant::now());
    let (holder, verdict) = loop {
        let is_first_look = start.elapsed() < CLUSTER_POLL;
        let Some(holder) = store.holder(claim)? else { return Ok(None) };
        if let Some(verdict) = claim.judge(&holder, &mut vigil, start.elapsed(), CLUSTER_STALE) {
            break (holder, verdict);
        } else if is_first_look {
            info!("this world's last server has not signed off; waiting to be sure that it has gone");
        }
        sleep(CLUSTER_POLL);
    };
    let (world, epoch) = (quoted(&store.world), holder.epoch);
    let cause = match verdict {
        Verdict::Granted => return Ok(Some(holder)),
        Verdict::Forced => {
            warn!(world = store.world, epoch, "taking the world over");
            return Ok(Some(holder));
        }
        Verdict::Stranger => {
            let cause = if claim.save.is_empty() { "is empty" } else { "holds another world" };
            bail!(Stranger(format!(
                "the cluster has a world {world} already, and this data folder {cause}. Is its volume mounted?\n\
                 Start on that world's folder or a backup of it, or give a new world another cluster.world. If the old \
                 one is gone for good, `rescue` and `retire` it in another world, or give --take-over {epoch}"
            )))
        }
        Verdict::Superseded => {
            format!("this save is a test copy of {world}, or another has been that world in its place")
        }
        Verdict::Outdated => bail!(Fenced(format!(
            "this save of {world} is older than cluster.keep_days, so there is no telling who has left it since.\n\
             Restore a later backup, or `rescue` the world in another. Give --test-copy to run this save as a copy"
        ))),
        Verdict::Occupied => format!("another server is running as {world}"),
    };
    bail!(Fenced(format!(
        "{cause}.\nGive --test-copy to run this save as a copy. To make it the world, give --take-over {epoch}; what \
         has happened in the other is then lost, but for who has come and gone"
    )))
}

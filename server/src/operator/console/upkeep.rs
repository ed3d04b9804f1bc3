//! Commands about saving, going back, reloading and stopping.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Error, ensure};
use coldflame_sim::text::printable;
use serde_json::json;

use super::Reply;
use crate::net::access::readable;
use crate::operator::backups::Backups;
use crate::operator::reload::Reloader;
use crate::operator::shutdown::Shutdown;
use crate::storage::Store;
use crate::tick::TickHandle;

/// What they work on.
pub(crate) struct Upkeep {
    pub(crate) tick: TickHandle,
    pub(crate) store: Store,
    pub(crate) reloader: Arc<Reloader>,
    pub(crate) shutdown: Shutdown,
    pub(crate) backups: Backups,
}

impl Upkeep {
    pub(super) async fn save(&self) -> anyhow::Result<Reply> {
        let tick = self.tick.save().await?.map_err(Error::msg)?;
        Ok(Reply::new(format!("saved at tick {tick}"), json!({ "tick": tick })))
    }

    pub(super) async fn snapshots(&self) -> anyhow::Result<Reply> {
        let snapshots = self.store.snapshots().await.map_err(Error::msg)?;
        Ok(Reply::new(snapshots.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"), snapshots))
    }

    /// Waits until all play so far is on disk, and gives the tick that it has reached.
    async fn flush(&self) -> anyhow::Result<u64> {
        self.tick.flush().await?.map_err(Error::msg).context("the journal cannot be written")
    }

    pub(super) async fn backup(&self, file: PathBuf) -> anyhow::Result<Reply> {
        // When the disk is failing, a copy of what it holds is needed all the more.
        let warning = self
            .flush()
            .await
            .err()
            .map(|error| format!("; the latest play is not in it: {error:#}"))
            .unwrap_or_default();
        let file = std::path::absolute(file)?;
        let bytes = self.store.backup(file.clone()).await.map_err(Error::msg)?;
        let text = printable(&format!("wrote {bytes} bytes to {}{warning}", file.display()));
        Ok(Reply::new(text, json!({ "file": file.to_string_lossy(), "bytes": bytes })))
    }

    pub(super) async fn reload(&self) -> anyhow::Result<Reply> {
        let reloaded = self.reloader.reload().await.context("nothing was changed")?;
        let list = |what: &str, keys: &[String]| (!keys.is_empty()).then(|| format!("{what}: {}", keys.join(", ")));
        let mut lines = vec!["reloaded".to_owned()];
        lines.extend(list("applied", &reloaded.applied));
        lines.extend(reloaded.content_changed.then(|| "the content has changed".to_owned()));
        lines.extend(
            reloaded.new_fingerprint.iter().map(|new| format!("the fingerprint is now {new}; tell the players")),
        );
        lines.extend(list("needs a restart", &reloaded.needs_restart));
        lines.extend(
            reloaded
                .orphans
                .iter()
                .map(|(prefab, count)| format!("{count} entities are of the unknown prefab {prefab}")),
        );
        if let Some(error) = &reloaded.save_error {
            anyhow::bail!("{}; it was carried out, but is not saved: {error}", lines.join("; "));
        }
        Ok(Reply::new(lines.join("\n"), reloaded))
    }

    pub(super) async fn shutdown(&self, countdown: Option<Duration>) -> anyhow::Result<Reply> {
        ensure!(!self.tick.is_stopping(), "the server is shutting down already");
        let Some(countdown) = countdown else {
            ensure!(self.shutdown.cancel(), "no shutdown is under way");
            self.tick.announce("The shutdown is cancelled.").await;
            return Ok(Reply::saying("the shutdown is cancelled"));
        };
        self.shutdown.schedule(countdown);
        let when = if countdown.is_zero() { "now".into() } else { format!("in {}", readable(countdown)) };
        Ok(Reply::saying(format!("shutting down {when}")))
    }
}

//! Commands about saving, going back, reloading and stopping.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Error, ensure};
use coldflame_sim::Command;
use coldflame_sim::text::printable;
use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::Reply;
use crate::server::{Life, Server};
use crate::storage::Moment;

pub(super) async fn save(server: &Server) -> anyhow::Result<Reply> {
    let (done, saved) = oneshot::channel();
    server.tick.between_ticks(|tick| tick.journal.save(&tick.world, done)).await?;
    let tick = saved.await?.map_err(Error::msg)?;
    Ok(Reply::new(format!("saved at tick {tick}"), json!({ "tick": tick })))
}

pub(super) async fn snapshots(server: &Server) -> anyhow::Result<Reply> {
    let snapshots = server.store.snapshots().await.map_err(Error::msg)?;
    Ok(Reply::new(snapshots.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"), snapshots))
}

/// Waits until all play so far is on disk, and gives the tick that it has reached.
async fn flush(server: &Server) -> anyhow::Result<u64> {
    let (done, saved) = oneshot::channel();
    let now = server.tick.between_ticks(|tick| {
        tick.journal.when_durable(done);
        tick.world.tick()
    });
    let now = now.await?;
    saved.await?.map_err(Error::msg).context("the journal cannot be written")?;
    Ok(now)
}

pub(super) async fn rollback(server: &Server, moment: Moment) -> anyhow::Result<Reply> {
    let (to, snapshot) = server.store.world_at(moment, flush(server).await?).await.map_err(Error::msg)?;
    let undo = server.tick.between_ticks(|tick| tick.world.tick()).await?;
    let (outcomes, saved) = server.tick.apply(vec![Command::Rollback { snapshot }]).await?;
    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
    saved.map_err(Error::msg).context("the world was rolled back, but that is not saved")?;
    server.tick.announce("The world has been rolled back.").await;
    let text = format!("the world is as it was at tick {to}; `rollback {undo}` undoes this");
    Ok(Reply::new(text, json!({ "tick": to, "undo_tick": undo })))
}

pub(super) async fn backup(server: &Server, file: PathBuf) -> anyhow::Result<Reply> {
    // When the disk is failing, a copy of what it holds is needed all the more.
    let warning =
        flush(server).await.err().map(|error| format!("; the latest play is not in it: {error:#}")).unwrap_or_default();
    let file = std::path::absolute(file)?;
    let bytes = server.store.backup(file.clone()).await.map_err(Error::msg)?;
    let text = printable(&format!("wrote {bytes} bytes to {}{warning}", file.display()));
    Ok(Reply::new(text, json!({ "file": file.to_string_lossy(), "bytes": bytes })))
}

pub(super) async fn reload(server: &Server) -> anyhow::Result<Reply> {
    let reloaded = server.reload().await.context("nothing was changed")?;
    let list = |what: &str, keys: &[String]| (!keys.is_empty()).then(|| format!("{what}: {}", keys.join(", ")));
    let mut lines = vec!["reloaded".to_owned()];
    lines.extend(list("applied", &reloaded.applied));
    lines.extend(reloaded.content_changed.then(|| "the content has changed".to_owned()));
    lines.extend(reloaded.new_fingerprint.iter().map(|new| format!("the fingerprint is now {new}; tell the players")));
    lines.extend(list("needs a restart", &reloaded.needs_restart));
    lines.extend(
        reloaded.orphans.iter().map(|(prefab, count)| format!("{count} entities are of the unknown prefab {prefab}")),
    );
    Ok(Reply::new(lines.join("\n"), reloaded))
}

pub(super) async fn shutdown(server: &Server, countdown: Option<Duration>) -> anyhow::Result<Reply> {
    ensure!(!server.is_stopping(), "the server is shutting down already");
    let Some(countdown) = countdown else {
        ensure!(server.life.send_replace(Life::Running) != Life::Running, "no shutdown is under way");
        server.tick.announce("The shutdown is cancelled.").await;
        return Ok(Reply::saying("the shutdown is cancelled"));
    };
    server.life.send_replace(Life::StoppingAt(Instant::now() + countdown));
    let when = if countdown.is_zero() { "now".into() } else { format!("in {}", humantime::format_duration(countdown)) };
    Ok(Reply::saying(format!("shutting down {when}")))
}

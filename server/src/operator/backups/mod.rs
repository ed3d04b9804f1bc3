//! The backups that the server makes by itself: on a schedule, and before a reset.

mod folder;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Error};
use coldflame_sim::text::printable;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};
use tracing::{error, info};

use self::folder::{Folder, SCHEDULED, surplus, time_until_due};
use crate::limits::BACKUP_RETRY;
use crate::settings::{Backup, LiveSettings};
use crate::storage::Store;
use crate::tick::TickHandle;

#[derive(Clone)]
pub(crate) struct Backups {
    pub(crate) tick: TickHandle,
    pub(crate) store: Store,
    pub(crate) settings: LiveSettings,
}

impl Backups {
    async fn folder(&self) -> anyhow::Result<Folder> {
        let (settings, store) = (self.settings.get(), self.store.clone());
        spawn_blocking(move || {
            let key = store.records("keys")?.into_iter().find(|(name, _)| name == "restart");
            Folder::open(&settings, &key.context("the world has no keys")?.1)
        })
        .await?
    }

    /// Writes a backup whose name has the occasion, the time and the world.
    pub(super) async fn make(&self, occasion: &str) -> anyhow::Result<PathBuf> {
        self.write(self.folder().await?.file(occasion, SystemTime::now())).await
    }

    async fn write(&self, file: PathBuf) -> anyhow::Result<PathBuf> {
        // When the disk is failing, a copy of what it holds is needed all the more.
        self.tick.flush().await?.ok();
        self.store.backup(file.clone()).await.map_err(Error::msg)?;
        Ok(file)
    }

    /// The schedule goes by the newest file, so a server that restarts often still gets its backups.
    pub(crate) async fn run_on_schedule(self) {
        let mut next_look = (Instant::now(), self.settings.get().backup.clone());
        while !self.tick.is_stopping() {
            let settings = self.settings.get().backup.clone();
            let interval = Duration::from_secs(settings.interval_seconds.0.into());
            if !interval.is_zero() && (Instant::now() >= next_look.0 || settings != next_look.1) {
                let wait = self.make_if_due(interval, settings.clone()).await.unwrap_or_else(|error| {
                    if !self.tick.is_stopping() {
                        let error = printable(&format!("{error:#}"));
                        error!(error, "the scheduled backup failed; it will be retried");
                    }
                    interval.min(BACKUP_RETRY)
                });
                next_look = (Instant::now() + wait, settings);
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    /// Gives the time until the next one is due.
    async fn make_if_due(&self, interval: Duration, settings: Backup) -> anyhow::Result<Duration> {
        let folder = self.folder().await?;
        if let Some(wait) = time_until_due(&folder.scheduled, interval, SystemTime::now()) {
            return Ok(wait);
        }
        let bytes = self.store.status().bytes;
        let folder = spawn_blocking(move || folder.make_room(bytes)).await??;
        let file = self.write(folder.file(SCHEDULED, SystemTime::now())).await?;
        info!(file = printable(&file.to_string_lossy()), "backed up");
        spawn_blocking(move || {
            let old = surplus(&folder.scheduled, file.metadata()?.len(), &settings);
            old.iter().try_for_each(|old| old.delete())
        })
        .await??;
        Ok(interval)
    }
}

//! The backups that the server makes by itself: on a schedule, and before a reset.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Error};
use coldflame_sim::text::printable;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};
use tracing::{error, info};

use crate::limits::BACKUP_RETRY;
use crate::settings::LiveSettings;
use crate::storage::Store;
use crate::tick::TickHandle;

/// How the names of scheduled backups begin. No other file is ever deleted.
const SCHEDULED: &str = "scheduled";

#[derive(Clone)]
pub(crate) struct Backups {
    pub(crate) tick: TickHandle,
    pub(crate) store: Store,
    pub(crate) settings: LiveSettings,
}

impl Backups {
    fn folder(&self) -> PathBuf {
        let settings = self.settings.get();
        settings.backup.target_dir.get().map_or_else(|| settings.server.data_dir.join("backups"), Path::to_owned)
    }

    /// Writes a backup whose name has the occasion and the time.
    pub(super) async fn make(&self, occasion: &str) -> anyhow::Result<PathBuf> {
        let folder = std::path::absolute(self.folder())?;
        let file = folder.join(file_name(occasion, SystemTime::now()));
        let create = move || {
            let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
            created.with_context(|| format!("cannot make the folder {}", folder.display()))
        };
        spawn_blocking(create).await??;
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
                let wait = self.make_if_due(interval, settings.keep.0 as usize).await.unwrap_or_else(|error| {
                    error!(error = printable(&format!("{error:#}")), "the scheduled backup failed; it will be retried");
                    interval.min(BACKUP_RETRY)
                });
                next_look = (Instant::now() + wait, settings);
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    /// Gives the time until the next one is due.
    async fn make_if_due(&self, interval: Duration, keep: usize) -> anyhow::Result<Duration> {
        let folder = self.folder();
        let earlier = spawn_blocking(move || scheduled_in(&folder)).await?;
        if let Some(wait) = time_until_due(&earlier, interval, SystemTime::now()) {
            return Ok(wait);
        }
        let file = self.make(SCHEDULED).await?;
        info!(file = printable(&file.to_string_lossy()), "backed up");
        for (_, old) in earlier.into_iter().rev().skip(keep - 1) {
            let delete = move || std::fs::remove_file(&old).with_context(|| format!("cannot delete {}", old.display()));
            spawn_blocking(delete).await??;
        }
        Ok(interval)
    }
}

/// It has no colons, which `scp` and Windows cannot take.
fn file_name(occasion: &str, time: SystemTime) -> String {
    format!("{occasion}-{}.db", humantime::format_rfc3339_millis(time).to_string().replace(':', "-"))
}

fn time_in(file_name: &str) -> Option<SystemTime> {
    let (date, time) = file_name.strip_prefix(SCHEDULED)?.strip_prefix('-')?.strip_suffix(".db")?.split_once('T')?;
    humantime::parse_rfc3339(&format!("{date}T{}", time.replace('-', ":"))).ok()
}

/// Oldest first. If the folder cannot be read, writing to it will say why.
fn scheduled_in(folder: &Path) -> Vec<(SystemTime, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found =
        Vec::from_iter(entries.filter_map(|entry| Some((time_in(entry.file_name().to_str()?)?, entry.path()))));
    found.sort();
    found
}

/// A file from the future, as a wrong clock leaves one, puts nothing off.
fn time_until_due(earlier: &[(SystemTime, PathBuf)], interval: Duration, now: SystemTime) -> Option<Duration> {
    interval.checked_sub(earlier.iter().filter_map(|(time, _)| now.duration_since(*time).ok()).min()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn only_the_schedules_own_files_count_and_a_wrong_clock_puts_nothing_off() {
        let (folder, now) = (tempfile::tempdir().unwrap(), SystemTime::UNIX_EPOCH + 500_000 * HOUR);
        let ours = [now - 3 * HOUR, now - HOUR, now + 90 * HOUR].map(|time| file_name(SCHEDULED, time));
        let others = [file_name("before-reset", now), ours[1].clone() + ".partialX", "scheduled-by-hand.db".into()];
        ours.iter().chain(&others).for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
        let found = scheduled_in(folder.path());
        assert!(found.iter().map(|(_, file)| file.file_name().unwrap().to_str().unwrap()).eq(&ours));
        assert_eq!([6 * HOUR, HOUR / 2].map(|interval| time_until_due(&found, interval, now)), [Some(5 * HOUR), None]);
        assert_eq!(time_until_due(&[], HOUR, now), None);
    }
}

//! One world's files in the backups' folder, which other worlds may share. Whatever touches the disk here blocks.

use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use ring::digest::{SHA256, digest};

use crate::settings::{Backup, Settings};

/// How the names of scheduled backups begin. No other file is ever deleted.
pub(super) const SCHEDULED: &str = "scheduled";

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Scheduled {
    time: SystemTime,
    file: PathBuf,
    bytes: u64,
}

impl Scheduled {
    pub(super) fn delete(&self) -> anyhow::Result<()> {
        fs::remove_file(&self.file).with_context(|| format!("cannot delete {}", self.file.display()))
    }
}

pub(super) struct Folder {
    path: PathBuf,
    /// What the names of this world's files end in: its name if it has one, and its mark.
    ending: String,
    is_on_the_worlds_disk: bool,
    /// This world's, oldest first.
    pub(super) scheduled: Vec<Scheduled>,
    /// What a server that was killed has left of one.
    drafts: Vec<PathBuf>,
}

impl Folder {
    /// Makes the folder if need be. `key` is one that was made with the world.
    pub(super) fn open(settings: &Settings, key: &[u8]) -> anyhow::Result<Self> {
        let data_dir = settings.server.data_dir.canonicalize()?;
        let path =
            settings.backup.target_dir.get().map_or_else(|| Ok(data_dir.join("backups")), std::path::absolute)?;
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        created.with_context(|| format!("cannot make the folder {}", path.display()))?;

        // A copy has the world's key in another place, and a new world on a volume that is not mounted has its place.
        let mark = hex::encode(&digest(&SHA256, &[key, data_dir.as_os_str().as_bytes()].concat()).as_ref()[..4]);
        let (mut scheduled, mut drafts) = (Vec::new(), Vec::new());
        // If the folder cannot be read, writing to it will say why.
        for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
            match time_in(&entry.file_name().to_string_lossy(), &mark) {
                Some((time, "")) => {
                    scheduled.push(Scheduled { time, file: entry.path(), bytes: entry.metadata()?.len() });
                }
                Some((_, rest)) if rest.starts_with(".partial") => drafts.push(entry.path()),
                _ => {}
            }
        }
        scheduled.sort();
        let world = &settings.cluster.world;
        let ending = if world.is_empty() { mark } else { format!("{world}-{mark}") };
        let is_on_the_worlds_disk = path.metadata()?.dev() == data_dir.metadata()?.dev();
        Ok(Self { path, ending, is_on_the_worlds_disk, scheduled, drafts })
    }

    /// Its name has no colons, which `scp` and Windows cannot take.
    pub(super) fn file(&self, occasion: &str, time: SystemTime) -> PathBuf {
        let time = humantime::format_rfc3339_millis(time).to_string().replace(':', "-");
        self.path.join(format!("{occasion}-{time}-{}.db", self.ending))
    }

    /// Sees that a backup of that size will leave the world as much again to grow into.
    pub(super) fn make_room(mut self, bytes: u64) -> anyhow::Result<Self> {
        for draft in self.drafts.drain(..) {
            fs::remove_file(draft).ok();
        }
        if self.is_on_the_worlds_disk {
            let lacking = (2 * bytes).saturating_sub(free_bytes(&self.path)?);
            let count = count_to_free(&self.scheduled, lacking).with_context(|| {
                let megabytes = lacking.div_ceil(1 << 20);
                format!(
                    "it would leave the world too little of its disk; free {megabytes} MiB, or set backup.target_dir"
                )
            })?;
            self.scheduled.drain(..count).try_for_each(|old| old.delete())?;
        }
        Ok(self)
    }
}

fn free_bytes(folder: &Path) -> std::io::Result<u64> {
    let disk = rustix::fs::statvfs(folder)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// The time of a scheduled backup that has this mark, and whatever follows its `.db`.
fn time_in<'a>(file_name: &'a str, mark: &str) -> Option<(SystemTime, &'a str)> {
    let (stem, rest) = file_name.strip_prefix(SCHEDULED)?.strip_prefix('-')?.split_once(".db")?;
    let (date, time) = stem.strip_suffix(mark)?.split_once("Z-")?.0.split_once('T')?;
    Some((humantime::parse_rfc3339(&format!("{date}T{}Z", time.replace('-', ":"))).ok()?, rest))
}

/// A file from the future, as a wrong clock leaves one, puts nothing off.
pub(super) fn time_until_due(earlier: &[Scheduled], interval: Duration, now: SystemTime) -> Option<Duration> {
    interval.checked_sub(earlier.iter().filter_map(|each| now.duration_since(each.time).ok()).min()?)
}

/// How many of the oldest have to go to free that much. `None` if that would take the newest too.
fn count_to_free(earlier: &[Scheduled], bytes: u64) -> Option<usize> {
    let (mut count, mut freed) = (0, 0);
    while freed < bytes {
        freed += earlier.split_last()?.1.get(count)?.bytes;
        count += 1;
    }
    Some(count)
}

/// Those that are not kept beside a new one of that size.
pub(super) fn surplus<'a>(mut earlier: &'a [Scheduled], new_bytes: u64, settings: &Backup) -> &'a [Scheduled] {
    let (bytes_max, mut count, mut bytes) = (u64::from(settings.keep_megabytes.0) << 20, 1, new_bytes);
    while let Some((newest, older)) = earlier.split_last() {
        (count, bytes) = (count + 1, bytes + newest.bytes);
        if count > settings.keep.0 || bytes_max > 0 && bytes > bytes_max {
            break;
        }
        earlier = older;
    }
    earlier
}

#[cfg(test)]
mod tests {
    use coldflame_sim::content::Count;

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn of_megabytes<const N: usize>(sizes: [u64; N]) -> [Scheduled; N] {
        sizes.map(|size| Scheduled { time: SystemTime::UNIX_EPOCH, file: PathBuf::new(), bytes: size << 20 })
    }

    #[test]
    fn only_the_worlds_own_scheduled_files_count_and_a_wrong_clock_puts_nothing_off() {
        let (data_dir, now) = (tempfile::tempdir().unwrap(), SystemTime::UNIX_EPOCH + 500_000 * HOUR);
        let mut settings = Settings::default();
        (settings.server.data_dir, settings.cluster.world) = (data_dir.path().into(), "caves".into());
        let open = |key: &[u8]| Folder::open(&settings, key).unwrap();
        let folder = open(b"ours");
        let ours = [now - 3 * HOUR, now - HOUR, now + 90 * HOUR].map(|time| folder.file(SCHEDULED, time));
        let draft = ours[1].with_extension("db.partialX");
        let others = [
            folder.file("before-reset", now),
            open(b"theirs").file(SCHEDULED, now),
            ours[1].with_extension("db.gz"),
            folder.path.join("scheduled-2026-01-01T00-00-00.000Z.db"),
        ];
        ours.iter().chain(&others).chain([&draft]).for_each(|file| fs::write(file, "").unwrap());

        let found = open(b"ours").make_room(0).unwrap().scheduled;
        assert!(found.iter().map(|each| &each.file).eq(&ours));
        assert_eq!([6 * HOUR, HOUR / 2].map(|interval| time_until_due(&found, interval, now)), [Some(5 * HOUR), None]);
        assert_eq!(time_until_due(&[], HOUR, now), None);
        assert!(open(b"ours").make_room(u64::MAX / 4).is_err());
        assert!(!draft.exists() && ours.iter().chain(&others).all(|file| file.exists()));
    }

    #[test]
    fn the_oldest_go_past_the_count_or_the_size() {
        let going = |new: u64, keep, megabytes| {
            let settings = Backup { keep: Count(keep), keep_megabytes: Count(megabytes), ..Backup::default() };
            surplus(&of_megabytes([1, 2, 3]), new << 20, &settings).len()
        };
        assert_eq!([going(4, 7, 10), going(4, 7, 9), going(4, 7, 6), going(99, 7, 10)], [0, 1, 3, 3]);
        assert_eq!([going(99, 7, 0), going(4, 2, 0), going(4, 1, 0)], [0, 2, 3]);
    }

    #[test]
    fn room_is_made_only_if_that_is_enough_and_leaves_the_newest() {
        let counts = [0, 1, 3, 4].map(|megabytes| count_to_free(&of_megabytes([1, 2, 3]), megabytes << 20));
        assert_eq!(counts, [Some(0), Some(1), Some(2), None]);
        assert_eq!([count_to_free(&[], 0), count_to_free(&[], 1)], [Some(0), None]);
    }
}

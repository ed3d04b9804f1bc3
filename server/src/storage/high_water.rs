//! A note beside the database of the last tick that was saved.
//!
//! SQLite takes a missing or damaged write-ahead log for writes that never finished, and says nothing. This note shows
//! that they did. It is never synced: it may lag after a power cut, but it cannot lead.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::database;

pub(super) struct HighWater {
    path: PathBuf,
    /// A world is better served without the note than not at all.
    file: Option<File>,
}

impl HighWater {
    /// What an earlier run left.
    pub(super) fn read(database: &Path) -> Option<u64> {
        // A backup or a new world that was put here has nothing to do with that run.
        let text = fs::read_to_string(path_beside(database)).ok().filter(|_| !database::is_plain(database))?;
        text.trim().parse().ok()
    }

    pub(super) fn create(database: &Path) -> Self {
        let path = path_beside(database);
        Self { file: OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&path).ok(), path }
    }

    pub(super) fn raise(&self, tick: u64) {
        if let Some(file) = &self.file {
            file.write_all_at(format!("{tick:20}\n").as_bytes(), 0).ok();
        }
    }

    /// For when the database needs no log any more.
    pub(super) fn remove(&self) {
        fs::remove_file(&self.path).ok();
    }
}

fn path_beside(database: &Path) -> PathBuf {
    database::with_suffix(database, "-tick")
}

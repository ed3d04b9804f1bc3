//! The data folder: who holds it, which file in it is the world, and how a file appears whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::database;

/// The name of the database in the data folder.
pub const DATABASE_FILE: &str = "coldflame.db";

const DRAFT_SUFFIX: &str = ".partial";

/// A data folder that no other server can use until this is dropped, or the process ends.
#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(super) fn lock(path: &Path) -> anyhow::Result<Self> {
        let lock = File::open(path).with_context(|| format!("cannot open the data folder {}", path.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                bail!("the data folder {} is in use by another server; stop it, or give --data-dir", path.display())
            }
            Err(TryLockError::Error(error)) => Err(error).context(format!("cannot lock {}", path.display())),
        }
    }

    pub(super) fn database(&self) -> PathBuf {
        self.path.join(DATABASE_FILE)
    }

    /// Makes the database from an empty file that `fill` fills.
    pub(super) fn install(&self, fill: impl FnOnce(&Path) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let file = self.database();
        // What a crash left here was never a world that anyone played in.
        fs::remove_file(database::with_suffix(&file, DRAFT_SUFFIX)).ok();
        write_whole(&file, 0, fill).with_context(|| format!("cannot create {}", file.display()))
    }
}

/// The folder's database, or else the one backup that was put there under another name.
pub(super) fn find_database(folder: &Path) -> anyhow::Result<Option<PathBuf>> {
    let file = folder.join(DATABASE_FILE);
    if file.symlink_metadata().is_ok() {
        return Ok(Some(file));
    }
    ensure!(
        !database::has_log(&file),
        "{0} is missing but its log is there; put it back, or delete {0}-wal to do without that world",
        file.display()
    );
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read the data folder {}", folder.display()))?;
    let mut found = entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    found.retain(|path| *path != database::with_suffix(&file, DRAFT_SUFFIX) && looks_like_a_database(path));
    found.sort();
    if found.len() > 1 {
        let names: Vec<_> = found.iter().map(|path| path.display().to_string()).collect();
        bail!("there are several databases ({}); rename the one to use to {DATABASE_FILE}", names.join(", "));
    }
    Ok(found.pop())
}

/// Goes by the name too, so that a backup that lost its start is refused rather than overlooked.
fn looks_like_a_database(path: &Path) -> bool {
    let mut start = [0; 16];
    let has_the_name =
        path.extension().is_some_and(|end| ["db", "sqlite", "sqlite3", "backup"].iter().any(|e| end == *e));
    path.is_file()
        && (has_the_name
            || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && start == *b"SQLite format 3\0")
}

/// Makes a file that must not exist yet, and returns its size.
pub(super) fn write_new(file: &Path, fill: impl FnOnce(&Path) -> anyhow::Result<()>) -> anyhow::Result<u64> {
    ensure!(file.symlink_metadata().is_err(), "{} exists already, and is left as it is", file.display());
    // A name of its own, so that the draft of an attempt that was killed is in nobody's way.
    write_whole(file, 6, fill)?;
    Ok(file.metadata()?.len())
}

/// Only its owner can read the file, as it holds the server's private keys.
fn write_whole(
    file: &Path,
    random_letters: usize,
    fill: impl FnOnce(&Path) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let name = database::with_suffix(file.file_name().context("that names no file")?.as_ref(), DRAFT_SUFFIX);
    let draft = tempfile::Builder::new().prefix(&name).rand_bytes(random_letters).tempfile_in(folder)?;
    fill(draft.path())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(file).map_err(|failed| failed.error)?;
    Ok(File::open(folder)?.sync_all()?)
}

//! The SQLite file: its tables, and the ways to open it.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use coldflame_sim::World;
use coldflame_sim::text::printable;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rustix::fs::Access;

use super::limits::{LOCK_PATIENCE, LOG_BYTES_KEPT, PAGES_PER_COPY};
use super::progress::Task;
use super::snapshots::{Frozen, Reason};
use super::{assets, records};

/// Marks the file as ours.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Cold");

/// The version of the tables, kept in `user_version`.
const FILE_FORMAT: i64 = 1;

pub(super) const PAGE_BYTES: u64 = 4096;

const TABLES: &str = "
CREATE TABLE snapshots (
    tick INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, reason TEXT NOT NULL, last_id INTEGER NOT NULL,
    entities INTEGER NOT NULL, hash INTEGER NOT NULL, world BLOB NOT NULL
) STRICT;
CREATE TABLE journal (
    end_tick INTEGER PRIMARY KEY, first_tick INTEGER NOT NULL, ticks_run INTEGER NOT NULL, time_ms INTEGER NOT NULL,
    last_id INTEGER NOT NULL, rules INTEGER NOT NULL, checksum INTEGER NOT NULL, commands BLOB NOT NULL
) STRICT;
CREATE TABLE hashes (tick INTEGER PRIMARY KEY, format INTEGER NOT NULL, hash INTEGER NOT NULL) STRICT;
CREATE TABLE records (
    kind TEXT NOT NULL, key TEXT NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL, PRIMARY KEY (kind, key)
) STRICT, WITHOUT ROWID;
CREATE TABLE last_run (
    release TEXT NOT NULL, time_ms INTEGER NOT NULL, tick INTEGER NOT NULL, last_id INTEGER NOT NULL,
    stopped INTEGER NOT NULL
) STRICT;";

/// Fills an empty file with the tables and a first snapshot.
pub(super) fn create(file: &Path, world: &World) -> anyhow::Result<()> {
    Ok(Frozen::of(world).encode(Reason::New).insert(&create_tables(file)?)?)
}

pub(super) fn create_tables(file: &Path) -> anyhow::Result<Connection> {
    let connection = open_draft(file)?;
    connection.execute_batch(&format!(
        "PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FILE_FORMAT}; {TABLES}"
    ))?;
    Ok(connection)
}

/// Fills an empty file with the database as it is at one moment.
pub(super) fn copy(source: &Connection, file: &Path, task: &mut Task) -> anyhow::Result<()> {
    // One read spans all the steps, or the copy would start again whenever the server writes.
    let at_one_moment = source.unchecked_transaction()?;
    let (pages, mut copy) = (page_count(&at_one_moment)?, open_draft(file)?);
    let backup = Backup::new(&at_one_moment, &mut copy)?;
    loop {
        match backup.step(PAGES_PER_COPY)? {
            StepResult::More => task.report(pages.saturating_sub(backup.progress().remaining as u64), pages),
            StepResult::Done => break,
            _ => bail!("the database is locked"),
        }
    }
    drop(backup);
    drop(copy);
    // Out of WAL mode, a copy is a plain file to any tool, and `inspect` can tell that a log beside it is not its own.
    Ok(connect(file, "mode=rw")?.execute_batch("PRAGMA journal_mode = DELETE")?)
}

/// A draft is synced and renamed once it is whole, so it needs no journal of its own.
fn open_draft(file: &Path) -> anyhow::Result<Connection> {
    let connection = connect(file, "mode=rw")?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    Ok(connection)
}

pub(super) fn open_to_write(file: &Path) -> anyhow::Result<Connection> {
    let connection = connect(file, "mode=rw")?;
    // SQLite settles for reading if it must.
    if connection.is_readonly(rusqlite::MAIN_DB)? {
        return Err(why_not_open(file, true));
    }
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         PRAGMA journal_size_limit = {LOG_BYTES_KEPT}"
    ))?;
    Ok(connection)
}

/// Opens a file that a server may be writing to.
pub(super) fn open_to_read(file: &Path) -> anyhow::Result<Connection> {
    // With no log there is no server, and SQLite must not make a log, for which it may not even have the right.
    let connection = connect(file, if has_log(file) { "mode=ro" } else { "mode=ro&immutable=1" })?;
    check_header(&connection, file).map_err(explain)?;
    Ok(connection)
}

/// Opens a file in a folder that we have locked, and checks all of it, without changing a byte in the folder.
pub(super) fn inspect(file: &Path) -> anyhow::Result<Connection> {
    ensure!(
        !(is_plain(file) && has_log(file)),
        "it is a backup, and {} is left over from another database; move that away, or restore into an empty folder",
        log_of(file).display()
    );
    let check = || {
        let connection = open_untouched(file)?;
        check_header(&connection, file)?;
        check_contents(&connection).map(|()| connection)
    };
    check().map_err(explain)
}

/// Opens a file that no server is using, without checking it or changing a byte in its folder.
pub(super) fn open_untouched(file: &Path) -> anyhow::Result<Connection> {
    // Without locks and in exclusive mode, SQLite indexes the log in memory instead of in a file beside it.
    let connection = connect(file, if has_log(file) { "mode=ro&vfs=unix-none" } else { "mode=ro&immutable=1" })?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

/// Whether it is out of WAL mode, as a backup or a new world is until a server has run on it.
pub(super) fn is_plain(file: &Path) -> bool {
    let mut header = [0; 20];
    File::open(file).and_then(|mut file| file.read_exact(&mut header)).is_ok() && header[18..] == [1, 1]
}

/// Checks the structure of every page, and every record and asset. Snapshots and the journal are checked as they are used.
pub(super) fn check_contents(connection: &Connection) -> anyhow::Result<()> {
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    let finding = verdict.lines().last().unwrap_or_default();
    ensure!(verdict == "ok", "it is damaged ({}); restore a backup, or try `coldflame salvage`", printable(finding));
    records::check_all(connection)?;
    assets::check_all(connection)
}

/// Moves the log into the file, which SQLite does by itself only if no reader has the file open.
pub(super) fn checkpoint(connection: &Connection) -> anyhow::Result<()> {
    let is_blocked: bool = connection.query_row("PRAGMA wal_checkpoint(FULL)", [], |row| row.get(0))?;
    ensure!(!is_blocked, "another program is reading it");
    Ok(())
}

pub(super) fn page_count(connection: &Connection) -> rusqlite::Result<u64> {
    connection.pragma_query_value(None, "page_count", |row| row.get(0))
}

/// Before a commit, has the disk set aside what the file will grow by. Otherwise a full disk leaves a log that can be
/// neither moved into the file nor added to, and then not even old history can be deleted.
#[cfg(target_os = "linux")]
pub(super) fn claim_room(transaction: &Connection, file: &File) -> rusqlite::Result<()> {
    use rustix::fs::{FallocateFlags, fallocate};
    use rustix::io::Errno;

    let length = file.metadata().map_or(u64::MAX, |metadata| metadata.len());
    let growth = (page_count(transaction)? * PAGE_BYTES).saturating_sub(length);
    match (growth > 0).then(|| fallocate(file, FallocateFlags::KEEP_SIZE, length, growth)) {
        Some(Err(Errno::NOSPC | Errno::DQUOT)) => {
            Err(rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_FULL), None))
        }
        // Not every file system can set room aside.
        _ => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn claim_room(_: &Connection, _: &File) -> rusqlite::Result<()> {
    Ok(())
}

fn connect(file: &Path, options: &str) -> anyhow::Result<Connection> {
    // A folder's name may hold `?` or `%`.
    let path = percent_encode(file.as_os_str().as_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let opened = Connection::open_with_flags(format!("file:{path}?{options}"), flags).ok().filter(|_| file.is_file());
    let connection = opened.ok_or_else(|| why_not_open(file, options == "mode=rw"))?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    Ok(connection)
}

/// SQLite says only that it cannot, so this asks the system.
fn why_not_open(file: &Path, to_write: bool) -> anyhow::Error {
    // Opening and closing the file itself would give up this process's locks on it.
    let access = if to_write { Access::READ_OK | Access::WRITE_OK } else { Access::READ_OK };
    match rustix::fs::access(file, access).map_err(io::Error::from) {
        Ok(()) if !file.is_file() => {
            anyhow!("it is a folder or a device, not a file; move it away, or use another --data-dir")
        }
        Ok(()) => {
            anyhow!("SQLite cannot open it; the path may be too long, or the process may have too many files open")
        }
        Err(error) => match error.kind() {
            ErrorKind::PermissionDenied => {
                anyhow!(
                    "permission is denied; run this as the file's owner, or give the folder to this user with `chown -R`"
                )
            }
            ErrorKind::ReadOnlyFilesystem => anyhow!("its file system is read-only; mount it for writing"),
            ErrorKind::NotFound if file.is_symlink() => {
                anyhow!("it is a link to nothing; mount the disk that it leads to, or mend the link")
            }
            _ => error.into(),
        },
    }
}

/// What went wrong, without SQLite's codes.
pub(super) fn describe(error: rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => "the disk is full".to_owned(),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
            "its folder, or the -wal or -shm file beside it, is not open to this user; mend that with `chown -R`"
                .to_owned()
        }
        _ => error.to_string(),
    }
}

fn check_header(connection: &Connection, file: &Path) -> anyhow::Result<()> {
    // SQLite takes an empty file for a new database, and deletes the log beside it.
    let bytes = file.metadata().context("it cannot be read")?.len();
    ensure!(bytes > 0, "it is empty; restore a backup, or delete it to start a new world");
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    let is_ours = pragma("application_id")? == i64::from(APPLICATION_ID);
    ensure!(is_ours, "it is not a Coldflame database, or its start is damaged");
    match pragma("user_version")? {
        FILE_FORMAT => {}
        newer if newer > FILE_FORMAT => bail!(
            "a newer release wrote it: it has format {newer} and this release reads up to {FILE_FORMAT}; \
             use that release"
        ),
        format => bail!("it is damaged (there is no format {format}); restore a backup, or try `coldflame salvage`"),
    }
    ensure!(
        has_log(file) || bytes % PAGE_BYTES == 0,
        "it is damaged (cut short at {bytes} bytes); restore a backup, or try `coldflame salvage`"
    );
    Ok(())
}

pub(super) fn explain(error: anyhow::Error) -> anyhow::Error {
    match error.downcast::<rusqlite::Error>() {
        Ok(error)
            if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) =>
        {
            anyhow!("it is damaged or cut short ({error}); restore a backup, or try `coldflame salvage`")
        }
        Ok(error) => anyhow!(describe(error)),
        Err(other) => other,
    }
}

/// The path with more at the end of its name.
pub(super) fn with_suffix(file: &Path, suffix: &str) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// SQLite keeps the log beside the file itself, not beside a link to it.
fn log_of(file: &Path) -> PathBuf {
    with_suffix(&file.canonicalize().unwrap_or_else(|_| file.to_owned()), "-wal")
}

pub(super) fn has_log(file: &Path) -> bool {
    log_of(file).exists()
}

/// The size of the file and its log.
pub(super) fn bytes_on_disk(file: &Path) -> u64 {
    [file, &log_of(file)].iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
}

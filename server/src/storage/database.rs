//! The SQLite file: its tables, and the ways to open it.

use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use coldflame_sim::World;
use coldflame_sim::text::printable;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::limits::{LOCK_PATIENCE, LOG_BYTES_KEPT};
use super::records;
use super::snapshots::{Frozen, Reason};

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
    let connection = open_draft(file)?;
    connection.execute_batch(&format!(
        "PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FILE_FORMAT}; {TABLES}"
    ))?;
    Ok(Frozen::of(world).encode(Reason::New).insert(&connection)?)
}

/// Fills an empty file with the database as it is at one moment.
pub(super) fn copy(source: &Connection, file: &Path) -> anyhow::Result<()> {
    let mut copy = open_draft(file)?;
    // All pages in one step: a copy made in several starts again whenever the server writes.
    ensure!(Backup::new(source, &mut copy)?.step(-1)? == StepResult::Done, "the database is locked");
    drop(copy);
    // Out of WAL mode, a copy is a plain file to any tool, and `inspect` can tell that a log beside it is not its own.
    Ok(connect(file, "mode=rw")?.execute_batch("PRAGMA journal_mode = DELETE")?)
}

/// A draft is synced and renamed once it is whole, so it needs no journal of its own.
fn open_draft(file: &Path) -> rusqlite::Result<Connection> {
    let connection = connect(file, "mode=rw")?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    Ok(connection)
}

pub(super) fn open_to_write(file: &Path) -> anyhow::Result<Connection> {
    let connection = connect(file, "mode=rw")?;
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
    let mut header = [0; 20];
    let is_plain = File::open(file).and_then(|mut file| file.read_exact(&mut header)).is_ok() && header[18..] == [1, 1];
    ensure!(
        !(is_plain && has_log(file)),
        "it is a backup, and {} is left over from another database; move that away, or restore into an empty folder",
        log_of(file).display()
    );
    // Without locks and in exclusive mode, SQLite indexes the log in memory instead of in a file beside it.
    let connection = connect(file, if has_log(file) { "mode=ro&vfs=unix-none" } else { "mode=ro&immutable=1" })?;
    let check = || {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        check_header(&connection, file)?;
        check_contents(&connection)
    };
    check().map_err(explain)?;
    Ok(connection)
}

/// Checks the structure of every page, and every record. Snapshots and the journal are checked as they are used.
pub(super) fn check_contents(connection: &Connection) -> anyhow::Result<()> {
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    let finding = verdict.lines().last().unwrap_or_default();
    ensure!(verdict == "ok", "it is damaged ({}); restore a backup", printable(finding));
    records::check_all(connection)
}

/// Moves the log into the file, which SQLite does by itself only if no reader has the file open.
pub(super) fn checkpoint(connection: &Connection) -> anyhow::Result<()> {
    let is_blocked: bool = connection.query_row("PRAGMA wal_checkpoint(FULL)", [], |row| row.get(0))?;
    ensure!(!is_blocked, "another program is reading it");
    Ok(())
}

fn connect(file: &Path, options: &str) -> rusqlite::Result<Connection> {
    // A folder's name may hold `?` or `%`.
    let path = percent_encode(file.as_os_str().as_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection =
        Connection::open_with_flags(format!("file:{path}?{options}"), flags).map_err(|error| match error {
            rusqlite::Error::SqliteFailure(code, _) => rusqlite::Error::SqliteFailure(code, None),
            other => other,
        })?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    Ok(connection)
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
        format => bail!("it is damaged (there is no format {format}); restore a backup"),
    }
    ensure!(has_log(file) || bytes % PAGE_BYTES == 0, "it is damaged (cut short at {bytes} bytes); restore a backup");
    Ok(())
}

fn explain(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            anyhow::anyhow!("it is damaged or cut short ({error}); restore a backup")
        }
        _ => error,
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

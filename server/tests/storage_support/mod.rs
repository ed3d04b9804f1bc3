//! A tick loop with no clock and no network, on real storage.

#![allow(dead_code, reason = "each test file uses a part")]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Parser;
use coldflame_server::storage::replay::{self, ReplayArguments};
use coldflame_server::storage::{self, DATABASE_FILE, Journal, Recovery, StorageSettings, Store};
use coldflame_sim::content::Count;
use coldflame_sim::door::Playback;
use coldflame_sim::{Callbacks, Command, Content, World};
use rusqlite::Connection;
use tokio::sync::oneshot;

pub struct Game {
    pub world: World,
    pub journal: Journal,
    pub store: Store,
    pub first_commands: Vec<Command>,
}

/// Snapshots only when a test asks for one.
pub fn settings() -> StorageSettings {
    StorageSettings { snapshot_seconds: Count(3600), hash_seconds: Count(1), ..StorageSettings::default() }
}

pub fn empty_world() -> anyhow::Result<World> {
    Ok(World::new(Content::built_in(), Callbacks::default(), "empty", 1)?)
}

impl Game {
    pub fn open(folder: &Path) -> Self {
        Self::try_open(folder, &settings(), false).unwrap()
    }

    pub fn try_open(folder: &Path, settings: &StorageSettings, discard_journal: bool) -> anyhow::Result<Self> {
        let recovery = Recovery { discard_journal, ..Recovery::default() };
        storage::open(folder, settings, Callbacks::default(), recovery, empty_world).map(Self::from)
    }

    pub fn tick_with(&mut self, commands: Vec<Command>) {
        let tick = self.world.tick();
        let commands: Vec<_> = self.first_commands.drain(..).chain(commands).collect();
        for command in &commands {
            self.world.apply(command).unwrap_or_else(|error| panic!("`{command}` at tick {tick}: {error}"));
        }
        let events = self.world.advance().history;
        self.journal.record_with_events(tick, commands, events, &self.world);
    }

    pub fn tick(&mut self, lines: &[&str]) {
        self.tick_with(lines.iter().map(|line| self.world.parse(line).unwrap()).collect());
    }

    /// Ticks that each leave the world different: a new walker, and the others turning at random.
    pub fn play(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.tick(&["spawn _ walker 0 0"]));
    }

    pub fn idle(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.tick(&[]));
    }

    pub fn flush(&mut self) -> Result<(), String> {
        let (done, answer) = oneshot::channel();
        self.journal.when_durable(done);
        answer.blocking_recv().unwrap()
    }

    pub fn try_save(&mut self) -> Result<u64, String> {
        let (done, answer) = oneshot::channel();
        self.journal.save(&self.world, done);
        answer.blocking_recv().unwrap()
    }

    pub fn save(&mut self) -> u64 {
        self.try_save().unwrap()
    }

    /// The tick and the hash.
    pub fn mark(&self) -> (u64, u64) {
        (self.world.tick(), self.world.hash())
    }

    pub fn world_at(&mut self, moment: &str) -> Result<(u64, Arc<[u8]>), String> {
        self.flush().unwrap();
        block_on(self.store.world_at(moment.parse()?, self.world.tick()))
    }

    pub fn mark_at(&mut self, moment: impl ToString) -> Result<(u64, u64), String> {
        self.world_at(&moment.to_string()).map(|(tick, bytes)| (tick, coldflame_sim::Snapshot::hash_of(&bytes)))
    }

    pub fn snapshots(&self) -> Vec<(u64, String)> {
        block_on(self.store.snapshots()).unwrap().into_iter().map(|info| (info.tick, info.reason)).collect()
    }

    pub fn put(&self, key: &str, value: Option<&str>) -> Result<(), String> {
        block_on(self.store.put("bans", key.to_owned(), value.map(Into::into)))
    }

    pub fn stop(self) -> (u64, u64) {
        let mark = self.mark();
        self.journal.close(&self.world).unwrap();
        mark
    }

    /// Ends with all ticks on disk, but no last snapshot.
    pub fn crash(mut self) -> (u64, u64) {
        self.flush().unwrap();
        self.mark()
    }
}

impl From<storage::Opened> for Game {
    fn from(storage::Opened { mut world, journal, store, first_commands }: storage::Opened) -> Self {
        world.set_playback(Playback::Live);
        Self { world, journal, store, first_commands }
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future)
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn database(folder: &Path) -> PathBuf {
    folder.join(DATABASE_FILE)
}

/// Runs a statement that has to change something.
pub fn tamper(folder: &Path, sql: &str) {
    assert_ne!(Connection::open(database(folder)).unwrap().execute(sql, []).unwrap(), 0, "{sql}");
}

/// Flips a bit in the middle of a blob.
pub fn damage(folder: &Path, table: &str, column: &str, condition: &str) {
    let connection = Connection::open(database(folder)).unwrap();
    let query = format!("SELECT {column} FROM {table} WHERE {condition}");
    let mut blob: Vec<u8> = connection.query_row(&query, [], |row| row.get(0)).unwrap();
    let middle = blob.len() / 2;
    blob[middle] ^= 1;
    assert_eq!(connection.execute(&format!("UPDATE {table} SET {column} = ? WHERE {condition}"), [blob]), Ok(1));
}

pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

/// Checks that the folder is refused for that reason, and that not a byte in it changes.
#[track_caller]
pub fn assert_refused(folder: &Path, reason: &str) -> String {
    let before = files(folder);
    let Err(error) = Game::try_open(folder, &settings(), false) else { panic!("opened, in spite of: {reason}") };
    let error = format!("{error:#}");
    assert!(error.contains(reason), "expected `{reason}` in: {error}");
    assert!(files(folder) == before, "the folder was changed while refusing: {error}");
    error
}

/// Runs `coldflame replay`, and gives whether all was sound, and its output.
pub fn replay(folder: &Path, arguments: &str) -> anyhow::Result<(bool, String)> {
    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        arguments: ReplayArguments,
    }
    let line = Line::try_parse_from(["replay"].into_iter().chain(arguments.split_whitespace()))?;
    let mut out = Vec::new();
    let is_sound = replay::write(folder, &line.arguments, &Callbacks::default(), &mut out)?;
    Ok((is_sound, String::from_utf8(out)?))
}

pub fn verify(folder: &Path) -> (bool, serde_json::Value) {
    let (is_sound, report) = replay(folder, "--verify --json").unwrap();
    (is_sound, serde_json::from_str(&report).unwrap())
}

//! A row of the journal: the ticks between two writes.

use anyhow::{Context, ensure};
use coldflame_sim::content::{AssetStore, Source};
use coldflame_sim::{Command, HistoryEvent, Mechanics, RULES_VERSION, World, encode_commands};
use rusqlite::{Connection, Row, params};

use super::limits::{BACKLOG_BYTES_PER_TICK_MAX, ITEM_OVERHEAD_BYTES, ROWS_PER_READ};
use super::{assets, blob, events, moment};

/// Consecutive ticks, from the world at `first_tick` to the world at `end_tick`.
#[derive(Debug, Default)]
pub(super) struct Batch {
    pub(super) first_tick: u64,
    pub(super) end_tick: u64,
    /// Fewer than the difference if the first of them skipped.
    pub(super) ticks_run: u64,
    /// When the last of them ended.
    pub(super) time_ms: u64,
    last_id: u64,
    /// Each tick that had commands, with those commands.
    entries: Vec<(u64, Entry)>,
    entry_bytes: usize,
    /// Each with its tick, and the time at which that ended.
    events: Vec<(u64, u64, HistoryEvent)>,
    event_bytes: usize,
}

/// One tick's commands, on their way to the disk.
#[derive(Debug)]
pub(super) enum Entry {
    Encoded(Vec<u8>),
    /// A reload and a rollback name assets, and the latter holds a whole world. The writer encodes these.
    WithContent(Vec<Command>),
}

impl Entry {
    pub(super) fn of(commands: Vec<Command>) -> Self {
        if commands.iter().any(|command| matches!(command, Command::Reload { .. } | Command::Rollback { .. })) {
            return Self::WithContent(commands);
        }
        Self::Encoded(encode_commands(&commands))
    }

    fn bytes_in_memory(&self) -> usize {
        let bulk = |command: &Command| if let Command::Rollback { snapshot } = command { snapshot.len() } else { 0 };
        size_of::<(u64, Self)>()
            + match self {
                Self::Encoded(bytes) => bytes.len(),
                Self::WithContent(commands) => commands.iter().map(|each| ITEM_OVERHEAD_BYTES + bulk(each)).sum(),
            }
    }

    fn write_assets(&self, connection: &Connection, tick: u64, store: &AssetStore) -> rusqlite::Result<()> {
        let Self::WithContent(commands) = self else { return Ok(()) };
        for command in commands {
            let content = match command {
                Command::Reload { content } => Some(content.clone()),
                Command::Rollback { snapshot } => Source::in_snapshot(snapshot).ok(),
                _ => None,
            };
            if let Some(content) = content {
                assets::write(connection, tick, &content, |id| store.get(id))?;
            }
        }
        Ok(())
    }

    /// Appends the tick's number, the length of its commands, and the commands.
    fn encode(&self, tick: u64, out: &mut Vec<u8>) {
        let commands = match self {
            Self::Encoded(bytes) => bytes,
            Self::WithContent(commands) => &encode_commands(commands),
        };
        out.extend(tick.to_le_bytes());
        out.extend((commands.len() as u64).to_le_bytes());
        out.extend(commands);
    }
}

impl Batch {
    pub(super) fn starting_at(first_tick: u64) -> Self {
        Self { first_tick, end_tick: first_tick, ..Self::default() }
    }

    /// Adds the tick that has just led to `world`.
    pub(super) fn push(&mut self, entry: Option<Entry>, events: Vec<HistoryEvent>, world: &World) {
        let (tick, time_ms) = (self.end_tick, moment::now_ms());
        self.event_bytes += events.iter().map(|event| 2 * ITEM_OVERHEAD_BYTES + event.text.len()).sum::<usize>();
        self.events.extend(events.into_iter().map(|event| (tick, time_ms, event)));
        if let Some(entry) = entry {
            self.entry_bytes += entry.bytes_in_memory().min(BACKLOG_BYTES_PER_TICK_MAX);
            self.entries.push((tick, entry));
        }
        self.ticks_run += 1;
        (self.end_tick, self.last_id, self.time_ms) = (world.tick(), world.last_id(), time_ms);
    }

    pub(super) fn bytes_in_memory(&self) -> usize {
        self.entry_bytes + self.event_bytes + ITEM_OVERHEAD_BYTES
    }

    pub(super) fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub(super) fn insert(&self, connection: &Connection, store: &AssetStore) -> rusqlite::Result<()> {
        self.entries.iter().try_for_each(|(tick, entry)| entry.write_assets(connection, *tick, store))?;
        let Self { first_tick, end_tick, ticks_run, time_ms, last_id, .. } = self;
        let mut entries = Vec::with_capacity(self.entry_bytes);
        self.entries.iter().for_each(|(tick, entry)| entry.encode(*tick, &mut entries));
        let commands = blob::compress(&entries);
        let checksum = self.checksum(&commands);
        // A commit that reported failure may have reached the disk all the same, with its events.
        if !connection.prepare_cached("SELECT 1 FROM journal WHERE end_tick = ?")?.exists([end_tick])? {
            self.events.iter().try_for_each(|(tick, time, event)| events::insert(connection, *tick, *time, event))?;
        }
        connection
            .prepare_cached("INSERT OR REPLACE INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![end_tick, first_tick, ticks_run, time_ms, last_id, RULES_VERSION, checksum, commands])
            .map(drop)
    }

    fn checksum(&self, commands: &[u8]) -> i64 {
        blob::checksum(&[self.end_tick, self.first_tick, self.ticks_run, self.time_ms, self.last_id], &[commands])
    }
}

/// A batch as it was read, not yet trusted.
#[derive(Debug)]
pub(super) struct StoredBatch {
    pub(super) batch: Batch,
    pub(super) rules: u32,
    checksum: i64,
    commands: Vec<u8>,
}

impl StoredBatch {
    /// The next few that end after `tick`, in order.
    pub(super) fn read_after(connection: &Connection, tick: u64) -> rusqlite::Result<Vec<Self>> {
        connection
            .prepare_cached("SELECT * FROM journal WHERE end_tick > ? ORDER BY end_tick LIMIT ?")?
            .query_map(params![tick, ROWS_PER_READ], Self::from_row)?
            .collect()
    }

    /// Damaged numbers and bytes are read as they are, for the checksum to find.
    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let number = |column| row.get(column).map(i64::cast_unsigned);
        let batch = Batch {
            end_tick: number("end_tick")?,
            first_tick: number("first_tick")?,
            ticks_run: number("ticks_run")?,
            time_ms: number("time_ms")?,
            last_id: number("last_id")?,
            ..Batch::default()
        };
        Ok(Self { batch, rules: row.get("rules")?, checksum: row.get("checksum")?, commands: row.get("commands")? })
    }

    pub(super) fn is_intact(&self) -> bool {
        self.batch.checksum(&self.commands) == self.checksum
    }

    /// The ticks that had commands, with those commands.
    pub(super) fn decode(&self, mechanics: &Mechanics) -> anyhow::Result<Vec<(u64, Vec<Command>)>> {
        ensure!(self.is_intact(), "its checksum is wrong");
        let entries = blob::decompress(&self.commands).context("it cannot be decompressed")?;
        let (mut rest, mut ticks) = (&entries[..], Vec::new());
        while !rest.is_empty() {
            let (tick, commands) = take_entry(&mut rest).context("it ends too early")?;
            ticks.push((tick, mechanics.decode_commands(commands)?));
        }
        Ok(ticks)
    }
}

fn take_entry<'a>(bytes: &mut &'a [u8]) -> Option<(u64, &'a [u8])> {
    let (tick, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (commands, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    *bytes = rest;
    Some((u64::from_le_bytes(*tick), commands))
}

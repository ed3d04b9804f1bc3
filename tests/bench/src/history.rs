//! How long `ctl history` takes on the release binary, with three days of 200 players in its file.

use std::path::Path;
use std::time::Instant;

use anyhow::ensure;
use coldflame_protocol::{Position, TICKS_PER_SECOND};
use coldflame_server::storage::{self, DATABASE_FILE, StorageSettings};
use coldflame_sim::{Callbacks, Content, HistoryEvent, World};
use coldflame_tests::Setup;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::report::{Report, Target};

const PLAYERS: u32 = 200;
const TICKS: u64 = 3 * 86_400 * TICKS_PER_SECOND as u64;

/// Each player does something every ten seconds, day and night, which makes five million events.
const EVENTS_PER_TICK: f64 = PLAYERS as f64 / (10 * TICKS_PER_SECOND) as f64;

const KINDS: [&str; 8] = ["gather", "gather", "gather", "pick_up", "eat", "use", "chat", "kill"];

/// Each with whether it finds anything. Those that find nothing have to look through all three days.
const SEARCHES: [(&str, bool); 8] = [
    ("", true),
    ("--player player7 --since 71h", true),
    ("--near 40 -12 15", true),
    ("--player player7 --what use --near 40 -12 100", true),
    ("--what vault", false),
    ("--near 0 5000 500", false),
    ("--what gather --near 0 5000 500 --since 71h", false),
    ("--player player7 --what vault --since 71h", false),
];

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let setup = Setup::empty_world().set("storage.keep_megabytes", 4000).set("storage.keep_hours", 100);
    std::fs::create_dir(setup.data_dir())?;
    let (events, bytes) = write_history(&setup.data_dir())?;
    report.add("history_events_millions", "three days of 200 players: millions of events", events / 1e6, Target::None);
    report.add("history_event_bytes", "an event with its indexes, bytes", bytes / events, Target::None);

    let (server, mut slowest) = (setup.start(), 0.0_f64);
    for (flags, finds) in SEARCHES {
        let started = Instant::now();
        let found = server.ctl_json(&format!("history {flags}"));
        let seconds = started.elapsed().as_secs_f64();
        ensure!(found.as_array().is_some_and(|found| found.is_empty() != finds), "`history {flags}` gave {found}");
        eprintln!("history {flags}: {seconds:.3} s");
        slowest = slowest.max(seconds);
    }
    report.add("history_seconds", "the slowest of eight searches in those, seconds", slowest, Target::AtMost(1.0));
    Ok(())
}

/// Gives how many events there are, and the bytes that they take.
fn write_history(data_dir: &Path) -> anyhow::Result<(f64, f64)> {
    let new_world = || Ok(World::new(Content::built_in(), Callbacks::default(), "empty", 1)?);
    let mut settings = StorageSettings::default();
    (settings.keep_megabytes.0, settings.keep_hours.0) = (4000, 100);
    let storage::Opened { mut world, mut journal, .. } =
        storage::open(data_dir, &settings, Callbacks::default(), Default::default(), new_world)?;
    let mut dice = StdRng::seed_from_u64(1);
    for tick in 0..TICKS {
        let events = Vec::from_iter(dice.random_bool(EVENTS_PER_TICK).then(|| random_event(&mut dice)));
        world.advance();
        journal.record_with_events(tick, Vec::new(), events, &world);
        // Three days pass in a minute here, so the disk has to be waited for.
        if tick % 50_000 == 0 {
            let (done, written) = tokio::sync::oneshot::channel();
            journal.when_durable(done);
            written.blocking_recv()?.map_err(anyhow::Error::msg)?;
        }
    }
    journal.close(&world)?;

    let file = data_dir.join(DATABASE_FILE);
    let (bytes, database) = (file.metadata()?.len(), rusqlite::Connection::open(&file)?);
    // `--since` counts back through the journal, so that gets the rows of a real one: one for each 0.3 s, of 500 bytes.
    // They are never replayed, as the last snapshot is at their end.
    database.execute_batch(&format!(
        "DELETE FROM journal;
         WITH RECURSIVE ends(tick) AS (SELECT 9 UNION ALL SELECT tick + 9 FROM ends WHERE tick < {TICKS})
         INSERT INTO journal SELECT tick, tick - 9, 9, 0, 0, 1, 0, zeroblob(500) FROM ends"
    ))?;
    let events: i64 = database.query_row("SELECT count(*) FROM events", [], |row| row.get(0))?;
    ensure!(events as f64 > 0.99 * EVENTS_PER_TICK * TICKS as f64, "only {events} events were written");
    Ok((events as f64, bytes as f64))
}

fn random_event(dice: &mut StdRng) -> HistoryEvent {
    let mut event = HistoryEvent::new(KINDS.choose(dice).copied().unwrap_or_default(), "vault_torch");
    let [x, z] = [(); 2].map(|()| dice.random_range(-500_000..500_000));
    (event.player, event.position) =
        (Some(format!("player{}", dice.random_range(0..PLAYERS))), Some(Position { x, z }));
    event.entity = Some(coldflame_protocol::EntityId(dice.random_range(1..1_000_000)));
    event
}

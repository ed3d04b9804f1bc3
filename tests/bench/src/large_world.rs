//! The default world with 64 bots playing and 90,000 more entities asleep: its tick, saving, loading and replay.

use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_host::{Config, Host, Input, JournalEntry, Outputs, Start};
use coldflame_protocol::{Position, TICKS_PER_SECOND};
use coldflame_server::storage::{self, StorageSettings};
use coldflame_sim::content::Count;
use coldflame_sim::{Callbacks, Command, Content, World, encode_commands};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::playing::Playing;
use crate::replication::join;
use crate::report::{Report, Target};

pub const BOTS: u64 = 64;
pub const SLEEPERS: u64 = 90_000;

/// Nobody can walk to within sight of the sleepers in this time.
const TICKS: usize = 900;
const SLEEPERS_BEYOND_UNITS: u32 = 300;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let script = record_play()?;
    sleepers(report, &script[1..])?;
    saving_and_loading(report, &script[1..])?;

    let journal: Vec<Vec<u8>> = script.iter().map(|commands| encode_commands(commands)).collect();
    let mut world = make_world(SLEEPERS)?;
    let started = Instant::now();
    for (tick, entry) in (1..).zip(&journal) {
        coldflame_sim::mechanics()
            .decode_commands(entry)?
            .iter()
            .try_for_each(|command| world.apply(command).map(drop))?;
        world.advance();
        if tick % (StorageSettings::default().hash_seconds.0 * TICKS_PER_SECOND) == 0 {
            std::hint::black_box(world.hash());
        }
    }
    let speed = TICKS as f64 / f64::from(TICKS_PER_SECOND) / started.elapsed().as_secs_f64();
    report.add(
        "replay_speed",
        "100,000 entities: replay of 64 players with hashes, times real time",
        speed,
        Target::AtLeast(100.0),
    );
    Ok(())
}

/// Worlds with and without the sleepers give out the same ids afterwards, so one script fits both.
pub fn make_world(sleepers: u64) -> anyhow::Result<World> {
    let mut world = World::new(Content::built_in(), Callbacks::default(), "default", 1)?;
    let (last_id, mut random) = (world.last_id() + SLEEPERS, StdRng::seed_from_u64(1));
    let anywhere = std::iter::repeat_with(|| Position {
        x: random.random_range(-512_000..512_000),
        z: random.random_range(-512_000..512_000),
    });
    let far = anywhere.filter(|position| !position.is_within(SLEEPERS_BEYOND_UNITS * 1000, Position::default()));
    for (position, prefab) in
        far.zip(["tree", "rock", "tree", "hound", "pigman"].into_iter().cycle()).take(sleepers as usize)
    {
        world.apply(&Command::Spawn { label: None, prefab: prefab.into(), position, zone: None })?;
    }
    world.apply(&Command::Skip { tick: 0, last_id })?;
    Playing::add_characters(&mut world, BOTS)?;
    Ok(world)
}

/// A world whose players are all connected.
struct Served(Host);

impl Served {
    /// Also gives what came of the tick in which they connected.
    fn new(world: World) -> (Self, Outputs) {
        let mut host = Host::new(world, Config::default(), Start::default());
        let outputs = host.step(Duration::ZERO, (0..BOTS).map(|seed| join(seed, format!("bot-{seed}"))));
        (Self(host), outputs)
    }

    fn world(&self) -> &World {
        self.0.world()
    }

    fn tick(&mut self, commands: &[Command]) -> Outputs {
        self.0.step(Duration::ZERO, commands.iter().cloned().map(Input::Command))
    }

    fn timed_tick(&mut self, commands: &[Command]) -> anyhow::Result<Duration> {
        let started = Instant::now();
        self.tick(commands).outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        Ok(started.elapsed())
    }
}

/// Each tick's commands that were carried out. Those of the first connect the players.
fn record_play() -> anyhow::Result<Vec<Vec<Command>>> {
    let (mut playing, mut script) = (Playing::new(make_world(0)?, BOTS), Vec::new());
    for _ in 0..=TICKS {
        script.push(std::mem::take(&mut playing.outputs.journal.commands));
        playing.tick()?;
    }
    Ok(script)
}

/// The two worlds take turns, a second each, so that the machine's moods touch both alike.
fn sleepers(report: &mut Report, script: &[Vec<Command>]) -> anyhow::Result<()> {
    let mut times = [Duration::ZERO; 2];
    for _ in 0..3 {
        let mut worlds = [make_world(0)?, make_world(SLEEPERS)?].map(|world| Served::new(world).0);
        for second in script.chunks(TICKS_PER_SECOND as usize) {
            for (world, time) in worlds.iter_mut().zip(&mut times) {
                *time += second.iter().map(|commands| world.timed_tick(commands)).sum::<anyhow::Result<Duration>>()?;
            }
        }
        let [plain, large] = worlds.map(|served| served.world().entity_count() - served.world().asleep_count());
        ensure!(plain == large, "the two worlds did not play alike");
    }
    let tick_ms = times[0].as_secs_f64() * 1000.0 / (3 * TICKS) as f64;
    report.add("default_tick_ms", "default with 64 bots: ms to simulate and replicate a tick", tick_ms, Target::None);
    report.add(
        "sleepers_ratio",
        "with 90,000 more asleep: ratio of time",
        times[1].div_duration_f64(times[0]),
        Target::AtMost(1.2),
    );
    Ok(())
}

/// Plays in real time with a snapshot every 2 s, and compares each tick with the same one when nothing is saved.
fn saving_and_loading(report: &mut Report, script: &[Vec<Command>]) -> anyhow::Result<()> {
    let script = &script[..TICKS / 2];
    let (mut unsaved, _) = Served::new(make_world(SLEEPERS)?);
    let baseline = script.iter().map(|commands| unsaved.timed_tick(commands)).collect::<anyhow::Result<Vec<_>>>()?;
    drop(unsaved);

    let (folder, settings) =
        (tempfile::tempdir()?, StorageSettings { snapshot_seconds: Count(2), ..StorageSettings::default() });
    let open =
        || storage::open(folder.path(), &settings, Callbacks::default(), Default::default(), || make_world(SLEEPERS));
    let storage::Opened { world, mut journal, store, .. } = open()?;
    let ((mut served, first), mut worst) = (Served::new(world), Duration::ZERO);
    journal.record(first.journal.tick, first.journal.commands, served.world());
    for (commands, baseline) in script.iter().zip(baseline) {
        let started = Instant::now();
        let JournalEntry { tick, commands, .. } = served.tick(commands).journal;
        journal.record(tick, commands, served.world());
        worst = worst.max(started.elapsed().saturating_sub(baseline));
        std::thread::sleep((Duration::from_secs(1) / TICKS_PER_SECOND).saturating_sub(started.elapsed()));
    }
    ensure!(store.status().last_snapshot_tick > script.len() as u64 / 2, "no snapshots were taken");
    journal.close(served.world())?;
    drop((served, store));
    report.add(
        "save_delay_ms",
        "100,000 entities: the most that saving delays a tick, ms",
        worst.as_secs_f64() * 1000.0,
        Target::AtMost(10.0),
    );

    let started = Instant::now();
    let loaded = Host::new(open()?.world, Config::default(), Start::default());
    report.add(
        "load_seconds",
        "100,000 entities: seconds to load",
        started.elapsed().as_secs_f64(),
        Target::AtMost(1.0),
    );
    ensure!(loaded.world().entity_count() >= 99_000, "the world did not come back");
    Ok(())
}

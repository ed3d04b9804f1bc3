//! The default world with 64 bots playing and 90,000 more entities asleep: its tick, saving, loading and replay.

use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_protocol::{EntityId, FrameQueue, Position, Replica, TICKS_PER_SECOND};
use coldflame_host::replication::Replicator;
use coldflame_server::storage::{self, StorageSettings};
use coldflame_sim::content::Count;
use coldflame_sim::{Callbacks, Command, Content, World, decode_commands, encode_commands};
use coldflame_stub::bot::{Bot, Mix};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::report::{Report, Target};

const BOTS: u64 = 64;
const SLEEPERS: u64 = 90_000;

/// Nobody can walk to within sight of the sleepers in this time.
const TICKS: usize = 900;
const SLEEPERS_BEYOND_UNITS: u32 = 300;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let script = record_play()?;
    sleepers(report, &script)?;
    saving_and_loading(report, &script)?;

    let journal: Vec<Vec<u8>> = script.iter().map(|commands| encode_commands(commands)).collect();
    let mut world = make_world(SLEEPERS)?;
    let started = Instant::now();
    for (tick, entry) in (1..).zip(&journal) {
        decode_commands(entry)?.iter().try_for_each(|command| world.apply(command).map(drop))?;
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
fn make_world(sleepers: u64) -> anyhow::Result<World> {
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
        world.apply(&Command::Spawn { label: None, prefab: prefab.into(), position })?;
    }
    world.apply(&Command::Skip { tick: 0, last_id })?;
    for seed in 0..BOTS {
        world.apply(&Command::Join {
            name: format!("bot-{seed}"),
            character: Bot::new(seed, Mix::default()).character().into(),
        })?;
    }
    world.advance();
    Ok(world)
}

/// A world, replicated to each of its players.
struct Served {
    world: World,
    replicator: Replicator,
    viewers: Vec<(EntityId, coldflame_host::replication::ViewerId)>,
}

impl Served {
    fn new(world: World) -> Self {
        let mut replicator = Replicator::new(&world);
        let viewers = world.players().map(|player| (player.id(), replicator.add_viewer(player.id(), 0))).collect();
        Self { world, replicator, viewers }
    }

    /// Ends the tick, and gives each player's bytes.
    fn advance(&mut self) -> Vec<Vec<u8>> {
        let changes = self.world.advance();
        self.replicator.publish(&self.world, &changes, 0);
        let packets = self.viewers.iter().map(|(_, viewer)| self.replicator.outbox(*viewer).take_packet(0));
        packets.map(|packet| packet.map_or(Vec::new(), |packet| packet.stream)).collect()
    }

    fn timed_tick(&mut self, commands: &[Command]) -> anyhow::Result<Duration> {
        let started = Instant::now();
        commands.iter().try_for_each(|command| self.world.apply(command).map(drop))?;
        self.advance();
        Ok(started.elapsed())
    }
}

/// Each tick's commands that were carried out.
fn record_play() -> anyhow::Result<Vec<Vec<Command>>> {
    let mut served = Served::new(make_world(0)?);
    let mut bots: Vec<_> =
        (0..BOTS).map(|seed| (Bot::new(seed, Mix::default()), FrameQueue::default(), Replica::default())).collect();
    let mut script = Vec::new();
    for _ in 0..TICKS {
        let mut commands = Vec::new();
        for ((bot, _, replica), (player, _)) in bots.iter_mut().zip(&served.viewers) {
            commands.extend(
                bot.think(replica, served.world.tick())
                    .into_iter()
                    .filter_map(|action| Command::from_action(*player, action)),
            );
        }
        commands.retain(|command| served.world.apply(command).is_ok());
        script.push(commands);
        for ((_, queue, replica), bytes) in bots.iter_mut().zip(served.advance()) {
            queue.receive_stream(&bytes)?;
            std::iter::from_fn(|| queue.pop()).try_for_each(|frame| replica.apply(&frame, &mut Vec::new()))?;
        }
    }
    Ok(script)
}

/// The two worlds take turns, a second each, so that the machine's moods touch both alike.
fn sleepers(report: &mut Report, script: &[Vec<Command>]) -> anyhow::Result<()> {
    let mut times = [Duration::ZERO; 2];
    for _ in 0..3 {
        let mut worlds = [Served::new(make_world(0)?), Served::new(make_world(SLEEPERS)?)];
        for second in script.chunks(TICKS_PER_SECOND as usize) {
            for (world, time) in worlds.iter_mut().zip(&mut times) {
                *time += second.iter().map(|commands| world.timed_tick(commands)).sum::<anyhow::Result<Duration>>()?;
            }
        }
        let [plain, large] = worlds.map(|served| served.world.entity_count() - served.world.asleep_count());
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
    let mut unsaved = Served::new(make_world(SLEEPERS)?);
    let baseline = script.iter().map(|commands| unsaved.timed_tick(commands)).collect::<anyhow::Result<Vec<_>>>()?;
    drop(unsaved);

    let (folder, settings) =
        (tempfile::tempdir()?, StorageSettings { snapshot_seconds: Count(2), ..StorageSettings::default() });
    let open = || storage::open(folder.path(), &settings, Callbacks::default(), false, || make_world(SLEEPERS));
    let storage::Opened { world, mut journal, store, .. } = open()?;
    let (mut served, mut worst) = (Served::new(world), Duration::ZERO);
    for (commands, baseline) in script.iter().zip(baseline) {
        let (started, tick) = (Instant::now(), served.world.tick());
        served.timed_tick(commands)?;
        journal.record(tick, commands.clone(), &served.world);
        worst = worst.max(started.elapsed().saturating_sub(baseline));
        std::thread::sleep((Duration::from_secs(1) / TICKS_PER_SECOND).saturating_sub(started.elapsed()));
    }
    ensure!(store.status().last_snapshot_tick > script.len() as u64 / 2, "no snapshots were taken");
    journal.close(&served.world)?;
    drop((served, store));
    report.add(
        "save_delay_ms",
        "100,000 entities: the most that saving delays a tick, ms",
        worst.as_secs_f64() * 1000.0,
        Target::AtMost(10.0),
    );

    let started = Instant::now();
    let loaded = Served::new(open()?.world);
    report.add(
        "load_seconds",
        "100,000 entities: seconds to load",
        started.elapsed().as_secs_f64(),
        Target::AtMost(1.0),
    );
    ensure!(loaded.world.entity_count() >= 99_000, "the world did not come back");
    Ok(())
}

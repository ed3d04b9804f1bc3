//! A mod's store of a million keys: what setting one costs, and what saving it does to the tick.

use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_server::storage::{self, StorageSettings};
use coldflame_sim::content::{ContentFile, Count, ModSource};
use coldflame_sim::{Command, World};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::mods::{callbacks, world_with};
use crate::report::{Report, Target};

/// Every value is a number, so each write also moves its key in the ranking.
const BANK: &str = r#"
local Gold = game.store("gold")

game.command("open", "Opens a thousand accounts.", function(first)
	for number = tonumber(first), tonumber(first) + 999 do
		Gold:set(`player-{number}`, math.random(1000000))
	end
end)

game.command("set", "Sets an account.", function(key, amount)
	Gold:set(key, tonumber(amount))
end)"#;

const SIZES: [usize; 2] = [1000, 1_000_000];
const SETS_PER_TICK: usize = 100;
const ROUNDS: usize = 2000;
const SAVED_TICKS: u64 = 300;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let (mut worlds, mut random) = ([bank(SIZES[0])?, bank(SIZES[1])?], StdRng::seed_from_u64(1));
    // The two take turns, so that the machine's moods touch both alike.
    let mut times = [Duration::ZERO; 2];
    for _ in 0..ROUNDS {
        for ((world, size), time) in worlds.iter_mut().zip(SIZES).zip(&mut times) {
            let commands = sets(size, &mut random);
            let started = Instant::now();
            tick(world, &commands)?;
            *time += started.elapsed();
        }
    }
    let [small, large] = times.map(|time| time.as_secs_f64() * 1e6 / (ROUNDS * SETS_PER_TICK) as f64);
    report.add("store_set_us", "a mod's command that sets a key of 1,000: µs", small, Target::None);
    report.add("store_set_large_us", "the same with 1,000,000 keys: µs", large, Target::None);
    report.add("store_set_ratio", "setting a key: ratio of time", large / small, Target::AtMost(3.0));
    drop(worlds);
    saving(report, &mut random)
}

fn bank(size: usize) -> anyhow::Result<World> {
    let manifest = ContentFile::new("mod.toml", "name = 'bank'\nversion = '1'\napi = 1");
    let files = vec![manifest, ContentFile::new("init.luau", BANK)];
    let mut world = world_with(vec![ModSource::new("bank", files)], "empty")?;
    for first in (0..size).step_by(1000) {
        tick(&mut world, &[Command::Run { name: "open".into(), rest: first.to_string() }])?;
    }
    ensure!(world.records("gold").is_some_and(|records| records.count() == size), "not every key was set");
    Ok(world)
}

/// One tick's commands, for keys from all over the store.
fn sets(size: usize, random: &mut StdRng) -> Vec<Command> {
    let set = |_| {
        let rest = format!("player-{} {}", random.random_range(0..size), random.random_range(0..1_000_000));
        Command::Run { name: "set".into(), rest }
    };
    (0..SETS_PER_TICK).map(set).collect()
}

fn tick(world: &mut World, commands: &[Command]) -> anyhow::Result<()> {
    for command in commands {
        ensure!(world.apply(command)?.refusal.is_none(), "`{command}` failed");
    }
    world.advance();
    Ok(())
}

/// Plays in real time with a snapshot every 2 s. The whole tick counts, as the writes after a snapshot copy what they
/// share with it.
fn saving(report: &mut Report, random: &mut StdRng) -> anyhow::Result<()> {
    let (folder, settings) =
        (tempfile::tempdir()?, StorageSettings { snapshot_seconds: Count(2), ..StorageSettings::default() });
    let storage::Opened { mut world, mut journal, store, .. } =
        storage::open(folder.path(), &settings, callbacks(), Default::default(), || bank(SIZES[1]))?;
    let (first_tick, mut worst) = (world.tick(), Duration::ZERO);
    for _ in 0..SAVED_TICKS {
        let (commands, number) = (sets(SIZES[1], random), world.tick());
        let started = Instant::now();
        tick(&mut world, &commands)?;
        journal.record(number, commands, &world);
        worst = worst.max(started.elapsed());
        std::thread::sleep((Duration::from_secs(1) / TICKS_PER_SECOND).saturating_sub(started.elapsed()));
    }
    ensure!(store.status().last_snapshot_tick > first_tick + SAVED_TICKS / 2, "no snapshots were taken");
    journal.close(&world)?;
    report.add(
        "store_save_delay_ms",
        "1,000,000 keys: the longest tick while they are saved, ms",
        worst.as_secs_f64() * 1000.0,
        Target::AtMost(10.0),
    );
    Ok(())
}

//! What walls, zones and instances cost.

use std::process::Command as Process;
use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_host::{Config, Host, Input, SessionId, Start};
use coldflame_protocol::{Action, Heading, Position, UNIT};
use coldflame_sim::content::{ContentFile, Drawing, MapObject, Rules};
use coldflame_sim::{Callbacks, Command, Content, World, ZoneId};
use coldflame_tests::Memory;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::replication::join;
use crate::report::{Report, Target};
use crate::village::player_name;

const WARM_UP_TICKS: u32 = 150;
const TICKS: u32 = 600;
const INSTANCES: u32 = 2000;

/// One zone of 1,423 units is as large as 250 of 90.
const PRESETS: &str = "
[worlds.meadow]
[worlds.walled]
map = 'walled.tmx'
[worlds.match]
size = 90
[worlds.all_in_one]
size = 1423
[worlds.dungeon]
map = 'dungeon.tmx'
";

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let [bare_ms, walled_ms] = tick_ms([village("meadow")?, village("walled")?])?;
    report.add("village_bare_ms", "village with no map: ms a tick", bare_ms, Target::None);
    report.add("village_walls_ms", "village on a map with walls: ms a tick", walled_ms, Target::None);
    report.add("walls_ratio", "walls: ratio of time", walled_ms / bare_ms, Target::AtMost(1.3));

    let [one_ms, many_ms] = tick_ms([crowd("all_in_one", 1)?, crowd("match", 250)?])?;
    report.add("one_zone_ms", "2,000 players in one zone: ms a tick", one_ms, Target::None);
    report.add("many_zones_ms", "2,000 players in 250 zones: ms a tick", many_ms, Target::None);
    report.add("zones_ratio", "250 zones: ratio of time", many_ms / one_ms, Target::AtMost(1.2));

    let output = Process::new(std::env::current_exe()?).arg("instances").output()?;
    let (milliseconds, kib): (f64, f64) = serde_json::from_slice(&output.stdout)?;
    let what = "an instance of a 100 x 100 map with 100 entities";
    report.add("instance_ms", &format!("{what}: ms"), milliseconds, Target::AtMost(1.0));
    report.add("instance_kib", &format!("{what}: KiB"), kib, Target::AtMost(100.0));
    Ok(())
}

/// In a process of its own, which has no freed memory to use again. The time includes the tick that they are made in.
pub fn measure_instances() -> anyhow::Result<()> {
    let mut world = world_of("meadow")?;
    let resident_kib = || Memory::of(std::process::id()).resident_kib as f64;
    let (before_kib, started) = (resident_kib(), Instant::now());
    for _ in 0..INSTANCES {
        world.apply(&Command::CreateZone { preset: "dungeon".into(), name: None })?;
        world.advance();
    }
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    ensure!(world.entity_count() == 100 * INSTANCES as usize, "the instances lack entities");
    let each = [milliseconds, resident_kib() - before_kib].map(|all| all / f64::from(INSTANCES));
    println!("{}", serde_json::to_string(&each)?);
    Ok(())
}

/// Rooms of 16 tiles, with a gap of 4 in each wall. A tenth of the squares are solid.
fn rooms(side: usize) -> Drawing {
    let is_wall = |along: usize, across: usize| across.is_multiple_of(16) && !(6..10).contains(&(along % 16));
    let square = |column, row| if is_wall(column, row) || is_wall(row, column) { '#' } else { '.' };
    Drawing::sketch(&Vec::from_iter(
        (0..side).map(|row| String::from_iter((0..side).map(|column| square(column, row)))),
    ))
}

fn world_of(preset: &str) -> anyhow::Result<World> {
    let mut dungeon = rooms(100);
    for id in 0..100 {
        let [x, z] = [id % 10, id / 10].map(|count| (10 * count as i32 + 3) * Drawing::SQUARE);
        let class = if id % 5 == 0 { "hound" } else { "rock" }.into();
        dungeon.objects.push(MapObject { id: id + 1, class, position: Position { x, z }, ..MapObject::default() });
    }
    let file = ContentFile::new("places.toml", PRESETS)
        .with_asset("walled.tmx", rooms(512).asset())
        .with_asset("dungeon.tmx", dungeon.asset());
    let content = Content::new(&Rules::default(), [Content::built_in_files(), vec![file]].concat())?;
    Ok(World::new(content, Callbacks::default(), preset, 1)?)
}

/// Gives each player a walker and nine posts, as in `village`. `place` gives the zone's name and a place in it.
fn populate(
    world: &mut World,
    players: usize,
    mut place: impl FnMut(usize) -> (Option<String>, Position),
) -> anyhow::Result<()> {
    for index in 0..players {
        let name = player_name(index);
        world.apply(&Command::Join { name: name.clone(), character: String::new() })?;
        let (zone, position) = place(index);
        world.apply(&Command::Teleport { target: name.as_str().into(), position, zone })?;
        for prefab in ["walker"].into_iter().chain(["post"; 9]) {
            let (zone, position) = place(index);
            world.apply(&Command::Spawn { label: None, prefab: prefab.into(), position, zone })?;
        }
    }
    world.advance();
    Ok(())
}

/// With walls or without, all start at the same places.
fn village(preset: &str) -> anyhow::Result<World> {
    let (mut world, mut random) = (world_of(preset)?, StdRng::seed_from_u64(1));
    let mut within_a_room = || (32 * random.random_range(0..32) + random.random_range(3..31)) * UNIT;
    populate(&mut world, 1000, |_| (None, Position { x: within_a_room(), z: within_a_room() }))?;
    Ok(world)
}

fn crowd(preset: &str, zones: usize) -> anyhow::Result<World> {
    let (mut world, mut random) = (world_of(preset)?, StdRng::seed_from_u64(1));
    let mut names = vec![None];
    for _ in 1..zones {
        names.push(world.apply(&Command::CreateZone { preset: preset.into(), name: None })?.text);
    }
    let edge = world.edge(ZoneId::MAIN) as i32;
    let mut anywhere = || random.random_range(-edge..=edge);
    populate(&mut world, 2000, |index| (names[index % zones].clone(), Position { x: anywhere(), z: anywhere() }))?;
    Ok(world)
}

/// The host's whole tick, with players who turn once a second. The two take turns, so that the machine's moods touch
/// both alike.
fn tick_ms(worlds: [World; 2]) -> anyhow::Result<[f64; 2]> {
    let players = worlds[0].players().count() as u64;
    let mut hosts = worlds.map(|world| Host::new(world, Config::default(), Start::default()));
    for host in &mut hosts {
        host.step(Duration::ZERO, (0..players).map(|index| join(index, player_name(index as usize))));
    }
    let mut times = [Duration::ZERO; 2];
    for second in 0..(WARM_UP_TICKS + TICKS) / 30 {
        for (host, time) in hosts.iter_mut().zip(&mut times) {
            let mut random = StdRng::seed_from_u64(second.into());
            for tick in 30 * second..30 * (second + 1) {
                let turns = (0..players).filter(|index| index % 30 == u64::from(tick % 30)).map(|index| Input::Act {
                    session: SessionId(index),
                    epoch: 1,
                    number: tick.into(),
                    action: Ok(Action::Walk(Heading(random.random()))),
                    shown_tick: None,
                });
                let (inputs, started) = (Vec::from_iter(turns), Instant::now());
                host.step(Duration::from_millis(33) * (tick + 1), inputs);
                if tick >= WARM_UP_TICKS {
                    *time += started.elapsed();
                }
            }
        }
    }
    for host in &hosts {
        let walking = host.world().players().filter(|player| player.heading().is_some());
        ensure!(walking.count() as u64 == players, "not everyone played");
    }
    Ok(times.map(|time| time.as_secs_f64() * 1000.0 / f64::from(TICKS)))
}

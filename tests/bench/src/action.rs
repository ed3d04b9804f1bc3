//! What projectiles cost in flight, among walls and walkers.

use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_protocol::{EntityId, Position};
use coldflame_sim::content::{ContentFile, Drawing, Rules};
use coldflame_sim::{Callbacks, Content, Search, World, motion};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::report::{Report, Target};

/// The pellets bounce, so that all stay in flight.
const RANGE: &str = "
[worlds.range]
map = 'range.tmx'
mechanics = []

[prefabs.shooter]
player = true
speed = 6

[prefabs.pellet]
speed = 60
body = { radius = 0.1, contact = 'bounce', life = 60 }";

const SIDE_TILES: usize = 128;
const SHOOTERS: usize = 200;
const PROJECTILES: usize = 5000;
const TICKS: u32 = 600;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let [without, with] = [tick_with(0)?, tick_with(PROJECTILES)?].map(|time| time.as_secs_f64() * 1000.0);
    report.add("action_base_ms", "200 walkers among pillars: ms a tick", without, Target::None);
    report.add("projectiles_ms", "5,000 projectiles among them: ms a tick more", with - without, Target::AtMost(2.0));
    Ok(())
}

fn tick_with(projectiles: usize) -> anyhow::Result<Duration> {
    let mark = |row: usize, column: usize| if row % 8 == 4 && column % 8 == 4 { '#' } else { '.' };
    let row = |row| String::from_iter((0..SIDE_TILES).map(|column| mark(row, column)));
    let map = Drawing::sketch(&Vec::from_iter((0..SIDE_TILES).map(row)));
    let file = ContentFile::new("range.toml", RANGE).with_asset("range.tmx", map.asset());
    let mut world = World::new(Content::new(&Rules::default(), vec![file])?, Callbacks::default(), "range", 1)?;
    let (mut random, mut shooters) = (StdRng::seed_from_u64(1), Vec::<EntityId>::new());
    for number in 0..SHOOTERS {
        let [x, z] = [0; 2].map(|_| 16 * random.random_range(0..SIDE_TILES / 8) + random.random_range(1..7));
        shooters.extend(world.apply(&world.parse(&format!("spawn p{number} shooter {x} {z}"))?)?.entity);
    }
    for shooter in shooters.iter().cycle().take(projectiles) {
        let [x, z] = [0; 2].map(|_| random.random_range(0..2 * SIDE_TILES as i32));
        motion::launch(&mut world, *shooter, "pellet", Some(Position::from_units(x, z))).map_err(anyhow::Error::msg)?;
    }
    let mut time = Duration::ZERO;
    for tick in 0..TICKS as usize {
        for number in (tick % 30..SHOOTERS).step_by(30) {
            world.apply(&world.parse(&format!("walk p{number} {}", random.random_range(0..360)))?)?;
        }
        let started = Instant::now();
        world.advance();
        time += started.elapsed();
    }
    let mut search = Search::default();
    search.prefab = Some("pellet");
    ensure!(world.search(&search).map_err(anyhow::Error::msg)?.0.len() == projectiles, "some projectiles have gone");
    Ok(time / TICKS)
}

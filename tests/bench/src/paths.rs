//! 500 walkers who cross a maze of 256 by 256 squares, in which a wall moves every second.

use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::content::{ContentFile, Drawing, ModSource};
use coldflame_sim::{Command, World};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::mods::world_with;
use crate::report::{Report, Target};

const CONTENT: &str = "
[worlds.maze]
map = 'maze.tmx'
mechanics = []

[prefabs.creep]
speed = 6
";

const CODE: &str = r#"
game.command("send", "Sends a walker to the far corner.", function(x, z)
	game.spawn("creep", tonumber(x), tonumber(z)):go_to(507, 507)
end)

game.command("wall", "Builds or removes a wall.", function(x, z, tile)
	game.world:set_tile("Walls", tonumber(x), tonumber(z), tonumber(tile))
end)

game.on("path_arrived", function(creep)
	creep:remove()
end)

game.on("path_failed", function(creep)
	creep:go_to(507, 507)
end)"#;

const SIDE: usize = 256;
const WALKERS: usize = 500;

/// Rooms are at odd columns and rows, with walls or gaps between them.
const ROOMS: usize = (SIDE - 1) / 2;

/// The walkers take a few minutes of the world's time.
const SECONDS_MAX: u32 = 1200;

type Square = (usize, usize);

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let mut random = StdRng::seed_from_u64(1);
    let (rows, gaps) = maze(&mut random);
    let rows = Vec::from_iter(rows.iter().map(String::from_iter));
    let files = [("mod.toml", "name = 'maze'\nversion = '1'\napi = 1"), ("init.luau", CODE), ("maze.toml", CONTENT)];
    let source = ModSource::new("maze", files.map(|(name, text)| ContentFile::new(name, text)).into());
    let drawing = Drawing::sketch(&Vec::from_iter(rows.iter().map(String::as_str)));
    let mut world = world_with(vec![source.with_asset("maze.tmx", drawing.asset())], "maze")?;
    for _ in 0..WALKERS {
        run(&mut world, "send", (1, 2 * random.random_range(0..ROOMS) + 1), "")?;
    }
    let (mut worst, mut total, mut closed) = (Duration::ZERO, Duration::ZERO, gaps[0]);
    while world.entity_count() > 0 {
        ensure!(world.tick() < u64::from(SECONDS_MAX * TICKS_PER_SECOND), "{} never arrived", world.entity_count());
        let started = Instant::now();
        if world.tick().is_multiple_of(TICKS_PER_SECOND.into()) {
            run(&mut world, "wall", closed, "0")?;
            closed = gaps[random.random_range(0..gaps.len())];
            run(&mut world, "wall", closed, "2")?;
        }
        ensure!(world.advance().faults.is_empty(), "the mod failed");
        worst = worst.max(started.elapsed());
        total += started.elapsed();
    }
    let (ticks, milliseconds) = (world.tick() as f64, |time: Duration| time.as_secs_f64() * 1000.0);
    let seconds = ticks / f64::from(TICKS_PER_SECOND);
    report.add("maze_seconds", "500 walkers in a changing maze: seconds until all have arrived", seconds, Target::None);
    report.add("maze_tick_ms", "their mean tick, ms", milliseconds(total) / ticks, Target::None);
    report.add("maze_worst_tick_ms", "their longest tick, ms", milliseconds(worst), Target::AtMost(10.0));
    Ok(())
}

fn run(world: &mut World, name: &str, (column, row): Square, more: &str) -> anyhow::Result<()> {
    let command = Command::Run { name: name.into(), rest: format!("{} {} {more}", 2 * column + 1, 2 * row + 1) };
    ensure!(world.apply(&command)?.refusal.is_none(), "`{command}` failed");
    Ok(())
}

/// A maze by backtracking, with a few more gaps so that it has loops; and all of its gaps.
fn maze(random: &mut StdRng) -> (Vec<Vec<char>>, Vec<Square>) {
    let (mut rows, mut gaps, mut trail) = (vec![vec!['#'; SIDE]; SIDE], Vec::new(), vec![(1usize, 1usize)]);
    while let Some(&(column, row)) = trail.last() {
        rows[row][column] = '.';
        let beside =
            [(column + 2, row), (column, row + 2), (column.wrapping_sub(2), row), (column, row.wrapping_sub(2))];
        let rooms = beside.into_iter().filter(|(column, row)| *column.max(row) < 2 * ROOMS);
        let (new, visited): (Vec<Square>, Vec<Square>) = rooms.partition(|(column, row)| rows[*row][*column] == '#');
        let next = new.choose(random).or(visited.choose(random).filter(|_| random.random_ratio(1, 10)));
        if let Some(next) = next {
            let gap = (column.midpoint(next.0), row.midpoint(next.1));
            rows[gap.1][gap.0] = '.';
            gaps.push(gap);
        }
        match next.filter(|_| !new.is_empty()) {
            Some(next) => trail.push(*next),
            None => drop(trail.pop()),
        }
    }
    (rows, gaps)
}

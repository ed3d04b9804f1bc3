//! The example game `arena`, played by the swarm's bots in hundreds of matches: the real host and its replication, with
//! no sockets. The bots press its buttons, walk, cast and dash, and each checks its replica.

use std::time::{Duration, Instant};

use anyhow::bail;
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_server::storage::{self, Journal, Opened, StorageSettings};
use coldflame_sim::{Command, World, ZoneId};
use coldflame_tests::{Setup, repository_folder};

use crate::mods::callbacks;
use crate::playing::Playing;
use crate::report::{Report, Target};

const MATCHES: u64 = 250;
const PLAYERS_PER_MATCH: u64 = 8;

/// Some look on for a while before they queue, so the last takes many seconds to get into a match.
const WARM_UP_TICKS: u32 = 30 * TICKS_PER_SECOND;
const TICKS: u32 = 60 * TICKS_PER_SECOND;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    // The real server reads the mod and makes the world, and in the end verifies its history.
    let arena = repository_folder("examples/games/arena");
    let setup = Setup::default_world().config(&format!("content.mods = [{arena:?}]\nworld.preset = 'lobby'"));
    setup.start().terminate().success();
    let no_world = || bail!("the server has left no world");
    let Opened { world, mut journal, store, .. } =
        storage::open(&setup.data_dir(), &StorageSettings::default(), callbacks(), Default::default(), no_world)?;
    let mut game = Playing::new(world, 0);
    record(&mut journal, &mut game);
    for tick in 0..WARM_UP_TICKS {
        game.tick_with_newcomers(if u64::from(tick) < MATCHES { PLAYERS_PER_MATCH } else { 0 })?;
        record(&mut journal, &mut game);
    }

    let steps_before = steps(game.host.world());
    let (mut times, mut backlog, mut actions, mut bytes) = (Vec::new(), 0, 0, 0);
    for _ in 0..TICKS {
        let time = game.tick()?;
        let commands = &game.outputs.journal.commands;
        actions += commands.iter().filter(|command| matches!(command, Command::DoAsSeen { .. })).count();
        bytes += game.outputs.packets.iter().map(|(_, packet)| packet.stream.len()).sum::<usize>();
        backlog = game.host.world().mechanics().map(|status| status.backlog).fold(backlog, usize::max);
        times.push(time + record(&mut journal, &mut game));
    }

    let world = game.host.world();
    let playing = world.players().filter(|player| player.zone() != ZoneId::MAIN && !player.is_spectator()).count();
    let (ticks, seconds) = (f64::from(TICKS), f64::from(TICKS / TICKS_PER_SECOND));
    let (budget_ms, ms) = (1000.0 / f64::from(TICKS_PER_SECOND), |time: Duration| time.as_secs_f64() * 1000.0);
    times.sort_unstable();
    let mut add = |key: &str, what: &str, value: f64, target| {
        report.add(&format!("arena_{key}"), &format!("the arena: {what}"), value, target);
    };
    add("players", "bots in matches", playing as f64, Target::AtLeast((MATCHES * PLAYERS_PER_MATCH) as f64));
    add("matches", "matches", (world.zones().count() - 1) as f64, Target::AtLeast(MATCHES as f64));
    add("actions", "casts and dashes a second", actions as f64 / seconds, Target::None);
    add("tick_ms", "ms a tick", ms(times.iter().sum()) / ticks, Target::AtMost(budget_ms));
    add("tick_p99_ms", "ms a tick, p99", ms(times[times.len() * 99 / 100]), Target::None);
    add("steps", "steps a tick", (steps(world) - steps_before) as f64 / ticks, Target::None);
    add("bytes", "bytes of frames a second to each", bytes as f64 / seconds / playing as f64, Target::None);
    add("backlog", "the most calls that waited", backlog as f64, Target::AtMost(0.0));
    add("faults", "faults", world.mechanics().map(|status| status.cost.faults as f64).sum(), Target::AtMost(0.0));

    journal.close(world)?;
    drop(store);
    setup.run("replay --verify").success();
    Ok(())
}

/// Gives the time that it took.
fn record(journal: &mut Journal, game: &mut Playing) -> Duration {
    let (started, entry) = (Instant::now(), &mut game.outputs.journal);
    journal.record(entry.tick, std::mem::take(&mut entry.commands), game.host.world());
    started.elapsed()
}

fn steps(world: &World) -> u64 {
    world.mechanics().map(|status| status.cost.steps).sum()
}

//! Today's server against the release's, under the release's own swarm.

use std::thread::sleep;
use std::time::Duration;

use anyhow::ensure;
use coldflame_tests::{Build, Memory, Setup};

use crate::machine::on_core;
use crate::network::{Schedule, load, number};
use crate::report::{Report, Target};

const ROUNDS: u32 = 4;

/// The two take turns, so that the machine's moods touch both alike.
pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    ensure!(std::env::var_os("RELEASED_BIN_DIR").is_some(), "set RELEASED_BIN_DIR as docs/performance.md says");
    let mut means = [(0.0, 0.0); 2];
    for _ in 0..ROUNDS {
        for ((percent, answer_ms), build) in means.iter_mut().zip([Build::Today, Build::Released]) {
            let server = on_core(0, || Setup::default_world().build(build).set("world.preset", "village").start())?;
            let load = load(&server, Build::Released, 500, Schedule::IN_TURNS)?;
            ensure!(load.send_rate == 30.0, "the server lowered its send rate");
            *percent += 100.0 * load.core_share / f64::from(ROUNDS);
            *answer_ms += number(&load.swarm, "/action_ms/p99")? / f64::from(ROUNDS);
        }
    }
    let [(today, today_ms), (released, released_ms)] = means;
    let mut add = |key, what, value, target| report.add(key, &format!("500 released clients: {what}"), value, target);
    add("today_cpu_percent", "% of a core for today's server", today, Target::None);
    add("released_cpu_percent", "% of a core for the release's", released, Target::None);
    add("released_cpu_ratio", "ratio of CPU", today / released, Target::AtMost(0.75));
    add("today_answer_ms", "ms until today's server answers an action, p99", today_ms, Target::None);
    add("released_answer_ms", "the same for the release's", released_ms, Target::None);
    add("released_answer_ratio", "ratio of those", today_ms / released_ms, Target::AtMost(1.0));
    Ok(())
}

/// What the tick alone takes, and what an entity takes of memory. The two builds take turns here too.
pub fn measure_the_world(report: &mut Report) -> anyhow::Result<()> {
    ensure!(std::env::var_os("RELEASED_BIN_DIR").is_some(), "set RELEASED_BIN_DIR as docs/performance.md says");
    let mut compare = |key: &str, what: &str, [today, released]: [f64; 2]| {
        report.add(&format!("today_{key}"), &format!("{what}, today"), today, Target::None);
        report.add(&format!("released_{key}"), &format!("{what}, in the release"), released, Target::None);
        report.add(&format!("released_{key}_ratio"), &format!("{what}: ratio"), today / released, Target::AtMost(1.1));
    };
    for (preset, clients) in [("village", 500), ("default", 200)] {
        let mut medians = [0.0; 2];
        for _ in 0..ROUNDS {
            for (median, build) in medians.iter_mut().zip([Build::Today, Build::Released]) {
                let setup = Setup::default_world().build(build).set("content.survival", false);
                let server = on_core(0, || setup.set("world.preset", preset).start())?;
                let status = load(&server, Build::Released, clients, Schedule::IN_TURNS)?.status;
                *median += number(&status, "/tick_ms/p50")? / f64::from(ROUNDS);
            }
        }
        compare(&format!("{preset}_tick_ms"), &format!("{preset}, {clients} clients: ms a tick"), medians);
    }
    for prefab in ["tree", "walker", "pigman"] {
        let bytes = [Build::Today, Build::Released].map(|build| bytes_for_each(build, prefab));
        compare(&format!("{prefab}_bytes"), &format!("bytes of memory for a {prefab}"), bytes);
    }
    Ok(())
}

/// From two sizes of a world, each just loaded from its save.
fn bytes_for_each(build: Build, prefab: &str) -> f64 {
    let [few, many] = [20_000, 220_000].map(|count| {
        let preset = format!(
            "worlds.big = {{ size = 8000, still = true, scatter = [{{ prefab = '{prefab}', count = {count} }}] }}"
        );
        let setup = Setup::default_world().build(build).file("big.toml", preset).set("content.files", "big.toml");
        let mut server = setup.set("world.preset", "big").start();
        server.terminate();
        server.restart();
        // The allocator gives back what loading took after a moment.
        sleep(Duration::from_secs(3));
        Memory::of(server.process.id()).resident_kib as f64
    });
    (many - few) * 1024.0 / 200_000.0
}

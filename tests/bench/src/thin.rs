//! The release binaries over links that carry less than the scene needs, or only a little more.

use std::time::Duration;

use anyhow::ensure;
use coldflame_protocol::Change;
use coldflame_stub::Impairment;
use coldflame_tests::{Player, Server, Setup};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::machine::on_core;
use crate::network::{last_line, number, swarm};
use crate::report::{Report, Target};

const ROUND_TRIP_MS: u64 = 50;
const BOTS: u32 = 5;

/// A link's budget is found in the first seconds, and the first view crosses it. Those are reported apart.
const WARM_UP_SECONDS: u64 = 10;
const SECONDS: u64 = 40;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    for (jitterers, kilobits) in [(600, 128), (200, 64)] {
        // In `village`, bots walk at random, and so stay among the jitterers for long enough.
        let preset = "[worlds.village]\nsize = 120\nstill = true\nspawn_spread = 10\nscatter = []";
        let setup = Setup::default_world().file("scene.toml", preset).config("[content]\nfiles = ['scene.toml']");
        let server = on_core(0, || setup.set("world.preset", "village").start())?;
        let mut dice = StdRng::seed_from_u64(1);
        let spawn = |_| format!("spawn _ jitterer {} {}\n", dice.random_range(-55..55), dice.random_range(-55..55));
        server.ctl_lines(&String::from_iter((0..jitterers).map(spawn)));
        scene(report, &server, &format!("{jitterers}_jitterers"), kilobits)?;
    }
    let server = on_core(0, || Setup::default_world().set("world.preset", "crowd").start())?;
    let crowd = swarm(&server, 200 - BOTS, SECONDS + 4, "--name-prefix crowd")?;
    std::thread::sleep(Duration::from_secs(2));
    scene(report, &server, "crowd", 64)?;
    last_line(crowd).map(drop)
}

fn scene(report: &mut Report, server: &Server, name: &str, kilobits: u32) -> anyhow::Result<()> {
    let flags = format!("--rtt {ROUND_TRIP_MS}ms --bandwidth {kilobits}k");
    let bots = swarm(server, BOTS, SECONDS, &format!("{flags} --warm-up {WARM_UP_SECONDS}s"))?;
    let link = Impairment::default().round_trip(Duration::from_millis(ROUND_TRIP_MS));
    let mut listener = Player::join(server.options("listener").impairment(link.bandwidth(kilobits * 1000)));
    let (first_tick, mut caught_up_at, announcements) = (listener.replica().tick(), 0, 2 * (SECONDS - 4));
    for count in 1..=announcements {
        server.ctl("announce hear ye");
        let now = number(&server.status(), "/tick")? as u64;
        listener.wait_for_tick(now);
        let late_ticks = (number(&server.status(), "/tick")? as u64).saturating_sub(now);
        caught_up_at = if late_ticks > 15 { now + late_ticks - first_tick } else { caught_up_at };
        listener.wait_for_tick(first_tick + 15 * count);
    }
    let heard = listener.changes.iter().filter(|(_, change)| matches!(change, Change::Notice { .. })).count() as u64;
    let swarm = last_line(bots)?;
    ensure!(swarm["passed"] == true && swarm["disconnects"] == 0, "the swarm failed: {swarm}");
    for (key, what, value, target) in [
        ("answer_p95_ms", "ms until an answer, p95", number(&swarm, "/action_ms/p95")?, Target::AtMost(300.0)),
        ("frame_p95_ms", "frame delay in ms, p95", number(&swarm, "/frame_delay_ms/p95")?, Target::AtMost(300.0)),
        ("reduced", "share of the time with a reduced view", number(&swarm, "/reduced_share")?, Target::None),
        ("near_reduced", "the same within 16 units", number(&swarm, "/near_reduced_share")?, Target::AtMost(0.05)),
        ("settling_seconds", "seconds until never 0.5 s behind", caught_up_at as f64 / 30.0, Target::None),
        ("notices_lost", "notices lost", announcements.abs_diff(heard) as f64, Target::AtMost(0.0)),
    ] {
        let what = format!("{} at {kilobits} kbit/s: {what}", name.replace('_', " "));
        report.add(&format!("thin_{name}_{key}"), &what, value, target);
    }
    Ok(())
}

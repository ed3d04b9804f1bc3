//! The release binaries over loopback: the server on one core, and the swarm on the other.

use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use coldflame_tests::{Build, Memory, Process, Server, Setup, eventually};
use serde_json::Value;

use crate::machine::{cpu_seconds, on_core, peak_memory_mib};
use crate::report::{Report, Target};

/// Clients join and settle, are measured for a window, and leave a moment after it.
#[derive(Clone, Copy)]
pub struct Schedule {
    settle: Duration,
    window: Duration,
}

impl Schedule {
    const ALONE: Self = Self { settle: Duration::from_secs(8), window: Duration::from_secs(15) };
    pub const IN_TURNS: Self = Self { settle: Duration::from_secs(5), window: Duration::from_secs(5) };

    fn seconds(self) -> u64 {
        (self.settle + self.window).as_secs() + 1
    }
}

pub fn start(preset: &str, send_rate: u32) -> anyhow::Result<Server> {
    let setup = Setup::default_world().set("content.survival", false);
    on_core(0, || setup.set("world.preset", preset).set("network.send_rate", send_rate).start())
}

pub fn swarm(server: &Server, clients: u32, seconds: u64, more: &str) -> anyhow::Result<Child> {
    swarm_of(|line| server.stub(line), clients, seconds, more)
}

fn swarm_of(stub: impl Fn(&str) -> Command, clients: u32, seconds: u64, more: &str) -> anyhow::Result<Child> {
    let mut command = stub(&format!("swarm --json --clients {clients} --for {seconds}s {more}"));
    Ok(on_core(1, || command.stdout(Stdio::piped()).spawn())??)
}

pub fn last_line(child: Child) -> anyhow::Result<Value> {
    let output = String::from_utf8(child.wait_with_output()?.stdout)?;
    Ok(serde_json::from_str(output.lines().last().context("the clients printed nothing")?)?)
}

pub fn number(value: &Value, pointer: &str) -> anyhow::Result<f64> {
    value.pointer(pointer).and_then(Value::as_f64).with_context(|| format!("no {pointer} in {value}"))
}

/// The share of a core that the process uses during the wait.
fn core_share<T>(process: u32, wait: impl FnOnce() -> T) -> anyhow::Result<(f64, T)> {
    let (before, started, seen) = (cpu_seconds(process)?, Instant::now(), wait());
    Ok(((cpu_seconds(process)? - before) / started.elapsed().as_secs_f64(), seen))
}

/// A lowered rate lasts 5 s at least, so this sees every one.
fn lowest_send_rate(server: &Server, window: Duration) -> anyhow::Result<f64> {
    let looks = window.as_secs().div_ceil(4) as u32;
    (0..looks).try_fold(f64::INFINITY, |lowest, _| {
        sleep(window / looks);
        Ok(lowest.min(number(&server.status(), "/send_rate")?))
    })
}

pub struct Load {
    pub core_share: f64,
    /// From the first join on.
    tick_rate: f64,
    late_share: f64,
    /// The lowest in the window.
    pub send_rate: f64,
    /// At its end.
    resident_kib: u64,
    pub status: Value,
    pub swarm: Value,
}

pub fn load(server: &Server, bots: Build, clients: u32, schedule: Schedule) -> anyhow::Result<Load> {
    load_with(server, |line| server.stub_of(bots, line), clients, schedule)
}

/// `stub` makes the swarm's command from its line.
pub fn load_with(
    server: &Server,
    stub: impl Fn(&str) -> Command,
    clients: u32,
    schedule: Schedule,
) -> anyhow::Result<Load> {
    let (first, started) = (server.status(), Instant::now());
    let bots = swarm_of(stub, clients, schedule.seconds(), "")?;
    sleep(schedule.settle);
    let (core_share, send_rate) = core_share(server.process.id(), || lowest_send_rate(server, schedule.window))?;
    let (status, seconds) = (server.status(), started.elapsed().as_secs_f64());
    let gained = |pointer| anyhow::Ok(number(&status, pointer)? - number(&first, pointer)?);
    let (tick_rate, late_share) = (gained("/tick")? / seconds, gained("/ticks_late")? / gained("/tick")?);
    let resident_kib = Memory::of(server.process.id()).resident_kib;
    let swarm = last_line(bots)?;
    ensure!(swarm["passed"] == true && status["players"] == clients, "the swarm failed: {swarm}");
    ensure!(status["players_limited"].as_u64().unwrap_or(0) == 0, "views were reduced, which eases the server");
    Ok(Load { core_share, tick_rate, late_share, send_rate: send_rate?, resident_kib, status, swarm })
}

impl Load {
    fn report(&self, report: &mut Report, key: &str, what: &str, send_rate: u32) -> anyhow::Result<()> {
        let rows = [
            ("tick_rate", "ticks a second", self.tick_rate, Target::AtLeast(29.9)),
            ("late_percent", "% of ticks late", 100.0 * self.late_share, Target::AtMost(1.0)),
            ("send_rate", "sends a second, at the least", self.send_rate, Target::AtLeast(send_rate.into())),
            ("tick_p99_ms", "ms a tick, p99", number(&self.status, "/tick_ms/p99")?, Target::None),
            ("cpu_percent", "% of a core", 100.0 * self.core_share, Target::None),
            (
                "down_bytes",
                "UDP bytes a second to each client",
                number(&self.swarm, "/down_bytes_per_client_s")?,
                Target::None,
            ),
        ];
        rows.into_iter().for_each(|(name, row, value, target)| {
            report.add(&format!("{key}_{name}"), &format!("{what}: {row}"), value, target)
        });
        Ok(())
    }
}

/// What a server costs, and for how much traffic.
#[derive(Default)]
struct Effort {
    core_share: f64,
    packets_per_client_s: f64,
}

/// The four take turns, so that the machine's moods touch all alike.
pub fn against_bare_quinn(report: &mut Report) -> anyhow::Result<()> {
    const ROUNDS: u32 = 4;
    let mut means: [Effort; 4] = Default::default();
    for _ in 0..ROUNDS {
        for (mean, effort) in means.iter_mut().zip(round_against_peers()?) {
            mean.core_share += effort.core_share / f64::from(ROUNDS);
            mean.packets_per_client_s += effort.packets_per_client_s / f64::from(ROUNDS);
        }
    }
    let [ours, bare, one_loop, plain] = means;
    let mut add = |key, what, value, target| report.add(key, &format!("500 clients: {what}"), value, target);
    add("packets", "packets a second for each, both ways", ours.packets_per_client_s, Target::None);
    add("bare_packets", "bare quinn's", bare.packets_per_client_s, Target::None);
    add("loop_packets", "the loop's with no game", one_loop.packets_per_client_s, Target::None);
    add("plain_packets", "plain UDP's", plain.packets_per_client_s, Target::None);
    add("cpu_percent", "% of a core for the whole server", 100.0 * ours.core_share, Target::None);
    add("bare_cpu_percent", "% of a core for bare quinn", 100.0 * bare.core_share, Target::None);
    add("loop_cpu_percent", "% of a core for the loop with no game", 100.0 * one_loop.core_share, Target::None);
    add("plain_cpu_percent", "% of a core for plain UDP", 100.0 * plain.core_share, Target::None);
    add("cpu_ratio", "ratio of CPU to bare quinn's", ours.core_share / bare.core_share, Target::AtMost(0.9));
    add("loop_cpu_ratio", "the same for the loop with no game", one_loop.core_share / bare.core_share, Target::None);
    add("plain_cpu_ratio", "ratio of CPU to plain UDP's", ours.core_share / plain.core_share, Target::None);
    Ok(())
}

fn round_against_peers() -> anyhow::Result<[Effort; 4]> {
    const CLIENTS: u32 = 500;
    let schedule = Schedule::IN_TURNS;
    let ours = load(&start("village", 30)?, Build::Today, CLIENTS, schedule)?;
    ensure!(ours.send_rate == 30.0, "the server lowered its send rate");
    let client_seconds =
        f64::from(CLIENTS) * (number(&ours.swarm, "/duration_s")? - number(&ours.swarm, "/all_joined_s")? / 2.0);
    let frames_per_second = number(&ours.swarm, "/frames")? / client_seconds;
    let frame_bytes = (number(&ours.swarm, "/frame_bytes_per_client_s")? / frames_per_second).round();
    let packets_per_client_s =
        number(&ours.swarm, "/down_packets_per_client_s")? + number(&ours.swarm, "/up_packets_per_client_s")?;

    let again = |arguments: String| {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(arguments.split(' '));
        anyhow::Ok(command)
    };
    let peer = |kind: &str| {
        let mut command = again(format!("{kind}-server {frames_per_second} {frame_bytes}"))?;
        let mut server = on_core(0, || Process::start(&mut command))?;
        let whereabouts = server.wait_for_line("the peer's server", |_| true);
        let mut command = again(format!("{kind}-clients {whereabouts} {CLIENTS} {}", schedule.seconds()))?;
        let clients = on_core(1, || command.stdout(Stdio::piped()).spawn())??;
        sleep(schedule.settle);
        let ((core_share, ()), packets) = (core_share(server.id(), || sleep(schedule.window))?, last_line(clients)?);
        anyhow::Ok(Effort { core_share, packets_per_client_s: number(&packets, "/0")? + number(&packets, "/1")? })
    };
    Ok([Effort { core_share: ours.core_share, packets_per_client_s }, peer("bare")?, peer("loop")?, peer("plain")?])
}

/// The swarm has to keep up, or it would ease the server by acknowledging less than real clients do.
pub fn capacity(report: &mut Report) -> anyhow::Result<()> {
    for (key, what, clients) in [("two_thousand", "2,000 clients", 2000), ("capacity", "3,000 clients", 3000)] {
        let setup = Setup::default_world().set("world.preset", "village").set("server.max_players", clients);
        let server = on_core(0, || setup.set("content.survival", false).set("network.send_rate", 15).start())?;
        // The allocator gives back what making the world took after a moment.
        sleep(Duration::from_secs(3));
        let empty_kib = Memory::of(server.process.id()).resident_kib;
        let schedule = Schedule { settle: Duration::from_secs(20), window: Duration::from_secs(30) };
        let load = load(&server, Build::Today, clients, schedule)?;
        load.report(report, key, what, 15)?;
        let mut add =
            |name, row, value, target| report.add(&format!("{key}_{name}"), &format!("{what}: {row}"), value, target);
        add(
            "swarm_percent",
            "% of the swarm's core",
            100.0 * number(&load.swarm, "/swarm_busy")?,
            Target::AtMost(90.0),
        );
        let each_kib = load.resident_kib.saturating_sub(empty_kib) as f64 / f64::from(clients);
        add("player_kib", "KiB of memory for each player", each_kib, Target::AtMost(60.0));
        add("mib", "most MiB", peak_memory_mib(server.process.id()), Target::None);
    }
    Ok(())
}

pub fn a_thousand_clients(report: &mut Report) -> anyhow::Result<()> {
    let server = start("village", 15)?;
    let load = load(&server, Build::Today, 1000, Schedule::ALONE)?;
    load.report(report, "thousand", "1,000 clients", 15)?;
    report.add("thousand_mib", "1,000 clients: most MiB", peak_memory_mib(server.process.id()), Target::AtMost(200.0));
    report.add(
        "thousand_join_seconds",
        "1,000 clients: seconds until all have joined",
        number(&load.swarm, "/all_joined_s")?,
        Target::AtMost(10.0),
    );
    Ok(())
}

pub fn play(report: &mut Report) -> anyhow::Result<()> {
    load(&start("crowd", 30)?, Build::Today, 200, Schedule::ALONE)?.report(report, "crowd", "crowd of 200", 30)?;
    load(&start("default", 30)?, Build::Today, 200, Schedule::ALONE)?.report(
        report,
        "default",
        "default with 200 bots playing",
        30,
    )?;

    let mut server = start("default", 30)?;
    report.add(
        "idle_cpu_percent",
        "an empty server: % of a core",
        100.0 * core_share(server.process.id(), || sleep(Schedule::ALONE.window))?.0,
        Target::AtMost(1.0),
    );
    let bots = swarm(&server, 200, 15, "")?;
    sleep(Duration::from_secs(5));
    server.terminate();
    on_core(0, || server.restart())?;
    let ready = Instant::now();
    eventually("all to be back", || (server.status()["players"] == 200).then_some(()));
    report.add(
        "rejoin_seconds",
        "a restart under 200 bots: seconds until all are back",
        ready.elapsed().as_secs_f64(),
        Target::AtMost(3.0),
    );
    ensure!(last_line(bots)?["passed"] == true, "the swarm did not ride through the restart");
    drop(server);

    let server = start("village", 30)?;
    let lossy = last_line(swarm(&server, 100, 60, "--loss 0.05 --rtt 100ms")?)?;
    report.add(
        "lossy_delay_p50_ms",
        "5 % loss, 100 ms round trip: frame delay in ms, p50",
        number(&lossy, "/frame_delay_ms/p50")?,
        Target::None,
    );
    report.add(
        "lossy_delay_p99_ms",
        "5 % loss, 100 ms round trip: frame delay in ms, p99",
        number(&lossy, "/frame_delay_ms/p99")?,
        Target::AtMost(90.0),
    );
    Ok(())
}

/// Gives the step that waits for its end.
pub fn start_bad_link() -> anyhow::Result<impl FnOnce(&mut Report) -> anyhow::Result<()>> {
    let server = start("default", 30)?;
    let mut bots =
        server.stub("swarm --json --clients 32 --for 300s --loss 0.2 --rtt 100ms --jitter 30ms --reorder 0.1");
    // Its warnings would seem to be about whatever runs beside it. Its report has them all.
    let bots = on_core(1, || bots.stdout(Stdio::piped()).stderr(Stdio::null()).spawn())??;
    Ok(move |report: &mut Report| {
        let swarm = last_line(bots)?;
        drop(server);
        for (key, target) in [
            ("checksums_verified", Target::AtLeast(9000.0)),
            ("divergences", Target::AtMost(0.0)),
            ("disconnects", Target::AtMost(0.0)),
            ("join_retries", Target::None),
        ] {
            let what = format!("20 % loss with reordering, 32 bots, 5 minutes: {}", key.replace('_', " "));
            report.add(&format!("bad_link_{key}"), &what, number(&swarm, &format!("/{key}"))?, target);
        }
        Ok(())
    })
}

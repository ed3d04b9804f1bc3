//! Coldflame's replication, from the end of a tick's commands to each client's bytes.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_host::{Applicant, Config, Host, Input, Phase, SessionId, Start};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Action, FrameQueue, Replica};

use crate::report::{Report, Target};
use crate::village::{Cost, Gait, PLAYERS, Village, player_name};
use crate::{machine, replicon};

const OTHERS: u32 = 10_000;

/// Views take a few seconds of walking to reach their usual size.
const WARM_UP_TICKS: u32 = 150;
const TICKS: u32 = 600;
const SCALING_ROUNDS: u32 = 3;

/// Views are worked out in the simulation, so its whole tick is counted with replication, movement and all.
fn measure(Village { world, mut steering, .. }: Village) -> anyhow::Result<Cost> {
    let mut host = Host::new(world, Config::default(), Start::default());
    let mut inputs: Vec<Input> = (0..PLAYERS).map(|index| join(index as u64, player_name(index))).collect();
    let (mut time, mut bytes, mut first_stream) = (Duration::ZERO, 0, Vec::new());
    for tick in 0..WARM_UP_TICKS + TICKS {
        if tick == WARM_UP_TICKS {
            (time, bytes) = (Duration::ZERO, 0);
        }
        inputs.extend(steering.turns().into_iter().map(|(index, heading)| Input::Act {
            session: SessionId(index as u64),
            epoch: 1,
            number: tick.into(),
            action: Ok(Action::Walk(heading)),
            shown_tick: None,
        }));
        let mut started = Instant::now();
        let outputs = host.step_in_phases(Duration::from_millis(33) * tick, inputs.drain(..), |ended| {
            if ended == Phase::Commands {
                started = Instant::now();
            }
        });
        for (session, packet) in outputs.packets {
            bytes += packet.stream.len();
            if session == SessionId(0) {
                first_stream.extend(packet.stream);
            }
        }
        time += started.elapsed();
    }
    ensure!(host.sessions().len() == PLAYERS, "not everyone played");
    check_stream(&first_stream)?;
    Ok(Cost::of(time, bytes, TICKS))
}

/// Of one of today's clients.
pub fn join(session: u64, name: String) -> Input {
    let mut applicant = Applicant::new(name, "");
    applicant.features = Features::ALL;
    Input::Join(SessionId(session), applicant)
}

/// What was timed has to be a working stream, with its checksums.
fn check_stream(stream: &[u8]) -> anyhow::Result<()> {
    let (mut queue, mut replica) = (FrameQueue::default(), Replica::default());
    queue.receive_stream(stream)?;
    while let Some(frame) = queue.pop() {
        replica.apply(&frame, &mut Vec::new())?;
    }
    ensure!(replica.checksums_verified() >= u64::from(TICKS / 30), "the stream has too few checksums");
    Ok(())
}

pub fn against_replicon(report: &mut Report) -> anyhow::Result<()> {
    for (gait, name, prefix, bytes_limit) in
        [(Gait::Village, "village", "", 0.2), (Gait::Jitter, "jitter", "jitter_", 0.3)]
    {
        let ours = measure(Village::new(gait, OTHERS)?)?;
        let theirs = replicon::measure(Village::new(gait, OTHERS)?)?;
        let mut add = |key: &str, what: &str, value, target| {
            report.add(&format!("{prefix}{key}"), &format!("{name}: {what}"), value, target)
        };
        let speed_target = if gait == Gait::Village { Target::AtLeast(300.0) } else { Target::None };
        add("replication_ms", "ms to simulate a tick and make 1,000 frames", ours.milliseconds, Target::None);
        add("replicon_ms", "ms for bevy_replicon to replicate it", theirs.milliseconds, Target::None);
        add("replication_speedup", "times faster", theirs.milliseconds / ours.milliseconds, speed_target);
        add("bytes", "payload bytes for each client and tick", ours.bytes_per_client, Target::None);
        add("replicon_bytes", "bevy_replicon's", theirs.bytes_per_client, Target::None);
        add(
            "bytes_ratio",
            "ratio of bytes",
            ours.bytes_per_client / theirs.bytes_per_client,
            Target::AtMost(bytes_limit),
        );
    }
    Ok(())
}

/// In a process of its own, whose peak memory is then this world's.
pub fn measure_alone(others: u32) -> anyhow::Result<()> {
    let cost = measure(Village::new(Gait::Village, others)?)?;
    println!("{}", serde_json::to_string(&(cost, machine::peak_memory_mib(std::process::id())))?);
    Ok(())
}

pub fn scaling(report: &mut Report) -> anyhow::Result<()> {
    let alone = |others: u32| {
        let output = Command::new(std::env::current_exe()?).args(["replicate", &others.to_string()]).output()?;
        anyhow::Ok(serde_json::from_slice::<(Cost, f64)>(&output.stdout)?)
    };
    // They take turns, so that the machine's moods touch both alike.
    let mut means = [(0.0, 0.0); 2];
    for _ in 0..SCALING_ROUNDS {
        for ((mean_ms, mean_mib), others) in means.iter_mut().zip([OTHERS, 10 * OTHERS]) {
            let (cost, mib) = alone(others)?;
            *mean_ms += cost.milliseconds / f64::from(SCALING_ROUNDS);
            *mean_mib += mib / f64::from(SCALING_ROUNDS);
        }
    }
    let [(small_ms, small_mib), (large_ms, large_mib)] = means;
    report.add("large_replication_ms", "village with 100,000 entities: ms a tick", large_ms, Target::None);
    report.add("large_replication_mib", "village with 100,000 entities: MiB", large_mib, Target::None);
    report.add(
        "scaling_time_ratio",
        "ten times the entities: ratio of time",
        large_ms / small_ms,
        Target::AtMost(10.0),
    );
    report.add(
        "scaling_memory_ratio",
        "ten times the entities: ratio of memory",
        large_mib / small_mib,
        Target::AtMost(10.0),
    );
    Ok(())
}

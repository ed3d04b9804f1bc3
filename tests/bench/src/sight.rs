//! What tiles take on the wire, and what line of sight adds to a tick.

use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_host::{Config, Host, Input, Start};
use coldflame_protocol::frame::{Record, records};
use coldflame_protocol::{Frame, FrameQueue};
use coldflame_tests::{Skirmish, busy_map, map_world};

use crate::replication::join;
use crate::report::{Report, Target};

const WARM_UP_TICKS: u32 = 300;
const TICKS: u32 = 3000;
const ROUNDS: u32 = 5;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    tiles(report)?;
    for (key, what, shoots) in [("", "walking", false), ("shooting_", "walking and shooting", true)] {
        // They take turns, so that the machine's moods touch both alike.
        let mut best = [f64::MAX; 2];
        for _ in 0..ROUNDS {
            for (least, has_sight) in best.iter_mut().zip([false, true]) {
                *least = least.min(microseconds_a_tick(Skirmish::new(has_sight, shoots))?);
            }
        }
        let [plain, sighted] = best;
        let mut add = |name: &str, figure: &str, value, target| {
            report.add(&format!("sight_{key}{name}"), &format!("a match of 16, {what}: {figure}"), value, target)
        };
        add("off_us", "µs a tick", plain, Target::None);
        add("on_us", "µs with line of sight", sighted, Target::None);
        add("ratio", "ratio", sighted / plain, Target::AtMost(2.0));
    }
    Ok(())
}

fn microseconds_a_tick(mut skirmish: Skirmish) -> anyhow::Result<f64> {
    let mut time = Duration::ZERO;
    for tick in 0..WARM_UP_TICKS + TICKS {
        let inputs = skirmish.inputs();
        let started = Instant::now();
        skirmish.host.step(Duration::from_millis(33) * tick, inputs);
        if tick >= WARM_UP_TICKS {
            time += started.elapsed();
        }
    }
    ensure!(skirmish.host.sessions().len() == Skirmish::PLAYERS, "not everyone played");
    Ok(time.as_secs_f64() * 1e6 / f64::from(TICKS))
}

/// The worst of 64 places in a chunk. Chunks that had to wait for later frames count too.
fn tiles(report: &mut Report) -> anyhow::Result<()> {
    let (mut first_view, mut changed_tile) = (0, 0);
    for place in 0..64 {
        let mut host = Host::new(map_world(&busy_map(160), ""), Config::default(), Start::default());
        let command = |host: &Host, line: &str| anyhow::Ok(Input::Command(host.world().parse(line)?));
        let teleport = format!("teleport ann {} {}", 128 + place % 8 * 4, 128 + place / 8 * 4);
        let (mut inputs, mut queue) = (vec![join(0, "ann".into()), command(&host, &teleport)?], FrameQueue::default());
        let mut bytes = 0;
        for tick in 0..6 {
            if tick == 5 {
                inputs.push(command(&host, "tile Overhead 130 130 499")?);
            }
            for (_, packet) in host.step(Duration::from_millis(33) * tick, inputs.drain(..)).packets {
                queue.receive_stream(&packet.stream)?;
                bytes += std::iter::from_fn(|| queue.pop()).map(|frame| chunk_bytes(&frame)).sum::<usize>();
                if tick == 5 {
                    changed_tile = changed_tile.max(packet.stream.len());
                }
            }
        }
        first_view = first_view.max(bytes);
    }
    ensure!(changed_tile > 0, "the changed tile was not sent");
    report.add(
        "tile_view_bytes",
        "bytes of tiles in a first view of a busy map",
        first_view as f64,
        Target::AtMost(1e4),
    );
    report.add(
        "tile_change_bytes",
        "bytes of the frame for one changed tile",
        changed_tile as f64,
        Target::AtMost(16.0),
    );
    Ok(())
}

fn chunk_bytes(frame: &Frame) -> usize {
    /// A chunk's place on a map of this size, and its length.
    const HEAD_BYTES: usize = 5;
    let bytes = |record| if let Record::Chunk { packed, .. } = record { HEAD_BYTES + packed.len() } else { 0 };
    records(&frame.groups).flatten().map(bytes).sum()
}

//! A mod's interface: what one changed label in a window of 200 costs, on the wire and in the tick.

use std::time::{Duration, Instant};

use anyhow::ensure;
use coldflame_host::{Config, Host, Input, Start};
use coldflame_sim::content::{ContentFile, ModSource};

use crate::mods::world_with;
use crate::replication::join;
use crate::report::{Report, Target};

/// It shows the whole window anew each time, as a mod's author would.
const STALL: &str = r#"
game.command("sell", "Shows the list with one line changed.", function(sold)
	local lines = {}
	for line = 1, 200 do
		lines[line] = `Lot {line}: {if line == tonumber(sold) then "sold out" else "10 left"}`
	end
	game.entity("ann"):show("stall", game.ui.window({ title = "Stall", game.ui.list(lines) }))
end)"#;

const LABELS: u32 = 200;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let manifest = ContentFile::new("mod.toml", "name = 'stall'\nversion = '1'\napi = 1");
    let stall = ModSource::new("stall", vec![manifest, ContentFile::new("init.luau", STALL)]);
    let mut host = Host::new(world_with(vec![stall], "empty")?, Config::default(), Start::default());
    host.step(Duration::ZERO, vec![join(0, "ann".into())]);
    let (mut tick, mut time) = (0, Duration::ZERO);
    let mut sell = |sold: u32| {
        let inputs = vec![Input::Command(host.world().parse(&format!("sell {sold}"))?)];
        tick += 1;
        let started = Instant::now();
        let packets = host.step(Duration::from_millis(33) * tick, inputs).packets;
        time += started.elapsed();
        anyhow::Ok(packets.iter().map(|(_, packet)| packet.stream.len()).sum::<usize>())
    };
    let (whole, mut worst) = (sell(0)?, 0);
    for sold in 1..=LABELS {
        // Once a second a frame also has a checksum, which is no cost of the label's.
        let [first, _, second, _] = [sell(sold)?, sell(0)?, sell(sold)?, sell(0)?];
        ensure!(first.min(second) > 0, "the change was not sent");
        worst = worst.max(first.min(second));
    }
    let microseconds = time.as_secs_f64() * 1e6 / f64::from(4 * LABELS + 1);
    report.add("window_bytes", "a window of 200 labels: bytes", whole as f64, Target::None);
    report.add(
        "label_bytes",
        "one changed label in it: bytes of the frame, at most",
        worst as f64,
        Target::AtMost(40.0),
    );
    report.add("window_tick_us", "a tick that builds, shows and sends it: µs", microseconds, Target::None);
    Ok(())
}

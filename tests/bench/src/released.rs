//! Today's server against the release's, under the release's own swarm.

use anyhow::ensure;
use coldflame_tests::{Build, Setup};

use crate::machine::on_core;
use crate::network::{Schedule, load};
use crate::report::{Report, Target};

const ROUNDS: u32 = 4;

/// The two take turns, so that the machine's moods touch both alike.
pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    ensure!(std::env::var_os("RELEASED_BIN_DIR").is_some(), "set RELEASED_BIN_DIR as docs/performance.md says");
    let mut percents = [0.0; 2];
    for _ in 0..ROUNDS {
        for (percent, build) in percents.iter_mut().zip([Build::Today, Build::Released]) {
            let server = on_core(0, || Setup::default_world().build(build).set("world.preset", "village").start())?;
            let load = load(&server, Build::Released, 500, Schedule::IN_TURNS)?;
            ensure!(load.send_rate == 30.0, "the server lowered its send rate");
            *percent += 100.0 * load.core_share / f64::from(ROUNDS);
        }
    }
    let [today, released] = percents;
    let mut add = |key, what, value, target| report.add(key, &format!("500 released clients: {what}"), value, target);
    add("today_cpu_percent", "% of a core for today's server", today, Target::None);
    add("released_cpu_percent", "% of a core for the release's", released, Target::None);
    add("released_cpu_ratio", "ratio of CPU", today / released, Target::AtMost(0.8));
    Ok(())
}

//! What WebSocket costs the server, against QUIC under the same bots.

use anyhow::ensure;
use coldflame_tests::Server;

use crate::network::{Schedule, load_with, start};
use crate::report::{Report, Target};

const ROUNDS: u32 = 4;

/// The two take turns, so that the machine's moods touch both alike.
pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let mut percents = [0.0; 2];
    for _ in 0..ROUNDS {
        for (percent, stub) in percents.iter_mut().zip([Server::websocket_stub, Server::stub]) {
            let server = start("village", 30)?;
            let load = load_with(&server, |line| stub(&server, line), 500, Schedule::IN_TURNS)?;
            ensure!(load.send_rate == 30.0, "the server lowered its send rate");
            *percent += 100.0 * load.core_share / f64::from(ROUNDS);
        }
    }
    let [websocket, quic] = percents;
    let mut add = |key, what, value, target| report.add(key, &format!("500 clients: {what}"), value, target);
    add("websocket_cpu_percent", "% of a core on WebSocket", websocket, Target::None);
    add("quic_cpu_percent", "% of a core on QUIC", quic, Target::None);
    add("websocket_cpu_ratio", "ratio of WebSocket's CPU to QUIC's", websocket / quic, Target::AtMost(1.5));
    Ok(())
}

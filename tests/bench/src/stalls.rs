//! How long a reload or a rollback holds up the tick of the release binary, with 100,000 entities and 64 bots playing.

use std::thread::sleep;
use std::time::Duration;

use anyhow::ensure;
use coldflame_server::storage::{self, StorageSettings};
use coldflame_sim::Callbacks;
use coldflame_tests::{Server, Setup, eventually};

use crate::large_world::{BOTS, SLEEPERS, make_world};
use crate::network::{last_line, number, swarm};
use crate::report::{Report, Target};

const ROUNDS: u32 = 3;

/// With the pause before each, the rounds fit in the time that the bots play.
const PAUSE: Duration = Duration::from_secs(2);
const PLAY_SECONDS: u64 = 15;

const CONTENT_FILE: &str = "more.toml";

type Disturbance = fn(&Server, u32) -> anyhow::Result<()>;

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    let disturbances: [(&str, &str, Disturbance); 3] = [
        ("reload_delay_ms", "a reload of an edited comment", |server, round| reload(server, &format!("# {round}"))),
        ("radius_reload_delay_ms", "a reload of the trees' radius", |server, round| {
            reload(server, &format!("[prefabs.tree]\nradius = 0.{}", 5 + round))
        }),
        ("rollback_delay_ms", "a rollback", |server, _| {
            ensure!(server.ctl_json("rollback 1s")["tick"].is_u64(), "the world was not rolled back");
            Ok(())
        }),
    ];
    for (key, what, disturb) in disturbances {
        let what = format!("100,000 entities: the most that {what} delays a tick, ms");
        report.add(key, &what, delay_ms(disturb)?, Target::AtMost(20.0));
    }
    Ok(())
}

fn reload(server: &Server, content: &str) -> anyhow::Result<()> {
    std::fs::write(server.setup.path(CONTENT_FILE), content)?;
    ensure!(server.ctl_json("reload")["content_changed"] == true, "the content was not reloaded");
    Ok(())
}

/// By the server's own timing, how much longer its longest tick was than its median one, whatever the cause.
fn delay_ms(disturb: Disturbance) -> anyhow::Result<f64> {
    let setup = Setup::default_world()
        .set("content.survival", false)
        .file(CONTENT_FILE, "")
        .config(&format!("content.files = ['{CONTENT_FILE}']"));
    std::fs::create_dir(setup.data_dir())?;
    let new_world = || make_world(SLEEPERS);
    let opened = storage::open(
        &setup.data_dir(),
        &StorageSettings::default(),
        Callbacks::default(),
        Default::default(),
        new_world,
    )?;
    opened.journal.close(&opened.world)?;

    let server = setup.start();
    let bots = swarm(&server, BOTS as u32, PLAY_SECONDS, "")?;
    eventually("the bots", || (server.status()["players"] == BOTS).then_some(()));
    for round in 0..ROUNDS {
        sleep(PAUSE);
        disturb(&server, round)?;
    }
    let (status, bots) = (server.status(), last_line(bots)?);
    ensure!(status["players"] == BOTS && bots["passed"] == true, "the bots did not play throughout: {bots}");
    ensure!(number(&status, "/entities")? >= 99_000.0, "the world is not the large one");
    Ok(number(&status, "/tick_ms/max")? - number(&status, "/tick_ms/p50")?)
}

//! The swarm against the real server.

use coldflame_protocol::component::Buff;
use coldflame_tests::{Finished, Process, Server, Setup, Signal, eventually, run};
use serde_json::Value;

fn report(swarm: &Finished) -> Value {
    swarm.stdout.lines().last().unwrap_or_else(|| panic!("{swarm:?}")).parse().unwrap()
}

#[test]
fn thirty_two_bots_bring_the_mechanics_about_in_the_default_world_with_no_divergence() {
    let server = Setup::default_world().start();
    let mut onlooker = server.join("onlooker");
    let mut swarm = Process::start(&mut server.stub("swarm --clients 32 --for 3m --json"));
    let is_buffed = |entity: &coldflame_protocol::Entity| entity.components.get::<Buff>().is_some();
    onlooker.wait_until("a buffed follower", |onlooker| onlooker.replica().entities().any(is_buffed));
    eventually("a corpse", || (server.status()["corpses"] != 0).then_some(()));
    // What the onlooker is told, the bots have been told too.
    let tick = server.status()["tick"].as_u64().unwrap();
    onlooker.wait_for_tick(tick + 30);

    swarm.signal(Signal::TERM);
    let swarm = swarm.finish();
    let report = report(&swarm);
    assert_eq!([&report["joined"], &report["dropped"], &report["divergences"]], [32, 0, 0], "{report}");
    assert!(report["checksums_verified"].as_u64() >= Some(32), "{report}");
    for thing in ["coaching", "buffed_followers", "lit_torches", "corpses"] {
        assert!(report["saw"][thing].as_u64() > Some(0), "no {thing} in {report}");
    }
    swarm.success();
}

#[test]
fn a_hundred_clients_end_with_checksums_verified_and_the_promised_figures() {
    let server = Setup::default_world().set("world.preset", "village").set("server.max_players", 100).start();
    let swarm = run(&mut server.stub("swarm --clients 100 --for 10s --json"), "");
    let report = report(&swarm);
    assert_eq!([&report["joined"], &report["dropped"], &report["divergences"]], [100, 0, 0], "{report}");
    for figure in ["checksums_verified", "down_bytes_per_client_s", "frame_delay_ms/p99", "action_ms/p50"] {
        assert!(report.pointer(&format!("/{figure}")).and_then(Value::as_f64) > Some(0.0), "no {figure} in {report}");
    }
    swarm.success();
    eventually("the bots to be gone", || (server.status()["players"] == 0).then_some(()));
}

#[test]
fn a_swarm_fails_if_a_bot_never_joins() {
    let server = Setup::empty_world().set("server.max_players", 2).start();
    let swarm = run(&mut server.stub("swarm --clients 3 --for 3s --json"), "");
    let report = report(&swarm);
    assert!(report["joined"].as_u64() < Some(3) && report["failures"].to_string().contains("never joined"), "{report}");
    assert_eq!(swarm.status.code(), Some(1));
}

/// Each action takes a kind of target or argument of its own, and says in the log that it was done.
const FAIR: &str = r#"
local Booth = game.component("booth", { public = { prizes = { teddy = 1 } } })
local Token = game.component("token", { public = { worth = 1 } })
local function noted(name)
    return function() game.log(`did {name}`) end
end
game.on("join", function(player) player:hold(game.spawn("token", player.x, player.z)) end)
local mood = { name = "mood", type = "text", choices = { "glad", "sad" } }
local shout = { { name = "words", type = "text" }, { name = "loudly", type = "boolean" }, { name = "times", type = "number" }, mood }
game.action("shout", { arguments = shout }, noted("shout"))
game.action("hunt", { arguments = { { name = "at", type = "entity" } } }, noted("hunt"))
Token:action("polish", { held = true }, noted("polish"))
Booth:action("pay", { arguments = { { name = "with", type = "entity", held = true } } }, noted("pay"))
Booth:action("claim", { arguments = { { name = "prize", type = "text", keys_of = "prizes" } } }, function(_, _, prize)
    game.log(`did claim {prize}`)
end)
"#;

fn fair() -> Server {
    let setup = Setup::empty_world().config("content.mods = ['fair']");
    std::fs::create_dir(setup.path("fair")).unwrap();
    let prefabs = "prefabs.booth.components.booth = {}\nprefabs.token.components.token = {}";
    let setup = setup.file("fair/mod.toml", "name = 'fair'\nversion = '1'\napi = 1");
    let server = setup.file("fair/init.luau", FAIR).file("fair/prefabs.toml", prefabs).start();
    server.ctl("spawn _ booth 12 0");
    server
}

/// Runs a swarm until the server has logged all of these, and gives its report.
fn swarm_until(server: &Server, flags: &str, logged: &[&str]) -> Value {
    let mut swarm = Process::start(&mut server.stub(&format!("swarm --for 3m --json {flags}")));
    // Twice, so that the first has been answered.
    let has_all = || logged.iter().all(|text| server.process.log().matches(text).count() > 1);
    eventually("the bots to do it all", || has_all().then_some(()));
    swarm.signal(Signal::TERM);
    report(&swarm.finish())
}

#[test]
fn bots_do_every_action_of_a_mod_that_they_have_never_heard_of() {
    let all = ["did shout", "did hunt", "did polish", "did pay", "did claim teddy"];
    let report = swarm_until(&fair(), "--clients 12", &all);
    assert!(report["did"]["do"].as_u64() >= Some(5) && report["refused"]["bad-arguments"].is_null(), "{report}");
}

#[test]
fn a_mix_names_actions_and_one_that_the_server_lacks_ends_the_run() {
    let server = fair();
    swarm_until(&server, "--clients 2 --mix claim,do.hunt=2", &["did claim", "did hunt"]);
    assert!(!["did shout", "did polish", "did pay"].iter().any(|text| server.process.log().contains(text)));

    let swarm = run(&mut server.stub("swarm --clients 1 --for 1h --mix clam"), "");
    swarm.failure(&["\"clam\"", "claim, hunt, pay, polish, shout"]);
}

/// In the game that ships with a lobby, nobody is hurt until two have pressed a button and one has aimed well.
#[test]
fn bots_find_their_way_through_a_lobby_and_knock_each_other_out() {
    let folders = ["examples/games/arena"].map(coldflame_tests::repository_folder);
    let config = format!("content.mods = {:?}\nworld.preset = 'lobby'", [folders[0].as_path(), "referee".as_ref()]);
    let setup = Setup::default_world().config(&config);
    std::fs::create_dir(setup.path("referee")).unwrap();
    std::fs::write(setup.path("referee/mod.toml"), "name = 'referee'\nversion = '1'\napi = 1").unwrap();
    let script = "game.on('death', function(_, by) game.log(if by and by.is_player then 'a bot won' else '') end)";
    std::fs::write(setup.path("referee/init.luau"), script).unwrap();
    let server = setup.start();
    let report = swarm_until(&server, "--clients 14", &["a bot won"]);
    assert!(report["divergences"] == 0 && report["refused"]["bad-arguments"].is_null(), "{report}");
    assert!(!server.process.log().contains("fault"), "{}", server.process.log());
}

//! Mods that fail, and what the operator can learn of it.

use coldflame_protocol::{Action, Refusal};
use coldflame_tests::{Server, Setup, eventually};
use serde_json::json;

use crate::{command, with_mod};

const UNRULY: &str = r#"local Tally = game.component("tally", { public = { count = 0 } })
local sins = {
	none = function() end,
	error = function() error("oops") end,
	loop = function() while true do end end,
	bomb = function() local text = "x" while true do text ..= text end end,
	recursion = function() local function deeper() return 1 + deeper() end deeper() end,
	state = function() game.hidden = true end,
	compare = function()
		local text = string.rep("x", 1e6)
		local one, other = text .. "a", text .. "b"
		while one < other do end
	end,
}
for name, sin in sins do
	local function commit()
		Tally:add(game.world).count += 1
		game.spawn("post", math.random(9), 0)
		print(`about to commit {name}`)
		sin()
	end
	game.action(name, commit)
	game.timer(name, commit)
end
game.command("later", "", function(name) game.world:after(0, name) end)
"#;

const SINS: [&str; 6] = ["error", "loop", "bomb", "recursion", "state", "compare"];

fn act(name: &str) -> Action {
    Action::Do { name: name.into(), target: None, arguments: Vec::new() }
}

fn metric(server: &Server, series: &str) -> Option<f64> {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let text = agent.get(format!("http://{}/metrics", server.http)).call().unwrap().body_mut().read_to_string();
    text.unwrap().lines().find_map(|line| line.strip_prefix("coldflame_")?.strip_prefix(series)?.trim().parse().ok())
}

#[test]
fn faults_of_every_kind_leave_the_server_answering_and_a_backup_that_replays_without_the_mods_files() {
    let server = with_mod(UNRULY).set("storage.hash_seconds", 1).start();
    let mut ann = server.join("ann");
    for (done, sin) in (1..).zip(SINS) {
        assert_eq!(ann.act(act(sin)), Err(Refusal::Fault), "{sin}");
        server.ctl(&format!("later {sin}"));
        assert_eq!(ann.act(act("none")), Ok(None), "after {sin}");
        assert_eq!(server.ctl_json("inspect world")["components"]["tally"]["count"], done, "after {sin}");
    }
    server.try_ctl("eval while true do end").failure(&["too long"]);
    let tick = server.status()["tick"].as_u64().unwrap();
    ann.wait_for_tick(tick + 61);
    // The timers go on failing, so only what has been tried once is certain.
    let status = server.ctl_json("mods")[0].take();
    assert!(status["faults"].as_u64() >= Some(12) && status["retrying"] == SINS.len(), "{status}");
    assert!(status["costliest"][0]["steps"].as_u64() >= Some(100_000), "{status}");
    assert!(server.ctl("mods").contains("costliest handlers"));
    assert!(metric(&server, r#"mechanic_faults_total{mechanic="m"}"#) >= Some(12.0));
    assert!(metric(&server, r#"mechanic_calls_total{mechanic="m"}"#) >= Some(24.0));
    assert!(metric(&server, r#"mechanic_steps_total{mechanic="m"}"#) >= Some(200_000.0));
    assert!(metric(&server, r#"mechanic_seconds_total{mechanic="m"}"#) > Some(0.0));

    let elsewhere = Setup::empty_world();
    server.ctl(&format!("backup {}", elsewhere.path("copy.db").display()));
    std::fs::remove_dir_all(server.setup.path("m")).unwrap();
    let report = command(&elsewhere, "replay --verify --json --data-dir copy.db").json();
    assert!(
        report["hashes_verified"].as_u64() >= Some(2) && report["ticks_replayed"].as_u64() > Some(tick),
        "{report}"
    );
    assert_eq!(report["skipped"], json!([]));
    let entities = command(&elsewhere, "replay --json --data-dir copy.db").json();
    assert_eq!(entities.as_array().unwrap().iter().filter(|entity| entity["prefab"] == "post").count(), SINS.len());
    assert_eq!(ann.client.stats().divergences, 0);

    server.ctl("mod m off");
    eventually("the metric of mods that are off", || (metric(&server, "mechanics_off") == Some(1.0)).then_some(()));
}

#[test]
fn the_command_in_the_log_shows_the_fault_again_with_the_mods_own_lines() {
    let server = with_mod(UNRULY).start();
    server.ctl("join ann");
    server.try_ctl("do ann error").failure(&["m/init.luau:4", "oops"]);
    let logged = server.process.wait_for_log("was undone");
    let line = logged.split('`').find_map(|part| part.strip_prefix("coldflame ")).unwrap();
    let shown = server.setup.run(line).success();
    for part in
        [": 1 fault", "m logs: about to commit error", "the action `error`", "init.luau:4: oops", "init.luau:20"]
    {
        assert!(shown.contains(part), "no {part:?} in\n{shown}");
    }
    assert_eq!(server.setup.run(&format!("{line} --json")).json()["faults"][0]["mod"], "m");
    assert_eq!(server.setup.run("replay --explain 0").success(), "tick 0: 0 faults\n");
    server.setup.run("replay --explain 999999").failure(&["has not been saved"]);
}

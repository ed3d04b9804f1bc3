//! Either build's clients play on the other's server.

use coldflame_tests::{Build, Process, Setup, run};

use crate::{Swarm, let_ticks_pass};

fn a_player_plays(client: Build, server: Build) {
    let server = Setup::empty_world().build(server).start();
    server.ctl_lines("spawn _ vault_torch 8 0\nspawn _ pigman 8 2");
    let mut ann = Process::start(&mut server.stub_of(client, "play --name ann --character wolfgang --json"));
    for line in ["goto vault_torch", "use vault_torch", "whistle", "say hello"] {
        ann.send(line);
        let answer = ann.wait_for_json("an answer", |said| said["type"] == "answer" || said["type"] == "error");
        assert_eq!(answer["done"], true, "{answer}");
    }
    server.ctl("tag ann famous on");
    ann.wait_for_json("the tag", |said| said["tags_added"][0] == "famous");
    ann.send("wait 1.5s");
    ann.close_input();
    let said = ann.finish().success();
    assert!(said.contains(r#""on":true"#) && said.contains(r#""type":"chat""#) && !said.contains("diverged"), "{said}");
}

fn a_swarm_plays_through_a_reload_and_a_rollback(client: Build, server: Build) {
    let setup = Setup::default_world().build(server).file("mine.toml", "").config("content.files = ['mine.toml']");
    let server = setup.start();
    let swarm = Swarm::join(&server, client);
    let_ticks_pass(&server, 60);
    std::fs::write(setup.path("mine.toml"), "[prefabs.statue]\ntags = ['marble']").unwrap();
    server.ctl_lines("reload\nspawn _ statue 0 0");
    let_ticks_pass(&server, 45);
    server.ctl("rollback 1s");
    let_ticks_pass(&server, 75);
    let report = swarm.stop();
    assert!(report["action_ms"]["count"].as_u64() > Some(0), "{report}");
}

#[test]
#[ignore = "needs the released binaries"]
fn the_released_client_plays_on_todays_server() {
    a_player_plays(Build::Released, Build::Today);
    a_swarm_plays_through_a_reload_and_a_rollback(Build::Released, Build::Today);
}

#[test]
#[ignore = "needs the released binaries"]
fn todays_client_plays_on_the_released_server() {
    a_player_plays(Build::Today, Build::Released);
    a_swarm_plays_through_a_reload_and_a_rollback(Build::Today, Build::Released);
}

#[test]
#[ignore = "needs the released binaries"]
fn either_builds_ctl_commands_the_others_server() {
    for (ctl, server) in [(Build::Released, Build::Today), (Build::Today, Build::Released)] {
        let server = Setup::empty_world().build(server).start();
        let mut command = ctl.command("coldflame", ["ctl", "--data-dir"]);
        run(command.arg(server.setup.data_dir()), "spawn _ rock 0 0").success();
        assert_eq!(server.entities().len(), 1);
        server.setup.clone().build(ctl).run("health").success();
    }
}

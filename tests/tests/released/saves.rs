//! What the release stored opens whole, and replays hash for hash.

use coldflame_tests::{Build, Server, Setup, eventually, run};

use crate::{Swarm, let_ticks_pass, verify};

fn setup() -> Setup {
    let setup = Setup::default_world().build(Build::Released).set("storage.hash_seconds", 1);
    setup.file("mine.toml", "").config("content.files = ['mine.toml']")
}

/// A released server in mid-play, with a reload and a rollback in the journal after its last snapshot.
fn busy_server() -> (Server, Swarm) {
    let server = setup().start();
    run(&mut server.stub_of(Build::Released, "dump --name ann"), "").success();
    eventually("Ann to be gone", || (server.status()["players"] == 0).then_some(()));
    let swarm = Swarm::join(&server, Build::Released);
    server.ctl_lines("teleport bot-1 0 0\nspawn _ hound 3 0\nban mallory 7d\nallow ann\nsave");
    let_ticks_pass(&server, 90);
    let content = "[prefabs.statue]\ntags = ['marble']";
    std::fs::write(server.setup.path("mine.toml"), content).unwrap();
    server.ctl_lines("reload\nspawn david statue 1 2\nspawn slain hound 0 3\nkill slain");
    let_ticks_pass(&server, 45);
    server.ctl("spawn undone post 0 0");
    server.ctl("rollback 1s");
    let_ticks_pass(&server, 60);
    server.ctl("spawn last post 2 2");
    (server, swarm)
}

#[track_caller]
fn assert_opens_whole(old: &Server, released: &Setup) {
    let today = released.clone().build(Build::Today);
    let (theirs, ours) = (verify(released), verify(&today));
    assert!(theirs["hashes_verified"].as_u64() >= Some(3), "{theirs}");
    for figure in ["to", "ticks_replayed", "hashes_verified", "snapshots_verified"] {
        assert_eq!(ours[figure], theirs[figure], "{figure}");
    }
    // The first line has the tick and the hash of the last world.
    let last_world = |setup: &Setup| setup.run("replay").success().lines().next().map(str::to_owned);
    assert_eq!(last_world(&today), last_world(released));

    let mut server = today.start();
    assert_eq!(server.fingerprint, old.fingerprint);
    let entities = server.entities();
    let has = |label: &str| entities.iter().any(|entity| entity["label"] == label);
    assert_eq!([has("david"), has("last")], [true; 2]);
    assert!(server.ctl("bans").contains("mallory") && server.ctl("allowed").contains("ann"));
    run(&mut server.stub("dump --name ann"), "").success();
    // Her key is in the old server's folder, so no other may have her name.
    let stranger = server.options("ann").identity_dir(today.path("strangers"));
    assert!(coldflame_tests::Player::try_join(stranger).is_err());

    server.ctl(&format!("rollback {}", theirs["to"].as_u64().unwrap() - 100));
    let log = server.terminate();
    assert!(log.status.success() && !log.stderr.contains("ERROR"), "{}", log.stderr);
    verify(&today);
}

#[test]
#[ignore = "needs the released binaries"]
fn after_a_clean_stop() {
    let (mut server, swarm) = busy_server();
    server.terminate().success();
    drop(swarm);
    assert_opens_whole(&server, &server.setup);
}

#[test]
#[ignore = "needs the released binaries"]
fn after_kill_9() {
    let (mut server, swarm) = busy_server();
    server.kill();
    drop(swarm);
    assert_opens_whole(&server, &server.setup);
}

#[test]
#[ignore = "needs the released binaries"]
fn as_a_backup_made_during_play() {
    let (mut server, swarm) = busy_server();
    server.ctl("backup monday.db");
    server.kill();
    drop(swarm);
    let setup = &server.setup;
    std::fs::remove_dir_all(setup.data_dir()).unwrap();
    std::fs::create_dir(setup.data_dir()).unwrap();
    std::fs::rename(setup.path("monday.db"), setup.data_dir().join("monday.db")).unwrap();
    assert_opens_whole(&server, setup);
}

//! Rollback, backup and replay, as an operator uses them.

use coldflame_protocol::Action;
use coldflame_tests::{Finished, Player, Server, Setup, coldflame, run};

fn replay(setup: &Setup, line: &str) -> Finished {
    run(coldflame(["replay", "--data-dir"]).arg(setup.data_dir()).args(line.split_whitespace()), "")
}

fn save(server: &Server) -> u64 {
    server.ctl_json("save")["tick"].as_u64().unwrap()
}

fn wait_for_scenery(player: &mut Player, trees: usize, rocks: usize) {
    player.wait_until("the scenery", |player| (player.all("tree").len(), player.all("rock").len()) == (trees, rocks));
}

/// Joins under that name with a key of its own.
fn impostor(server: &Server, name: &str) -> Result<Player, coldflame_stub::Error> {
    Player::try_join(server.options(name).identity_dir(server.setup.path("impostor")))
}

#[test]
fn a_rollback_keeps_clients_connected_and_can_be_undone() {
    let server = Setup::empty_world().start();
    let mut ann = server.join("ann");
    server.ctl("spawn _ tree 5 0");
    let saved = save(&server);
    assert!(server.ctl_json("snapshots").as_array().unwrap().iter().any(|snapshot| snapshot["tick"] == saved));
    assert!(server.ctl("snapshots").contains(&format!("tick {saved} ")));

    let mut bob = server.join("bob");
    server.ctl_lines("spawn _ rock 0 5\nteleport ann 20 0");
    wait_for_scenery(&mut ann, 1, 1);
    wait_for_scenery(&mut bob, 1, 1);
    let (rock, first_bob, tick_before) = (ann.all("rock")[0], bob.id(), ann.replica().tick());

    let undo_tick = server.ctl_json(&format!("rollback {saved}"))["undo_tick"].as_u64().unwrap();
    wait_for_scenery(&mut ann, 1, 0);
    wait_for_scenery(&mut bob, 1, 0);
    assert_eq!(ann.position(ann.id()).to_units(), [0.0, 0.0]);
    assert!(bob.id() > rock && ann.replica().tick() > tick_before, "an id or a tick was used again");
    assert_eq!(bob.act(Action::Chat("still here".into())), Ok(None));

    server.ctl(&format!("rollback {undo_tick}"));
    wait_for_scenery(&mut ann, 1, 1);
    wait_for_scenery(&mut bob, 1, 1);
    assert_eq!((ann.all("rock")[0], ann.position(ann.id()).to_units(), bob.id()), (rock, [20.0, 0.0], first_bob));
    for player in [ann, bob] {
        assert_eq!((player.client.stats().reconnects, player.client.stats().divergences), (0, 0));
    }
    replay(&server.setup, "--verify").success();
}

#[test]
fn a_rollback_by_time_outlives_a_crash() {
    let mut server = Setup::empty_world().start();
    let mut ann = server.join("ann");
    server.ctl("spawn _ tree 5 0");
    ann.wait_for_tick(save(&server) + 40);
    let answer = server.ctl_json("rollback 1s");
    assert!(answer["undo_tick"].as_u64().unwrap() >= answer["tick"].as_u64().unwrap() + 30, "{answer}");
    server.try_ctl("rollback 1h").failure(&["goes back only"]);
    server.try_ctl("rollback 999999999").failure(&["in the future"]);
    server.try_ctl("rollback soon").failure(&["not a moment"]);
    assert!(server.entities().iter().any(|entity| entity["prefab"] == "tree"));

    server.ctl("rollback 0");
    server.kill();
    server.restart();
    assert!(server.entities().iter().all(|entity| entity["prefab"] != "tree"));
}

#[test]
fn bans_and_identities_are_not_rolled_back() {
    let mut server = Setup::empty_world().start();
    let saved = save(&server);
    server.join("ann").leave();
    server.join("mallory").leave();
    server.ctl("ban mallory");
    server.ctl(&format!("rollback {saved}"));
    for _ in 0..2 {
        assert!(Player::try_join(server.options("mallory")).is_err());
        assert!(impostor(&server, "ann").is_err());
        server.join("ann").leave();
        server.kill();
        server.restart();
    }
}

#[test]
fn a_restored_backup_lets_a_pinned_client_straight_back_in() {
    let server = Setup::empty_world().start();
    let ann = server.join("ann");
    server.join("mallory").leave();
    server.ctl_lines("teleport ann 12 -7\nban mallory");
    server.ctl("backup monday.db");
    server.try_ctl("backup monday.db").failure(&["exists already"]);
    server.ctl("teleport ann 0 0");

    let setup = Setup::default_world();
    std::fs::create_dir(setup.data_dir()).unwrap();
    std::fs::copy(server.setup.path("monday.db"), setup.data_dir().join("monday.db")).unwrap();
    let restored = setup.start();
    assert_eq!(restored.fingerprint, server.fingerprint);
    let as_before = |name| Player::try_join(restored.options(name).identity_dir(server.identity_dir()));
    assert!(impostor(&restored, "ann").is_err() && as_before("mallory").is_err());
    let again = as_before("ann").unwrap();
    assert_eq!((again.id(), again.position(again.id()).to_units()), (ann.id(), [12.0, -7.0]));
}

#[test]
fn replay_tells_who_did_what_and_finds_a_tampered_hash() {
    let mut server = Setup::empty_world().set("storage.hash_seconds", 1).start();
    let mut ann = server.join("ann");
    server.ctl("spawn _ vault_torch 1 0");
    let torch = ann.wait_for_prefab("vault_torch");
    assert_eq!(ann.act(Action::Use(torch)), Ok(None));
    ann.wait_for_tick(ann.replica().tick() + 65);
    let (entities, saved) = (server.entities(), save(&server));

    let setup = server.setup.clone();
    assert_eq!(replay(&setup, &format!("--to {saved} --json")).json().as_array(), Some(&entities));
    assert!(replay(&setup, "--from 0").success().contains(&format!("use ann {torch}")));
    assert!(replay(&setup, "--verify --json").json()["hashes_verified"].as_u64() >= Some(2));
    server.terminate().success();

    let database = rusqlite::Connection::open(setup.data_dir().join("coldflame.db")).unwrap();
    let tamper =
        "UPDATE hashes SET hash = ~hash WHERE tick = (SELECT min(tick) FROM hashes WHERE tick > 0) RETURNING tick";
    let tick: u64 = database.query_row(tamper, [], |row| row.get(0)).unwrap();
    let verdict = replay(&setup, "--verify");
    assert_eq!(verdict.status.code(), Some(1));
    assert!(verdict.stdout.contains(&format!("tick {tick} differs")), "{}", verdict.stdout);
}

//! What a mechanic gets with no code of its own, shown on the real binary.

use coldflame_protocol::{Action, Change, EntityId, Refusal};
use coldflame_tests::{Build, Player, Server, Setup, run};
use serde_json::{Value, json};

fn orchard() -> Setup {
    Setup::empty_world().program("orchard")
}

fn pick(tree: EntityId) -> Action {
    Action::Do { name: "pick".into(), target: Some(tree), arguments: Vec::new() }
}

fn wait_for_apples(player: &mut Player, tree: EntityId, apples: i32) {
    let public_fields = Some([("apples".to_owned(), apples.into())].into());
    player.wait_until("the apples", |player| player.replica().component(tree, "fruit") == public_fields);
}

fn fruit(server: &Server) -> Value {
    server.ctl_json("inspect tree")["components"]["fruit"].clone()
}

#[test]
fn the_mechanic_is_replicated_saved_rolled_back_and_replayed() {
    let mut server = orchard().start();
    server.ctl("spawn tree apple_tree 1 1");
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    let tree = ann.wait_for_prefab("apple_tree");
    wait_for_apples(&mut bob, tree, 2);
    assert!(!format!("{:?}", bob.replica().schema()).contains("picked"));
    let before = server.ctl_json("save")["tick"].clone();

    assert_eq!(ann.act(pick(tree)), Ok(None));
    wait_for_apples(&mut bob, tree, 1);
    wait_for_apples(&mut bob, tree, 2);

    // In one tick, so that no apple can grow back between them however busy the machine is.
    let picking = run(&mut server.ctl_command([]), &("do ann pick tree\n".repeat(3) + "pause"));
    assert!(picking.stderr.contains("this tree is bare"), "{picking:?}");
    assert_eq!(fruit(&server), json!({ "apples": 0, "picked": 3 }));

    // A crash leaves only the journal, and a stop a snapshot. The timers that are running outlast both.
    drop((ann, bob));
    for end in [Server::kill, Server::terminate] {
        end(&mut server);
        server.restart();
        assert_eq!(fruit(&server), json!({ "apples": 0, "picked": 3 }));
    }
    let mut ann = server.join("ann");
    server.ctl("resume");
    wait_for_apples(&mut ann, tree, 2);
    assert_eq!(server.ctl("harvest").trim(), "3 picked");

    server.ctl(&format!("rollback {before}"));
    assert_eq!(fruit(&server), json!({ "apples": 2, "picked": 0 }));
    ann.wait_until("the earlier world", |ann| ann.replica().epoch() == 2);
    assert_eq!(ann.act(pick(ann.id())), Err(Refusal::WrongKind));
    ann.client.act(pick(tree)).unwrap();
    ann.wait_for_change("the notice", |change| matches!(change, Change::Notice { text, .. } if text.contains("apple")));
    assert_eq!(ann.client.stats().divergences, 0);

    server.terminate().success();
    let verdict = server.setup.run("replay --verify").success();
    assert!(!verdict.contains("skipped"), "{verdict}");
}

#[test]
fn help_scenarios_and_the_check_of_settings_know_the_mechanic() {
    let setup = orchard()
        .file(
            "picking.scenario",
            "0 spawn ann wilson 0 0\n0 spawn tree apple_tree 1 1\n1 do ann pick tree\n2 harvest\n",
        )
        .file("wrong.toml", "content.files = ['pears.toml']")
        .file("pears.toml", "[prefabs.pear_tree]\ncomponents.fruit = { pears = 1 }");
    let command = |line: &str| run(Build::Today.command("orchard", line.split(' ')).current_dir(setup.path("")), "");
    let trace = command("scenario picking.scenario").success();
    assert!(trace.contains("apples"), "{trace}");
    let refusal = command("check-config wrong.toml");
    assert!(
        !refusal.status.success() && refusal.stderr.contains("pears.toml") && refusal.stderr.contains("`pears`"),
        "{refusal:?}"
    );

    let server = setup.start();
    assert!(server.ctl("help harvest").contains("count the apples"));
    assert!(server.try_ctl("harvets").stderr.contains("did you mean `harvest`"));
}

#[test]
#[ignore = "it needs the release's binaries; .ci/released runs it"]
fn a_released_client_plays_beside_the_mechanic() {
    let server = orchard().start();
    server.ctl("spawn tree apple_tree 1 1");
    let mut bob = coldflame_tests::Process::start(&mut server.stub_of(Build::Released, "play --name bob --json"));
    let mut ann = server.join("ann");
    ann.wait_until("bob", |ann| ann.all("wilson").len() == 2);
    let tree = ann.wait_for_prefab("apple_tree");
    assert_eq!(ann.act(pick(tree)), Ok(None));
    ["wait 1.5s", "say hello"].into_iter().for_each(|line| bob.send(line));
    assert_eq!(bob.wait_for_json("an answer", |said| said["type"] == "answer")["done"], true);
    assert_eq!(server.status()["divergences"], 0);
}

#[test]
fn the_example_in_the_docs_is_this_program() {
    let listing = format!("```rust\n{}```\n", include_str!("../src/main.rs"));
    assert!(include_str!("../../../docs/architecture.md").contains(&listing));
}

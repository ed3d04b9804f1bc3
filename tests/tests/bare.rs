//! A world with no built-in rule, as the client library and the headless client play it.

use coldflame_protocol::component::{Clock, Health, Sanity};
use coldflame_protocol::{Action, Heading, Refusal};
use coldflame_tests::{Process, Server, Setup, run};

const CONTENT: &str = "[prefabs.pawn]\nplayer = true\nspeed = 6\n[worlds.bare]\nmechanics = []\ncharacters = ['pawn']";

fn bare_server() -> Server {
    let setup = Setup::empty_world().config("[content]\nfiles = ['bare.toml']\nsurvival = false");
    setup.file("bare.toml", CONTENT).set("world.preset", "bare").start()
}

#[track_caller]
fn assert_names_no_rule(output: &str) {
    for word in ["health", "sanity", "it is day", "\"day\"", "coach"] {
        assert!(!output.contains(word), "{word} in {output}");
    }
}

#[test]
fn the_library_walks_and_is_sent_nothing_of_a_rule() {
    let server = bare_server();
    let mut ann = server.join("ann");
    assert_eq!(ann.act(Action::Walk(Heading(0))), Ok(None));
    ann.wait_until("Ann has walked", |ann| ann.position(ann.id()).x > 1000);
    assert_eq!(ann.act(Action::Whistle), Err(Refusal::Unsupported));
    let private = ann.replica().private();
    assert_eq!((ann.component::<Health>(ann.id()), private.get::<Sanity>()), (None, None));
    assert_eq!(private.get::<Clock>().unwrap().day_ticks(), 0);
}

#[test]
fn play_walks_and_watch_sees_it() {
    let server = bare_server();
    let mut bob = Process::start(&mut server.stub("watch --name bob --all"));
    bob.wait_for_line("Bob's own player", |line| line.contains("pawn"));
    let mut ann = Process::start(&mut server.stub("play --name ann --json"));
    ann.send("goto 3 0");
    let answer = ann.wait_for_json("an answer", |said| said["type"] == "answer" || said["type"] == "error");
    assert_eq!(answer["done"], true, "{answer}");
    assert!(server.ctl_json("inspect ann")["x"].as_f64().unwrap() > 1.0);
    bob.wait_for_line("Ann's walk", |line| line.contains("ann") && line.contains("walk"));
    assert_names_no_rule(&(ann.output() + &bob.output()));
}

#[test]
fn a_swarm_walks_and_asks_for_nothing_that_is_off() {
    let server = bare_server();
    let report = run(&mut server.stub("swarm --clients 6 --for 4s --json"), "").json();
    assert!(report["did"]["walk"].as_u64().unwrap() > 0, "{report}");
    assert_eq!((&report["joined"], &report["refused"]), (&6.into(), &serde_json::json!({})));
}

//! Which events a world gives.

use coldflame_sim::door::Playback;
use coldflame_tests::{Server, Setup};

use crate::timeline::Timeline;

/// The events since the last call, as words.
fn news(game: &mut Timeline) -> Vec<String> {
    let line = |event: coldflame_sim::HistoryEvent| {
        format!("{} {} {}", event.player.as_deref().unwrap_or("-"), event.what, event.text).trim_end().to_owned()
    };
    game.events.drain(..).map(line).collect()
}

#[test]
fn what_players_do_is_an_event_but_walking_and_refusals_are_not() {
    let mut game = Timeline::new("empty", 1);
    game.run("join ann; spawn torch vault_torch 1 0; spawn oak tree 0 2; spawn pig pigman -1 0");
    game.run("walk ann 90; stop ann; chat ann hello; use ann torch; do ann gather oak; recruit ann pig");
    assert_eq!(game.events[2].position, Some(game.get("torch").position()));
    assert!(!game.attempt("use ann torch") && !game.attempt("do ann craft_spear") && !game.attempt("recruit ann oak"));
    game.run("leave ann; join ann");
    let expected = [
        "ann join for the first time",
        "ann chat hello",
        "ann use vault_torch",
        "ann gather tree",
        "ann recruit pigman",
        "ann leave",
        "ann join",
    ];
    assert_eq!(news(&mut game), expected);
}

#[test]
fn deaths_corpses_and_vanishings_are_events() {
    let mut game = Timeline::new("empty", 1);
    game.run("join ann; source add all hound; spawn rex hound 1 0; eval game.entity('rex'):hurt(149)");
    game.events.clear();
    game.run("attack ann rex; source remove all");
    game.wait(300);
    let corpse =
        ["ann kill hound", "- death hound, killed by ann", "- corpse houndcorpse", "- corpse houndcorpse eroded"];
    assert_eq!(news(&mut game), corpse);

    game.run("spawn far rock 300 300; vanish far on; teleport far 5 5; teleport far 300 300; kill ann");
    game.wait(301);
    assert_eq!(news(&mut game), ["ann death wilson", "- vanish rock"]);
}

#[test]
fn a_vault_is_solved_by_whoever_made_the_last_move() {
    let mut game = Timeline::new("empty", 1);
    game.run("join ann; spawn _ vault 0 0");
    let torches = game.all("vault_torch");
    // The middle torch and its four neighbours are off, so using it lights all.
    torches.iter().for_each(|torch| _ = game.run(&format!("torch {torch} normal")));
    for place in [4, 0, 1, 2, 3, 5, 6, 7, 8] {
        game.run(&format!("torch {} {}", torches[place], if place == 4 || place % 2 == 1 { "off" } else { "on" }));
    }
    game.wait(90);
    game.events.clear();
    game.run(&format!("use ann {}", torches[4]));
    assert_eq!(news(&mut game), ["ann use vault_torch", "ann vault solved"]);
}

#[test]
fn a_mod_records_its_own_unless_its_call_is_undone() {
    let mut game = Timeline::new("empty", 1);
    game.run("join ann; teleport ann 3 4");
    game.events.clear();
    game.run("eval game.entity('ann'):record('quest', 'found\\nit'); eval game.record('round')");
    assert_eq!(
        Vec::from_iter(game.events.iter().map(|event| event.position)),
        [Some(game.get("ann").position()), None]
    );
    assert_eq!(news(&mut game), ["ann quest found it", "- round"]);

    for line in
        ["eval game.record('quest') error('no')", "eval game.record('command')", "eval game.record('two words')"]
    {
        let outcome = game.world.apply(&game.world.parse(line).unwrap());
        assert!(!outcome.is_ok_and(|done| done.refusal.is_none()), "{line}");
        assert_eq!(game.world.advance().history, []);
    }
}

#[test]
fn a_replay_records_nothing_and_ends_in_the_same_world() {
    let [(live, events), (replayed, none)] = [Playback::Live, Playback::Replay].map(|playback| {
        let mut game = Timeline::new("empty", 1);
        game.world.set_playback(playback);
        game.run("join ann; chat ann hello; eval for _ = 1, 300 do game.record('flood') end; kill ann");
        (game.world.hash(), game.events.len())
    });
    assert_eq!((live, events, none), (replayed, 3 + 256, 0));
}

/// The first words of each event that is marked.
fn rolled_back(server: &Server) -> Vec<String> {
    let events = server.ctl_json("history");
    let marked = events.as_array().unwrap().iter().filter(|event| event["rolled_back"] == true);
    marked.map(|event| event["text"].as_str().unwrap().split(' ').take(3).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn what_a_rollback_undid_is_marked_until_that_is_undone() {
    let mut server = Setup::empty_world().start();
    server.ctl_lines("join ann\nspawn kept rock 0 0\nsave before\nspawn lost rock 1 1\nchat ann hello\nban eve");
    server.ctl("announce x: rollback 1 (to tick 0)");
    assert_eq!(rolled_back(&server), [""; 0]);
    let undo = server.ctl_json("rollback before")["undo_tick"].clone();
    server.ctl("spawn later rock 2 2");
    assert_eq!(rolled_back(&server), ["ctl: spawn lost", "ctl: chat ann"], "but not the line of chat, nor the ban");
    assert!(server.ctl("history").contains("(rolled back) ctl: spawn lost"));

    server.ctl(&format!("rollback {undo}"));
    assert_eq!(rolled_back(&server), ["ctl: rollback before", "ctl: spawn later"]);

    server.terminate().success();
    let server = server.setup.clone().arguments(["--rollback-to", "0"]).start();
    assert_eq!(rolled_back(&server).len(), 6);
    server.ctl_lines("spawn old rock 0 0\nreset");
    assert_eq!(rolled_back(&server).last().unwrap(), "ctl: spawn old");
}

//! What a player may not see is not sent.

use coldflame_protocol::collision::can_see;
use coldflame_protocol::component::Spectator;
use coldflame_protocol::frame::{Record, records};
use coldflame_protocol::{Action, Change, Heading, Position, Refusal};
use coldflame_sim::content::Drawing;
use coldflame_sim::{Command, ZoneId};
use coldflame_tests::Skirmish;

use crate::arena::Arena;
use crate::keep;

/// The wall spans x = 16 to 18, and ends at z = 16.
fn hall() -> Drawing {
    let mut rows = vec!["#################"];
    rows.extend(["#@......#.......#"; 7]);
    rows.extend(["#...............#"; 4]);
    Drawing::sketch(&rows)
}

fn eval(arena: &Arena, name: &str, call: &str) -> String {
    format!("eval game.entity({}):{call}", arena.id(name))
}

fn greet(arena: &mut Arena, index: usize, whom: &str) -> Result<(), Refusal> {
    let number =
        arena.act(index, Action::Do { name: "greet".into(), target: None, arguments: vec![arena.id(whom).into()] });
    arena.answer(index, number).map(drop)
}

/// All the bytes that Ann is sent in four seconds, in which Bartholomew behind the wall is busy or is not there at all.
fn sent_to_ann(is_there: bool) -> Vec<Vec<u8>> {
    let players = [("ann", "5 5"), ("bartholomew", "25 5")];
    let mut arena = Arena::in_the_keep(&hall(), &players[..1 + usize::from(is_there)]);
    for tick in 0..120 {
        if is_there && tick % 20 == 0 {
            arena.act(1, Action::Walk(Heading(if tick % 40 == 0 { 0 } else { 128 })));
            arena.act(1, keep::aimed("shoot", Position::from_units(5, 5)));
            arena.act(1, keep::aimed("dash", Position::from_units(25, 2)));
            for call in ["sound('cough')", "play('wave')", "say('psst')", "float('+1')"] {
                arena.command(&eval(&arena, "bartholomew", call));
            }
        }
        if is_there && tick == 110 {
            let own = &arena.clients[1];
            assert!(own.frame_bytes > 500 && own.replica.position(own.replica.player().unwrap()).z < 5000);
            arena.leave(1);
        }
        arena.tick();
    }
    assert!(arena.clients[0].replica.checksums_verified() >= 4);
    arena.clients.swap_remove(0).received
}

#[test]
fn a_client_is_sent_the_very_same_bytes_whether_or_not_someone_is_behind_the_wall() {
    let frames = sent_to_ann(true);
    assert!(!frames.concat().windows(11).any(|bytes| bytes == b"bartholomew"));
    assert_eq!(frames, sent_to_ann(false));
}

#[test]
fn a_hidden_player_is_heard_in_chat_without_an_id_and_cannot_be_aimed_at() {
    let mut arena = Arena::in_the_keep(&hall(), &[("ann", "5 5"), ("bob", "25 5"), ("cy", "28 5")]);
    arena.act(1, Action::Chat("hello".into()));
    arena.tick();
    let speakers =
        |index: usize| arena.clients[index].changes.iter().filter(|it| matches!(it, Change::Speaker { .. })).count();
    assert_eq!((&arena.clients[0].heard[..], speakers(0), speakers(2)), (&["hello".to_owned()][..], 0, 1));
    assert_eq!((greet(&mut arena, 0, "bob"), greet(&mut arena, 2, "bob")), (Err(Refusal::Unseen), Ok(())));
}

#[test]
fn a_jump_behind_the_wall_does_not_say_where_to_and_a_jump_past_it_shows_at_once() {
    for wait in 0..4 {
        let mut arena = Arena::in_the_keep(&hall(), &[("ann", "5 5"), ("bob", "9 5")]);
        arena.run(wait);
        arena.order(&["teleport bob 25 5", &eval(&arena, "bob", "sound('pop')")]);
        let last = arena.clients[0].received.last().unwrap();
        assert_eq!(Vec::from_iter(records(last).flatten()), [Record::Leave { id: arena.id("bob") }]);
        arena.order(&["teleport ann 22 5"]);
        assert!(arena.has(0, "bob") && arena.has(1, "ann"));
    }
}

#[test]
fn nobody_pops_in_late_round_a_corner() {
    const ROUND_TRIP_TICKS: usize = 5;
    for (bob, bob_walks) in [("19 3", false), ("30 12", false), ("20 5", true), ("28 3", true)] {
        for (ann, dashes) in [("15 4", false), ("4 3.2", false), ("12 4.4", false), ("14 4.6", true)] {
            let mut arena = Arena::in_the_keep(&hall(), &[("ann", ann), ("bob", bob)]);
            assert!(!arena.has(0, "bob"));
            arena.act(0, Action::Walk(Heading(64)));
            arena.act(1, if bob_walks { Action::Walk(Heading(64)) } else { Action::Stop });
            // Ann's screen has her where she will be a round trip later, and Bob where he is.
            let (mut path, mut bobs) = (Vec::new(), Vec::new());
            for tick in 0..220 {
                match tick {
                    50 if dashes => drop(arena.act(0, keep::aimed("dash", Position::from_units(14, 30)))),
                    90 => drop(arena.act(0, Action::Walk(Heading(0)))),
                    _ => {}
                }
                arena.tick();
                let place = |name| arena.world().entity(arena.id(name)).unwrap().position();
                path.push(place("ann"));
                // Nothing can be sent for a dash before the server has heard of it.
                let is_unforeseen = dashes && (50 - ROUND_TRIP_TICKS..50).contains(&tick);
                bobs.push((place("bob"), arena.has(0, "bob") || is_unforeseen));
            }
            let tiles = arena.world().tiles(ZoneId::MAIN).unwrap();
            let on_screen =
                path[ROUND_TRIP_TICKS..].iter().zip(bobs).filter(|(eye, (at, _))| can_see(tiles, **eye, *at));
            let had = Vec::from_iter(on_screen.map(|(_, (_, had))| had));
            assert!(!had.is_empty() && !had.contains(&false), "ann from {ann}, bob from {bob}: {had:?}");
        }
    }
}

#[test]
fn a_wall_that_is_dug_out_or_reloaded_away_hides_no_longer() {
    let mut arena = Arena::in_the_keep(&hall(), &[("ann", "5 5"), ("bob", "25 5")]);
    for (tile, is_seen) in [("none", true), ("wall", false), ("water", true), ("reset", false)] {
        arena.order(&[&format!("tile Walls 17 5 {tile}")]);
        arena.run(4);
        assert_eq!(arena.has(0, "bob"), is_seen, "{tile}");
    }
    arena.prepare(Command::Reload {
        content: keep::content(&hall(), |world| world.replace("sight = true", "sight = false")),
    });
    arena.catch_up();
    assert!(arena.has(0, "bob"));
}

#[test]
fn an_entity_is_shown_to_its_audience_alone_and_a_rollback_brings_that_back() {
    let mut arena = Arena::in_the_keep(&hall(), &[("ann", "5 5"), ("bob", "7 5"), ("cy", "25 5")]);
    let seen_by = |arena: &Arena| [0, 1, 2].map(|index| arena.has(index, "gift"));
    arena.order(&["spawn gift barrel 9 9"]);
    assert_eq!(seen_by(&arena), [true, true, false]);
    let audience = format!("show_to({{ game.entity({}), game.entity({}) }})", arena.id("bob"), arena.id("cy"));
    arena.order(&[&eval(&arena, "gift", &audience)]);
    assert_eq!((seen_by(&arena), greet(&mut arena, 0, "gift")), ([false, true, false], Err(Refusal::Unseen)));
    arena.order(&[&eval(&arena, "gift", "show_through_walls()")]);
    assert_eq!(seen_by(&arena), [false, true, true]);

    let past = arena.world().snapshot().encode();
    arena.order(&[&eval(&arena, "gift", "show_to(nil)")]);
    assert_eq!(seen_by(&arena), [true; 3]);
    arena.roll_back(&past);
    arena.catch_up();
    assert_eq!(seen_by(&arena), [false, true, true]);
}

#[test]
fn a_spectator_is_seen_by_nobody_and_sees_what_the_one_it_follows_does() {
    let mut arena = Arena::in_the_keep(&hall(), &[("ann", "5 5"), ("bob", "25 5"), ("eve", "7 5")]);
    let eve_has = |arena: &Arena| ["ann", "bob"].map(|name| arena.has(2, name));
    arena.order(&[&eval(&arena, "eve", "spectate()")]);
    assert_eq!((arena.has(0, "eve"), eve_has(&arena)), (false, [true, true]));

    let bob = arena.id("bob");
    arena.order(&[&eval(&arena, "eve", &format!("spectate(game.entity({bob}))"))]);
    assert_eq!((arena.has(1, "eve"), eve_has(&arena)), (false, [false, true]));
    assert_eq!(arena.clients[2].replica.private().get(), Some(Spectator { following: Some(bob) }));

    arena.order(&["zone create cellar cellar", "teleport bob 3 3 cellar"]);
    arena.catch_up();
    assert!(arena.clients[2].replica.zone().name == "cellar" && arena.has(2, "bob"));
    arena.order(&[&eval(&arena, "eve", "stop_spectating()")]);
    assert!(arena.has(1, "eve"));
}

#[test]
fn team_mates_see_each_other_through_walls_and_only_they_get_the_teams_fields() {
    let mut arena = Arena::in_the_keep(&hall(), &[("ann", "5 5"), ("bob", "25 5"), ("cy", "27 5")]);
    let bob = arena.id("bob");
    let plans = |arena: &Arena| {
        [0, 1, 2].map(|index| arena.clients[index].replica.component(bob, "orders")?.get("plan")?.as_integer())
    };
    arena.order(&[&eval(&arena, "ann", "set_team('red')"), &eval(&arena, "bob", "set_team('red')")]);
    arena.order(&[&format!("plan {bob}")]);
    arena.run(3);
    assert_eq!((arena.has(0, "bob"), plans(&arena)), (true, [Some(1), Some(1), None]));

    arena.order(&[&eval(&arena, "bob", "set_team('blue')"), &eval(&arena, "cy", "set_team('blue')")]);
    assert_eq!(plans(&arena), [None, Some(1), Some(1)]);
}

#[test]
fn a_spectator_walks_through_walls_and_neither_shoots_nor_is_hit_or_found() {
    let mut arena = Arena::in_the_keep(&hall(), &[("ann", "3 5"), ("eve", "7 5")]);
    arena.order(&[&eval(&arena, "eve", "spectate()")]);
    let shot = arena.act(1, keep::aimed("shoot", Position::from_units(3, 5)));
    assert_eq!(arena.answer(1, shot), Err(Refusal::Dead));
    let eve = arena.world().entity(arena.id("eve")).unwrap().location();
    assert_eq!(arena.world().entities_within(2000, eve).count(), 0);

    arena.act(0, keep::aimed("shoot", Position::from_units(7, 5)));
    arena.run(5);
    assert!(arena.world().entities().any(|it| arena.world().prefab_name(it) == "bolt" && it.position().x > 9000));

    arena.act(1, Action::Walk(Heading(0)));
    arena.run(50);
    let x = |arena: &Arena| arena.world().entity(arena.id("eve")).unwrap().position().x;
    assert_eq!(x(&arena), 17_000);
    arena.act(1, Action::Stop);
    arena.order(&[&eval(&arena, "eve", "stop_spectating()")]);
    assert!([15_000, 19_000].contains(&x(&arena)));
}

/// The benchmark's match.
#[test]
fn sight_changes_what_is_sent_and_nothing_else() {
    let [plain, sighted] = [false, true].map(|has_sight| {
        let (mut skirmish, mut streams) = (Skirmish::new(has_sight, true), Vec::new());
        for tick in 0..300 {
            let inputs = skirmish.inputs();
            let packets = skirmish.host.step(Default::default(), inputs).packets;
            streams.extend(packets.into_iter().filter(|_| tick > 0).flat_map(|(_, packet)| packet.stream));
        }
        (Vec::from_iter(skirmish.host.world().entities().map(|entity| entity.position())), streams.len())
    });
    assert!(plain.0 == sighted.0 && plain.0.len() >= Skirmish::PLAYERS && sighted.1 < plain.1);
}

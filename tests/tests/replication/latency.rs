//! Fair play on slow links and dead ones. A second world replays each test's journal.

use coldflame_protocol::{Action, Heading, Refusal};
use coldflame_sim::content::{ContentFile, parse_toml};
use coldflame_sim::{Callbacks, Content, World};

use crate::arena::Arena;
use crate::link::Faults;

const RUNNER: &str = "prefabs.runner = { health = 1000, speed = 9, drift = { seconds = 100000 } }";

/// Ann at the origin, on a link that takes so many ticks each way.
fn scene(rules: &str, delay_ticks: u64) -> Arena {
    let files = [Content::built_in_files(), vec![ContentFile::new("runner.toml", RUNNER)]].concat();
    let content = Content::new(&parse_toml("rules", rules).unwrap(), files).unwrap();
    let world = World::new(content, Callbacks::default(), "empty", 1).unwrap();
    let (copy, mut arena) = (world.fork(), Arena::new(world));
    arena.replayed = Some(copy());
    arena.join("ann", "", Faults { delay_ticks, ..Faults::default() });
    arena.catch_up();
    arena
}

fn ann_x(arena: &Arena) -> f64 {
    assert_eq!(arena.replayed.as_ref().unwrap().hash(), arena.world().hash());
    arena.world().find(&"ann".into()).unwrap().position().to_units()[0]
}

/// Has a runner run off from Ann, who attacks when her screen shows it at the very end of her reach.
fn strike_at_a_runner(mut arena: Arena, claim: fn(u64) -> Option<u64>) -> Result<(), Refusal> {
    arena.command("random 0.999");
    let runner = arena.spawn("spawn _ runner -10 0");
    let shown_at = |arena: &Arena| {
        let replica = &arena.clients[0].replica;
        replica.entity(runner).map_or(0, |entity| replica.position(entity).x)
    };
    while shown_at(&arena) < 1700 {
        // So that every tick has a frame.
        arena.command("announce run");
        arena.tick();
        assert!(arena.world().tick() < 300, "the runner never came");
    }
    let action = arena.act_showing(0, Action::Attack(runner), claim(arena.clients[0].replica.tick()));
    let answer = arena.answer(0, action).map(drop);
    assert_eq!(ann_x(&arena), 0.0);
    answer
}

#[test]
fn a_blow_at_a_runner_in_reach_on_the_screen_lands_at_200_ms() {
    assert_eq!(strike_at_a_runner(scene("", 3), Some), Ok(()));
    assert_eq!(strike_at_a_runner(scene("", 3), |_| None), Ok(()), "a client that names no tick");
    assert_eq!(strike_at_a_runner(scene("fighting.rewind_seconds = 0", 3), Some), Err(Refusal::TooFar));
}

#[test]
fn neither_a_slow_link_nor_a_claim_stretches_the_limit() {
    assert_eq!(strike_at_a_runner(scene("", 6), Some), Ok(()));
    assert_eq!(strike_at_a_runner(scene("", 7), Some), Err(Refusal::TooFar));
    assert_eq!(strike_at_a_runner(scene("", 3), |_| Some(u64::MAX)), Err(Refusal::TooFar));

    // This one's link is quick, and it holds its action back.
    let mut arena = scene("", 4);
    arena.clients[0].link.round_trip_ticks = 0;
    assert_eq!(strike_at_a_runner(arena, Some), Err(Refusal::TooFar));
}

fn walking(rules: &str) -> Arena {
    let mut arena = scene(rules, 0);
    arena.act(0, Action::Walk(Heading(0)));
    arena.run(30);
    arena
}

/// How far Ann walks while her link is silent for so many ticks.
fn outage(arena: &mut Arena, ticks: u64) -> f64 {
    let start = ann_x(arena);
    for tick in 1..=ticks {
        arena.clients[0].link.silent_ticks = tick;
        arena.tick();
    }
    arena.clients[0].link.silent_ticks = 0;
    (ann_x(arena) - start).round()
}

fn is_walking(arena: &mut Arena) -> bool {
    let start = ann_x(arena);
    arena.run(2);
    ann_x(arena) != start
}

#[test]
fn a_player_whose_link_dies_halts_and_walks_on_when_it_is_back() {
    let mut arena = walking("");
    assert_eq!(outage(&mut arena, 30), 6.0);
    assert_eq!(outage(&mut arena, 240), 9.0);
    assert!(is_walking(&mut arena));
    assert_eq!(outage(&mut walking("players.silence_seconds = 0"), 240), 48.0);
}

#[test]
fn a_halted_player_who_has_since_stopped_or_died_does_not_walk_on() {
    let mut arena = walking("");
    outage(&mut arena, 60);
    arena.act(0, Action::Stop);
    assert!(!is_walking(&mut arena));

    let mut arena = walking("");
    outage(&mut arena, 60);
    arena.command("kill ann");
    arena.clients[0].link.silent_ticks = 61;
    arena.run(200);
    arena.clients[0].link.silent_ticks = 0;
    assert!(!is_walking(&mut arena));
}

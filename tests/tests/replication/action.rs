//! Projectiles and dashes through the real host: what they cost, what clients predict, and whether shots land.

use coldflame_protocol::collision::{Step, Surroundings, sweep_circle};
use coldflame_protocol::component::{Flight, Launched};
use coldflame_protocol::prediction::{Intent, Walker};
use coldflame_protocol::{Action, Change, Heading, Kind, Position, Value};
use coldflame_sim::content::{ContentFile, Drawing, Rules};
use coldflame_sim::door::{self, Argument, Component, Game, Mechanic};
use coldflame_sim::{Callbacks, Content, World, motion};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::arena::Arena;
use crate::link::Faults;

const CONTENT: &str = "
worlds.field = { size = 200, mechanics = [] }
worlds.house = { map = 'house.tmx', mechanics = [] }
worlds.maze = { map = 'house.tmx', mechanics = [], line_of_sight = true }
worlds.farm = { size = 200, mechanics = ['fighting', 'followers'], characters = ['archer'] }
[prefabs]
goat = { speed = 15, health = 9, recruitable = true }
archer = { player = true, speed = 6, components = { score = {} } }
arrow = { speed = 45, body = { radius = 0.1, life = 0.9 } }
ball = { speed = 200, body = { radius = 0.1, contact = 'bounce' } }
crate = { body = { radius = 0.8, blocks = true } }
post = { radius = 0.6 }
dart = { speed = 9, body = { radius = 0.1 } }
flag = {}";

fn scene(preset: &str, delay_ticks: u64) -> Arena {
    let aimed = |name| door::Action::new(name).argument(Argument::new("at", Kind::Point));
    let rules = Mechanic::new("duel")
        .component(Component::new("score").public("hits", 0))
        .action(aimed("shoot").launch("arrow").cooldown(15), |_, _| Ok(()))
        .action(aimed("throw").launch("ball"), |_, _| Ok(()))
        .action(aimed("toss").launch("dart"), |_, _| Ok(()))
        .action(aimed("shout"), |game, act| game.raise("enter", act.player, &[]).map(drop))
        .listener("enter", |game: &mut Game<'_>, id, _: &[Value]| game.set(id, "score", "hits", 100))
        .action(door::Action::new("scare").on_tag("recruitable"), |game, act| game.steer(act.target, Some(Heading(0))))
        .action(aimed("dash").dash(800, 8), |_, _| Ok(()))
        .action(aimed("carry"), |game, act| {
            let flag = game.spawn("flag", Position::default())?;
            game.change(|world| motion::attach(world, flag, act.player, Step { x: 0, z: -500 }))
        })
        .listener("hit", |game: &mut Game<'_>, _, other: &[Value]| {
            let Some(id) = other[0].as_entity().filter(|id| game.get(*id, "score", "hits").is_ok()) else {
                return Ok(());
            };
            game.set(id, "score", "hits", game.number(id, "score", "hits")? + 1.0)
        });
    let map = Drawing::sketch(&["....#...", ".@..#.#.", "........", ",,..#...", ",,..~..#"]);
    let file = ContentFile::new("duel.toml", CONTENT).with_asset("house.tmx", map.asset());
    let content = Content::new(&Rules::default(), vec![file]).unwrap();
    let world = World::new(content, Callbacks::default().with_mechanic(rules), preset, 1).unwrap();
    let (copy, mut arena) = (world.fork(), Arena::new(world));
    arena.replayed = Some(copy());
    for name in ["ann", "bob"] {
        arena.join(name, "", Faults { delay_ticks, ..Faults::default() });
    }
    arena.catch_up();
    arena
}

fn aimed(name: &str, at: Position) -> Action {
    Action::Do { name: name.into(), target: None, arguments: vec![at.into()] }
}

#[test]
fn a_straight_flight_is_told_once_and_exactly() {
    let mut arena = scene("field", 0);
    arena.command("teleport bob 0 9");
    let shot = arena.act(0, aimed("shoot", Position { x: 30_000, z: 123 }));
    arena.answer(0, shot).unwrap();
    let Launched(arrow) = arena.clients[0].replica.private().get().unwrap();
    assert_eq!(arena.clients[0].replica.ready_tick("shoot"), arena.world().tick() + 14);
    for _ in 0..20 {
        arena.tick();
        let (client, is_news) =
            (&arena.clients[0], |change: &Change| matches!(change, Change::Moved(_) | Change::Updated { .. }));
        let shown = client.replica.entity(arrow).unwrap().position_at(arena.world().tick() - 1);
        assert_eq!(shown, arena.world().entity(arrow).unwrap().position());
        assert!(!client.changes.iter().any(is_news), "{:?}", client.changes);
    }
}

/// Bob's client is of the kind that offers no features, and the oracle holds both to the world in every tick.
#[test]
fn prediction_gives_the_servers_steps_and_every_replica_holds() {
    let (mut arena, mut random) = (scene("house", 0), StdRng::seed_from_u64(1));
    ["spawn _ crate 5 5", "spawn _ post 12 7"].into_iter().for_each(|line| arena.command(line));
    arena.act(1, aimed("carry", Position::default()));
    let past = arena.world().snapshot().encode();
    for round in 0..60 {
        let at = Position { x: random.random_range(0..16_000), z: random.random_range(0..10_000) };
        arena.act(1, aimed(["throw", "dash", "shoot"][round % 3], at));
        match round % 20 {
            9 => arena.command("pause"),
            19 => arena.roll_back(&past),
            _ => {}
        }
        arena.run(3);
        arena.command("resume");
        let stop = arena.act(0, Action::Stop);
        arena.answer(0, stop).unwrap();

        let replica = arena.clients[0].replica.clone();
        let player = replica.player().unwrap();
        let (mut walker, obstacles) = (Walker::of(&replica, player), replica.obstacles_for(player));
        let around = Surroundings { edge: replica.edge(), tiles: replica.tiles(), obstacles: &obstacles };
        let actions = [Action::Walk(Heading(random.random())), aimed("dash", at)];
        for action in actions.into_iter().take(1 + round % 2) {
            walker.obey(Intent::of(&action, replica.schema()).unwrap());
            arena.act(0, action);
        }
        for _ in 0..15 {
            arena.tick();
            walker.step(&around);
            assert_eq!(walker.position, arena.world().entity(player.id).unwrap().position(), "round {round}");
        }
    }
    assert_eq!(arena.replayed.as_ref().unwrap().hash(), arena.world().hash());
}

/// The round trip is 200 ms. Bob dodges at random, and Ann aims anywhere near where he is heading on her screen.
#[test]
fn shots_that_hit_on_the_screen_hit_on_the_server() {
    let (mut arena, mut random) = (scene("field", 3), StdRng::seed_from_u64(2));
    let bob = arena.world().account("bob").unwrap();
    let hits =
        |arena: &Arena| arena.world().components(bob).find(|(name, _)| *name == "score").unwrap().1["hits"].clone();
    let (mut on_screen, mut on_both) = (0, 0);
    for _ in 0..80 {
        arena.command("teleport bob 9 0");
        arena.act(1, Action::Walk(Heading(if random.random() { 64 } else { 192 })));
        arena.run(8);
        arena.act(1, Action::Walk(Heading(random.random())));
        let shown = |arena: &Arena, tick| arena.clients[0].replica.entity(bob).unwrap().position_at(tick);
        let (replica, before) = (&arena.clients[0].replica, hits(&arena));
        let (tick, launch) = (
            replica.tick(),
            replica.schema().actions.iter().find(|it| it.name == "shoot").unwrap().launch.clone().unwrap(),
        );
        let at = shown(&arena, tick + 5) + Step { x: 0, z: random.random_range(-700..700) };
        let flight: Flight = Walker::of(replica, replica.player().unwrap()).launch(Some(at), &launch, tick + 1);
        let (mut earlier, mut is_hit) = (shown(&arena, tick), false);
        arena.act_showing(0, aimed("shoot", at), Some(tick));
        for tick in tick + 1..tick + 20 {
            // So that every tick has a frame.
            arena.command("announce run");
            while arena.clients[0].replica.tick() < tick {
                arena.tick();
                arena.command("announce run");
            }
            let later = shown(&arena, tick);
            let closing = Step { x: flight.step.x - (later.x - earlier.x), z: flight.step.z - (later.z - earlier.z) };
            is_hit |= sweep_circle(flight.at(tick - 1), closing, earlier, 600).is_some();
            earlier = later;
        }
        on_screen += u32::from(is_hit);
        on_both += u32::from(is_hit && hits(&arena) != before);
    }
    println!("{on_both} of {on_screen}");
    assert!(on_screen >= 30 && on_both * 100 >= on_screen * 95, "{on_both} of {on_screen}");
    assert_eq!(arena.replayed.as_ref().unwrap().hash(), arena.world().hash());
}

#[test]
fn a_flight_from_behind_a_wall_does_not_say_where_it_began() {
    let mut arena = scene("maze", 0);
    ["teleport ann 7 0.6", "teleport bob 15 5"].into_iter().for_each(|line| arena.command(line));
    arena.run(8);
    let ann = arena.world().account("ann").unwrap();
    let toss = arena.act(0, aimed("toss", Position::from_units(7, 9)));
    arena.answer(0, toss).unwrap();
    let Launched(dart) = arena.clients[0].replica.private().get().unwrap();
    let mut origins = Vec::new();
    for _ in 0..25 {
        arena.tick();
        let replica = &arena.clients[1].replica;
        assert!(replica.entity(ann).is_none());
        origins.extend(replica.entity(dart).and_then(|dart| dart.components.get()).map(|it: Flight| it.origin));
    }
    assert!(origins.len() > 10 && origins.iter().all(|origin| origin.z > 1500), "{origins:?}");
    origins.dedup();
    assert!(origins.len() < 8, "it is told anew only as it comes round the corner: {origins:?}");
    assert_eq!(arena.replayed.as_ref().unwrap().hash(), arena.world().hash());
}

#[test]
fn a_mechanic_can_raise_an_event_of_its_own_that_is_named_as_a_bodys() {
    let mut arena = scene("field", 0);
    let shout = arena.act(0, aimed("shout", Position::default()));
    arena.answer(0, shout).unwrap();
    let mut components = arena.world().components(arena.world().account("ann").unwrap());
    assert_eq!(components.find(|(name, _)| *name == "score").unwrap().1["hits"], 100.into());
}

#[test]
fn a_follower_that_was_in_reach_on_the_screen_is_recruited() {
    let mut arena = scene("farm", 3);
    arena.command("spawn kid goat 3 0");
    arena.run(10);
    let (kid, seen) = (arena.world().find(&"kid".into()).unwrap().id(), arena.world().tick() - 1);
    let bolt = arena.act(1, Action::Do { name: "scare".into(), target: Some(kid), arguments: Vec::new() });
    arena.run(4);
    let recruit = arena.act_showing(0, Action::Recruit(kid), Some(seen + 2));
    arena.answer(1, bolt).unwrap();
    arena.answer(0, recruit).unwrap();
    assert!(arena.world().entity(kid).unwrap().position().x > 4500);
    assert_eq!(arena.replayed.as_ref().unwrap().hash(), arena.world().hash());
}

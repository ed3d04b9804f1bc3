//! Whatever players do with their things, and whatever is restored to whenever, no log or stone is doubled or lost.

use coldflame_protocol::EntityId;
use coldflame_sim::{Entity, World};
use coldflame_tests::with_luau;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use crate::timeline::{Timeline, area, character, count_of};

const PLAYERS: [&str; 3] = ["ann", "bob", "cy"];

/// The x of each camp, which has a chest of that name.
const CAMPS: [(i32, &str); 3] = [(0, "west"), (20, "middle"), (40, "east")];

/// The logs and the stones in all that there is, once everyone has come back.
fn census(world: &World) -> [u64; 2] {
    let mut world = World::load(&world.snapshot().encode(), with_luau()).unwrap();
    PLAYERS.iter().for_each(|name| _ = world.apply(&format!("join {name}").parse().unwrap()).unwrap());
    let mut total = [0, 0];
    for entity in world.entities() {
        let holders = world.entities().filter(|holder| holder.held().contains(&entity.id())).map(Entity::id);
        assert_eq!(Vec::from_iter(holders), Vec::from_iter(entity.holder()));
        assert!(entity.held().iter().all(|held| world.entity(*held).is_some()));
        let worth = match world.prefab_name(entity) {
            "log" => [1, 0],
            "stone" => [0, 1],
            "spear" => [2, 1],
            "axe" => [1, 2],
            "wall" => [0, 2],
            _ => continue,
        };
        let count = count_of(&world, entity.id()).unwrap_or(1);
        assert!((1..=20).contains(&count), "a stack of {count}");
        total = [0, 1].map(|kind| total[kind] + worth[kind] * count);
    }
    total
}

fn play(game: &mut Timeline, dice: &mut StdRng) {
    let [who, other] = [(); 2].map(|()| *PLAYERS.choose(dice).unwrap());
    let (x, chest) = *CAMPS.choose(dice).unwrap();
    let (prefab, count) = (["log", "stone", "spear"].choose(dice).unwrap(), ["", "1", "3"].choose(dice).unwrap());
    let loose =
        game.world.entities().filter(|each| each.holder().is_none() && count_of(&game.world, each.id()).is_some());
    let (loose, [at_x, at_z]) =
        loose.choose(dice).map_or((EntityId(u64::MAX), [0.0; 2]), |it| (it.id(), it.position().to_units()));
    let lines = match dice.random_range(0..20) {
        0..=4 => format!("teleport {who} {at_x} {at_z};do {who} pick_up {loose}"),
        5 => format!("do {who} drop {prefab}"),
        6..=7 => format!("teleport {who} {x} 0;teleport {other} {x} 0;do {who} give {other} {prefab} {count}"),
        8..=10 => format!("teleport {who} {x} 0;do {who} store {chest} {prefab} {count}"),
        11..=13 => format!("teleport {who} {x} 0;do {who} take {chest} {prefab} {count}"),
        14 => format!("do {who} craft_{}", ["spear", "axe", "wall"].choose(dice).unwrap()),
        15 if dice.random_bool(0.3) => format!("kill {who}"),
        16 => format!("leave {who}"),
        _ => format!("join {who}"),
    };
    lines.split(';').for_each(|line| _ = game.attempt(line));
}

#[test]
fn no_restore_doubles_or_loses_anything() {
    let mut changes = 0;
    for seed in 0..4 {
        let (mut game, mut dice) = (Timeline::new("empty", seed), StdRng::seed_from_u64(seed));
        game.run("join ann; join bob; join cy");
        for (x, name) in CAMPS {
            game.run(&format!("spawn {name} chest {x} 2"));
            for prefab in ["log", "stone", "log", "stone"] {
                game.scatter(prefab, dice.random_range(5..=20), x, -1);
            }
        }
        let (start, whole) = (game.world.tick(), census(&game.world));
        for round in 0..12 {
            (0..25).for_each(|_| play(&mut game, &mut dice));
            let moment = dice.random_range(start.max(game.world.tick().saturating_sub(90))..=game.world.tick());
            let scope = match dice.random_range(0..7) {
                0 => {
                    game.roll_back(moment);
                    continue;
                }
                1..=3 => character(PLAYERS.choose(&mut dice).unwrap()),
                _ => area(CAMPS.choose(&mut dice).unwrap().0, 0, *[2, 5, 25].choose(&mut dice).unwrap()),
            };
            match game.restore_during(scope, moment, |game| (0..3).for_each(|_| play(game, &mut dice))) {
                Ok(restored) => changes += restored.changed.len() + restored.returned.len() + restored.removed.len(),
                Err(refusal) => assert!(refusal.contains("rolled back"), "{refusal}"),
            }
            assert_eq!(census(&game.world), whole, "seed {seed}, round {round}");
        }
    }
    assert!(changes > 60, "only {changes} kinds of thing were changed");
}

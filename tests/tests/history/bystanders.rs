//! Players gather, trade and build while areas and players are restored, and every unit is accounted for.
//!
//! The test keeps books of its own, from nothing but what each holder has after each action.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::{EntityId, Value};
use coldflame_sim::{Entity, Restored, World};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use crate::timeline::{Timeline, area, character, count_of, field};

const PLAYERS: [&str; 8] = ["ann", "bob", "cy", "dee", "eve", "fay", "gus", "hal"];

/// The x of each camp, which has a chest of that name, and trees and rocks that never run out.
const CAMPS: [(i32, &str); 4] = [(-45, "west"), (-15, "mill"), (15, "ford"), (45, "east")];
const RADIUS: i32 = 8;

/// How many there are of each prefab. A tree or a rock has what can still be gathered from it.
type Goods = BTreeMap<String, i64>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    /// With what they have built, unless that is in an area that is restored.
    Player(String),
    Other(EntityId),
    Scope,
}

#[derive(Clone, Copy)]
enum Scope {
    Camp(i32),
    Player(&'static str),
}

/// The logs and the stones in it.
fn worth(goods: &Goods) -> [i64; 2] {
    let mut total = [0, 0];
    for (prefab, count) in goods {
        let [logs, stones] = match prefab.as_str() {
            "log" => [1, 0],
            "stone" => [0, 1],
            "spear" => [2, 1],
            "wall" => [0, 2],
            "chest" => [6, 0],
            other => panic!("a {other}"),
        };
        total = [total[0] + logs * count, total[1] + stones * count];
    }
    total
}

struct Valley {
    game: Timeline,
    dice: StdRng,
    builders: BTreeMap<EntityId, &'static str>,
}

impl Valley {
    fn new(seed: u64) -> Self {
        let mut game = Timeline::new("empty", seed);
        PLAYERS.iter().for_each(|name| _ = game.run(&format!("join {name}")));
        for (x, name) in CAMPS {
            game.run(&format!(
                "spawn {name} chest {x} 2; spawn {name}_tree tree {x} -2; spawn {name}_rock rock {} 0",
                x + 3
            ));
        }
        game.run("eval for _, it in game.component_named('resource'):all() do game.component_named('resource'):of(it).left = 500 end");
        Self { game, dice: StdRng::seed_from_u64(seed), builders: BTreeMap::new() }
    }

    /// The world with everyone in it.
    fn world(&self) -> World {
        let mut world = self.game.world.fork()();
        PLAYERS.iter().for_each(|name| _ = world.apply(&format!("join {name}").parse().unwrap()).unwrap());
        world
    }

    fn books(&self, scope: Scope) -> BTreeMap<Holder, Goods> {
        let (world, mut books) = (self.world(), BTreeMap::<Holder, Goods>::new());
        for entity in world.entities().filter(|entity| entity.player_name().is_none()) {
            let carrier = world.carrier(entity.id()).unwrap();
            let [x, z] = carrier.position().to_units();
            let holder = match (scope, carrier.player_name(), self.builders.get(&entity.id())) {
                (Scope::Camp(camp), None, _) if (x - f64::from(camp)).hypot(z) <= RADIUS.into() => Holder::Scope,
                (Scope::Player(restored), Some(name), _) if name == restored => Holder::Scope,
                (_, Some(name), _) | (_, _, Some(&name)) => Holder::Player(name.into()),
                _ => Holder::Other(carrier.id()),
            };
            let left = || field(&world, entity.id(), "resource", "left").unwrap().as_number().unwrap() as u64;
            let (prefab, count) = match world.prefab_name(entity) {
                "tree" => ("log", left()),
                "rock" => ("stone", left()),
                other => (other, count_of(&world, entity.id()).unwrap_or(1)),
            };
            *books.entry(holder).or_default().entry(prefab.into()).or_default() += count as i64;
        }
        books
    }

    /// Each mostly stays at one camp, with one friend, so that some have nothing to do with the scope.
    fn play(&mut self) {
        let (dice, world) = (&mut self.dice, &self.game.world);
        let place = dice.random_range(0..PLAYERS.len());
        let camp = if dice.random_bool(0.9) { place / 2 } else { dice.random_range(0..CAMPS.len()) };
        let (who, friend, (x, name)) = (PLAYERS[place], PLAYERS[2 * camp + 1 - place % 2], CAMPS[camp]);
        let (prefab, count) =
            (["log", "log", "stone", "spear"].choose(dice).unwrap(), ["", "1", "3"].choose(dice).unwrap());
        let is_loose = |entity: &&Entity| entity.holder().is_none() && count_of(world, entity.id()).is_some();
        let loose = world.entities().filter(is_loose).choose(dice).map(|it| (it.id(), it.position().to_units()));
        let line = match (dice.random_range(0..24), loose) {
            (0..=6, _) => format!("do {who} gather {name}_tree"),
            (7..=9, _) => format!("do {who} gather {name}_rock"),
            (10..=12, _) => format!("teleport {friend} {x} 0;do {who} give {friend} {prefab} {count}"),
            (13..=14, _) => format!("do {who} store {name} {prefab} {count}"),
            (15..=16, _) => format!("do {who} take {name} {prefab} {count}"),
            (17, Some((id, [x, z]))) => format!("teleport {who} {x} {z};do {who} pick_up {id}"),
            (17, None) => format!("do {who} drop {prefab}"),
            (18, _) => format!("leave {who}"),
            (19, _) => format!("do {who} craft_spear"),
            _ => {
                let (across, z) = (dice.random_range(-6..=6), dice.random_range(4..=30));
                format!("teleport {who} {} {z};do {who} craft_{}", x + across, ["wall", "chest"].choose(dice).unwrap())
            }
        };
        let last_id = world.last_id();
        format!("join {who};teleport {who} {x} 0;{line}").split(';').for_each(|line| _ = self.game.attempt(line));
        let built = ["wall", "chest"].into_iter().flat_map(|prefab| self.game.all(prefab));
        self.builders.extend(built.filter(|id| id.0 > last_id).map(|id| (id, who)));
    }

    /// Plays on, and gives the most logs and stones from the scope that can have come to each holder.
    fn play_and_follow(&mut self, scope: Scope, actions: u32) -> BTreeMap<Holder, [i64; 2]> {
        let (mut had, mut before) = (BTreeMap::<Holder, [i64; 2]>::new(), self.books(scope));
        for _ in 0..actions {
            self.play();
            let after = self.books(scope);
            let holders = BTreeSet::from_iter(before.keys().chain(after.keys()));
            for kind in 0..2 {
                let gain = |holder: &Holder| worth(&difference(&before, &after, holder))[kind];
                let given = |holder: &&Holder| match holder {
                    Holder::Scope => -gain(holder),
                    other => (-gain(other)).min(had.get(other).map_or(0, |had| had[kind])),
                };
                let passed_on: i64 = holders.iter().map(given).filter(|given| *given > 0).sum();
                for holder in holders.iter().filter(|holder| gain(holder) > 0) {
                    had.entry((*holder).clone()).or_default()[kind] += gain(holder).min(passed_on);
                }
            }
            before = after;
        }
        had
    }
}

/// What the holder has more of afterwards, or less.
fn difference(before: &BTreeMap<Holder, Goods>, after: &BTreeMap<Holder, Goods>, holder: &Holder) -> Goods {
    let mut difference = after.get(holder).cloned().unwrap_or_default();
    for (prefab, count) in before.get(holder).into_iter().flatten() {
        *difference.entry(prefab.clone()).or_default() -= count;
    }
    difference.retain(|_, count| *count != 0);
    difference
}

fn total(books: &BTreeMap<Holder, Goods>) -> [i64; 2] {
    books.values().map(worth).fold([0, 0], |sum, [logs, stones]| [sum[0] + logs, sum[1] + stones])
}

fn check_that_chests_show_what_they_hold(world: &World) {
    for chest in world.entities().filter(|entity| world.prefab_name(entity) == "chest") {
        let mut held = BTreeMap::<String, f64>::new();
        for thing in chest.held().iter().map(|id| world.entity(*id).unwrap()) {
            *held.entry(world.prefab_name(thing).into()).or_default() += count_of(world, thing.id()).unwrap() as f64;
        }
        let held = Value::Map(std::sync::Arc::new(held.into_iter().map(|(kind, n)| (kind, n.into())).collect()));
        assert_eq!(field(world, chest.id(), "chest", "contents"), Some(held));
    }
}

/// The answer also counts what a player has put in a chest or on the ground, so it may name more than their books do.
fn check_the_answer(restored: &Restored, name: &str, difference: &Goods, elsewhere: &Goods) {
    let said = |side: &BTreeMap<String, BTreeMap<String, u64>>, prefab: &str| {
        side.get(name).and_then(|things| things.get(prefab)).map_or(0, |count| *count as i64)
    };
    for prefab in ["log", "stone", "spear", "wall", "chest"] {
        let net = said(&restored.gains, prefab) - said(&restored.losses, prefab);
        let [real, stored] = [difference, elsewhere].map(|goods| goods.get(prefab).copied().unwrap_or(0));
        assert!((real - stored..=real).contains(&net), "{name} has {real:+} {prefab}, and the answer is:\n{restored}");
    }
}

#[test]
fn a_restore_takes_from_bystanders_only_what_came_out_of_it() {
    let (mut spared, mut buildings_removed) = (0, 0);
    for seed in 0..3 {
        let mut valley = Valley::new(seed);
        (0..120).for_each(|_| valley.play());
        for round in 0..6 {
            println!("seed {seed}, round {round}");
            let (scope, subject) =
                match (CAMPS.choose(&mut valley.dice).unwrap().0, *PLAYERS.choose(&mut valley.dice).unwrap()) {
                    (x, _) if round % 2 == 0 => (Scope::Camp(x), area(x, 0, RADIUS as u32)),
                    (_, name) => (Scope::Player(name), character(name)),
                };
            let (moment, then) = (valley.game.world.tick(), valley.books(scope));
            let had = valley.play_and_follow(scope, 70);
            let before = valley.books(scope);
            let restored = valley.game.restore_during(subject, moment, |_| {}).unwrap();
            let after = valley.books(scope);

            assert_eq!((after.get(&Holder::Scope), restored.left_out.len()), (then.get(&Holder::Scope), 0));
            check_that_chests_show_what_they_hold(&valley.world());
            match scope {
                Scope::Camp(_) => assert_eq!(total(&after), total(&before)),
                // What a player has gathered since goes, but a tree that others have chopped too is left as it is.
                Scope::Player(_) => assert!((0..2).all(|kind| total(&after)[kind] <= total(&before)[kind])),
            }
            // What chests, the ground and the scope have less of.
            let mut elsewhere = Goods::new();
            for holder in before.keys().filter(|holder| !matches!(holder, Holder::Player(_))) {
                for (prefab, count) in difference(&before, &after, holder) {
                    *elsewhere.entry(prefab).or_default() += (-count).max(0);
                }
            }
            for holder in before.keys().filter(|holder| **holder != Holder::Scope) {
                let (difference, [logs, stones]) =
                    (difference(&before, &after, holder), had.get(holder).copied().unwrap_or([0; 2]));
                let lost = |prefab: &str| difference.get(prefab).map_or(0, |count| (-count).max(0));
                let lost_things = lost("spear") + lost("wall") + lost("chest");
                let is_fair = lost("log") <= logs && lost("stone") <= stones;
                assert!(
                    is_fair && lost("log") + lost("stone") + lost_things <= logs + stones,
                    "{holder:?} had at most {logs} logs and {stones} stones of it, and now has {difference:?}"
                );
                if let Holder::Player(name) = holder {
                    if !matches!(scope, Scope::Player(restored) if restored == name) {
                        check_the_answer(&restored, name, &difference, &elsewhere);
                    }
                    spared += u32::from(logs + stones == 0);
                    buildings_removed += lost("wall") + lost("chest");
                }
            }
        }
    }
    assert!(spared > 40 && buildings_removed > 5, "{spared} were spared, and {buildings_removed} buildings removed");
}

//! The mods that ship: their scenarios, and that the survival mod neither doubles nor loses an item.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::EntityId;
use coldflame_sim::{Command, Entity, World};
use coldflame_tests::{survival_world, with_luau};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

const PLAYERS: [&str; 3] = ["ann", "bob", "cy"];

/// How many there are of each prefab, or how that changes.
type Counts = BTreeMap<String, i64>;

/// Each action that makes or uses up items, and what it comes to. Bushes are the only thing to gather from.
const RECIPES: [(&str, &[(&str, i64)]); 5] = [
    ("craft_spear", &[("log", -2), ("stone", -1), ("spear", 1)]),
    ("craft_axe", &[("log", -1), ("stone", -2), ("axe", 1)]),
    ("craft_campfire", &[("log", -3)]),
    ("eat berries", &[("berries", -1)]),
    ("gather", &[("berries", 3)]),
];

fn count_of(world: &World, id: EntityId) -> Option<i64> {
    let (_, fields) = world.components(id).find(|(name, _)| *name == "item")?;
    Some(fields["count"].as_number().unwrap() as i64)
}

/// Counts the items in a copy of the world to which everyone has come back.
fn census(world: &World) -> Counts {
    let mut world = World::load(&world.snapshot().encode(), with_luau()).unwrap();
    PLAYERS.iter().for_each(|name| _ = succeeds(&mut world, &format!("join {name}")));
    let mut counts = Counts::new();
    for (entity, count) in world.entities().filter_map(|entity| Some((entity, count_of(&world, entity.id())?))) {
        assert!((1..=20).contains(&count), "a stack of {count}");
        let holders = world.entities().filter(|holder| holder.held().contains(&entity.id())).map(Entity::id);
        assert_eq!(Vec::from_iter(holders), Vec::from_iter(entity.holder()));
        *counts.entry(world.prefab_name(entity).to_owned()).or_default() += count;
    }
    assert!(world.entities().all(|entity| entity.held().len() <= 12));
    counts
}

fn succeeds(world: &mut World, line: &str) -> bool {
    let done = world.apply(&world.parse(line).unwrap());
    assert!(world.mechanics().all(|status| status.cost.faults == 0), "{line}: {:?}", world.advance().faults);
    done.is_ok_and(|done| done.refusal.is_none())
}

/// A world, and the books that say what has to be in it.
struct Audit {
    world: World,
    books: Counts,
    past: (Vec<u8>, Counts),
    dice: StdRng,
    /// The kinds of step that have succeeded.
    seen: BTreeSet<&'static str>,
}

impl Audit {
    fn new(seed: u64) -> Self {
        let mut world = survival_world("empty", seed);
        for line in ["join ann", "join bob", "join cy", "spawn box chest 1 1"] {
            assert!(succeeds(&mut world, line));
        }
        let past = (world.snapshot().encode(), Counts::new());
        Self { world, books: Counts::new(), past, dice: StdRng::seed_from_u64(seed), seen: BTreeSet::new() }
    }

    fn attempt(&mut self, kind: &'static str, line: &str, change: &[(&str, i64)]) {
        if succeeds(&mut self.world, line) {
            self.seen.insert(kind);
            change.iter().for_each(|(prefab, by)| *self.books.entry((*prefab).to_owned()).or_default() += by);
            self.books.retain(|_, count| *count != 0);
        }
    }

    /// The id of some item that is held, or else on the ground.
    fn some_item(&mut self, holder: Option<&str>) -> EntityId {
        let world = &self.world;
        let holder_of = |entity: &Entity| entity.holder().map(|id| world.entity(id).unwrap().player_name());
        let items = world.entities().filter(|entity| count_of(world, entity.id()).is_some());
        let fitting = items.filter(|entity| holder_of(entity) == holder.map(Some));
        fitting.choose(&mut self.dice).map_or(EntityId(u64::MAX), Entity::id)
    }

    fn step(&mut self) {
        let [who, other] = [(); 2].map(|()| *PLAYERS.choose(&mut self.dice).unwrap());
        let (loose, held) = (self.some_item(None), self.some_item(Some(who)));
        let prefab = *["log", "stone", "berries", "spear"].choose(&mut self.dice).unwrap();
        let count = *["", "", "1", "3", "50", "0", "1.5"].choose(&mut self.dice).unwrap();
        match self.dice.random_range(0..40) {
            0..=4 => {
                let size = if prefab == "spear" { 1 } else { self.dice.random_range(1..=20) };
                let line = format!("eval game.component_named('item'):of(game.spawn('{prefab}', 0, 1)).count = {size}");
                self.attempt("find", &line, &[(prefab, size)]);
            }
            5..=13 => {
                for name in [who, other] {
                    succeeds(&mut self.world, &format!("teleport {name} 0 0"));
                    self.attempt("pick up", &format!("do {name} pick_up {loose}"), &[]);
                }
            }
            14 => self.attempt("drop", &format!("do {who} drop {held}"), &[]),
            15..=17 => self.attempt("give", &format!("do {who} give {other} {held} {count}"), &[]),
            18..=20 => self.attempt("store", &format!("do {who} store box {held} {count}"), &[]),
            21..=23 => self.attempt("take", &format!("do {who} take box {prefab} {count}"), &[]),
            24..=29 => {
                let (action, change) = *RECIPES.choose(&mut self.dice).unwrap();
                let target = if action == "gather" { "bush" } else { "" };
                succeeds(&mut self.world, "spawn bush bramble 0 -1");
                self.attempt(action, &format!("do {who} {action} {target}"), change);
            }
            30 => self.attempt("die", &format!("kill {who}"), &[]),
            31 => self.attempt("leave", &format!("leave {who}"), &[]),
            32..=34 => self.attempt("join", &format!("join {who}"), &[]),
            35 => self.past = (self.world.snapshot().encode(), self.books.clone()),
            36 => {
                self.world.apply(&Command::Rollback { snapshot: self.past.0.as_slice().into() }).unwrap();
                self.books = self.past.1.clone();
            }
            37 => self.world = World::load(&self.world.snapshot().encode(), with_luau()).unwrap(),
            // All of a run's waiting is too short for anything to rot.
            _ => (0..100).for_each(|_| assert_eq!(self.world.advance().faults, [])),
        }
    }
}

#[test]
fn every_item_is_accounted_for() {
    let mut seen = BTreeSet::new();
    for seed in 0..3 {
        let mut audit = Audit::new(seed);
        for step in 1..=600 {
            audit.step();
            if step % 20 == 0 {
                assert_eq!(census(&audit.world), audit.books, "seed {seed}, by step {step}");
            }
        }
        seen.append(&mut audit.seen);
    }
    let moves = ["find", "pick up", "drop", "give", "store", "take", "die", "leave", "join"];
    assert_eq!(seen, moves.into_iter().chain(RECIPES.map(|(action, _)| action)).collect());
}

//! A world that tests drive with typed commands.
#![allow(dead_code, reason = "each test file uses a part")]

pub mod play;

use std::sync::Arc;

use coldflame_protocol::{EntityId, Event, Refusal, RemovalCause};
use coldflame_sim::content::{ContentFile, FileError, Source, parse_toml};
use coldflame_sim::{Callbacks, Changes, Command, CommandError, Content, Done, Entity, World, fighting, sanity};
use proptest::test_runner::{Config, RngSeed};

pub const SECOND: u64 = 30;

/// A living world with nothing in it.
const MEADOW: &str = "[worlds.meadow]\nsize = 1024\ncharacter = 'wilson'";

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The built-in content under these rules, with the preset `meadow` and then `mine.toml`.
pub fn try_content(rules: &str, mine: &str) -> Result<Arc<Source>, FileError> {
    let mut files = Content::built_in_files();
    files.extend([ContentFile::new("meadow.toml", MEADOW), ContentFile::new("mine.toml", mine)]);
    Content::new(&parse_toml("rules.toml", rules)?, files)
}

pub fn content(rules: &str, mine: &str) -> Arc<Source> {
    try_content(rules, mine).unwrap()
}

pub fn reload(rules: &str, mine: &str) -> Command {
    Command::Reload { content: content(rules, mine) }
}

pub fn saved(world: &World) -> Vec<u8> {
    world.snapshot().encode()
}

pub struct Game {
    pub world: World,
    /// What each tick so far did.
    pub history: Vec<Changes>,
}

impl Game {
    pub fn of(content: Arc<Source>, preset: &str) -> Self {
        Self::from(World::new(content, Callbacks::default(), preset, 1).unwrap())
    }

    /// The world of scenarios, after these commands.
    #[track_caller]
    pub fn still(commands: &str) -> Self {
        Self::of(Content::built_in(), "empty").after(commands)
    }

    /// An empty but living world, after these commands.
    #[track_caller]
    pub fn living(commands: &str) -> Self {
        Self::of(content("", ""), "meadow").after(commands)
    }

    #[track_caller]
    pub fn after(mut self, commands: &str) -> Self {
        self.run(commands);
        self
    }

    /// Applies commands, separated by semicolons, which all have to succeed.
    #[track_caller]
    pub fn run(&mut self, commands: &str) -> Done {
        let mut done = Done::default();
        for line in commands.split(';').filter(|line| !line.trim().is_empty()) {
            match self.world.apply(&self.world.parse(line).unwrap()) {
                Ok(result) => done = result,
                Err(error) => panic!("{line}: {error}"),
            }
        }
        done
    }

    /// Checks that the command fails and changes nothing, and gives the error.
    #[track_caller]
    pub fn failure(&mut self, command: &Command) -> CommandError {
        let before = self.world.hash();
        let error = self.world.apply(command).expect_err("the command should fail");
        assert_eq!(self.world.hash(), before, "`{command}` failed, and changed the world");
        error
    }

    #[track_caller]
    pub fn refusal(&mut self, line: &str) -> Refusal {
        match self.failure(&self.world.parse(line).unwrap()) {
            CommandError::Refused(refusal) => refusal,
            error => panic!("{line}: {error}"),
        }
    }

    #[track_caller]
    pub fn error(&mut self, line: &str) -> String {
        self.failure(&self.world.parse(line).unwrap()).to_string()
    }

    pub fn tick(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.history.push(self.world.advance());
        }
    }

    /// Runs until the condition holds, for at most `seconds`, and gives the ticks that it took.
    #[track_caller]
    pub fn within(&mut self, seconds: u64, holds: impl Fn(&Self) -> bool) -> u64 {
        for ticks in 0..=seconds * SECOND {
            if holds(self) {
                return ticks;
            }
            self.tick(1);
        }
        panic!("it did not happen within {seconds} s")
    }

    #[track_caller]
    pub fn get(&self, name: &str) -> &Entity {
        self.world.find(&name.into()).unwrap()
    }

    #[track_caller]
    pub fn id(&self, name: &str) -> EntityId {
        self.get(name).id()
    }

    pub fn has(&self, name: &str) -> bool {
        self.world.find(&name.into()).is_ok()
    }

    #[track_caller]
    pub fn has_tag(&self, name: &str, tag: &str) -> bool {
        self.world.has_tag(self.get(name), tag)
    }

    #[track_caller]
    pub fn at(&self, name: &str) -> [f64; 2] {
        self.get(name).position().to_units()
    }

    #[track_caller]
    pub fn distance(&self, one: &str, other: &str) -> f64 {
        (self.get(one).position().distance_squared(self.get(other).position()) as f64).sqrt() / 1000.0
    }

    #[track_caller]
    pub fn health(&self, name: &str) -> f64 {
        f64::from(fighting::health(self.get(name)).unwrap()) / 1000.0
    }

    #[track_caller]
    pub fn sanity(&self, name: &str) -> f64 {
        f64::from(sanity::of(self.get(name)).unwrap()) / 1000.0
    }

    /// The entities of a prefab, by rising id.
    pub fn all(&self, prefab: &str) -> Vec<EntityId> {
        self.world.entities().filter(|entity| self.world.prefab_name(entity) == prefab).map(Entity::id).collect()
    }

    /// The events of one entity so far, with their ticks.
    pub fn events(&self, id: EntityId) -> Vec<(u64, Event)> {
        let all = self.history.iter().flat_map(|changes| changes.events.iter().map(|event| (changes.tick, event)));
        all.filter(|(_, happening)| happening.id == id)
            .map(|(tick, happening)| (tick, happening.event.clone()))
            .collect()
    }

    /// The tick and the damage, in points, of each blow that the entity has struck.
    pub fn blows(&self, id: EntityId) -> Vec<(u64, u32)> {
        let blow =
            |(tick, event)| if let Event::Blow { damage, .. } = event { Some((tick, damage / 1000)) } else { None };
        self.events(id).into_iter().filter_map(blow).collect()
    }

    /// When and why the entity was removed, if it was.
    pub fn end_of(&self, id: EntityId) -> Option<(u64, RemovalCause)> {
        self.history.iter().find_map(|changes| {
            changes
                .removed
                .iter()
                .find(|removal| removal.entity.id() == id)
                .map(|removal| (changes.tick, removal.cause))
        })
    }
}

impl From<World> for Game {
    fn from(world: World) -> Self {
        Self { world, history: Vec::new() }
    }
}

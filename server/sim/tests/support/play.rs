//! Random play in a small, busy, living world, with every kind of command.

use std::sync::{Arc, LazyLock};

use coldflame_protocol::EntityId;
use coldflame_sim::content::{ContentFile, Source};
use coldflame_sim::{Callbacks, Command, Content, Entity, World};
use rand::prelude::*;

/// Short delays, so that a short run reaches the end of each.
const RULES: &str = "
    players = { respawn_seconds = 1 }
    vanish = { seconds = 1 }
    coach = { first_round_seconds = 0.3, round_seconds = 0.5, round_spread_seconds = 1, attempt_gap_seconds = 1, buff_seconds = 1 }
    corpses = { limit = 4, check_seconds = 1, check_spread_seconds = 1, erode_seconds = 0.5 }
    followers = { limit = 2, wait_seconds = 2 }
    day = { daylight_seconds = 2, dusk_seconds = 2, night_seconds = 2 }
    vault = { reset_seconds = 1 }";

const ARENA: &str = "
    [prefabs.hound_den]
    radius = 1.2
    spawner = { prefab = 'hound', count = 3, radius = 4, seconds = 1 }

    [worlds.arena]
    size = 260
    spawn_spread = 3
    sources = ['monster', 'fresh_kills']
    place = [
        { prefab = 'vault', x = 6, z = 0 },
        { prefab = 'pig_village', x = -9, z = 3 },
        { prefab = 'hound_den', x = 0, z = 18 },
        { prefab = 'pirate_cove', x = -100, z = -100 },
        { prefab = 'deerclops_lair', x = 100, z = 100 },
    ]
    scatter = [{ prefab = 'rock', count = 40 }, { prefab = 'walker', count = 4 }]";

/// A change of numbers, of an obstacle, and of what there is.
const CHANGED: &str = "
    prefabs.rock = { radius = 3, tags = ['big'] }
    prefabs.pigman = { health = 50, speed = 20, brain = {}, recruitable = true }
    prefabs.wisp = { health = 1, speed = 2, drift = { seconds = 0.2 }, vanish_on_sleep = true }
    sources.monster = { kinds = ['wisp', 'pigman'] }";

static CONTENTS: LazyLock<[Arc<Source>; 2]> = LazyLock::new(|| {
    let mut files = Content::built_in_files();
    files.extend([ContentFile::new("arena.toml", ARENA), ContentFile::new("changed.toml", CHANGED)]);
    let rules = toml::from_str("coach = { buff_multiplier = 3 }\nsanity = { max = 100 }").unwrap();
    [super::content(RULES, ARENA), Content::new(&rules, files).unwrap()]
});

pub fn arena(seed: u64) -> World {
    World::new(Arc::clone(&CONTENTS[0]), Callbacks::default(), "arena", seed).unwrap()
}

pub struct Play {
    random: StdRng,
    past: Option<Arc<[u8]>>,
}

impl Play {
    pub fn new(seed: u64) -> Self {
        Self { random: StdRng::seed_from_u64(seed), past: None }
    }

    /// The commands of the next tick, of which many will fail.
    pub fn commands(&mut self, world: &World) -> Vec<Command> {
        if self.random.random_ratio(1, 100) {
            self.past = Some(super::saved(world).into());
        }
        (0..self.random.random_range(0..3)).map(|_| self.command(world)).collect()
    }

    fn command(&mut self, world: &World) -> Command {
        match (self.random.random_range(0..300), &self.past) {
            (0, Some(past)) => Command::Rollback { snapshot: Arc::clone(past) },
            (1, _) => Command::Reload { content: Arc::clone(CONTENTS.choose(&mut self.random).unwrap()) },
            (2, _) => Command::Skip { tick: world.tick() + 40, last_id: world.last_id() + 3 },
            (3, _) => Command::Pause,
            (4..20, _) => Command::Resume,
            _ => world.parse(&self.line(world)).unwrap(),
        }
    }

    fn pick(&mut self, words: &'static str) -> &'static str {
        words.split(' ').choose(&mut self.random).unwrap()
    }

    /// One of the few that are nearest to the player and have the tag, or else any id at all.
    fn near(&mut self, world: &World, player: &str, tag: &str) -> EntityId {
        let from = world.find(&player.into()).map(Entity::position).unwrap_or_default();
        let mut fitting: Vec<_> = world.entities().filter(|entity| world.has_tag(entity, tag)).collect();
        fitting.sort_by_key(|entity| entity.position().distance_squared(from));
        let nearest = fitting.iter().take(2).choose(&mut self.random).map(|entity| entity.id());
        nearest.unwrap_or_else(|| EntityId(self.random.random_range(0..=world.last_id() + 1)))
    }

    fn line(&mut self, world: &World) -> String {
        let (player, switch) = (self.pick("ann bob cy"), self.pick("on on off"));
        let any = self.near(world, player, "");
        let reach = *[8, 8, 8, 135].choose(&mut self.random).unwrap();
        let place = [0; 2].map(|_| self.random.random_range(-reach..=reach).to_string()).join(" ");
        match self.random.random_range(0..36) {
            0..3 => format!("join {player} {}", self.pick("wilson wolfgang wolfgang hound")),
            3 => format!("{} {player}", self.pick("leave remove kill forget")),
            4..8 => format!("walk {player} {}", self.random.random_range(0..360)),
            8 => format!("stop {player}"),
            9..12 => format!("teleport {player} {place}"),
            12 => format!("teleport {any} {place}"),
            13..16 => format!("use {player} {}", self.near(world, player, "enabled")),
            16..19 => format!("attack {player} {}", self.near(world, player, "creature")),
            19..21 => format!("recruit {player} {}", self.near(world, player, "recruitable")),
            21 => format!("{} {player} {any}", self.pick("use inspect attack recruit")),
            22 => format!("whistle {player}"),
            23 => format!("coach {player} {switch}"),
            24 => format!("follow {} {player}", self.near(world, player, "creature")),
            25 => format!("kill {}", self.near(world, player, "creature")),
            26 => format!("{} {any}", self.pick("remove kill")),
            27..29 => {
                let order = self.pick("on off toggle toggle normal stuck-on stuck-off broken");
                format!("torch {} {order}", self.near(world, player, "enabled"))
            }
            29..31 => {
                let prefab = self.pick("pigman hound houndcorpse vault_torch vault pirate_boat wolfgang rock wisp");
                format!("spawn {} {prefab} {place}", self.pick("_ _ one two"))
            }
            31 => format!("vanish {any} {switch} {}", self.pick("# # take-crew nothing")),
            32 => format!("sanity {player} {}", self.random.random_range(0..220)),
            33 if switch == "on" => format!("source add {} {}", self.pick("a b"), self.pick("hound pigman,wisp rock")),
            33 => format!("source remove {}", self.pick("a b fresh_kills")),
            34 => format!("tag {any} {} {switch}", self.pick("red blue")),
            _ => format!("chat {player} {}", self.pick("hello \"\"")),
        }
    }
}

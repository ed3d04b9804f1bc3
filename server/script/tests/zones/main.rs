//! Zones, their tiles and doors, and teams, as a mod sees them.

mod doors;
mod history;
mod lives;
mod manual;
mod meetings;
mod random_play;
#[path = "../support/mod.rs"]
mod support;
mod teams;
mod tiles;
mod travel;

use coldflame_protocol::{Position, Value};
use coldflame_sim::World;
use coldflame_sim::content::{Drawing, MapObject, ModSource};

use self::support::{Game, a_mod, callbacks, content};

const SECOND: u64 = 30;

/// A tile is 2 units, so the start is at (3, 3), and the wall between the rooms at x = 13.
const YARD: [&str; 8] = [
    "############",
    "#@....#....#",
    "#.....#....#",
    "#.....#....#",
    "#.....#....#",
    "#.....#....#",
    "#..........#",
    "############",
];

const PRESETS: &str = "
[worlds.yard]
map = 'yard.tmx'
[worlds.cellar]
map = 'cellar.tmx'
label = 'The cellar'
light = 0.2
view_radius = 10
[worlds.field]
size = 400
[prefabs.crate]
components = { crate = {} }
";

const CRATE: &str = "local Crate = game.component('crate', { public = { gold = 0 }, server = { key = game.field({ type = 'entity' }) } })\n";

/// A point at these units.
fn object(id: u32, class: &str, [x, z]: [i32; 2], properties: &[(&str, Value)]) -> MapObject {
    let position = Position { x: x * Drawing::SQUARE / 2, z: z * Drawing::SQUARE / 2 };
    let properties = properties.iter().map(|(key, value)| (key.to_string(), value.clone())).collect();
    MapObject { id, class: class.into(), position, properties, ..MapObject::default() }
}

/// A mod with a yard, which has a crate at (19, 3), and a cellar.
#[derive(Clone)]
struct Design {
    toml: String,
    luau: String,
    yard: Drawing,
    cellar: Drawing,
}

impl Design {
    fn new(toml: &str, luau: &str) -> Self {
        let (mut yard, cellar) = (Drawing::sketch(&YARD), Drawing::sketch(&["######", "#....#", "#...@#", "######"]));
        yard.objects.push(object(2, "crate", [19, 3], &[("crate.gold", 3.into())]));
        Self { toml: format!("{PRESETS}{toml}"), luau: format!("{CRATE}{luau}"), yard, cellar }
    }

    fn mods(&self) -> Vec<ModSource> {
        let source = a_mod("m", "", &[("init.luau", &self.luau), ("world.toml", &self.toml)]);
        vec![source.with_asset("yard.tmx", self.yard.asset()).with_asset("cellar.tmx", self.cellar.asset())]
    }

    fn try_in(&self, preset: &str) -> Result<Game, String> {
        World::new(content(self.mods()), callbacks(), preset, 1).map(Game).map_err(|error| error.to_string())
    }

    /// Ann has joined, in the yard.
    #[track_caller]
    fn play(&self) -> Game {
        let mut game = self.try_in("yard").unwrap();
        game.run("join ann");
        game.tick(1);
        game
    }
}

impl Game {
    /// The zone and the place, to the nearest unit.
    fn place(&self, name: &str) -> String {
        let summary = self.0.summary(self.0.find(&name.into()).unwrap());
        let [x, z] = ["x", "z"].map(|axis| summary[axis].as_f64().unwrap().round());
        format!("{} {x} {z}", summary["zone"].as_str().unwrap())
    }

    fn zone_of(&self, name: &str) -> String {
        self.place(name).split([' ', ':']).next().unwrap().to_owned()
    }

    fn zone_count(&self) -> usize {
        self.0.zones().count()
    }

    /// Goes on from a save, which has to be the same world.
    fn reopen(&mut self) {
        let bytes = self.0.snapshot().encode();
        self.0 = World::load(&bytes, callbacks().with_assets(self.0.catalog().assets())).unwrap();
        assert_eq!(self.0.snapshot().encode(), bytes);
    }

    /// Ticks until it holds.
    #[track_caller]
    fn until(&mut self, seconds: u64, holds: impl Fn(&Self) -> bool) {
        for _ in 0..seconds * SECOND {
            if holds(self) {
                return;
            }
            self.tick(1);
        }
        panic!("not within {seconds} seconds");
    }
}

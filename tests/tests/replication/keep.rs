//! A small game in Luau, with maps, walls that hide, a dash and a shot.

use std::sync::Arc;

use coldflame_protocol::{Action, EntityId, Position};
use coldflame_sim::content::{ContentFile, Drawing, ModSource, Rules, Source};
use coldflame_sim::{Content, World};
use coldflame_tests::with_luau;
use rand::Rng;
use rand::rngs::StdRng;

use crate::arena::Arena;
use crate::link::Faults;

/// Both zones with a map share one drawing, at different scales.
const WORLD: &str = r#"
[worlds.keep]
map = "keep.tmx"
mechanics = []
characters = ["guard"]
line_of_sight = true

[worlds.cellar]
map = "keep.tmx"
label = "The cellar"
light = 0.2
tile_size = 1
view_radius = 16

[worlds.moor]
size = 200

[prefabs.guard]
player = true
speed = 6
components = { orders = {} }

[prefabs.rat]
speed = 5
components = { orders = {} }

[prefabs.barrel]
radius = 0.5

[prefabs.bolt]
speed = 60
body = { radius = 0.1, contact = "stop" }
components = { bolt = {} }
"#;

const SCRIPT: &str = r#"
local Orders = game.component("orders", { public = { rank = 0 }, team = { plan = 0 } })
game.command("plan", "changes an entity's plan", function(id)
	local entity = game.entity(tonumber(id))
	if entity and Orders:of(entity) then
		Orders:of(entity).plan += 1
	end
end)
local Bolt = game.component("bolt")
local AIM = { name = "at", type = "point" }

game.action("shoot", { cooldown = 0.5, launch = "bolt", arguments = { AIM } }, function(player)
	player:sound("twang")
end)
game.action("dash", { cooldown = 1, dash = { speed = 24, seconds = 0.25 }, arguments = { AIM } }, function() end)
game.action("stumble", { cooldown = 1, dash = { speed = 24, seconds = 0.25 }, launch = "bolt", arguments = { AIM } }, function()
	return "you trip"
end)
game.action("greet", { arguments = { { name = "whom", type = "entity" } } }, function() end)

Bolt:on("hit", function(bolt)
	bolt:sound("thud")
	bolt:remove()
end)
"#;

pub fn content(drawing: &Drawing, edit: impl Fn(&str) -> String) -> Arc<Source> {
    let files =
        [("mod.toml", "name = 'keep'\napi = 1\nversion = '1'"), ("world.toml", &edit(WORLD)), ("init.luau", SCRIPT)];
    let keep = ModSource::new("keep", files.map(|(path, text)| ContentFile::new(path, text)).into());
    let mods = vec![keep.with_asset("keep.tmx", drawing.asset())];
    Content::with_mods(&Rules::default(), Content::built_in_files(), mods).unwrap()
}

pub fn world(drawing: &Drawing) -> World {
    World::new(content(drawing, str::to_owned), with_luau(), "keep", 1).unwrap()
}

/// Walls, water and mud at random, with a start near the top left corner.
pub fn ruins(width: usize, height: usize, random: &mut StdRng) -> Drawing {
    let mut square = |_| b"###~,,"[..].get(random.random_range(0..50)).map_or('.', |byte| char::from(*byte));
    let mut rows = Vec::from_iter((0..height).map(|_| String::from_iter((0..width).map(&mut square))));
    rows[10].replace_range(10..11, "@");
    Drawing::sketch(&rows)
}

pub fn aimed(name: &str, at: Position) -> Action {
    Action::Do { name: name.into(), target: None, arguments: vec![at.into()] }
}

impl Arena {
    /// Has each join with today's client, on a perfect link, and stand at those coordinates.
    pub fn in_the_keep(drawing: &Drawing, players: &[(&str, &str)]) -> Self {
        let mut arena = Self::new(world(drawing));
        for (name, place) in players {
            arena.join_offering(name, "", Faults::default(), coldflame_protocol::message::Features::ALL);
            arena.command(&format!("teleport {name} {place}"));
        }
        arena.catch_up();
        arena
    }

    /// Runs a tick in which these lines have to succeed.
    #[track_caller]
    pub fn order(&mut self, lines: &[&str]) {
        lines.iter().for_each(|line| self.command(line));
        self.tick();
        assert!(
            self.outcomes.iter().all(|done| done.as_ref().is_ok_and(|done| done.refusal.is_none())),
            "{:?}",
            self.outcomes
        );
    }

    pub fn id(&self, name: &str) -> EntityId {
        self.world().find(&name.into()).unwrap().id()
    }

    /// Whether that client's replica has the entity of that name.
    pub fn has(&self, index: usize, name: &str) -> bool {
        self.clients[index].replica.entity(self.id(name)).is_some()
    }
}

//! Maps for tests and benchmarks.

use coldflame_protocol::Fields;
use coldflame_protocol::tiles::Tile;
use coldflame_sim::content::{ContentFile, Drawing, IdRange, Layer, ModSource, Rules};
use coldflame_sim::{Content, World};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::with_luau;

const PREFABS: &str = "
[prefabs.archer]
player = true
speed = 6

[prefabs.arrow]
speed = 60
body = { radius = 0.1, contact = 'stop' }
components = { arrow = {} }
";

const SCRIPT: &str = "
game.action('shoot', { launch = 'arrow', arguments = { { name = 'at', type = 'point' } } }, function() end)
game.component('arrow'):on('hit', function(arrow) arrow:remove() end)
";

/// A world on that map, with these further keys in its preset, whose players can `shoot` at a point.
pub fn map_world(drawing: &Drawing, keys: &str) -> World {
    let content =
        format!("[worlds.field]\nmap = 'field.tmx'\nmechanics = []\ncharacters = ['archer']\n{keys}\n{PREFABS}");
    let files =
        [("mod.toml", "name = 'field'\napi = 1\nversion = '1'"), ("world.toml", &content), ("init.luau", SCRIPT)];
    let field = ModSource::new("field", files.map(|(path, text)| ContentFile::new(path, text)).into());
    let mods = vec![field.with_asset("field.tmx", drawing.asset())];
    let source = Content::with_mods(&Rules::default(), Content::built_in_files(), mods).unwrap();
    World::new(source, with_luau(), "field", 1).unwrap()
}

/// Four layers of tiles that are scattered at random, which packs worse than anything drawn: ground of 16 kinds, a fifth
/// of it with one of 32 decorations, a tenth with a wall, and a tenth with one of 8 things overhead.
pub fn busy_map(side: usize) -> Drawing {
    let (mut drawing, mut random) = (Drawing::sketch(&vec![".".repeat(side); side]), StdRng::seed_from_u64(1));
    let layers =
        [("Ground", 1.0, 10..26), ("Decoration", 0.2, 100..132), ("Walls", 0.1, 2..3), ("Overhead", 0.1, 400..408)];
    drawing.ids = vec![IdRange { first: 1, end: 500 }];
    drawing.layers.clear();
    for (name, share, ids) in layers {
        let tile = |_| if random.random_bool(share) { Tile(random.random_range(ids.clone())) } else { Tile::NONE };
        drawing.layers.push(Layer::new(name, Fields::new(), &Vec::from_iter((0..side * side).map(tile))));
    }
    drawing
}

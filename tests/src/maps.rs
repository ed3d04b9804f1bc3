//! Maps for tests and benchmarks.

use coldflame_protocol::Fields;
use coldflame_protocol::tiles::Tile;
use coldflame_sim::content::{Drawing, IdRange, Layer};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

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

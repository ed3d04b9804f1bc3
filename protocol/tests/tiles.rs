//! Grids and their chunks.

use std::sync::Arc;

use coldflame_protocol::Position;
use coldflame_protocol::tiles::{ChunkId, Footing, Grid, Square, Tile, Tiles};

fn grid() -> Grid {
    Grid { origin: Position::from_units(-20, 0), tile_size: 2000.try_into().unwrap(), width: 20, height: 17 }
}

#[test]
fn a_square_includes_its_top_and_left_sides_and_all_beyond_the_grid_is_wall() {
    let tiles = Tiles::blank(grid());
    let is_solid = |x, z| tiles.footing_at(Position { x, z }).solid;
    assert!(!is_solid(-20_000, 0) && !is_solid(19_999, 33_999));
    assert!(is_solid(-20_001, 0) && is_solid(0, -1) && is_solid(20_000, 0) && is_solid(0, 34_000));
    assert_eq!(grid().centre(Square { column: 10, row: 1 }), Position::from_units(1, 3));
}

#[test]
fn a_copy_shares_what_it_has_not_changed_and_equals_its_base_once_changed_back() {
    let (base, square) = (Tiles::blank(grid()), Square { column: 17, row: 16 });
    let mut copy = base.clone();
    copy.set_tile(2, square, Tile(7));
    copy.set_footing(square, Footing::WALL);
    assert_eq!((copy.tile(2, square), copy.footing(square)), (Tile(7), Footing::WALL));
    assert_eq!((base.tile(2, square), base.footing(square)), (Tile::NONE, Footing::OPEN));
    assert!(Arc::ptr_eq(copy.chunk(ChunkId::default()).unwrap(), base.chunk(ChunkId::default()).unwrap()));
    copy.set_tile(2, square, Tile::NONE);
    copy.set_footing(square, Footing::OPEN);
    assert_eq!(copy, base);
}

//! Tiles on the wire, held to their exact bytes.

mod support;

use coldflame_protocol::component::Zone;
use coldflame_protocol::frame::{FrameBuilder, Record};
use coldflame_protocol::tiles::{CHUNK_SQUARES, Chunk, ChunkId, Footing, Grid, Square, SquareEdit, Tile, Tiles};
use coldflame_protocol::{Checksum, Components, Divergence, FrameQueue, Replica};
use proptest::prelude::*;
use serde_json::{Value, json};
use support::{bytes, cases, fixture, list, number, position, text};

fn footing(number: u32) -> Footing {
    Footing { speed: number as u8, solid: number & 256 != 0, opaque: number & 512 != 0 }
}

fn chunk(layers: &[Vec<u32>], footings: &[u32]) -> Chunk {
    let mut chunk = Chunk::default();
    for (layer, tiles) in layers.iter().enumerate() {
        chunk.set_layer(layer, std::array::from_fn(|index| Tile(tiles[index])));
    }
    *chunk.footings_mut() = std::array::from_fn(|index| footing(footings[index]));
    chunk
}

fn any_chunk() -> impl Strategy<Value = Chunk> {
    let plane = |values: BoxedStrategy<u32>| {
        let picks = prop::collection::vec(any::<prop::sample::Index>(), CHUNK_SQUARES);
        let palette = prop_oneof![prop::collection::vec(values.clone(), 1..4), prop::collection::vec(values, 1..2000)];
        (palette, picks).prop_map(|(palette, picks)| Vec::from_iter(picks.iter().map(|pick| *pick.get(&palette))))
    };
    let tiles = prop_oneof![Just(0), 0..300u32, any::<u32>(), Just(u32::MAX)].boxed();
    (prop::collection::vec(plane(tiles), 0..4), plane((0..1024u32).boxed()))
        .prop_map(|(layers, footings)| chunk(&layers, &footings))
}

fn apply(queue: &mut FrameQueue, replica: &mut Replica, case: &Value) -> Result<(), Divergence> {
    queue.receive_stream(&bytes(&case["stream"])).unwrap();
    replica.apply(&queue.pop().unwrap(), &mut Vec::new())
}

#[test]
fn chunks_have_their_exact_bytes_and_hashes() {
    let plane = |json: &Value| Vec::from_iter(list(json).iter().map(number::<u32>));
    for case in cases(&fixture("tiles"), "chunks") {
        let chunk = chunk(&Vec::from_iter(list(&case["layers"]).iter().map(plane)), &plane(&case["footings"]));
        let id = ChunkId { column: number(&case["column"]), row: number(&case["row"]) };
        assert_eq!(hex::encode(chunk.pack()), case["hex"], "{}", case["name"]);
        assert_eq!(Checksum::of_chunk(id, &chunk).0, case["hash"], "{}", case["name"]);
        assert_eq!(Chunk::unpack(&bytes(&case["hex"])), Ok(chunk));
    }
    for case in cases(&fixture("tiles"), "invalid") {
        assert!(Chunk::unpack(&bytes(&case["hex"])).is_err(), "{case}");
    }
}

#[test]
fn zones_have_their_exact_bytes() {
    for case in cases(&fixture("tiles"), "zones") {
        let (json, mut components) = (&case["zone"], Components::default());
        let grid = json["grid"].is_object().then(|| Grid {
            origin: position(&json["grid"]["origin"]),
            tile_size: number::<u32>(&json["grid"]["tile_size"]).try_into().unwrap(),
            width: number(&json["grid"]["width"]),
            height: number(&json["grid"]["height"]),
        });
        let light = json["light"].is_number().then(|| number(&json["light"]));
        let sheet = json["sheet"].as_str().map(|id| id.parse().unwrap());
        let zone = Zone { name: text(&json["name"]), label: text(&json["label"]), light, grid, sheet };
        components.push(zone);
        assert_eq!(hex::encode(components.as_bytes()), case["hex"]);
        assert_eq!(components.get(), Some(zone));
    }
}

#[test]
fn a_replica_follows_chunks_and_squares_and_notices_when_it_has_not() {
    let fixture = fixture("tiles");
    for diverging in cases(&fixture, "diverging") {
        let (mut queue, mut replica) = Default::default();
        for step in cases(&fixture, "stream") {
            apply(&mut queue, &mut replica, step).unwrap();
            let held = replica.chunks().map(|(id, chunk)| json!([id.column, id.row, Checksum::of_chunk(id, chunk).0]));
            assert_eq!(Value::from_iter(held), step["chunks"], "{}", step["name"]);
        }
        assert!(apply(&mut queue, &mut replica, diverging).is_err(), "{diverging}");
    }
}

#[test]
fn the_frame_of_one_changed_tile_takes_16_bytes() {
    let square = Square { column: 65_534, row: 65_534 };
    let edit = SquareEdit { square, layer: 255, tile: Tile(u32::MAX), footing: Footing::WALL };
    let (mut builder, mut frame) = (FrameBuilder::default(), Vec::new());
    builder.push(&Record::Square(edit));
    assert_eq!(builder.len(), SquareEdit::BYTES);
    builder.finish(7, 233, &mut frame);
    assert_eq!(frame.len(), 16);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn any_chunk_is_unpacked_as_it_was_packed(chunk in any_chunk()) {
        prop_assert_eq!(Chunk::unpack(&chunk.pack()), Ok(chunk));
    }

    #[test]
    fn any_bytes_are_a_chunk_or_an_error(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        if let Ok(chunk) = Chunk::unpack(&bytes) {
            prop_assert_eq!(Chunk::unpack(&chunk.pack()), Ok(chunk));
        }
    }

    #[test]
    fn edits_turn_one_chunk_into_another(before in any_chunk(), after in any_chunk()) {
        let (id, tile_size) = (ChunkId { column: 1, row: 2 }, 1.try_into().unwrap());
        let mut tiles = Tiles::unknown(Grid { origin: Default::default(), tile_size, width: 48, height: 48 });
        tiles.set_chunk(id, Some(before.clone().into()));
        for SquareEdit { square, layer, tile, footing } in SquareEdit::between(id, &before, &after) {
            tiles.set_tile(layer.into(), square, tile);
            tiles.set_footing(square, footing);
        }
        prop_assert_eq!(&**tiles.chunk(id).unwrap(), &after);
    }
}

//! What tiles cost on the wire, and going from zone to zone.

use coldflame_protocol::frame::{Record, records};
use coldflame_protocol::message::Features;
use coldflame_protocol::tiles::Tile;
use coldflame_protocol::{Action, Change, Heading, Position};
use coldflame_sim::content::Drawing;
use coldflame_sim::{Command, ZoneId};
use coldflame_tests::busy_map;

use crate::arena::Arena;
use crate::keep;
use crate::link::Faults;

fn has_all_within(arena: &Arena, index: usize, units: i32) -> bool {
    let replica = &arena.clients[index].replica;
    let (tiles, centre) = (replica.tiles().unwrap(), replica.position(replica.player().unwrap()));
    let rim =
        (0..=255).map(|heading| Heading(heading).step(units as u32 * 1000)).map(|(x, z)| centre.offset(x, z, u32::MAX));
    rim.filter_map(|at| tiles.grid().locate(tiles.grid().square_at(at))).all(|(id, _)| tiles.chunk(id).is_some())
}

#[test]
fn a_first_view_of_a_busy_map_takes_under_10_kb_and_a_changed_tile_16_bytes() {
    for place in ["128 128", "144 144", "130 141"] {
        let mut arena = Arena::in_the_keep(&busy_map(128), &[("ann", place)]);
        let chunks = records(&arena.clients[0].received[0]).flatten().map(|record| match record {
            Record::Chunk { packed, .. } => packed.len() + 5,
            _ => 0,
        });
        let bytes: usize = chunks.sum();
        println!("{bytes} bytes of tiles at {place}");
        assert!(bytes <= 10_000 && arena.clients[0].received.len() == 1 && has_all_within(&arena, 0, 64));

        arena.order(&["tile Walls 120 120 wall"]);
        let replica = &arena.clients[0].replica;
        let square = replica.tiles().unwrap().grid().square_at(Position::from_units(120, 120));
        assert_eq!(arena.clients[0].changes, [Change::Square(square)]);
        assert!(arena.clients[0].received.last().unwrap().len() + 3 <= 16);
        assert!(replica.tiles().unwrap().footing(square).solid);
    }
}

#[test]
fn a_thin_link_gets_the_nearest_chunks_first_and_the_rest_in_time() {
    let mut arena = Arena::new(keep::world(&busy_map(128)));
    arena.config.bytes_per_client = 3000;
    arena.join("ann", "", Faults::default());
    arena.command("teleport ann 128 128");
    arena.catch_up();
    assert!(has_all_within(&arena, 0, 12) && arena.clients[0].replica.chunks().count() <= 5);
    arena.run(300);
    assert!(has_all_within(&arena, 0, 64));
}

#[test]
fn chunks_come_ahead_of_a_walker_and_go_behind_it() {
    let mut arena = Arena::in_the_keep(&Drawing::sketch(&[".".repeat(400)]), &[("ann", "1 1")]);
    arena.act(0, Action::Walk(Heading(0)));
    for _ in 0..900 {
        arena.tick();
        assert!(has_all_within(&arena, 0, 64));
    }
    assert_eq!(Vec::from_iter(arena.clients[0].replica.chunks().map(|(id, _)| id.column)), [2, 3, 4, 5, 6, 7]);
}

#[test]
fn an_edited_map_shows_at_once_and_only_another_size_takes_a_fresh_view() {
    let mut arena = Arena::in_the_keep(&Drawing::sketch(&["@..."]), &[("ann", "1 1")]);
    for (row, epoch) in [("@..#", 1), ("@..#..", 2)] {
        arena.prepare(Command::Reload { content: keep::content(&Drawing::sketch(&[row]), str::to_owned) });
        arena.catch_up();
        let (replica, tiles) = (&arena.clients[0].replica, arena.world().tiles(ZoneId::MAIN).unwrap());
        assert_eq!((replica.tiles(), replica.epoch()), (Some(tiles), epoch));
        assert_eq!(tiles.tile(1, tiles.grid().square_at(Position::from_units(7, 1))), Tile(2));
    }
}

#[test]
fn another_zone_is_a_fresh_view_and_a_stop_that_was_sent_meanwhile_counts() {
    let mut arena = Arena::new(keep::world(&Drawing::sketch(&[".".repeat(60)])));
    arena.join_offering("ann", "", Faults { delay_ticks: 3, ..Faults::default() }, Features::ALL);
    arena.order(&["zone create cellar cellar"]);
    arena.catch_up();
    arena.act(0, Action::Walk(Heading(0)));
    arena.run(10);
    let stop = arena.act(0, Action::Stop);
    arena.command("teleport ann 2 0.5 cellar");
    assert_eq!(arena.answer(0, stop), Ok(None));
    let replica = &arena.clients[0].replica;
    let zone = replica.zone();
    assert_eq!((zone.name, zone.label, zone.light, replica.epoch()), ("cellar", "The cellar", Some(20), 2));
    assert!(zone.sheet.is_some_and(|sheet| arena.world().catalog().assets().served(sheet).is_some()));
    assert_eq!(arena.world().entity(arena.id("ann")).unwrap().heading(), None);
}

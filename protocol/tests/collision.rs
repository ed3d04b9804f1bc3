//! Collision with tiles and circles, and prediction. `WRITE_FIXTURES=1` renews the steps that other clients are held to.

mod support;

use std::num::NonZeroU32;

use coldflame_protocol::collision::{Impact, Step, Surroundings, can_reach, can_see, fits, sweep, sweep_circle};
use coldflame_protocol::prediction::{Intent, Walker};
use coldflame_protocol::schema::DashSchema;
use coldflame_protocol::tiles::{Footing, Grid, Square, Tiles};
use coldflame_protocol::{Heading, Obstacle, Position};
use proptest::prelude::*;
use serde_json::{Value, json};

/// `#` is a wall, `=` is solid but can be seen through, and `~` halves a walker's speed.
fn map(tile_size: u32, rows: &[&str]) -> Tiles {
    let (origin, tile_size) = (Position::default(), NonZeroU32::new(tile_size).unwrap());
    let mut tiles = Tiles::blank(Grid { origin, tile_size, width: rows[0].len() as u16, height: rows.len() as u16 });
    for (row, text) in (0..).zip(rows) {
        for (column, mark) in (0..).zip(text.chars()) {
            let footing = match mark {
                '#' => Footing::WALL,
                '=' => Footing { solid: true, ..Footing::OPEN },
                '~' => Footing { speed: 50, ..Footing::OPEN },
                _ => Footing::OPEN,
            };
            tiles.set_footing(Square { column, row }, footing);
        }
    }
    tiles
}

const HOUSE: [&str; 7] = ["....#...", "....#.#.", "....#...", "........", "....#...", "~~..=..#", "~~..#.#."];

fn at(x: i32, z: i32) -> Position {
    Position { x, z }
}

fn walk(tiles: &Tiles, from: Position, heading: u8, speed: u16, ticks: usize) -> Position {
    let around = Surroundings { edge: 1_000_000, tiles: Some(tiles), obstacles: &[] };
    (0..ticks).fold(from, |position, _| around.walk(position, Heading(heading), speed, 500))
}

#[test]
fn a_walker_slides_along_a_wall_at_its_full_share() {
    let tiles = map(2000, &["####################", "...................."]);
    let (east, _) = Heading(224).step(233);
    assert_eq!(walk(&tiles, at(1000, 2500), 224, 233, 90), at(1000 + 90 * east as i32, 2500));
}

#[test]
fn a_walker_gets_through_a_door_without_lining_up() {
    for size in [500, 1000, 2000] {
        let (tiles, size) = (map(size, &HOUSE), size as i32);
        for (z, heading, speed) in [(3 * size, 0, 200), (4 * size + 100, 0, 200), (3 * size - 100, 254, 33)] {
            let end = walk(&tiles, at(3 * size, z), heading, speed, 4 * size as usize / usize::from(speed));
            assert!(end.x > 5 * size, "tiles of {size}, from {z}: {end:?}");
        }
        // Sliding along the wall, it is not carried past the door at any speed.
        for speed in [200, 777, 8000] {
            assert!(walk(&tiles, at(7 * size / 2, size / 2), 32, speed, 100).x > 5 * size, "{size}, {speed}");
        }
    }
    assert_eq!(walk(&map(2000, &HOUSE), at(5000, 3000), 0, 200, 60), at(7500, 3000));
}

#[test]
fn the_ground_slows_a_walker() {
    assert_eq!(walk(&map(2000, &HOUSE), at(1000, 11_000), 0, 200, 10), at(2000, 11_000));
}

#[test]
fn one_put_down_partly_in_a_wall_cannot_go_on_through_it() {
    let tiles = map(2000, &HOUSE);
    assert_eq!(walk(&tiles, at(7900, 3000), 0, 8000, 5), at(7999, 3000));
    assert_eq!(walk(&tiles, at(7900, 3000), 128, 200, 5), at(6900, 3000));
}

#[test]
fn sight_and_reach_stop_at_their_own_tiles() {
    let tiles = map(2000, &HOUSE);
    let both = |one, other| (can_see(&tiles, one, other), can_reach(&tiles, one, other));
    assert_eq!(both(at(7000, 3000), at(11_000, 3000)), (false, false));
    assert_eq!(both(at(7000, 7000), at(11_000, 7000)), (true, true));
    assert_eq!(both(at(7000, 11_000), at(11_000, 11_000)), (true, false));
    assert_eq!(both(at(7000, 3000), at(9000, 3000)), (true, true), "something that stands on a wall");
    assert_eq!(both(at(13_000, 11_000), at(15_000, 13_000)), (false, false), "two walls that share a corner");
}

fn is_solid(footing: Footing) -> bool {
    footing.solid
}

proptest! {
    /// The tiles are tiny, so that many lines pass exactly through corners.
    #[test]
    fn sight_takes_the_squares_that_a_sweep_does(size in 1..6_i32, x in -2..42, z in -2..37) {
        let (tiles, one) = (map(size as u32, &HOUSE), at(x * size / 5, z * size / 5));
        let grid = tiles.grid();
        for other in (-2..8 * size + 2).flat_map(|x| (-2..7 * size + 2).map(move |z| at(x, z))) {
            let (from, to) = (one.min(other), one.max(other));
            let impact = sweep(&tiles, from, Step::between(from, to), 0, |footing| footing.opaque);
            let wall = impact.map(|Impact { at, normal, .. }| grid.square_at(at).offset(-normal.x, -normal.z));
            let is_clear = wall.is_none_or(|wall| wall == grid.square_at(to));
            prop_assert_eq!(can_see(&tiles, one, other), is_clear, "{:?} to {:?}", one, other);
        }
    }

    /// The wall is one tile thick, and its tiles share only corners.
    #[test]
    fn nothing_passes_a_wall(
        size in 250..4000_u32,
        radius in 0..=500_u16,
        moves in prop::collection::vec((any::<u8>(), 1..=8000_u16, any::<bool>()), 1..60),
    ) {
        let tiles = map(size, &[".....#", "....#.", "...#..", "..#...", ".#....", "#....."]);
        let obstacles = [Obstacle { position: tiles.grid().centre(Square { column: 2, row: 2 }), radius: 400 }];
        let around = Surroundings { edge: 1_000_000, tiles: Some(&tiles), obstacles: &obstacles };
        let mut position = tiles.grid().centre(Square::default());
        for (heading, speed, flies) in moves {
            let step = Step::along(Heading(heading), speed);
            position = match flies {
                true => sweep(&tiles, position, step, radius, is_solid).map_or(position + step, |impact| impact.at),
                false => around.walk(position, Heading(heading), speed, radius),
            };
            let Square { column, row } = tiles.grid().square_at(position);
            prop_assert!(column + row < 5 && fits(&tiles, position, radius), "{position:?}");
        }
    }

    #[test]
    fn a_sweep_stops_just_outside_any_circle_on_its_way(
        (x, z) in (-8000..=8000, -8000..=8000),
        centre in (-9000..9000, -9000..9000),
        clearance in 10..3000_u32,
    ) {
        let (from, step, centre) = (at(0, 0), Step { x, z }, at(centre.0, centre.1));
        prop_assume!(!from.is_nearer_than(clearance, centre));
        let time = sweep_circle(from, step, centre, clearance);
        let end = time.unwrap_or(Impact::END);
        prop_assert!((0..=end).step_by(16).all(|time| !(from + step.until(time)).is_nearer_than(clearance - 2, centre)));
        prop_assert!(time.is_none() || (from + step.until(end)).is_within(clearance + 2, centre));
    }

    #[test]
    fn aim_is_true_to_a_thousandth(x in -2_000_000_000..2_000_000_000, z in -3..1_000_000_000, length in 0..=8000_u32) {
        let (step, scale) = (Step { x, z }.with_length(length), f64::from(length) / f64::from(x).hypot(z.into()));
        prop_assert!((f64::from(step.x) - f64::from(x) * scale).hypot(f64::from(step.z) - f64::from(z) * scale) < 1.0);
    }
}

/// A fixed series of numbers, each below the bound that is asked for.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: i32) -> i32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as i32 % bound
    }

    fn place(&mut self, size: i32) -> Position {
        at(self.below(8 * size), self.below(7 * size))
    }
}

fn pair(Position { x, z }: Position) -> Value {
    json!([x, z])
}

fn run(dice: &mut Dice, size: i32, speed: u16, radius: u16) -> Value {
    let tiles = map(size as u32, &HOUSE);
    let obstacles = [300, 900].map(|radius| Obstacle { position: dice.place(size), radius });
    let around = Surroundings { edge: 1_000_000, tiles: Some(&tiles), obstacles: &obstacles };
    let mut walker = Walker { position: at(5 * size / 2, 5 * size / 2), speed, ..Walker::default() };
    walker.body.radius = radius;
    let (from, mut legs) = (pair(walker.position), Vec::new());
    for leg in 0..14 {
        let (heading, aim, dash) = (dice.below(256) as u8, dice.place(size), DashSchema { speed: 800, ticks: 4 });
        let dashes = leg % 5 == 4;
        walker.obey(if dashes { Intent::Dash(dash, Some(aim)) } else { Intent::Steer(Some(Heading(heading))) });
        (0..20).for_each(|_| walker.step(&around));
        legs.push(match dashes {
            true => json!({ "dash": dash, "at": pair(aim), "end": pair(walker.position) }),
            false => json!({ "heading": heading, "end": pair(walker.position) }),
        });
    }
    let obstacles =
        obstacles.map(|Obstacle { position, radius }| json!({ "x": position.x, "z": position.z, "radius": radius }));
    json!({ "tile_size": size, "speed": speed, "radius": radius, "obstacles": obstacles, "from": from, "legs": legs })
}

#[test]
fn the_fixture_has_these_steps() {
    let (mut dice, tiles) = (Dice(1), map(2000, &HOUSE));
    let kinds = [(2000, 200, 500), (2000, 433, 500), (2000, 8000, 500), (1000, 233, 500), (700, 200, 500)];
    let kinds = kinds.into_iter().chain([(2000, 300, 20), (2000, 1200, 1200), (2000, 700, 250)]);
    let runs = Vec::from_iter(kinds.map(|(size, speed, radius)| run(&mut dice, size, speed, radius)));
    let lines = Vec::from_iter((0..40).map(|_| {
        let (from, to, centre) = (dice.place(2000), dice.place(2000), dice.place(2000));
        let (step, radius, length) = (Step::between(from, to), dice.below(3) as u16 * 100, dice.below(8000) as u32);
        json!({
            "from": pair(from), "to": pair(to), "radius": radius, "length": length, "centre": pair(centre),
            "aimed": step.with_length(length),
            "impact": sweep(&tiles, from, step, radius, is_solid).map(|impact| json!([pair(impact.at), impact.time])),
            "circle_time": sweep_circle(from, step, centre, 3000),
            "can_see": can_see(&tiles, from, to), "can_reach": can_reach(&tiles, from, to),
        })
    }));
    let about = "The map's corner is (0, 0): # is a wall, = is solid but clear, ~ has speed 50. A leg is an action and \
        then 20 ticks. Lines are on tiles of 2000, and their circle has a clearance of 3000.";
    if std::env::var_os("WRITE_FIXTURES").is_some() {
        let list = |all: &[Value]| Vec::from_iter(all.iter().map(|each| format!("    {each}"))).join(",\n");
        let (about, map, runs, lines) = (json!(about), json!(HOUSE), list(&runs), list(&lines));
        let text = format!(
            "{{\n  \"about\": {about},\n  \"map\": {map},\n  \"runs\": [\n{runs}\n  ],\n  \"lines\": [\n{lines}\n  ]\n}}\n"
        );
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/collision.json"), text).unwrap();
    }
    assert_eq!(support::fixture("collision"), json!({ "about": about, "map": HOUSE, "runs": runs, "lines": lines }));
}

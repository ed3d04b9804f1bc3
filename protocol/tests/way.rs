//! Ways round obstacles, checked by walking them.

use coldflame_protocol::way::{Ground, has_way};
use coldflame_protocol::{Heading, Obstacle, Position, Way, crosses_wall, walk};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const EDGE: u32 = 512_000;

fn at(x: i32, z: i32) -> Position {
    Position::from_units(x, z)
}

fn wall(places: impl IntoIterator<Item = (i32, i32)>) -> Vec<Obstacle> {
    places.into_iter().map(|(x, z)| Obstacle { position: at(x, z), radius: 500 }).collect()
}

/// The sides of a square about the origin.
fn pen(half: i32) -> impl Iterator<Item = (i32, i32)> {
    (-half..=half).flat_map(move |along| [(along, half), (along, -half), (half, along), (-half, along)])
}

fn find(from: Position, goal: Position, edge: u32, obstacles: impl IntoIterator<Item = Obstacle>) -> Way {
    let obstacles = Vec::from_iter(obstacles);
    Way::find(from, goal, &Ground { edge, tiles: None, radius: 500, obstacles: &|_, _| obstacles[..].into() })
}

/// Where a player ends up who heads for each corner in turn.
fn follow(mut here: Position, way: &Way, edge: u32, obstacles: &[Obstacle]) -> Position {
    for corner in &way.corners {
        for _ in 0..600 {
            if !here.is_within(150, *corner) {
                here = walk(here, Heading::towards(here, *corner), 200, edge, obstacles);
            }
        }
    }
    here
}

#[test]
fn open_ground_is_crossed_in_one_line() {
    let goal = Position { x: 12_345, z: -6789 };
    assert_eq!(find(at(0, 0), goal, EDGE, []).corners, [goal]);
}

#[test]
fn a_wall_forty_units_long_is_passed_at_its_nearer_end() {
    let obstacles = wall((-19..=21).map(|z| (0, z)));
    let way = find(at(-1, 0), at(2, 0), EDGE, obstacles.clone());
    assert!(way.corners.len() <= 4 && way.corners[0].z < -19_000, "{way:?}");
    assert!(follow(at(-1, 0), &way, EDGE, &obstacles).is_within(150, at(2, 0)));
    assert_eq!(find(at(-1, 0), at(2, 0), EDGE, obstacles.into_iter().rev()), way);
}

#[test]
fn a_wall_that_meets_the_worlds_edge_is_passed_at_its_other_end() {
    let obstacles = wall((0..=10).map(|z| (0, z)));
    let way = find(at(-2, 9), at(2, 9), 10_000, obstacles.clone());
    assert!(follow(at(-2, 9), &way, 10_000, &obstacles).is_within(150, at(2, 9)), "{way:?}");
}

#[test]
fn a_pen_is_entered_by_its_gate_and_without_one_the_way_ends_outside() {
    let gated = wall(pen(4).filter(|place| ![(4, 0), (4, 1)].contains(place)));
    let way = find(at(-9, 0), at(-2, 0), EDGE, gated.clone());
    assert!(follow(at(-9, 0), &way, EDGE, &gated).is_within(150, at(-2, 0)));

    let way = find(at(-9, 0), at(-2, 0), EDGE, wall(pen(4)));
    assert_eq!((way.corners, way.steps), (vec![Position { x: -5000, z: -500 }], Way::STEPS_MAX));
    assert_eq!(find(at(-5, 0), at(-2, 0), EDGE, wall(pen(4))).corners, []);
}

#[test]
fn the_way_to_a_far_goal_ends_at_the_range_and_that_to_an_obstacle_at_its_rim() {
    assert_eq!(find(at(0, 0), at(400, 0), EDGE, []).corners, [at(32, 0)]);
    let way = find(at(0, 0), at(9, 0), EDGE, [Obstacle { position: at(9, 0), radius: 3000 }]);
    assert!(way.steps < 20 && way.corners == [at(5, 0)], "{way:?}");
}

#[test]
fn only_obstacles_with_no_room_between_them_are_a_wall() {
    let is_wall = |places: &[(i32, i32)], z| crosses_wall(at(-1, z), at(1, z), &wall(places.iter().copied()));
    assert!(is_wall(&[(0, 0), (0, 1)], 0) && is_wall(&[(0, 0), (0, 1)], 1));
    assert!(!is_wall(&[(0, 0)], 0) && !is_wall(&[(0, 0), (0, 2)], 1) && !is_wall(&[(0, 0), (0, 1)], 2));
    assert!(!crosses_wall(at(-3, 0), at(-1, 0), &wall([(0, 0), (0, 1)])));
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_way_through_scattered_rocks_can_be_walked(
        rocks in prop::collection::vec((-7000..7000, -9000..9000, 100u16..1500), 0..50),
    ) {
        let obstacles = Vec::from_iter(rocks.into_iter().map(|(x, z, radius)| Obstacle { position: Position { x, z }, radius }));
        let way = find(at(-10, 0), at(10, 0), EDGE, obstacles.clone());
        prop_assert!(follow(at(-10, 0), &way, EDGE, &obstacles).is_within(150, at(10, 0)), "{way:?}");
    }

    #[test]
    fn no_numbers_make_it_panic(places: [(i32, i32); 4], radius: u16, edge: u32) {
        let [from, goal, one, other] = places.map(|(x, z)| Position { x, z });
        let obstacles = [one, other, from.offset(radius.into(), 600, u32::MAX)].map(|position| Obstacle { position, radius });
        crosses_wall(from, goal, &obstacles);
        has_way(from, goal, 300, &Ground { edge, tiles: None, radius, obstacles: &|_, _| obstacles[..].into() });
        prop_assert!(find(from, goal, edge, obstacles).steps <= Way::STEPS_MAX);
    }
}

//! Motion, held to exact positions.

mod support;

use coldflame_protocol::{Heading, Motion, Obstacle, walk};
use support::{cases, fixture, heading, list, number, placement, position};

#[test]
fn steps_are_exact() {
    for case in cases(&fixture("motion"), "steps") {
        let step = Heading(number(&case["heading"])).step(number(&case["speed"]));
        assert_eq!(step, (number(&case["step"][0]), number(&case["step"][1])), "{case}");
    }
}

#[test]
fn headings_point_at_their_targets() {
    for case in cases(&fixture("motion"), "towards") {
        let towards = Heading::towards(position(&case["from"]), position(&case["to"]));
        assert_eq!(Some(towards), heading(&case["heading"]), "{case}");
    }
}

#[test]
fn straight_walks_and_turns_are_exact() {
    let fixture = fixture("motion");
    for case in cases(&fixture, "positions").iter().chain(cases(&fixture, "turns")) {
        let mut motion = Motion::new(placement(&case["placement"]), number(&case["start_tick"]), number(&case["edge"]));
        if let Some(tick) = case.get("turn_tick") {
            motion = motion.turned(heading(&case["heading"]), number(tick));
        }
        assert_eq!(motion.at(number(&case["tick"])).position, position(&case["position"]), "{case}");
    }
}

#[test]
fn walks_among_obstacles_are_exact() {
    for case in cases(&fixture("motion"), "walks") {
        let obstacle = |json| Obstacle { position: position(json), radius: number(&json["radius"]) };
        let obstacles: Vec<_> = list(&case["obstacles"]).iter().map(obstacle).collect();
        let mut at = position(&case["from"]);
        for expected in cases(case, "path") {
            at = walk(at, Heading(number(&case["heading"])), number(&case["speed"]), number(&case["edge"]), &obstacles);
            assert_eq!(at, position(expected), "{}", case["about"]);
        }
    }
}

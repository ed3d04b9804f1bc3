//! The Rust client predicts exactly the server's steps.

use std::collections::BTreeMap;

use coldflame_protocol::message::Features;
use coldflame_protocol::{Action, Heading, Position};
use coldflame_sim::content::Drawing;
use coldflame_stub::Prediction;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::arena::Arena;
use crate::keep;
use crate::link::Faults;

/// Each way.
const DELAY_TICKS: u64 = 3;

struct Player {
    arena: Arena,
    prediction: Prediction,
}

impl Player {
    fn on(drawing: &Drawing, lines: &[&str]) -> Self {
        let mut arena = Arena::new(keep::world(drawing));
        arena.join_offering("ann", "", Faults { delay_ticks: DELAY_TICKS, ..Faults::default() }, Features::ALL);
        arena.order(lines);
        arena.catch_up();
        let mut prediction = Prediction::default();
        prediction.follow(&arena.clients[0].replica, &arena.clients[0].changes);
        Self { arena, prediction }
    }

    /// The tick that applies what is sent now.
    fn due(&self) -> u64 {
        self.arena.world().tick() + DELAY_TICKS
    }

    fn act(&mut self, action: &Action) {
        let number = self.arena.act(0, action.clone());
        self.prediction.sent(&self.arena.clients[0].replica, number, action, self.due());
    }

    fn tick(&mut self) {
        self.arena.tick();
        self.prediction.follow(&self.arena.clients[0].replica, &self.arena.clients[0].changes);
    }

    fn is_ready(&self, action: &str) -> bool {
        self.prediction.ready_tick(&self.arena.clients[0].replica, action) <= self.due()
    }

    fn drawn(&self) -> [f64; 2] {
        let replica = &self.arena.clients[0].replica;
        self.prediction.own_position(replica, replica.tick() as f64, self.due() as f64).unwrap()
    }
}

#[test]
fn walks_and_dashes_among_walls_mud_and_obstacles_are_predicted_to_the_thousandth() {
    for seed in 0..8 {
        let mut random = StdRng::seed_from_u64(seed);
        let barrels = ["spawn _ barrel 24 21", "spawn _ barrel 18 23", "spawn _ barrel 21 17"];
        let lines =
            [&barrels[..], &["eval for _, it in game.find({ prefab = 'barrel' }) do it:show_through_walls() end"]];
        let (mut player, mut predicted) =
            (Player::on(&keep::ruins(20, 20, &mut random), &lines.concat()), BTreeMap::new());
        for _ in 0..400 {
            let at = Position { x: random.random_range(0..40_000), z: random.random_range(0..40_000) };
            match random.random_range(0..40) {
                0 | 1 => player.act(&Action::Walk(Heading(random.random()))),
                2 => player.act(&Action::Walk(Heading(64 * random.random_range(0..4)))),
                3 if random.random_bool(0.3) => player.act(&Action::Stop),
                4 if player.is_ready("dash") => player.act(&keep::aimed("dash", at)),
                _ => {}
            }
            let walker = player.prediction.walker_at(&player.arena.clients[0].replica, player.due());
            predicted.insert(player.due(), walker.unwrap().position);
            player.tick();
            let (world, ann) = (player.arena.world(), player.arena.id("ann"));
            if let Some(position) = predicted.remove(&(world.tick() - 1)) {
                assert_eq!(position, world.entity(ann).unwrap().position(), "seed {seed}, tick {}", world.tick() - 1);
            }
        }
        assert_eq!(predicted.len() as u64, DELAY_TICKS);
    }
}

#[test]
fn a_shot_shows_at_once_and_its_entity_carries_on_from_the_same_place() {
    let mut player = Player::on(&Drawing::sketch(&vec![".".repeat(40); 8]), &["teleport ann 3 3"]);
    player.act(&Action::Walk(Heading(64)));
    player.tick();
    player.act(&keep::aimed("shoot", Position { x: 70_000, z: 7_777 }));
    assert!(!player.is_ready("shoot"));
    let mut path = Vec::new();
    for _ in 0..15 {
        let (replica, ahead) = (&player.arena.clients[0].replica, player.due() as f64);
        let bolts = replica.entities().filter(|entity| replica.prefab_name(entity.prefab) == "bolt");
        let mut drawn =
            Vec::from_iter(bolts.filter_map(|bolt| player.prediction.position(replica, bolt.id, 0.0, ahead)));
        drawn.extend(player.prediction.launches(replica, ahead).iter().map(|launch| launch.position));
        assert_eq!(drawn.len(), 1);
        path.push(drawn[0]);
        assert!(!player.is_ready("shoot"));
        player.tick();
    }
    assert!(player.prediction.unanswered().len() == 0 && player.is_ready("shoot"));
    let steps = Vec::from_iter(
        path.windows(2).map(|pair| [0, 1].map(|axis| ((pair[1][axis] - pair[0][axis]) * 1000.0).round())),
    );
    assert!(steps[0][0] > 1900.0 && steps.iter().all(|step| *step == steps[0]), "{steps:?}");
}

#[test]
fn a_refusal_takes_back_the_shot_and_the_cooldown_and_the_dash_glides_back() {
    let mut player = Player::on(&Drawing::sketch(&vec![".".repeat(40); 8]), &["teleport ann 3 3"]);
    player.act(&keep::aimed("stumble", Position::from_units(70, 3)));
    assert!(!player.is_ready("stumble"));
    let mut path = Vec::new();
    for _ in 0..28 {
        path.push(player.drawn()[0]);
        player.tick();
    }
    assert!(path[0] > 3.5 && path[4] > 6.0 && (path[27] - 3.0).abs() < 0.02, "{path:?}");
    assert!(path.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 2.0), "{path:?}");
    assert!(player.is_ready("stumble") && player.prediction.launches(&player.arena.clients[0].replica, 0.0).is_empty());
}

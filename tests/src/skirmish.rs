//! A match of 16 on a map with walls, played through the host with no sockets.

use coldflame_host::{Applicant, Config, Host, Input, SessionId, Start};
use coldflame_protocol::message::Features;
use coldflame_protocol::{Action, Heading, Position};
use coldflame_sim::content::Drawing;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::map_world;

/// In tiles, which makes every player be in every other's view for most of the time.
const SIDE: usize = 40;

/// The players play alike whether or not walls hide them, so that two matches differ only by the cost of that.
pub struct Skirmish {
    /// It has yet to make its first step.
    pub host: Host,
    shoots: bool,
    random: StdRng,
}

impl Skirmish {
    /// How many play.
    pub const PLAYERS: usize = 16;

    /// Walls of five tiles stand on a tenth of the map.
    pub fn new(has_sight: bool, shoots: bool) -> Self {
        let is_wall = |column: usize, row: usize| match (column / 7 + row / 7) % 2 {
            0 => column % 7 == 3 && (1..6).contains(&(row % 7)),
            _ => row % 7 == 3 && (1..6).contains(&(column % 7)),
        };
        let row = |row| String::from_iter((0..SIDE).map(|column| if is_wall(column, row) { '#' } else { '.' }));
        let world =
            map_world(&Drawing::sketch(&Vec::from_iter((0..SIDE).map(row))), &format!("line_of_sight = {has_sight}"));
        Self { host: Host::new(world, Config::default(), Start::default()), shoots, random: StdRng::seed_from_u64(1) }
    }

    /// Those of the next step. Each player turns twice a second, and perhaps shoots once.
    pub fn inputs(&mut self) -> Vec<Input> {
        let (mut inputs, world, random) = (Vec::new(), self.host.world(), &mut self.random);
        for index in 0..Self::PLAYERS as u64 {
            let session = SessionId(index);
            if world.players().next().is_none() {
                let mut applicant = Applicant::new(format!("p{index}"), "");
                applicant.features = Features::ALL;
                let teleport = format!("teleport p{index} {} {}", 15 + index % 4 * 14, 15 + index / 4 * 14);
                inputs.extend([Input::Join(session, applicant), Input::Command(world.parse(&teleport).unwrap())]);
                continue;
            }
            let action = match random.random_range(0..30) {
                0 | 1 => Action::Walk(Heading(random.random())),
                2 if self.shoots => {
                    let at = Position::from_units(random.random_range(0..80), random.random_range(0..80));
                    Action::Do { name: "shoot".into(), target: None, arguments: vec![at.into()] }
                }
                _ => continue,
            };
            inputs.push(Input::Act { session, epoch: 1, number: world.tick(), action: Ok(action), shown_tick: None });
        }
        inputs
    }
}

//! The workload with no sockets: 1,000 players and a tenth of the other entities walk at random.

use coldflame_protocol::{EntityId, Heading};
use coldflame_sim::content::{ContentFile, Rules};
use coldflame_sim::{Callbacks, Command, Content, World};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

pub const PLAYERS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Gait {
    /// Walkers turn once a second on average.
    Village,
    /// They turn on every tick.
    Jitter,
}

/// The same arguments give the same play, so both sides of a comparison replicate the same movements.
pub struct Village {
    pub world: World,
    pub players: Vec<EntityId>,
    pub steering: Steering,
}

/// Decides which players turn.
pub struct Steering {
    gait: Gait,
    random: StdRng,
    has_started: bool,
}

impl Steering {
    /// The index and the new heading of each who turns in this tick. In the first, they all set off.
    pub fn turns(&mut self) -> Vec<(usize, Heading)> {
        let has_started = std::mem::replace(&mut self.has_started, true);
        let chance = if has_started && self.gait == Gait::Village { 1.0 / 30.0 } else { 1.0 };
        let turn = |index| self.random.random_bool(chance).then(|| (index, Heading(self.random.random())));
        (0..PLAYERS).filter_map(turn).collect()
    }
}

pub fn player_name(index: usize) -> String {
    format!("bot-{index}")
}

impl Village {
    pub fn new(gait: Gait, others: u32) -> anyhow::Result<Self> {
        let (walker, walkers) = (if gait == Gait::Jitter { "jitterer" } else { "walker" }, others / 10);
        let preset = format!(
            "[worlds.bench]\nsize = 1024\nstill = true\nspawn_spread = 512\n\
             scatter = [{{ prefab = 'post', count = {} }}, {{ prefab = '{walker}', count = {walkers} }}]",
            others - walkers
        );
        let files = [Content::built_in_files(), vec![ContentFile::new("bench", preset)]].concat();
        let mut world = World::new(Content::new(&Rules::default(), files)?, Callbacks::default(), "bench", 1)?;
        let mut players = Vec::new();
        for index in 0..PLAYERS {
            players.extend(world.apply(&Command::Join { name: player_name(index), character: String::new() })?.entity);
        }
        world.advance();
        Ok(Self { world, players, steering: Steering { gait, random: StdRng::seed_from_u64(1), has_started: false } })
    }

    /// Applies this tick's commands.
    pub fn steer(&mut self) -> anyhow::Result<()> {
        for (index, heading) in self.steering.turns() {
            self.world.apply(&Command::Walk { player: self.players[index].into(), heading: Some(heading) })?;
        }
        Ok(())
    }
}

/// What replicating it costs for each tick.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Cost {
    pub milliseconds: f64,
    pub bytes_per_client: f64,
}

impl Cost {
    pub fn of(time: std::time::Duration, bytes: usize, ticks: u32) -> Self {
        let ticks = f64::from(ticks);
        Self {
            milliseconds: time.as_secs_f64() * 1000.0 / ticks,
            bytes_per_client: bytes as f64 / ticks / PLAYERS as f64,
        }
    }
}

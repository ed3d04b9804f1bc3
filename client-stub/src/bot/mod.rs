//! A player that needs no person. It has no I/O and no clock: the same seed and replicas give the same actions.
//!
//! ```
//! use coldflame_stub::bot::{Bot, Mix};
//! # let replica = coldflame_stub::protocol::Replica::default();
//!
//! let mut bot = Bot::new(7, "vault=3,explore=1".parse::<Mix>()?);
//! // Join as `bot.character()`. Then, after every frame or whenever `bot.next_tick()` has come:
//! for action in bot.think(&replica, replica.tick()) {
//!     println!("{action:?}");
//! }
//! # Ok::<(), coldflame_stub::Error>(())
//! ```

mod hands;
mod improvise;
mod legs;
mod mix;
mod play;
mod sight;
mod stroll;
#[cfg(test)]
mod tests;
mod vault;
mod wanderlust;

use coldflame_protocol::schema::Schema;
use coldflame_protocol::{Action, Replica};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use hands::Hands;
use mix::Activity;
pub use mix::Mix;
use play::Play;
use sight::Sight;
use stroll::Stroll;
use wanderlust::Wanderlust;

/// Ticks between the thoughts of a bot that plays: about a person's time to react.
const THOUGHT_TICKS: u64 = 6;

/// A bot's mind. It knows the world only through its replica, and goes by tags and the schema, not by names.
#[derive(Clone, Debug)]
pub struct Bot {
    dice: SmallRng,
    is_coach: bool,
    stroll: Option<Stroll>,
    play: Play,
    hands: Hands,
    wanderlust: Option<Wanderlust>,
    last_tick: u64,
    next_tick: u64,
}

impl Bot {
    /// A bot that does one thing after another, each chosen from `mix`.
    pub fn new(seed: u64, mix: Mix) -> Self {
        let mut dice = SmallRng::seed_from_u64(seed);
        let first = mix.choose(&Schema::default(), &mut dice);
        let is_coach = first == Activity::Coach || (mix.has(&Activity::Coach) && dice.random_ratio(1, 3));
        let (hands, play) = (Hands::new(mix.clone()), Play::new(mix, first));
        Self { dice, is_coach, stroll: None, play, hands, wanderlust: None, last_tick: 0, next_tick: 0 }
    }

    /// Has it go to the nearest portal that it has seen, and use that, after about so many ticks in each world.
    #[must_use]
    pub fn travelling(self, stay_ticks: u64) -> Self {
        Self { wanderlust: Some(Wanderlust::new(stay_ticks)), ..self }
    }

    /// Drops its plans, as it has to after an [`Update::Moved`](crate::Update::Moved).
    pub fn forget(&mut self) {
        self.play.forget();
        self.hands.forget();
        self.wanderlust.iter_mut().for_each(|wanderlust| *wanderlust = Wanderlust::new(wanderlust.stay_ticks));
    }

    /// The character to join as: `wolfgang` for one that will coach, otherwise empty for the world's default.
    pub fn character(&self) -> &'static str {
        if self.is_coach { "wolfgang" } else { "" }
    }

    /// Tells it the [`Welcome`](crate::Welcome)'s world. In the benchmarks' `village`, `jitter` and `crowd` it only walks.
    pub fn enter(&mut self, world: &str) {
        self.stroll = Stroll::for_world(world);
        self.next_tick = 0;
    }

    /// The tick before which [`think`](Self::think) does nothing.
    pub fn next_tick(&self) -> u64 {
        self.next_tick
    }

    /// What to do at `tick`, which is the replica's own or an estimate of the server's.
    pub fn think(&mut self, replica: &Replica, tick: u64) -> Vec<Action> {
        // A server that has crashed, or has another world now, can be behind the ticks that plans were made for.
        if tick.saturating_add(THOUGHT_TICKS * 5) < self.last_tick {
            self.forget();
        } else if tick < self.next_tick {
            return Vec::new();
        }
        let mut actions = Vec::new();
        let sight = Sight::new(replica, tick);
        let traveller = self.wanderlust.as_mut().zip(sight.as_ref());
        let is_leaving =
            traveller.is_some_and(|(wanderlust, sight)| wanderlust.think(sight, &mut self.dice, &mut actions));
        let pause_ticks = match (sight.filter(|_| !is_leaving), self.stroll) {
            (Some(sight), Some(stroll)) => stroll.turn(&sight, &mut self.dice, &mut actions),
            (Some(sight), None) => {
                self.play.think(&sight, &mut self.dice, &mut actions);
                actions.extend(self.hands.aim(&sight, &mut self.dice));
                THOUGHT_TICKS
            }
            (None, _) => THOUGHT_TICKS,
        };
        if self.stroll.is_none() {
            actions.extend(self.hands.press(replica, tick, &mut self.dice));
        }
        (self.last_tick, self.next_tick) = (tick, tick.saturating_add(pause_ticks));
        actions
    }
}

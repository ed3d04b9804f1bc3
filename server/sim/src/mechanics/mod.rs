//! The rules, a file for each mechanic.
//!
//! A mechanic is a [`Part`] that entities can have, functions on the world, and timers. Listing the part and the timers
//! below is all that it takes for them to be created, saved, inspected and replicated.

pub(crate) mod absent;
pub(crate) mod brain;
pub(crate) mod buff;
pub(crate) mod chat;
pub(crate) mod coach;
pub(crate) mod combat;
pub(crate) mod corpses;
pub(crate) mod day;
pub(crate) mod drift;
pub(crate) mod flame;
pub(crate) mod followers;
pub(crate) mod movement;
mod pack;
mod part;
pub(crate) mod players;
pub(crate) mod route;
pub(crate) mod safety;
pub(crate) mod sanity;
pub(crate) mod sleep;
pub(crate) mod spawner;
pub(crate) mod switch;
pub(crate) mod terrain;
pub(crate) mod torch;
pub(crate) mod vanish;
pub(crate) mod vault;

pub(crate) use self::part::{Part, Slot};
use self::part::{parts, timers};

// The numbers here are the save format: never change or reuse one.

parts! {
    1: player => players::Player,
    2: sight => sleep::Sight,
    3: sanity => sanity::Sanity,
    4: coach => coach::Coach,
    5: team => followers::Team,
    6: follower => followers::Follower,
    7: buff => buff::Buff,
    8: fighter => combat::Fighter,
    9: brain => brain::Brain,
    10: corpse => corpses::Corpse,
    11: vanish => vanish::Vanish,
    12: switch => switch::Switch,
    13: torch => torch::Torch,
    14: flame => flame::Flame,
    15: vault => vault::Vault,
    16: spawner => spawner::Spawner,
    17: member => spawner::Member,
    18: drift => drift::Drift,
}

timers! {
    1: Vanish => vanish::end_countdown,
    2: Cooldown => switch::end_cooldown,
    3: TorchLateStep => torch::late_step,
    4: TorchFlameStep => torch::match_flame,
    5: SmokeEnds => flame::stop_smoking,
    6: CoachRound => coach::round,
    7: Cheer => coach::cheer,
    8: BuffEnds => buff::end,
    9: CorpseReleased => corpses::erode_unless_held,
    10: CorpseEroded => corpses::finish_eroding,
    11: Think => brain::think,
    12: Respawn => players::respawn,
    13: SanityDrain => sanity::drain,
    14: CatchUp => followers::catch_up,
    15: StopWaiting => followers::stop_waiting,
    16: VaultReset => vault::set_anew,
    17: Replenish => spawner::replenish,
    18: Drift => drift::turn,
    19: Arrive => movement::arrive,
    20: Turn => route::turn,
}

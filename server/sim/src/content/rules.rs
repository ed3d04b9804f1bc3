//! The rules' numbers. `config/coldflame.toml` explains each one.
//!
//! Saves hold the rules as text, with every key that their release knew. A later key has a second value, after `=>`,
//! which it takes in a text that lacks it, and under which the world runs as it did in that release.

use serde::{Deserialize, Serialize};

use super::numbers::{Count, Decimal, Reach, Seconds};
use super::{FileError, parse_toml};
use crate::World;
use crate::limits::REWIND_SECONDS_MAX;

macro_rules! rules {
    ($($section:ident: $type:ident { $($key:ident: $kind:ty = $default:expr $(=> $before:expr)?,)* })*) => {
        /// The numbers of the rules, as the `[rules]` table of the settings gives them. The defaults are the original's.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Rules {
            $(pub(crate) $section: $type,)*
        }

        impl Rules {
            /// Reads the text that a save or a journal holds.
            pub(super) fn from_stored(text: &str) -> Result<Self, FileError> {
                let (mut rules, table): (Self, toml::Table) = (parse_toml("the rules", text)?, parse_toml("the rules", text)?);
                $($($(if table.get(stringify!($section)).and_then(|keys| keys.get(stringify!($key))).is_none() {
                    rules.$section.$key = $before;
                })?)*)*
                Ok(rules)
            }
        }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
            #[serde(default, deny_unknown_fields)]
            pub(crate) struct $type {
                $(pub(crate) $key: $kind,)*
            }

            impl Default for $type {
                fn default() -> Self {
                    Self { $($key: $default,)* }
                }
            }
        )*
    };
}

type SanityPoints = Decimal<10_000>;

rules! {
    players: Players {
        reach: Reach = Decimal::whole(4),
        respawn_seconds: Seconds = Decimal::whole(5),
        safe_seconds: Seconds = Decimal::whole(3) => Decimal(0),
        silence_seconds: Seconds = Decimal(1500) => Decimal(0),
    }
    fighting: Fighting {
        rewind_seconds: Decimal<REWIND_SECONDS_MAX> = Decimal(400) => Decimal(0),
        walls_stop_blows: bool = true => false,
        packs_spread: bool = true => false,
    }
    paths: Paths {
        steps_per_tick: Count<0, 1_000_000> = Count(4096) => Count(0),
    }
    chat: Chat {
        seconds_per_line: Seconds = Decimal::whole(2),
        burst: Count<1, 100> = Count(3),
    }
    vanish: Vanish {
        seconds: Seconds = Decimal::whole(10),
    }
    torch: Torch {
        cooldown_seconds: Seconds = Decimal(500),
        stuck_cooldown_seconds: Seconds = Decimal(250),
        step_seconds: Seconds = Decimal(200),
        smoke_seconds: Seconds = Decimal::whole(1),
    }
    coach: Coach {
        radius: Reach = Decimal::whole(25),
        first_round_seconds: Seconds = Decimal::whole(7),
        round_seconds: Seconds = Decimal::whole(10),
        round_spread_seconds: Seconds = Decimal::whole(30),
        attempt_gap_seconds: Seconds = Decimal::whole(10),
        sanity_gain: SanityPoints = Decimal::whole(5),
        sanity_under_percent: Count<0, 100> = Count(75),
        cheer_seconds: Seconds = Decimal(200),
        cheer_step_seconds: Seconds = Decimal(100),
        buff_seconds: Seconds = Decimal::whole(10),
        buff_multiplier: Decimal<1000> = Decimal::whole(2),
    }
    corpses: Corpses {
        limit: Count<0, 100_000> = Count(200),
        check_seconds: Seconds = Decimal::whole(10),
        check_spread_seconds: Seconds = Decimal::whole(5),
        erode_seconds: Seconds = Decimal::whole(2),
    }
    followers: Followers {
        limit: Count<0, 1000> = Count(5),
        catch_up_distance: Reach = Decimal::whole(24),
        wait_seconds: Seconds = Decimal::whole(7 * 24 * 3600),
        waiting_limit: Count<0, 1_000_000> = Count(2000) => Count(0),
    }
    day: Day {
        daylight_seconds: Seconds = Decimal::whole(300),
        dusk_seconds: Seconds = Decimal::whole(120),
        night_seconds: Seconds = Decimal::whole(60),
    }
    sanity: Sanity {
        max: Decimal<10_000, 1> = Decimal::whole(200),
        dusk_per_minute: SanityPoints = Decimal::whole(5),
        lit_night_per_minute: SanityPoints = Decimal::whole(5),
        dark_per_minute: SanityPoints = Decimal::whole(50),
        corpse_per_minute: SanityPoints = Decimal::whole(40),
        corpse_radius: Reach = Decimal::whole(8),
    }
    vault: Vault {
        radius: Reach = Decimal::whole(15),
        reset_seconds: Seconds = Decimal::whole(60),
    }
    travel: Travel {
        follow_materials: bool = true => false,
    }
}

impl World {
    /// How many ticks back a player's blow may be judged; see [`Command::AttackAsSeen`](crate::Command::AttackAsSeen).
    pub fn rewind_ticks(&self) -> u64 {
        ticks_unless_zero(Decimal(self.rules().fighting.rewind_seconds.0)).unwrap_or(0)
    }

    /// For how many ticks a player's link may be silent before the server halts the player, if it ever does.
    pub fn silence_ticks(&self) -> Option<u64> {
        ticks_unless_zero(self.rules().players.silence_seconds)
    }
}

fn ticks_unless_zero(seconds: Seconds) -> Option<u64> {
    (seconds.0 > 0).then(|| seconds.ticks())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_a_save_lacks_is_off_and_one_that_settings_lack_is_on() {
        let off = "players = { safe_seconds = 0, silence_seconds = 0 }
            fighting = { rewind_seconds = 0, walls_stop_blows = false, packs_spread = false }
            paths.steps_per_tick = 0
            followers.waiting_limit = 0
            travel.follow_materials = false";
        assert_eq!(Rules::from_stored("[players]\nreach = 4").unwrap(), toml::from_str(off).unwrap());
        let settings: Rules = toml::from_str("[players]\nreach = 4").unwrap();
        assert_eq!(Rules::from_stored(&toml::to_string(&settings).unwrap()).unwrap(), Rules::default());
    }
}

//! The rules' numbers. `config/coldflame.toml` explains each one.

use serde::{Deserialize, Serialize};

use super::numbers::{Count, Decimal, Reach, Seconds};

macro_rules! rules {
    ($($section:ident: $type:ident { $($key:ident: $kind:ty = $default:expr,)* })*) => {
        /// The numbers of the rules, as the `[rules]` table of the settings gives them. The defaults are the original's.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Rules {
            $(pub(crate) $section: $type,)*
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
}

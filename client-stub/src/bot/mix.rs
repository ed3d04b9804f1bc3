//! How often bots choose each thing that they can do.

use std::fmt;
use std::str::FromStr;

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Explore,
    Torch,
    Recruit,
    Coach,
    Hunt,
    Chat,
    Vault,
    Gather,
}

/// Each activity with its name and its default weight.
pub(super) const ACTIVITIES: [(Activity, &str, u16); 8] = [
    (Activity::Explore, "explore", 3),
    (Activity::Torch, "torch", 1),
    (Activity::Recruit, "recruit", 1),
    (Activity::Coach, "coach", 3),
    (Activity::Hunt, "hunt", 3),
    (Activity::Chat, "chat", 1),
    (Activity::Vault, "vault", 2),
    (Activity::Gather, "gather", 6),
];

/// A weight for each of `explore`, `torch`, `recruit`, `coach`, `hunt`, `chat`, `vault` and `gather`.
///
/// It is written like `hunt=3,chat`. A name alone has the weight 1, and one that is left out has 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mix([u16; ACTIVITIES.len()]);

impl Mix {
    pub(super) fn has(&self, activity: Activity) -> bool {
        self.0[activity as usize] > 0
    }

    /// The mix for a world with nothing to gather.
    pub(super) fn without_gathering(mut self) -> Self {
        self.0[Activity::Gather as usize] = 0;
        self
    }

    pub(super) fn choose(&self, dice: &mut SmallRng) -> Activity {
        let chosen = ACTIVITIES.choose_weighted(dice, |(activity, ..)| u32::from(self.0[*activity as usize]));
        chosen.map_or(Activity::Explore, |(activity, ..)| *activity)
    }
}

impl Activity {
    /// The most ticks that a bot gives to it at a time.
    pub(super) fn bout_ticks(self, dice: &mut SmallRng) -> u64 {
        dice.random_range(match self {
            Self::Chat => 90..180,
            Self::Explore | Self::Torch => 300..600,
            Self::Recruit | Self::Hunt | Self::Gather => 600..1200,
            Self::Coach | Self::Vault => 1200..1800,
        })
    }
}

impl Default for Mix {
    fn default() -> Self {
        Self(ACTIVITIES.map(|(.., weight)| weight))
    }
}

impl FromStr for Mix {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut weights = [0; ACTIVITIES.len()];
        for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let (name, weight) = part.split_once('=').unwrap_or((part, "1"));
            let Some(index) = ACTIVITIES.iter().position(|(_, known, _)| known.eq_ignore_ascii_case(name.trim()))
            else {
                let known = ACTIVITIES.map(|(_, name, _)| name).join(", ");
                return Err(Error::Invalid(format!("bots cannot {name:?}; they can {known}")));
            };
            let invalid = |_| Error::Invalid(format!("the weight in {part:?} is not a whole number from 0 to 65535"));
            weights[index] = weight.trim().parse().map_err(invalid)?;
        }
        if weights.iter().all(|&weight| weight == 0) {
            return Err(Error::Invalid("a mix needs a weight above 0, as in hunt=3,chat=1".into()));
        }
        Ok(Self(weights))
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chosen = ACTIVITIES.iter().zip(self.0).filter(|(_, weight)| *weight > 0);
        formatter
            .write_str(&chosen.map(|((_, name, _), weight)| format!("{name}={weight}")).collect::<Vec<_>>().join(","))
    }
}

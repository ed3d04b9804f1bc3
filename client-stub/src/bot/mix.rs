//! How often bots choose each thing that they can do.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use coldflame_protocol::schema::Schema;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::Error;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Activity {
    Explore,
    Torch,
    Recruit,
    Coach,
    Hunt,
    Chat,
    Vault,
    /// The schema's action of this name, or any.
    Do(Option<Arc<str>>),
}

/// Each activity with its name and its default weight.
const ACTIVITIES: [(Activity, &str, u16); 8] = [
    (Activity::Explore, "explore", 3),
    (Activity::Torch, "torch", 1),
    (Activity::Recruit, "recruit", 1),
    (Activity::Coach, "coach", 3),
    (Activity::Hunt, "hunt", 3),
    (Activity::Chat, "chat", 1),
    (Activity::Vault, "vault", 2),
    (Activity::Do(None), "do", 6),
];

/// Weights for `explore`, `torch`, `recruit`, `coach`, `hunt`, `chat` and `vault`; for `do`, which is any action of the
/// server's schema; and for such actions by name.
///
/// It is written like `hunt=3,chat,fish`. A name alone has the weight 1, and one that is left out has 0. `do.hunt` is
/// the action of that name, not the activity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mix(Vec<(Activity, u16)>);

impl Mix {
    /// The actions that it names.
    pub fn actions(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(activity, _)| activity.action())
    }

    pub(super) fn has(&self, wanted: &Activity) -> bool {
        self.0.iter().any(|(activity, _)| activity == wanted)
    }

    /// Whether bots do that action of the schema.
    pub(super) fn allows(&self, action: &str) -> bool {
        self.has(&Activity::Do(None)) || self.actions().any(|name| name == action)
    }

    /// Whether they press what mods show them, without which they might never get to a mod's actions.
    pub(super) fn presses(&self) -> bool {
        self.0.iter().any(|(activity, _)| matches!(activity, Activity::Do(_)))
    }

    /// One of those that suit a world with this schema.
    pub(super) fn choose(&self, schema: &Schema, dice: &mut SmallRng) -> Activity {
        self.choose_among(dice, |activity| activity.suits(schema)).unwrap_or(Activity::Explore)
    }

    pub(super) fn choose_among(&self, dice: &mut SmallRng, is_wanted: impl Fn(&Activity) -> bool) -> Option<Activity> {
        let weight = |(activity, weight): &(Activity, u16)| if is_wanted(activity) { u32::from(*weight) } else { 0 };
        self.0.choose_weighted(dice, weight).ok().map(|(activity, _)| activity.clone())
    }
}

impl Activity {
    fn named(name: &str) -> Self {
        match ACTIVITIES.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name)) {
            Some((activity, ..)) => activity.clone(),
            None => Self::Do(Some(name.strip_prefix("do.").unwrap_or(name).into())),
        }
    }

    /// The one action of the schema that it keeps to, if any.
    pub(super) fn action(&self) -> Option<&str> {
        if let Self::Do(name) = self { name.as_deref() } else { None }
    }

    pub(super) fn suits(&self, schema: &Schema) -> bool {
        let Self::Do(name) = self else { return true };
        schema.actions.iter().any(|action| name.as_deref().is_none_or(|name| name == action.name))
    }

    /// The most ticks that a bot gives to it at a time.
    pub(super) fn bout_ticks(&self, dice: &mut SmallRng) -> u64 {
        dice.random_range(match self {
            Self::Chat => 90..180,
            Self::Explore | Self::Torch => 300..600,
            Self::Recruit | Self::Hunt | Self::Do(_) => 600..1200,
            Self::Coach | Self::Vault => 1200..1800,
        })
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ACTIVITIES.iter().find(|(activity, ..)| activity == self) {
            Some((_, name, _)) => formatter.write_str(name),
            None => write!(formatter, "do.{}", self.action().unwrap_or_default()),
        }
    }
}

impl Default for Mix {
    fn default() -> Self {
        Self(ACTIVITIES.map(|(activity, _, weight)| (activity, weight)).into())
    }
}

impl FromStr for Mix {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut weights = BTreeMap::new();
        for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let (name, weight) = part.split_once('=').unwrap_or((part, "1"));
            let invalid = |_| Error::Invalid(format!("the weight in {part:?} is not a whole number from 0 to 65535"));
            weights.insert(Activity::named(name.trim()), weight.trim().parse().map_err(invalid)?);
        }
        weights.retain(|_, weight| *weight > 0);
        if weights.is_empty() {
            return Err(Error::Invalid("a mix needs a weight above 0, as in hunt=3,chat=1".into()));
        }
        Ok(Self(weights.into_iter().collect()))
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = Vec::from_iter(self.0.iter().map(|(activity, weight)| format!("{activity}={weight}")));
        formatter.write_str(&parts.join(","))
    }
}

//! The tables of a content file. The files in `config/` explain each key.

use std::collections::BTreeMap;

use coldflame_protocol::limits::VALUE_DEPTH_MAX;
use coldflame_protocol::{Position, Value};
use serde::Deserialize;
use toml::Spanned;

use super::numbers::{Coordinate, Count, Decimal, Points, Reach, Seconds};
use crate::Callback;

/// A name, and where in its file it stands.
pub(crate) type Name = Spanned<String>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    pub(crate) prefabs: BTreeMap<Name, Prefab>,
    pub(crate) sources: BTreeMap<Name, PersistSource>,
    pub(crate) worlds: BTreeMap<Name, Preset>,
    pub(crate) extend: BTreeMap<Name, Extension>,
}

/// What a file adds to a prefab that another has made.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Extension {
    pub(crate) tags: Vec<Name>,
    pub(crate) components: BTreeMap<Name, Literals>,
    pub(crate) look: Option<Look>,
}

/// The fields of a component that a prefab sets.
pub(crate) type Literals = BTreeMap<Name, Literal>;

/// A value as TOML writes it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Literal(pub(crate) Value);

impl TryFrom<toml::Value> for Literal {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        Self::within(value, VALUE_DEPTH_MAX)
    }
}

impl Literal {
    fn within(value: toml::Value, depth: usize) -> Result<Self, &'static str> {
        let inner = |value| Self::within(value, depth - 1).map(|literal| literal.0);
        Ok(Self(match value {
            toml::Value::Array(_) | toml::Value::Table(_) if depth == 0 => {
                return Err("lists and tables nest too deeply");
            }
            toml::Value::Boolean(value) => value.into(),
            toml::Value::Integer(number) => Value::Number(number as f64),
            toml::Value::Float(number) if number.is_finite() => Value::Number(number + 0.0),
            toml::Value::String(text) => text.into(),
            toml::Value::Array(items) => items.into_iter().map(inner).collect::<Result<Vec<_>, _>>()?.into(),
            toml::Value::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| Ok((key, inner(value)?)));
                entries.collect::<Result<BTreeMap<_, _>, &'static str>>()?.into()
            }
            _ => return Err("expected a finite number, a boolean, text, a list or a table"),
        }))
    }
}

/// How clients should show a prefab.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Look {
    pub(crate) label: String,
    /// The path of an SVG file in the mod's folder; once the content is read, that file's text.
    pub(crate) picture: Option<Name>,
    pub(crate) height: Option<Decimal<32>>,
}

/// A kind of entity.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Prefab {
    pub(crate) tags: Vec<Name>,
    pub(crate) radius: Option<Decimal<8>>,
    pub(crate) speed: Decimal<30>,
    pub(crate) health: Option<Decimal<1_000_000, 1>>,
    pub(crate) attack: Option<Attack>,
    pub(crate) brain: Option<Brain>,
    pub(crate) recruitable: bool,
    pub(crate) player: bool,
    pub(crate) coach: bool,
    pub(crate) vanish_on_sleep: bool,
    pub(crate) vanish_hook: Option<Name>,
    pub(crate) torch: Option<Torch>,
    pub(crate) vault: Option<Vault>,
    pub(crate) spawner: Option<Spawner>,
    pub(crate) drift: Option<Drift>,
    pub(crate) portal: Option<Portal>,
    pub(crate) components: BTreeMap<Name, Literals>,
    pub(crate) look: Option<Look>,
    /// Every creature gets a corpse's prefab made for it.
    #[serde(skip)]
    pub(crate) corpse_of: Option<String>,
}

impl Prefab {
    pub(crate) fn is_creature(&self) -> bool {
        self.health.is_some() && !self.player
    }

    pub(crate) fn extend(&mut self, extension: Extension) {
        self.tags.extend(extension.tags);
        for (component, fields) in extension.components {
            self.components.entry(component).or_default().extend(fields);
        }
        self.look = extension.look.or(self.look.take());
    }

    /// A tick's walk, in thousandths of a unit.
    #[inline]
    pub(crate) fn step(&self) -> u16 {
        let ticks = coldflame_protocol::TICKS_PER_SECOND;
        ((self.speed.get() + ticks / 2) / ticks) as u16
    }

    /// Its own tags, and those by which clients know its components.
    pub(crate) fn all_tags(&self) -> impl Iterator<Item = &str> {
        let implied = [
            ("player", self.player),
            ("coach", self.coach),
            ("creature", self.is_creature()),
            ("hostile", self.brain.is_some_and(|brain| brain.hunts_within.is_some())),
            ("recruitable", self.recruitable),
            ("corpse", self.corpse_of.is_some()),
            ("vault", self.vault.is_some()),
            ("portal", self.portal.is_some()),
        ];
        let implied = implied.into_iter().filter_map(|(tag, holds)| holds.then_some(tag));
        self.tags.iter().map(|tag| tag.get_ref().as_str()).chain(implied)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attack {
    pub(crate) damage: Points,
    pub(crate) seconds: Seconds,
    #[serde(default = "whole::<2, _>")]
    pub(crate) reach: Reach,
    #[serde(default = "whole::<1, _>")]
    pub(crate) share_to_players: Decimal<100>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Brain {
    pub(crate) hunts_within: Option<Reach>,
    #[serde(default = "whole::<8, _>")]
    pub(crate) wander: Decimal<1000>,
    #[serde(default = "whole::<25, _>")]
    pub(crate) leash: Decimal<1000>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Torch {
    pub(crate) flame: Name,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Vault {
    pub(crate) torch: Name,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spawner {
    pub(crate) prefab: Name,
    pub(crate) count: Count<1, 1000>,
    pub(crate) seconds: Seconds,
    #[serde(default)]
    pub(crate) radius: Reach,
    #[serde(default)]
    pub(crate) awake_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Drift {
    pub(crate) seconds: Seconds,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Portal {
    pub(crate) to: Name,
    pub(crate) x: Option<Coordinate>,
    pub(crate) z: Option<Coordinate>,
}

impl Portal {
    pub(crate) fn place(&self) -> Option<Position> {
        self.x.zip(self.z).map(|(x, z)| Position { x: x.0 as i32, z: z.0 as i32 })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PersistSource {
    pub(crate) kinds: Vec<Name>,
    pub(crate) seconds: Option<Seconds>,
}

impl PersistSource {
    pub(crate) fn rule(&self) -> Callback {
        let kinds = self.kinds.iter().map(Spanned::get_ref);
        match self.seconds {
            Some(seconds) => Callback::fresh_kinds(seconds.ticks(), kinds),
            None => Callback::kinds(kinds),
        }
    }
}

/// How to make a world.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Preset {
    pub(crate) size: Option<Decimal<2_000_000, 16>>,
    pub(crate) still: bool,
    pub(crate) character: Option<Name>,
    pub(crate) spawn_spread: Decimal<1_000_000>,
    pub(crate) sources: Vec<Name>,
    pub(crate) place: Vec<Place>,
    pub(crate) scatter: Vec<Scatter>,
    pub(crate) linked: Vec<Place>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Place {
    pub(crate) prefab: Name,
    pub(crate) x: Coordinate,
    pub(crate) z: Coordinate,
    #[serde(default)]
    pub(crate) clearing: Decimal<1000>,
    pub(crate) mode: Option<Name>,
    #[serde(default)]
    pub(crate) on: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scatter {
    pub(crate) prefab: Name,
    pub(crate) count: Count<0, 1_000_000>,
    #[serde(default)]
    pub(crate) clearing: Reach,
    #[serde(default)]
    pub(crate) beyond: Decimal<1_000_000>,
}

fn whole<const UNITS: i64, const MAX: i64>() -> Decimal<MAX> {
    Decimal::whole(UNITS)
}

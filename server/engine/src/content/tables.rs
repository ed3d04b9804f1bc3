//! The tables of a content file. The files in `config/` explain each key.

use std::collections::BTreeMap;

use coldflame_protocol::limits::VALUE_DEPTH_MAX;
use coldflame_protocol::{Position, Value};
use serde::Deserialize;
use toml::Spanned;
use toml::de::DeValue;

use super::looks::{Camera, Controls, Effect, Look, Sound};
use super::map::Solid;
use super::numbers::{Coordinate, Count, Decimal, Reach, Seconds};
use super::terrain::TerrainTable;
use super::{Key, Keys, Rules, Schema, Table};
use crate::text::{FileError, TomlFile};

/// A name, and where in its file it stands.
pub type Name = Spanned<String>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub(super) prefabs: BTreeMap<Name, Prefab>,
    pub(super) worlds: BTreeMap<Name, Preset>,
    pub(super) extend: BTreeMap<Name, Extension>,
    pub(super) looks: BTreeMap<Name, Look>,
    pub(super) sounds: BTreeMap<Name, Sound>,
    pub(super) effects: BTreeMap<Name, Effect>,
    #[serde(rename = "rules")]
    _rules: serde::de::IgnoredAny,
    #[serde(skip)]
    pub(super) numbers: Rules,
    #[serde(skip)]
    pub(super) keys: Keys,
}

impl File {
    /// The tables in which mechanics have keys are read one by one, and the rest at once.
    pub(super) fn read(toml: &TomlFile<'_>, schema: &Schema) -> Result<Self, FileError> {
        let mut document = toml.parse()?;
        let (prefabs, worlds) = (take_tables(&mut document, "prefabs"), take_tables(&mut document, "worlds"));
        let rules = document.get_ref().get("rules").cloned();
        let (file, keys) = Keys::split::<Self>(toml, &schema.keys, Table::File, document)?;
        let mut file = Self { keys, ..file };
        if let Some(rules) = rules {
            file.numbers =
                toml.read_with(Some("rules"), rules.into(), |input| Rules::read(&schema.all_numbers(), input))?;
        }
        for (name, table) in prefabs {
            let (prefab, keys) = Keys::split(toml, &schema.keys, Table::Prefab, table)?;
            file.prefabs.insert(name, Prefab { keys, ..prefab });
        }
        for (name, mut table) in worlds {
            let (place, linked) =
                (take_places(toml, schema, &mut table, "place")?, take_places(toml, schema, &mut table, "linked")?);
            let (preset, keys) = Keys::split(toml, &schema.keys, Table::Preset, table)?;
            file.worlds.insert(name, Preset { place, linked, keys, ..preset });
        }
        Ok(file)
    }
}

fn value_of<'a, 'i>(table: &'a mut Spanned<DeValue<'i>>, key: &str) -> Option<&'a mut DeValue<'i>> {
    let DeValue::Table(table) = table.get_mut() else { return None };
    table.get_mut(key).map(Spanned::get_mut)
}

/// A value of another type stays, and is reported when its table is read.
fn take_tables<'i>(document: &mut Spanned<DeValue<'i>>, key: &str) -> Vec<(Name, Spanned<DeValue<'i>>)> {
    let Some(DeValue::Table(tables)) = value_of(document, key) else { return Vec::new() };
    let tables = std::mem::take(tables).into_iter();
    tables.map(|(name, table)| (Name::new(name.span(), name.into_inner().into()), table)).collect()
}

fn take_places(
    toml: &TomlFile<'_>,
    schema: &Schema,
    preset: &mut Spanned<DeValue<'_>>,
    key: &str,
) -> Result<Vec<Place>, FileError> {
    let Some(DeValue::Array(tables)) = value_of(preset, key) else { return Ok(Vec::new()) };
    let mut places = Vec::new();
    for table in std::mem::replace(tables, toml::de::DeArray::new()) {
        let (place, keys) = Keys::split(toml, &schema.keys, Table::Place, table)?;
        places.push(Place { keys, ..place });
    }
    Ok(places)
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

/// A kind of entity.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prefab {
    pub(crate) tags: Vec<Name>,
    pub(crate) radius: Option<Decimal<8>>,
    /// In units a second.
    pub speed: Decimal<240>,
    /// Whether players can choose it as their character.
    pub player: bool,
    pub(crate) team: Option<Name>,
    pub(crate) portal: Option<Portal>,
    pub(crate) components: BTreeMap<Name, Literals>,
    pub(crate) look: Option<Look>,
    /// What mechanics read.
    #[serde(skip)]
    pub keys: Keys,
}

impl Prefab {
    /// The value of a mechanic's key, if it has one.
    #[inline]
    pub fn get<T: Key>(&self) -> Option<&T> {
        self.keys.get()
    }

    /// Whether using one leads to a linked world.
    pub fn is_portal(&self) -> bool {
        self.portal.is_some()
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
        let own = [self.player.then_some("player"), self.is_portal().then_some("portal")];
        let implied = own.into_iter().chain(self.keys.iter().map(|key| key.tag(self))).flatten();
        self.tags.iter().map(|tag| tag.get_ref().as_str()).chain(implied.map(|tag| -> &str { tag }))
    }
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

/// How to make a world.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preset {
    pub(crate) size: Option<Decimal<2_000_000, 16>>,
    pub(crate) map: Option<Name>,
    pub(crate) tile_size: Option<Decimal<64>>,
    pub(crate) solid: Solid,
    pub(crate) terrain: Option<TerrainTable>,
    pub(crate) still: bool,
    pub(crate) character: Option<Name>,
    pub(crate) characters: Vec<Name>,
    pub(crate) mechanics: Option<Vec<Name>>,
    pub(crate) spawn_spread: Decimal<1_000_000>,
    pub(crate) place: Vec<Place>,
    pub(crate) scatter: Vec<Scatter>,
    pub(crate) linked: Vec<Place>,
    pub(crate) label: String,
    pub(crate) light: Option<Decimal<1>>,
    pub(crate) view_radius: Option<Decimal<64, 4>>,
    pub(crate) line_of_sight: bool,
    pub(crate) empty_seconds: Option<Seconds>,
    pub(crate) zones: Vec<Name>,
    pub(crate) music: Option<Name>,
    pub(crate) camera: Option<Camera>,
    pub(crate) controls: Option<Controls>,
    /// What mechanics read.
    #[serde(skip)]
    pub keys: Keys,
}

impl Preset {
    /// Whether its map comes from a seed.
    pub fn is_generated(&self) -> bool {
        self.terrain.is_some()
    }
}

/// Something that a preset puts at a place.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub(crate) prefab: Name,
    pub(crate) x: Coordinate,
    pub(crate) z: Coordinate,
    #[serde(default)]
    pub(crate) clearing: Decimal<1000>,
    /// What mechanics read.
    #[serde(skip)]
    pub keys: Keys,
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
    /// The biomes, or the classes of tiles, that it is put on.
    #[serde(default)]
    pub(crate) on: Vec<Name>,
}

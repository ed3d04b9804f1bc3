//! Content as data: prefabs, world presets and the rules' numbers from TOML, and mods.

mod allowed;
mod assets;
mod catalog;
mod check;
mod grounds;
mod keys;
pub(crate) mod looks;
mod map;
mod mods;
mod numbers;
mod rules;
mod source;
mod tables;
mod terrain;

pub use self::assets::{Asset, AssetStore, Assets};
pub use self::catalog::Catalog;
pub(crate) use self::catalog::Schema;
pub use self::check::{Checking, Mistake};
pub(crate) use self::keys::KeyType;
pub use self::keys::{Key, Keys, Table};
pub use self::map::{Drawing, IdRange, Layer, Map, MapObject, Shape, TileKind, Tileset};
pub use self::mods::{MOD_API, Mod, ModSource};
pub(crate) use self::numbers::Coordinate;
pub use self::numbers::{Count, Decimal, Points, Reach, Seconds};
pub(crate) use self::rules::{EngineNumbers, NumbersType};
pub use self::rules::{Number, Numbers, Rules};
pub use self::source::{ContentFile, Source};
pub(crate) use self::tables::{Literals, Scatter};
pub use self::tables::{Name, Place, Prefab, Preset};
pub use self::terrain::Noise;
pub(crate) use self::terrain::Painting;
pub use crate::text::{FileError, parse_toml};

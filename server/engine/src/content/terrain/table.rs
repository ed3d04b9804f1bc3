//! A preset's key `terrain`. `config/worlds.toml` has two, and `docs/maps.md` explains each key.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Noise;
use crate::content::looks::Colour;
use crate::content::{Count, Decimal, Mistake, Name};
use crate::limits::{BIOMES_MAX, NOISES_MAX, ROAD_STOPS_MAX, TERRAIN_RULES_MAX};
use crate::text::{check_name, quoted, suggestion};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    /// Each is drawn over the edges of those before it.
    pub(super) biomes: Vec<Biome>,
    pub(super) tiles: Option<Atlas>,
    #[serde(default)]
    pub(super) noise: BTreeMap<String, Field>,
    /// The last that holds gives a square its biome, which is otherwise the first.
    #[serde(default)]
    pub(super) rules: Vec<Rule>,
    /// What takes the place of solid ground under what the preset places.
    pub(super) clearing: Option<Name>,
    pub(super) roads: Option<Roads>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Biome {
    pub(super) name: Name,
    #[serde(default)]
    pub(super) label: String,
    pub(super) colour: Option<Colour>,
    #[serde(default)]
    pub(super) collides: bool,
    pub(super) opaque: Option<bool>,
    pub(super) speed: Option<Decimal<3>>,
}

/// A picture with a row of tiles for each biome.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Atlas {
    pub(super) picture: Name,
    pub(super) size: Count<2, 512>,
    #[serde(default)]
    pub(super) padding: Count<0, 64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Field {
    pub(super) scale: Decimal<100_000, 1>,
    pub(super) octaves: Option<Count<1, { Noise::OCTAVES_MAX }>>,
    /// What it comes to at the edge of the zone.
    pub(super) rim: Option<Decimal<1>>,
    pub(super) middle: Option<Middle>,
}

/// What a noise is within a radius of the centre. It is its own again at three times that.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Middle {
    pub(super) value: Decimal<1>,
    pub(super) radius: Decimal<100_000, 1>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) biome: Name,
    /// The least and the most of each noise.
    #[serde(default)]
    pub(super) when: BTreeMap<Name, [Decimal<1>; 2]>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Roads {
    pub(super) biome: Name,
    pub(super) stops: Count<0, ROAD_STOPS_MAX>,
    pub(super) width: Decimal<64>,
    /// What a road is over each of these biomes.
    #[serde(default)]
    pub(super) bridges: BTreeMap<Name, Name>,
}

impl Table {
    /// The number of the biome of that name.
    pub(super) fn biome(&self, name: &str) -> Result<u8, String> {
        let names = || self.biomes.iter().map(|biome| biome.name.get_ref().as_str());
        let unknown = || format!("the terrain has no biome {}{}", quoted(name), suggestion(name, names()));
        names().position(|known| known == name).map(|number| number as u8).ok_or_else(unknown)
    }

    pub(super) fn check(&self, preset: &Name) -> Result<(), Mistake> {
        let require = |holds, name: &Name, otherwise: &str| match holds {
            true => Ok(()),
            false => Err((name.clone(), format!("{} {otherwise}", quoted(name.get_ref())))),
        };
        require(!self.biomes.is_empty(), preset, "needs at least one biome in its terrain")?;
        require(
            self.biomes.len() <= BIOMES_MAX && self.noise.len() <= NOISES_MAX && self.rules.len() <= TERRAIN_RULES_MAX,
            preset,
            &format!("can have at most {BIOMES_MAX} biomes, {NOISES_MAX} noises and {TERRAIN_RULES_MAX} rules"),
        )?;
        for (number, Biome { name, colour, speed, .. }) in self.biomes.iter().enumerate() {
            check_name(name.get_ref()).map_err(|why| (name.clone(), why))?;
            require(self.biome(name.get_ref()) == Ok(number as u8), name, "is the name of an earlier biome")?;
            require(colour.is_some() || self.tiles.is_some(), name, "needs a `colour`, as the terrain has no `tiles`")?;
            require(speed.is_none_or(|it| (10..=2500).contains(&it.0)), name, "needs a `speed` from 0.01 to 2.5")?;
        }
        for (noise, [least, most]) in self.rules.iter().flat_map(|rule| &rule.when) {
            let hint = suggestion(noise.get_ref(), self.noise.keys().map(String::as_str));
            require(self.noise.contains_key(noise.get_ref()), noise, &format!("is not a noise of the terrain{hint}"))?;
            require(least.0 <= most.0, noise, "takes its least value first, and then its most")?;
        }
        let mut open = Vec::from_iter(&self.clearing);
        let mut any = Vec::from_iter(self.rules.iter().map(|rule| &rule.biome));
        if let Some(roads) = &self.roads {
            open.extend(roads.bridges.values().chain([&roads.biome]));
            any.extend(roads.bridges.keys());
        }
        let known = |name: &Name| self.biome(name.get_ref()).map_err(|why| (name.clone(), why));
        for name in open {
            require(!self.biomes[usize::from(known(name)?)].collides, name, "is solid, so nobody could walk there")?;
        }
        any.into_iter().try_for_each(|name| known(name).map(drop))
    }
}

//! The ground of each preset that has one: a drawn map, or the recipe for a generated one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tables::File;
use super::terrain::{Generated, Painting, Recipe};
use super::{Asset, AssetStore, ContentFile, FileError, Map, Mistake, Name, Preset, assets};
use crate::text::quoted;

#[derive(Debug)]
enum Ground {
    Drawn(Arc<Map>),
    Generated(Arc<Recipe>),
}

#[derive(Debug, Default)]
pub(crate) struct Grounds {
    by_preset: BTreeMap<String, Ground>,
    generated: Generated,
}

impl Grounds {
    /// Drawn maps are unpacked now, so that making a zone does not hold up a tick.
    pub(super) fn read(
        files: &[(ContentFile, File)],
        is_a_prefab: &dyn Fn(&str) -> bool,
        store: &AssetStore,
    ) -> Result<Self, FileError> {
        let mut grounds = Self { by_preset: BTreeMap::new(), generated: store.generated.clone() };
        for (written, file) in files {
            // A preset that was copied from another file goes on using that one's picture.
            let all = || [written].into_iter().chain(files.iter().map(|(other, _)| other));
            let find_picture = |path: &str| all().find_map(|file| assets::at_path(&file.assets, path));
            for (name, preset) in &file.worlds {
                let ground = match (&preset.terrain, &preset.map) {
                    (Some(table), _) => {
                        Recipe::new(name, preset, table, find_picture).map(|it| Some(Ground::Generated(it.into())))
                    }
                    (_, Some(path)) => Map::drawn(written, path.get_ref(), preset, is_a_prefab)
                        .map(|map| Some(Ground::Drawn(map.into())))
                        .map_err(|why| (path.clone(), format!("{}: {why}", quoted(path.get_ref())))),
                    _ => Ok(None),
                };
                let checked = ground.and_then(|ground| check_scatter(preset, ground.as_ref()).map(|()| ground));
                if let Some(ground) = checked.map_err(|mistake| written.locate(mistake))? {
                    grounds.by_preset.insert(name.get_ref().clone(), ground);
                }
            }
        }
        Ok(grounds)
    }

    pub(crate) fn map(&self, preset: &str, seed: u64, painting: Option<&Painting>) -> Option<Arc<Map>> {
        match self.by_preset.get(preset)? {
            Ground::Drawn(map) => Some(Arc::clone(map)),
            Ground::Generated(recipe) => self.generated.get(recipe, seed, painting),
        }
    }

    pub(super) fn recipe(&self, preset: &str) -> Option<&Recipe> {
        if let Ground::Generated(recipe) = self.by_preset.get(preset)? { Some(recipe) } else { None }
    }

    /// What clients need to draw them.
    pub(super) fn assets(&self) -> impl Iterator<Item = &Asset> {
        self.by_preset.values().flat_map(|ground| match ground {
            Ground::Drawn(map) => vec![&map.sheet],
            Ground::Generated(recipe) => vec![&recipe.sheet, &recipe.picture],
        })
    }
}

fn check_scatter(preset: &Preset, ground: Option<&Ground>) -> Result<(), Mistake> {
    let check = |name: &Name| match ground {
        Some(Ground::Generated(recipe)) => recipe.require_biome(name.get_ref()),
        Some(Ground::Drawn(map)) if map.tile_named(name.get_ref()).is_some() => Ok(()),
        Some(Ground::Drawn(_)) => Err(format!("the map has no tile of the class {}", quoted(name.get_ref()))),
        None => Err("`on` needs a preset with a `map` or a `terrain`".to_owned()),
    };
    preset
        .scatter
        .iter()
        .flat_map(|scatter| &scatter.on)
        .try_for_each(|name| check(name).map_err(|why| (name.clone(), why)))
}

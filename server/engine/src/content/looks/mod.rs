//! Looks, sounds and effects as content writes them: strictly, so that a slip has a line. They are written out under
//! the same keys, which [`coldflame_protocol::look`] explains.

mod sound;

use std::collections::BTreeMap;

use coldflame_protocol::AssetId;
use coldflame_protocol::schema::Schema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(crate) use self::sound::Sound;
use super::numbers::{Count, Decimal};
use super::tables::File;
use super::{Asset, Catalog, Mistake, Mod, Name};
use crate::text::{check_name, quoted, suggestion};

const PICTURE_ENDINGS: &[&str] = &["svg", "png", "jpg", "jpeg", "webp"];

/// `#rgb` or `#rrggbb`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Colour(pub(crate) String);

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').unwrap_or_default();
        if !matches!(digits.len(), 3 | 6) || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(format!("a colour is written like \"#ff8800\", unlike {}", quoted(&text)));
        }
        Ok(Self(text))
    }
}

/// How clients should show a prefab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Look {
    label: String,
    /// The path of a file in the mod's folder.
    #[serde(skip_serializing)]
    picture: Option<Name>,
    #[serde(skip_deserializing)]
    asset: Option<AssetId>,
    #[serde(skip)]
    svg: String,
    height: Option<Decimal<32>>,
    frame: Option<[Count<1, 4096>; 2]>,
    anchor: Option<[Decimal<8, -8>; 2]>,
    sharp: Option<bool>,
    flat: Option<bool>,
    turns: Option<bool>,
    shadow: Option<bool>,
    layer: Option<i8>,
    tint: Option<Colour>,
    opacity: Option<Decimal<1>>,
    scale: Option<Decimal<32>>,
    rotation: Option<Decimal<36_000, -36_000>>,
    state: Option<String>,
    animations: Option<BTreeMap<Name, Animation>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Animation {
    frames: Option<Vec<u16>>,
    up: Option<Vec<u16>>,
    down: Option<Vec<u16>>,
    left: Option<Vec<u16>>,
    right: Option<Vec<u16>>,
    fps: Option<Decimal<120>>,
    once: Option<bool>,
}

/// What a mod can change of one entity's look.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Restyle {
    pub(crate) like: Option<String>,
    pub(crate) label: Option<String>,
    pub(crate) state: Option<String>,
    layer: Option<i8>,
    tint: Option<Colour>,
    opacity: Option<Decimal<1>>,
    scale: Option<Decimal<32>>,
    rotation: Option<Decimal<36_000, -36_000>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Effect {
    sound: Option<Name>,
    shake: Option<Decimal<8>>,
    particles: Option<Particles>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Particles {
    count: Option<Count<1, 200>>,
    colours: Option<Vec<Colour>>,
    look: Option<Name>,
    size: Option<Decimal<32>>,
    speed: Option<Decimal<240>>,
    rise: Option<Decimal<240, -240>>,
    gravity: Option<Decimal<240, -240>>,
    height: Option<Decimal<32>>,
    seconds: Option<Decimal<10>>,
}

/// A span beyond 64 units would show ground of which a client is not told.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Camera {
    span: Option<Decimal<64, 4>>,
    fixed: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Controls {
    keys: Option<bool>,
    walk_keys: Option<bool>,
    click_to_walk: Option<bool>,
}

/// Finds the files that looks and sounds name.
pub(super) fn find_files(file: &mut File, owner: Option<&Mod>) -> Result<(), Mistake> {
    let looks = file.prefabs.values_mut().map(|prefab| &mut prefab.look);
    let looks = looks.chain(file.extend.values_mut().map(|extension| &mut extension.look)).flatten();
    for look in looks.chain(file.looks.values_mut()) {
        look.check_animations()?;
        let Some(picture) = &look.picture else { continue };
        look.asset = Some(asset(owner, picture, PICTURE_ENDINGS)?);
        look.svg = owner.and_then(|owner| owner.picture(picture.get_ref())).unwrap_or_default().to_owned();
    }
    file.sounds.iter_mut().try_for_each(|(name, sound)| sound.find_file(name, owner))
}

/// Whether it is the path of a picture, by its ending.
pub(crate) fn is_picture(path: &str) -> bool {
    ends_in(path, PICTURE_ENDINGS)
}

fn ends_in(path: &str, endings: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

fn asset(owner: Option<&Mod>, path: &Name, endings: &[&str]) -> Result<AssetId, Mistake> {
    let found = owner.and_then(|owner| owner.asset(path.get_ref())).map(Asset::id);
    found.filter(|_| ends_in(path.get_ref(), endings)).ok_or_else(|| {
        let kinds = endings.join(", ");
        (path.clone(), format!("{} is not a file ({kinds}) in this mod's folder", quoted(path.get_ref())))
    })
}

impl Look {
    fn check_animations(&self) -> Result<(), Mistake> {
        for (name, Animation { frames, up, down, left, right, .. }) in self.animations.iter().flatten() {
            let mistake = |why| Err((name.clone(), format!("the animation {} {why}", quoted(name.get_ref()))));
            if self.frame.is_none() {
                return mistake("needs a sprite sheet; give the look a `frame = [WIDTH, HEIGHT]` in pixels");
            }
            let runs = Vec::from_iter([frames, up, down, left, right].into_iter().flatten());
            if runs.is_empty() || runs.iter().any(|run| run.is_empty()) {
                return mistake("needs at least one cell, as in `frames = [0, 1]`");
            }
        }
        Ok(())
    }
}

/// Says that there is no such `kind` of thing, unless `name` is one of `known`.
fn require_known<T>(kind: &str, name: &str, known: &BTreeMap<String, T>) -> Result<(), String> {
    if known.contains_key(name) {
        return Ok(());
    }
    Err(format!("there is no {kind} {}{}", quoted(name), suggestion(name, known.keys().map(String::as_str))))
}

/// All looks, sounds and effects that are in force.
#[derive(Debug, Default)]
pub(crate) struct Library {
    looks: BTreeMap<String, Look>,
    sounds: BTreeMap<String, Sound>,
    effects: BTreeMap<String, Effect>,
}

impl Library {
    /// What a later file names replaces what an earlier one did, and a prefab's own look comes last.
    pub(super) fn of<'a>(files: impl Iterator<Item = &'a File>, catalog: &Catalog) -> Self {
        fn named<T: Clone>(tables: &BTreeMap<Name, T>) -> impl Iterator<Item = (String, T)> {
            tables.iter().map(|(name, table)| (name.get_ref().clone(), table.clone()))
        }
        let mut library = Self::default();
        for file in files {
            library.looks.extend(named(&file.looks));
            library.sounds.extend(named(&file.sounds));
            library.effects.extend(named(&file.effects));
        }
        let own = |name: &str| Some((name.to_owned(), catalog.prefab(name)?.look.clone()?));
        library.looks.extend(catalog.prefab_names().filter_map(own));
        library
    }

    /// Checks the names that one file gives and uses.
    pub(super) fn check(&self, file: &File) -> Result<(), Mistake> {
        let at = |name: &Name, outcome: Result<(), String>| outcome.map_err(|why| (name.clone(), why));
        for name in file.looks.keys().chain(file.sounds.keys()).chain(file.effects.keys()) {
            at(name, check_name(name.get_ref()))?;
        }
        let music = file.worlds.values().filter_map(|preset| preset.music.as_ref());
        for name in music.chain(file.effects.values().filter_map(|effect| effect.sound.as_ref())) {
            at(name, self.require_sound(name.get_ref()))?;
        }
        for name in file.effects.values().filter_map(|effect| effect.particles.as_ref()?.look.as_ref()) {
            at(name, self.require_look(name.get_ref()))?;
        }
        Ok(())
    }

    pub(crate) fn require_look(&self, name: &str) -> Result<(), String> {
        require_known("look", name, &self.looks)
    }

    pub(crate) fn require_sound(&self, name: &str) -> Result<(), String> {
        require_known("sound", name, &self.sounds)
    }

    pub(crate) fn require_effect(&self, name: &str) -> Result<(), String> {
        require_known("effect", name, &self.effects)
    }

    /// Puts it all in the schema, which it gives as JSON. SVG pictures are there as text too, if that fits `bytes_max`.
    pub(crate) fn publish(&self, schema: &mut Schema, bytes_max: usize) -> Result<String, serde_json::Error> {
        schema.looks = serde_json::from_value(json!(self.looks))?;
        schema.sounds = serde_json::from_value(json!(self.sounds))?;
        schema.effects = serde_json::from_value(json!(self.effects))?;
        for (shown, look) in schema.looks.values_mut().zip(self.looks.values()) {
            shown.picture.clone_from(&look.svg);
        }
        let json = serde_json::to_string(schema)?;
        if json.len() <= bytes_max {
            return Ok(json);
        }
        schema.looks.values_mut().filter(|look| look.asset.is_some()).for_each(|look| look.picture.clear());
        serde_json::to_string(schema)
    }
}

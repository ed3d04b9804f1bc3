//! Checks that the tables of content fit together.

use super::tables::{File, Name, Prefab, Preset};
use super::{Catalog, Keys};
use crate::limits::{COMPONENTS_PER_ENTITY_MAX, ENTITIES_MAX, FAMILY_DEPTH_MAX, TAGS_PER_ENTITY_MAX};
use crate::text::{check_name, quoted, suggestion};

/// The name that is at fault, and why.
pub type Mistake = (Name, String);

/// What a [`Key`](super::Key) is checked against.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Checking<'a> {
    /// All of the content.
    pub catalog: &'a Catalog,
    /// That of the prefab or the preset which has the key, or of the prefab that is placed.
    pub name: &'a Name,
    /// That prefab, or else one with no keys.
    pub prefab: &'a Prefab,
}

impl<'a> Checking<'a> {
    /// Says that the prefab or preset is `otherwise`, unless the condition holds.
    pub fn require(&self, holds: bool, otherwise: &str) -> Result<(), Mistake> {
        require(holds, self.name, otherwise)
    }

    /// The same checks, about the prefab that a key names.
    pub fn named(&self, name: &'a Name) -> Result<Self, Mistake> {
        Ok(Self { name, prefab: self.catalog.known(name)?, ..*self })
    }

    /// For a key by which an entity acts by itself.
    pub fn require_no_player(&self) -> Result<(), Mistake> {
        self.require(!self.prefab.player, "is a player, and cannot also be run by the world")
    }

    fn all(&self, keys: &Keys) -> Result<(), Mistake> {
        keys.iter().try_for_each(|key| key.check(self))
    }
}

fn require(holds: bool, name: &Name, otherwise: &str) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err((name.clone(), format!("{} {otherwise}", quoted(name.get_ref())))) }
}

fn well_formed(name: &Name) -> Result<(), Mistake> {
    check_name(name.get_ref()).map_err(|message| (name.clone(), message))
}

fn check_counts(name: &Name, prefab: &Prefab) -> Result<(), Mistake> {
    require(prefab.tags.len() <= TAGS_PER_ENTITY_MAX, name, &format!("has over {TAGS_PER_ENTITY_MAX} tags"))?;
    let too_many = format!("has over {COMPONENTS_PER_ENTITY_MAX} components");
    require(prefab.components.len() <= COMPONENTS_PER_ENTITY_MAX, name, &too_many)
}

impl Catalog {
    /// Checks the tables of one file, of which this content is partly made. `rules` are those that a preset can pick.
    pub(super) fn check(&self, file: &File, rules: &[String]) -> Result<(), Mistake> {
        for (name, prefab) in &file.prefabs {
            self.check_prefab(name, prefab)?;
        }
        for (name, extension) in &file.extend {
            extension.tags.iter().try_for_each(well_formed)?;
            check_counts(name, self.known(name)?)?;
        }
        self.library.check(file)?;
        let (name, prefab) = (&Name::new(0..0, "the file".into()), &Prefab::default());
        Checking { catalog: self, name, prefab }.all(&file.keys)?;
        for (name, preset) in &file.worlds {
            self.check_preset(name, preset)?;
            Checking { catalog: self, name, prefab }.all(&preset.keys)?;
            for rule in preset.mechanics.iter().flatten() {
                let hint = suggestion(rule.get_ref(), rules.iter().map(String::as_str));
                require(rules.contains(rule.get_ref()), rule, &format!("is not one of {}{hint}", rules.join(", ")))?;
            }
        }
        Ok(())
    }

    fn known(&self, name: &Name) -> Result<&Prefab, Mistake> {
        self.prefab(name.get_ref())
            .map(AsRef::as_ref)
            .ok_or_else(|| (name.clone(), self.no_such_prefab(name.get_ref())))
    }

    fn check_prefab(&self, name: &Name, prefab: &Prefab) -> Result<(), Mistake> {
        [name].into_iter().chain(&prefab.tags).chain(&prefab.team).try_for_each(well_formed)?;
        check_counts(name, prefab)?;
        require(prefab.radius.is_none() || prefab.speed.get() == 0, name, "cannot have both a radius and a speed")?;
        if let Some(portal) = &prefab.portal {
            well_formed(&portal.to)?;
            let half = "needs both `x` and `z` for its portal, or neither";
            require(portal.x.is_some() == portal.z.is_some(), name, half)?;
        }
        Checking { catalog: self, name, prefab }.all(&prefab.keys)?;
        let too_deep = format!("makes things that make things over {FAMILY_DEPTH_MAX} deep, or in a loop");
        require(self.family_size(prefab, FAMILY_DEPTH_MAX).is_some(), name, &too_deep)
    }

    /// How many entities one of these comes to, or `None` if they nest deeper than `depth`.
    pub(crate) fn family_size(&self, prefab: &Prefab, depth: usize) -> Option<usize> {
        let mut size = 1usize;
        for (name, count) in prefab.keys.iter().filter_map(|key| key.makes()) {
            if let Some(child) = self.prefab(name.get_ref()) {
                size = size.saturating_add(count.saturating_mul(self.family_size(child, depth.checked_sub(1)?)?));
            }
        }
        Some(size)
    }

    fn check_preset(&self, name: &Name, preset: &Preset) -> Result<(), Mistake> {
        well_formed(name)?;
        for character in preset.character.iter().chain(&preset.characters) {
            require(self.known(character)?.player, character, "is not a player")?;
            let is_offered = preset.characters.is_empty() || preset.characters.contains(character);
            require(is_offered, character, "is not one of the `characters`")?;
        }
        for zone in &preset.zones {
            let hint = suggestion(zone.get_ref(), self.preset_names());
            require(self.preset(zone.get_ref()).is_some(), zone, &format!("is not a preset{hint}"))?;
        }
        let has_bounds = preset.size.is_some() || preset.map.is_some();
        require(has_bounds || preset.scatter.is_empty(), name, "needs a `size` to scatter things over")?;
        for place in preset.place.iter().chain(&preset.linked) {
            let inside = preset.size.is_none_or(|size| place.x.0.abs().max(place.z.0.abs()) <= size.0 / 2);
            require(inside, &place.prefab, "is placed beyond the world's edge")?;
            Checking { catalog: self, name: &place.prefab, prefab: self.known(&place.prefab)? }.all(&place.keys)?;
        }
        let placed = preset.place.iter().chain(&preset.linked).map(|place| (&place.prefab, 1));
        let mut entities = 0usize;
        for (prefab, count) in placed.chain(preset.scatter.iter().map(|scatter| (&scatter.prefab, scatter.count.0))) {
            require(!self.known(prefab)?.player, prefab, "is a player, and players come by joining")?;
            let family = self.family_size(self.known(prefab)?, FAMILY_DEPTH_MAX).unwrap_or(1);
            entities = entities.saturating_add(family.saturating_mul(count as usize));
        }
        require(entities <= ENTITIES_MAX, name, &format!("would have over {ENTITIES_MAX} entities"))
    }
}

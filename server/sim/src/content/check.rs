//! Checks that the tables of content fit together.

use coldflame_protocol::TorchMode;

use super::tables::{File, Name, Prefab, Preset};
use super::{Content, FileError, Mod};
use crate::Callbacks;
use crate::door::Registry;
use crate::limits::{COMPONENTS_PER_ENTITY_MAX, ENTITIES_MAX, SOURCES_MAX, SPAWNER_DEPTH_MAX, TAGS_PER_ENTITY_MAX};
use crate::text::{check_name, quoted, suggestion};

/// The name that is at fault, and why.
pub(super) type Mistake = (Name, String);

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

/// Puts each picture's text in place of its path.
pub(super) fn read_pictures(file: &mut File, owner: Option<&Mod>) -> Result<(), Mistake> {
    let looks = file.prefabs.values_mut().map(|prefab| &mut prefab.look);
    let looks = looks.chain(file.extend.values_mut().map(|extension| &mut extension.look)).flatten();
    for picture in looks.filter_map(|look| look.picture.as_mut()) {
        let path = picture.get_ref().trim_start_matches("./");
        let text = owner.and_then(|owner| owner.file(path)).filter(|_| path.ends_with(".svg"));
        require(text.is_some(), picture, "is not an SVG file in this mod's folder")?;
        *picture.get_mut() = text.unwrap_or_default().to_owned();
    }
    Ok(())
}

impl Content {
    /// Checks that the hooks, components and fields that it names have been registered.
    pub(crate) fn check_against(&self, registry: &Registry, callbacks: &Callbacks) -> Result<(), FileError> {
        let check = |file: &File| {
            let at = |name: &Name, message| (name.clone(), message);
            for hook in file.prefabs.values().filter_map(|prefab| prefab.vanish_hook.as_ref()) {
                registry.check_vanish_hook(hook.get_ref(), callbacks).map_err(|why| at(hook, why))?;
            }
            let components = file.prefabs.values().map(|prefab| &prefab.components);
            for (name, fields) in components.chain(file.extend.values().map(|each| &each.components)).flatten() {
                let component = registry.component(name.get_ref()).map_err(|why| at(name, why))?;
                for (key, literal) in fields {
                    let admitted = component.field(key.get_ref()).and_then(|field| field.admit(literal.0.clone()));
                    admitted.map_err(|why| at(key, why))?;
                }
            }
            Ok(())
        };
        self.files.iter().try_for_each(|(written, file)| check(file).map_err(|mistake| written.locate(mistake)))
    }

    /// Checks the tables of one file, of which this content is partly made.
    pub(super) fn check(&self, file: &File) -> Result<(), Mistake> {
        for (name, prefab) in &file.prefabs {
            self.check_prefab(name, prefab)?;
        }
        for (name, extension) in &file.extend {
            extension.tags.iter().try_for_each(well_formed)?;
            check_counts(name, self.known(name)?)?;
        }
        for (name, source) in &file.sources {
            well_formed(name)?;
            for kind in &source.kinds {
                require(self.known(kind)?.is_creature(), kind, "is not a creature")?;
            }
        }
        file.worlds.iter().try_for_each(|(name, preset)| self.check_preset(name, preset))
    }

    fn known(&self, name: &Name) -> Result<&Prefab, Mistake> {
        self.prefab(name.get_ref())
            .map(AsRef::as_ref)
            .ok_or_else(|| (name.clone(), self.no_such_prefab(name.get_ref())))
    }

    fn check_prefab(&self, name: &Name, prefab: &Prefab) -> Result<(), Mistake> {
        [name].into_iter().chain(&prefab.tags).try_for_each(well_formed)?;
        let is_corpse = name.get_ref().strip_suffix("corpse").and_then(|creature| self.prefab(creature));
        require(!is_corpse.is_some_and(|creature| creature.is_creature()), name, "is the name of a creature's corpse")?;
        check_counts(name, prefab)?;
        require(prefab.radius.is_none() || prefab.speed.get() == 0, name, "cannot have both a radius and a speed")?;
        let needs_health = prefab.player || prefab.recruitable || prefab.attack.is_some();
        require(prefab.health.is_some() || !needs_health, name, "needs `health`")?;
        require(prefab.player || !prefab.coach, name, "needs `player = true` to be a coach")?;
        require(prefab.vanish_on_sleep || prefab.vanish_hook.is_none(), name, "needs `vanish_on_sleep` for its hook")?;
        let runs_itself = prefab.brain.is_some() || prefab.drift.is_some() || prefab.recruitable;
        let has_others = prefab.torch.is_some() || prefab.vault.is_some() || prefab.spawner.is_some();
        require(
            !(prefab.player && (runs_itself || has_others)),
            name,
            "is a player, and cannot also be run by the world",
        )?;
        let carries = prefab.torch.is_some() || prefab.vault.is_some();
        require(!carries || prefab.speed.get() == 0, name, "cannot walk, as its flame or torches would stay behind")?;
        if let Some(torch) = &prefab.torch {
            require(!self.known(&torch.flame)?.player, &torch.flame, "is a player, not a flame")?;
        }
        if let Some(portal) = &prefab.portal {
            well_formed(&portal.to)?;
            require(
                portal.x.is_some() == portal.z.is_some(),
                name,
                "needs both `x` and `z` for its portal, or neither",
            )?;
            require(prefab.torch.is_none(), name, "cannot be both a torch and a portal")?;
        }
        if let Some(vault) = &prefab.vault {
            require(self.known(&vault.torch)?.torch.is_some(), &vault.torch, "is not a torch")?;
        }
        if let Some(spawner) = &prefab.spawner {
            require(!self.known(&spawner.prefab)?.player, &spawner.prefab, "is a player, which nothing can spawn")?;
        }
        let too_deep = format!("makes things that make things over {SPAWNER_DEPTH_MAX} deep, or in a loop");
        require(self.family_size(prefab, SPAWNER_DEPTH_MAX).is_some(), name, &too_deep)
    }

    /// How many entities one of these comes to, or `None` if they nest deeper than `depth`.
    pub(crate) fn family_size(&self, prefab: &Prefab, depth: usize) -> Option<usize> {
        let made = [
            prefab.torch.as_ref().map(|torch| (&torch.flame, 1)),
            prefab.vault.as_ref().map(|vault| (&vault.torch, 9)),
            prefab.spawner.as_ref().map(|spawner| (&spawner.prefab, spawner.count.0 as usize)),
        ];
        let mut made =
            made.into_iter().flatten().filter_map(|(name, count)| Some((self.prefab(name.get_ref())?, count)));
        made.try_fold(1usize, |size, (child, count)| {
            Some(size.saturating_add(count.saturating_mul(self.family_size(child, depth.checked_sub(1)?)?)))
        })
    }

    fn check_preset(&self, name: &Name, preset: &Preset) -> Result<(), Mistake> {
        well_formed(name)?;
        if let Some(character) = &preset.character {
            require(self.known(character)?.player, character, "is not a player")?;
        }
        require(preset.sources.len() <= SOURCES_MAX, name, &format!("has over {SOURCES_MAX} sources"))?;
        for source in &preset.sources {
            let hint = suggestion(source.get_ref(), self.sources.keys().map(String::as_str));
            require(self.sources.contains_key(source.get_ref()), source, &format!("is not a source{hint}"))?;
        }
        require(preset.size.is_some() || preset.scatter.is_empty(), name, "needs a `size` to scatter things over")?;
        for place in preset.place.iter().chain(&preset.linked) {
            let inside = preset.size.is_none_or(|size| place.x.0.abs().max(place.z.0.abs()) <= size.0 / 2);
            require(inside, &place.prefab, "is placed beyond the world's edge")?;
            let is_torch = self.known(&place.prefab)?.torch.is_some();
            require(is_torch || !(place.on || place.mode.is_some()), &place.prefab, "is not a torch")?;
            if let Some(mode) = &place.mode {
                let is_mode = TorchMode::from_name(mode.get_ref()).is_some();
                require(is_mode, mode, "is not a mode: use normal, stuck-on, stuck-off or broken")?;
            }
        }
        let placed = preset.place.iter().chain(&preset.linked).map(|place| (&place.prefab, 1));
        let mut entities = 0usize;
        for (prefab, count) in placed.chain(preset.scatter.iter().map(|scatter| (&scatter.prefab, scatter.count.0))) {
            require(!self.known(prefab)?.player, prefab, "is a player, and players come by joining")?;
            let family = self.family_size(self.known(prefab)?, SPAWNER_DEPTH_MAX).unwrap_or(1);
            entities = entities.saturating_add(family.saturating_mul(count as usize));
        }
        require(entities <= ENTITIES_MAX, name, &format!("would have over {ENTITIES_MAX} entities"))
    }
}

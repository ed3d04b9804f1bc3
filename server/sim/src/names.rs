//! The tables that turn names of prefabs and tags into the numbers that entities, saves and frames hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::{PrefabId, TagId};

use crate::limits::{CONTENT_NAMES_MAX, NAMES_MAX};
use crate::save::{Decoder, Encoder, LoadError, Saved};
use crate::{Content, Entity, World};

/// A table that grows until it is full, and is then [swept](World::sweep_names). Snapshots share it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Names(Arc<Table>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Table {
    names: Vec<String>,
    numbers: BTreeMap<String, u16>,
}

impl Names {
    pub(crate) fn number(&self, name: &str) -> Option<u16> {
        self.0.numbers.get(name).copied()
    }

    pub(crate) fn intern(&mut self, name: &str) -> u16 {
        self.number(name).unwrap_or_else(|| {
            let (number, table) = (self.all().len() as u16, Arc::make_mut(&mut self.0));
            table.names.push(name.to_owned());
            table.numbers.insert(name.to_owned(), number);
            number
        })
    }

    /// Forgets all but the first `length`.
    pub(crate) fn truncate(&mut self, length: usize) {
        if length < self.all().len() {
            let Table { names, numbers } = Arc::make_mut(&mut self.0);
            names.drain(length..).for_each(|name| _ = numbers.remove(&name));
        }
    }

    /// Whether it could hold all of these different names, and no more than `limit`.
    pub(crate) fn has_room_for<'a>(&self, names: impl IntoIterator<Item = &'a str>, limit: usize) -> bool {
        names.into_iter().filter(|name| self.number(name).is_none()).count() <= limit.saturating_sub(self.all().len())
    }

    pub(crate) fn all(&self) -> &[String] {
        &self.0.names
    }

    /// The table of just these numbers and `names`, in the order that they had.
    fn keeping<'a>(&self, mut numbers: BTreeSet<u16>, names: impl IntoIterator<Item = &'a str>) -> Self {
        numbers.extend(names.into_iter().filter_map(|name| self.number(name)));
        let mut kept = Self::default();
        numbers.into_iter().for_each(|number| _ = kept.intern(&self.all()[usize::from(number)]));
        kept
    }
}

impl Saved for Names {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        self.0.names.save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let names = Vec::<String>::load(input)?;
        let numbers: BTreeMap<String, u16> = names.iter().cloned().zip(0..=u16::MAX).collect();
        if numbers.len() != names.len() || names.len() > coldflame_protocol::limits::NAMES_MAX {
            return Err(LoadError::Damaged("a table of names is too long, or repeats a name".into()));
        }
        Ok(Self(Arc::new(Table { names, numbers })))
    }
}

/// The tables of prefabs and of tags, without the names that nothing uses.
pub(crate) struct Swept(Names, Names);

impl World {
    /// Checks that the content's names fit, and gives the sweep that it takes, if any.
    pub(crate) fn room_for_content(&self, content: &Content) -> Result<Option<Swept>, String> {
        let fits = |prefabs: &Names, tags: &Names, limit| {
            prefabs.has_room_for(content.prefab_names(), limit) && tags.has_room_for(content.tags(), limit)
        };
        if fits(&self.state.prefab_names, &self.state.tag_names, NAMES_MAX) {
            return Ok(None);
        }
        let is_within_limit = content.prefab_names().count().max(content.tags().len()) <= NAMES_MAX;
        let swept = Some(self.names_in_use(content)).filter(|swept| fits(&swept.0, &swept.1, CONTENT_NAMES_MAX));
        let error = || format!("a world can know at most {NAMES_MAX} prefabs, and as many tags");
        swept.filter(|_| is_within_limit).map(Some).ok_or_else(error)
    }

    /// Makes room for one more tag, if need be by a sweep. That cannot be undone, so no mechanic's call gets one.
    pub(crate) fn make_room_for_tag(&mut self, tag: &str) -> Result<(), String> {
        if !self.state.tag_names.has_room_for([tag], NAMES_MAX) {
            let swept = (!self.calls.is_undoable()).then(|| self.names_in_use(&self.content));
            let swept = swept.filter(|swept| swept.1.has_room_for([tag], NAMES_MAX));
            self.sweep_names(swept.ok_or_else(|| format!("a world can know at most {NAMES_MAX} tags"))?);
        }
        Ok(())
    }

    fn names_in_use(&self, content: &Content) -> Swept {
        let (mut prefabs, mut tags) = (BTreeSet::new(), BTreeSet::new());
        let just_removed = self.changes.removed.iter().map(|removal| &removal.entity);
        for entity in self.entities.iter().chain(self.state.away()).chain(just_removed) {
            prefabs.insert(entity.prefab.0);
            tags.extend(entity.tags.iter().map(|tag| tag.0));
        }
        let state = &self.state;
        Swept(
            state.prefab_names.keeping(prefabs, content.prefab_names()),
            state.tag_names.keeping(tags, content.tags()),
        )
    }

    /// Numbers every entity's prefab and tags anew. It visits the whole world, but only once in thousands of names.
    pub(crate) fn sweep_names(&mut self, Swept(prefabs, tags): Swept) {
        let renumbering = |old: &Names, new: &Names| -> Vec<u16> {
            old.all().iter().map(|name| new.number(name).unwrap_or_default()).collect()
        };
        let (state, old) = (&mut self.state, std::mem::take(&mut self.entities));
        let (new_prefab, new_tag) = (renumbering(&state.prefab_names, &prefabs), renumbering(&state.tag_names, &tags));
        let renumbered = |entity: &Arc<Entity>| {
            let prefab = PrefabId(new_prefab[usize::from(entity.prefab.0)]);
            let tags = entity.tags.iter().map(|tag| TagId(new_tag[usize::from(tag.0)])).collect();
            Arc::new(Entity { prefab, tags, ..Entity::clone(entity) })
        };
        old.iter().for_each(|entity| self.entities.insert(renumbered(entity)));
        state.absent = state.absent.iter().map(|(name, entity)| (name.clone(), renumbered(entity))).collect();
        let luggage = state.luggage.iter();
        state.luggage = luggage.map(|(name, all)| (name.clone(), Vec::from_iter(all.iter().map(renumbered)))).collect();
        self.changes.removed.iter_mut().for_each(|removal| removal.entity = renumbered(&removal.entity));
        (state.prefab_names, state.tag_names, state.sweeps) = (prefabs, tags, state.sweeps + 1);
        self.reindex();
        self.changes.rewound = true;
    }
}

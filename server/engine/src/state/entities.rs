//! The table of entities. Its pages and their entities are shared with snapshots and copied on write, so a snapshot
//! costs a pointer for each page.

use std::sync::Arc;

use coldflame_protocol::EntityId;
use imbl::OrdMap;
use rustc_hash::FxHashMap;

use super::Entity;
use crate::save::{Decoder, Encoder, LoadError, Saved, written};

const PAGE_SLOTS: usize = 32;

/// The entities of consecutive ids.
type Page = [Option<Arc<Entity>>; PAGE_SLOTS];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Entities {
    pages: FxHashMap<u64, Arc<Page>>,
    count: usize,
    /// What has the world's own components and timers. It is nowhere, and is not listed with the others.
    pub(crate) world: Arc<Entity>,
    /// The same for each other zone.
    pub(crate) zones: OrdMap<EntityId, Arc<Entity>>,
}

#[inline]
fn address(id: EntityId) -> (u64, usize) {
    (id.0 / PAGE_SLOTS as u64, id.0 as usize % PAGE_SLOTS)
}

impl Entities {
    pub(crate) fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn get(&self, id: EntityId) -> Option<&Arc<Entity>> {
        let (page, slot) = address(id);
        self.pages.get(&page)?[slot].as_ref()
    }

    /// As [`Self::get`], where the id can be the world's or a zone's.
    #[inline]
    pub(crate) fn get_any(&self, id: EntityId) -> Option<&Arc<Entity>> {
        if id == EntityId::WORLD { Some(&self.world) } else { self.get(id).or_else(|| self.zones.get(&id)) }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: EntityId) -> Option<&mut Entity> {
        if id == EntityId::WORLD {
            return Some(Arc::make_mut(&mut self.world));
        }
        let (page, slot) = address(id);
        match self.pages.get_mut(&page).filter(|page| page[slot].is_some()) {
            Some(page) => Arc::make_mut(page)[slot].as_mut().map(Arc::make_mut),
            None => self.zones.get_mut(&id).map(Arc::make_mut),
        }
    }

    pub(crate) fn insert(&mut self, entity: Arc<Entity>) {
        let (page, slot) = address(entity.id);
        let replaced = Arc::make_mut(self.pages.entry(page).or_default())[slot].replace(entity);
        self.count += usize::from(replaced.is_none());
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<Arc<Entity>> {
        let (number, slot) = address(id);
        let page = Arc::make_mut(self.pages.get_mut(&number)?);
        let entity = page[slot].take()?;
        if page.iter().all(Option::is_none) {
            self.pages.remove(&number);
        }
        self.count -= 1;
        Some(entity)
    }

    /// By rising id.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Arc<Entity>> {
        let mut pages = Vec::from_iter(&self.pages);
        pages.sort_unstable_by_key(|(number, _)| **number);
        pages.into_iter().flat_map(|(_, page)| page.iter().flatten())
    }
}

impl Saved for Entities {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        written(out.array(self.count as u64));
        self.iter().for_each(|entity| entity.save(out));
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let (list, mut entities) = (Vec::<Arc<Entity>>::load(input)?, Self::default());
        if !list.is_sorted_by(|earlier, later| earlier.id < later.id) {
            return Err(LoadError::Damaged("the entities are out of order".into()));
        }
        list.into_iter().for_each(|entity| entities.insert(entity));
        Ok(entities)
    }
}

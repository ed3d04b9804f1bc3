//! Finding entities by place, prefab, tag and component.

use std::collections::BTreeSet;

use coldflame_protocol::{EntityId, Position, UNIT};

use crate::limits::SEARCH_RADIUS_MAX;
use crate::{Entity, World};

/// What to look for. An entity has to fit all that is given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Search<'a> {
    /// On the ground, and at most this many thousandths of a unit from there.
    pub within: Option<(u32, Position)>,
    /// Of this prefab.
    pub prefab: Option<&'a str>,
    /// With this tag.
    pub tag: Option<&'a str>,
    /// With this component.
    pub component: Option<&'a str>,
}

impl World {
    /// The entities that fit, nearest first if a place is given and otherwise oldest first, and how many it looked at.
    pub fn search(&self, search: &Search<'_>) -> Result<(Vec<EntityId>, usize), String> {
        let Search { within, prefab, tag, component } = *search;
        let prefab = prefab.map(|name| self.prefab_named(name).ok_or_else(|| self.content.no_such_prefab(name)));
        let prefab = prefab.transpose()?;
        component.map(|name| self.registry.component(name)).transpose()?;
        let by_id = |ids: &BTreeSet<EntityId>| ids.iter().filter_map(|id| self.entity(*id)).collect();
        let mut found: Vec<&Entity> = match (within, prefab, component) {
            (Some((radius, _)), ..) if radius > SEARCH_RADIUS_MAX => {
                return Err(format!("a search reaches at most {} units", SEARCH_RADIUS_MAX / UNIT as u32));
            }
            (Some((radius, centre)), ..) => self.entities_within(radius, centre).collect(),
            (_, Some(prefab), _) => by_id(&self.index.by_prefab[usize::from(prefab.0)]),
            (_, _, Some(component)) => {
                let prefabs = self.index.prefabs.iter().zip(&self.index.by_prefab);
                let from_prefabs = prefabs.filter(|(prefab, _)| prefab.components.contains_key(component));
                let sets = from_prefabs.map(|(_, ids)| ids).chain(self.index.by_component.get(component));
                by_id(&sets.flatten().copied().collect())
            }
            _ => self.entities().collect(),
        };
        let looked_at = found.len();
        found.retain(|entity| {
            prefab.is_none_or(|prefab| entity.prefab == prefab)
                && tag.is_none_or(|tag| self.has_tag(entity, tag))
                && component.is_none_or(|component| self.has_component(entity.id, component))
        });
        if let Some((_, centre)) = within {
            found.sort_by_key(|entity| (entity.position.distance_squared(centre), entity.id));
        }
        Ok((found.into_iter().map(Entity::id).collect(), looked_at))
    }
}

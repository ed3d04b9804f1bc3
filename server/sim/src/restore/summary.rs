//! Says what a restore changes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use coldflame_protocol::EntityId;

use super::Patch;
use super::plan::Present;
use crate::Entity;

/// What a restore changes. Entities are counted by prefab, and a character by its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restored {
    /// Entities that are put back as they were.
    pub changed: BTreeMap<String, usize>,
    /// Those that had gone, and come back.
    pub returned: BTreeMap<String, usize>,
    /// Those that have been made since, and go.
    pub removed: BTreeMap<String, usize>,
    /// The other players who give something back or get something back.
    pub players: BTreeSet<String>,
}

impl Restored {
    pub(super) fn of(patch: &Patch, present: &Present<'_>, character: Option<EntityId>) -> Self {
        let mut restored = Self::default();
        let count = |counts: &mut BTreeMap<String, usize>, entity: &Entity| {
            let noun = entity.player_name().unwrap_or(present.world.prefab_name(entity));
            *counts.entry(noun.to_owned()).or_default() += 1;
        };
        let mut owners = BTreeSet::from_iter(patch.components.iter().map(|component| component.player));
        let mut note_owner = |entity: &Entity| owners.extend(entity.holder().or(entity.leader()));
        for entity in &patch.entities {
            let now = present.entity(entity.id);
            count(if now.is_some() { &mut restored.changed } else { &mut restored.returned }, entity);
            now.into_iter().chain([&**entity]).for_each(&mut note_owner);
        }
        for entity in patch.removed.iter().filter_map(|id| present.entity(*id)) {
            count(&mut restored.removed, entity);
            note_owner(entity);
        }
        let others = owners.into_iter().filter(|id| Some(*id) != character);
        restored.players = others.filter_map(|id| present.entity(id)?.player_name()).map(str::to_owned).collect();
        restored
    }
}

/// A line for each kind of change.
impl fmt::Display for Restored {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |counts: &BTreeMap<String, usize>| {
            let item = |(noun, count): (&String, &usize)| match count {
                1 => noun.clone(),
                count => format!("{count} × {noun}"),
            };
            Vec::from_iter(counts.iter().map(item))
        };
        let lists = [
            ("put back", listed(&self.changed)),
            ("brought back", listed(&self.returned)),
            ("removed", listed(&self.removed)),
            ("players affected", self.players.iter().cloned().collect()),
        ];
        let lines = lists.iter().filter(|(_, list)| !list.is_empty());
        let lines = Vec::from_iter(lines.map(|(what, list)| format!("{what}: {}", list.join(", "))));
        if lines.is_empty() {
            formatter.write_str("nothing had changed")
        } else {
            formatter.write_str(&lines.join("\n"))
        }
    }
}

//! Finding entities, and reading them.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Obstacle, Placement, Position, PrefabId, TagId, UNIT, collision};

use super::migration::Focus;
use super::{World, holding, index, teams};
use crate::command::{CommandError, Target};
use crate::content::{Key, Prefab};
use crate::limits::{ENTITIES_MAX, FAMILY_DEPTH_MAX, SEARCH_RADIUS_MAX};
use crate::save::Numbered;
use crate::state::{Cell, Entity, Location, ZoneId};
use crate::text::{quoted, suggestion};

/// What to look for. An entity has to fit all that is given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Search<'a> {
    /// On the ground, and at most this many thousandths of a unit from there.
    pub within: Option<(u32, Position)>,
    /// On the ground in this zone. A search by place that names none is in the main one.
    pub zone: Option<ZoneId>,
    /// Of this prefab.
    pub prefab: Option<&'a str>,
    /// With this tag.
    pub tag: Option<&'a str>,
    /// In this team.
    pub team: Option<&'a str>,
    /// With this component.
    pub component: Option<&'a str>,
}

impl World {
    /// The entity, if it is in the world.
    #[inline]
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.table().get(id).map(Arc::as_ref)
    }

    /// An entity's component of that type.
    #[inline]
    pub fn get<T: Numbered>(&self, id: EntityId) -> Option<&T> {
        self.entity(id)?.get()
    }

    /// A component of the world itself, unless it has never been [changed](Self::own_mut).
    pub fn own<T: Numbered>(&self) -> Option<&T> {
        self.table().world.get()
    }

    /// Every entity, by rising id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        Vec::from_iter(self.table().iter()).into_iter().map(Arc::as_ref)
    }

    /// Those that have a component of that type, by rising id.
    pub fn entities_with<T: Numbered>(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.index.by_number.get(&T::NUMBER).map(BTreeSet::iter).unwrap_or_default().copied()
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.table().len()
    }

    /// How many of them are asleep.
    pub fn asleep_count(&self) -> usize {
        self.index.asleep
    }

    /// Whether one of this prefab, with all that it makes, stays within the limit on entities.
    pub fn has_room_for(&self, prefab: &str) -> bool {
        let family =
            self.catalog().prefab(prefab).and_then(|prefab| self.catalog().family_size(prefab, FAMILY_DEPTH_MAX));
        family.is_some_and(|family| family.saturating_add(self.entity_count()) <= ENTITIES_MAX)
    }

    /// The entities in a cell, by rising id.
    pub fn entities_in(&self, cell: Cell) -> impl Iterator<Item = &Entity> {
        self.index.grid.entities(cell).filter_map(|id| self.entity(id))
    }

    /// The entities that are at most `distance` from `centre`, in an order that depends on the state alone.
    pub fn entities_within(&self, distance: u32, centre: Location) -> impl Iterator<Item = &Entity> {
        Cell::around(centre, distance)
            .flat_map(|cell| self.entities_in(cell))
            .filter(move |entity| entity.location().is_within(distance, centre) && !entity.is_spectator())
    }

    /// The entity on the ground that holds this one, or else this one.
    pub fn carrier(&self, id: EntityId) -> Option<&Entity> {
        holding::with_holders(self, id).last()
    }

    /// The zone that the entity or its carrier is in. A zone's id gives that zone.
    #[inline]
    pub fn zone_of(&self, id: EntityId) -> Option<ZoneId> {
        self.carrier(id).map(Entity::zone).or_else(|| self.zone(ZoneId(id)).map(|_| ZoneId(id)))
    }

    /// The players in the world, in the order that they joined.
    pub fn players(&self) -> impl Iterator<Item = &Entity> {
        self.index.players.values().filter_map(|id| self.entity(*id))
    }

    /// The player in the world who joined under exactly this name.
    pub fn account(&self, name: &str) -> Option<EntityId> {
        self.index.accounts.get(name).copied()
    }

    /// The players in the world who joined by name, sorted by it.
    pub fn accounts(&self) -> impl Iterator<Item = (&str, EntityId)> {
        self.index.accounts.iter().map(|(name, id)| (name.as_str(), *id))
    }

    /// The name of each player who has a character here, in the world or away.
    pub fn character_names(&self) -> impl Iterator<Item = &str> {
        self.index.accounts.keys().chain(self.state().absent.keys()).map(String::as_str)
    }

    /// The first so many of those that start with `prefix` and come after `after`, sorted.
    pub fn character_page(&self, prefix: &str, after: Option<&str>, limit: usize) -> Vec<&str> {
        let start = after.filter(|after| *after >= prefix).map_or(Bound::Included(prefix), Bound::Excluded);
        let here = self.index.accounts.range::<str, _>((start, Bound::Unbounded));
        let here = here.filter(|(_, id)| self.store.focus.includes(**id)).map(|(name, _)| name.as_str());
        let mut names = Vec::from_iter(here.take_while(|name| name.starts_with(prefix)).take(limit));
        if !self.is_migrating_travellers() {
            let away = self.state().absent.range::<_, str>((start, Bound::Unbounded)).map(|(name, _)| name.as_str());
            names.extend(away.take_while(|name| name.starts_with(prefix)).take(limit));
        }
        names.sort_unstable();
        names.truncate(limit);
        names
    }

    /// Whether the player has one.
    pub fn has_character(&self, name: &str) -> bool {
        self.index.accounts.contains_key(name) || self.state().absent.contains_key(name)
    }

    /// The player that the entity goes along with, by some rule.
    pub(crate) fn leader_of(&self, entity: &Entity) -> Option<EntityId> {
        self.registry.typed.rules.iter().find_map(|rule| rule.leader(entity))
    }

    pub(crate) fn set_leader(&self, entity: &mut Entity, player: Option<EntityId>) {
        self.registry.typed.rules.iter().for_each(|rule| rule.set_leader(entity, player));
    }

    pub(crate) fn companions_of(&self, player: &Entity) -> Vec<EntityId> {
        self.registry.typed.rules.iter().flat_map(|rule| rule.companions(self, player)).collect()
    }

    /// The entity's prefab, with the keys of the rules that are on.
    #[inline]
    pub fn prefab(&self, entity: &Entity) -> &Arc<Prefab> {
        &self.index.prefabs[usize::from(entity.prefab.0)]
    }

    /// The value of a key of the entity's prefab.
    #[inline]
    pub fn key<T: Key>(&self, id: EntityId) -> Option<&T> {
        self.prefab(self.entity(id)?).get()
    }

    /// The prefab of that name, unless the content has none.
    pub fn prefab_named(&self, name: &str) -> Option<PrefabId> {
        self.catalog().prefab(name).and(self.state().prefab_names.number(name)).map(PrefabId)
    }

    /// The names of prefabs, by id. The table only grows, but in a tick that is [rewound](crate::Changes::rewound).
    pub fn prefab_names(&self) -> &[String] {
        self.state().prefab_names.all()
    }

    /// The name of the entity's prefab.
    pub fn prefab_name(&self, entity: &Entity) -> &str {
        &self.prefab_names()[usize::from(entity.prefab.0)]
    }

    /// A player's name, and for anything else its prefab's.
    pub fn noun(&self, id: EntityId) -> &str {
        self.entity(id).map_or("", |entity| entity.player_name().unwrap_or(self.prefab_name(entity)))
    }

    /// The names of tags, by id. It grows as that of prefabs does.
    pub fn tag_names(&self) -> &[String] {
        self.state().tag_names.all()
    }

    /// The names of the entity's tags.
    pub fn tags<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = &'a str> {
        entity.tags.iter().map(|tag| self.tag_names()[usize::from(tag.0)].as_str())
    }

    /// Whether the entity has the tag.
    pub fn has_tag(&self, entity: &Entity, tag: &str) -> bool {
        self.state().tag_names.number(tag).is_some_and(|tag| entity.tags.contains(&TagId(tag)))
    }

    /// A tick's walk, in thousandths of a unit.
    #[inline]
    pub fn step(&self, entity: &Entity) -> u16 {
        let own =
            entity.sparse.as_ref().and_then(|sparse| sparse.step).filter(|_| self.prefab(entity).radius.is_none());
        own.map_or_else(|| self.prefab(entity).step(), |step| step as u16)
    }

    /// Where the entity is, and how it got there in the last tick.
    #[inline]
    pub fn placement(&self, entity: &Entity) -> Placement {
        super::motion::parts::placement(self, entity)
    }

    /// The entity as an obstacle, if it is one.
    pub fn obstacle(&self, entity: &Entity) -> Option<Obstacle> {
        self.index.obstacle(entity)
    }

    /// Those in or near the square that reaches so far from the centre, sorted.
    pub fn obstacles_around(&self, centre: Location, reach: u32) -> Vec<Obstacle> {
        let mut all = Vec::new();
        Cell::around(centre, reach).for_each(|cell| all.extend_from_slice(&index::obstacles(self, cell)));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Whether no obstacle or solid tile comes within `margin` of the point. Margins over 2.5 units may miss some.
    pub fn is_clear(&self, point: Location, margin: u32) -> bool {
        let is_near = |obstacle: &Obstacle| {
            point.position.is_nearer_than(margin.saturating_add(obstacle.radius.into()), obstacle.position)
        };
        !index::obstacles(self, Cell::of(point)).iter().any(is_near)
            && self
                .tiles(point.zone)
                .is_none_or(|tiles| collision::fits(tiles, point.position, margin.min(u16::MAX.into()) as u16))
    }

    /// The entity that a command would mean by `target`.
    pub fn find(&self, target: &Target) -> Result<&Entity, CommandError> {
        let in_any_case = |name: String| self.accounts().find(|(account, _)| account.to_lowercase() == name);
        let id = match target {
            Target::Id(id) => Some(*id),
            Target::Name(name) => (self.labelled(name))
                .or_else(|| self.account(name))
                .or_else(|| name.parse().ok().map(EntityId))
                .or_else(|| Some(in_any_case(name.to_lowercase())?.1))
                .or_else(|| self.as_traced(name)),
        };
        id.and_then(|id| self.entity(id)).ok_or_else(|| format!("there is no entity {}", target.quoted()).into())
    }

    /// The zone of that name.
    pub fn zone_named(&self, name: &str) -> Option<ZoneId> {
        self.state().zones.named(name)
    }

    /// The same, or an error with a hint.
    pub fn find_zone(&self, name: &str) -> Result<ZoneId, String> {
        self.zone_named(name).ok_or_else(|| {
            let hint = suggestion(name, self.zones().map(|(_, zone)| zone.name()));
            format!("there is no zone {}{hint}", quoted(name))
        })
    }

    /// The nearest place that is within its zone's edge, and on its map.
    #[inline]
    pub fn within_zone(&self, place: Location) -> Location {
        self.zone(place.zone).map_or(place, |zone| place.zone.at(zone.clamp(place.position)))
    }

    /// The entity that a trace calls `PREFAB#ID`.
    fn as_traced(&self, name: &str) -> Option<EntityId> {
        let (prefab, id) = name.split_once('#').filter(|_| !self.source().is_first_revision())?;
        let entity = self.entity(EntityId(id.parse().ok()?))?;
        (self.prefab_name(entity) == prefab).then_some(entity.id)
    }

    /// As [`find`](Self::find), for one that has to be of a kind.
    pub fn find_a(&self, kind: &str, fits: fn(&Entity) -> bool, target: &Target) -> Result<EntityId, CommandError> {
        match self.find(target)? {
            entity if fits(entity) => Ok(entity.id),
            entity => Err(format!("{} is a {}, not a {kind}", target.quoted(), self.prefab_name(entity)).into()),
        }
    }

    /// As [`find`](Self::find), for a player.
    pub fn find_player(&self, target: &Target) -> Result<EntityId, CommandError> {
        self.find_a("player", Entity::is_player, target)
    }

    /// Refuses a name that is both a label and a player's. [`Self::find`] takes the label, as journals rely on that.
    pub fn check_unambiguous(&self, target: &Target) -> Result<(), CommandError> {
        let Target::Name(name) = target else { return Ok(()) };
        let Some((labelled, player)) = self.labelled(name).zip(self.account(name)) else { return Ok(()) };
        Err(format!("{} could mean the player {player} or the entity {labelled}; give the id", quoted(name)).into())
    }

    /// The newest, as a rule can give two entities one label.
    pub(super) fn labelled(&self, label: &str) -> Option<EntityId> {
        let all = (label.to_owned(), EntityId(0))..=(label.to_owned(), EntityId(u64::MAX));
        self.index.labels.range(all).next_back().map(|(_, id)| *id)
    }

    /// Whether a mechanic that searches or lists should find the entity.
    #[inline]
    pub fn is_listed(&self, id: EntityId) -> bool {
        let visited = &self.store.visited;
        self.store.focus.includes(id)
            && (visited.is_empty() || self.carrier(id).is_none_or(|carrier| !visited.contains_key(&carrier.id)))
    }

    /// Whether a mechanic is migrating only those who have come with an earlier version. The rest of the world, its
    /// stores too, has been migrated already, and should be left out of lists.
    pub fn is_migrating_travellers(&self) -> bool {
        matches!(self.store.focus, Focus::Only { .. })
    }

    /// The entities that fit, nearest first if a place is given and otherwise oldest first, and how many it looked at.
    pub fn search(&self, search: &Search<'_>) -> Result<(Vec<EntityId>, usize), String> {
        let Search { within, zone, prefab, tag, team, component } = *search;
        let prefab = prefab.map(|name| self.prefab_named(name).ok_or_else(|| self.catalog().no_such_prefab(name)));
        let prefab = prefab.transpose()?;
        component.map(|name| self.registry.component(name)).transpose()?;
        let by_id = |ids: &BTreeSet<EntityId>| ids.iter().filter_map(|id| self.entity(*id)).collect();
        let mut found: Vec<&Entity> = match (within, prefab, component) {
            (Some((radius, _)), ..) if radius > SEARCH_RADIUS_MAX => {
                return Err(format!("a search reaches at most {} units", SEARCH_RADIUS_MAX / UNIT as u32));
            }
            (Some((radius, centre)), ..) => self.entities_within(radius, zone.unwrap_or_default().at(centre)).collect(),
            _ if zone.is_some_and(|zone| zone != ZoneId::MAIN) => {
                by_id(&self.index.residents.of(zone.unwrap_or_default()).entities)
            }
            (_, Some(prefab), _) => by_id(&self.index.by_prefab[usize::from(prefab.0)]),
            (_, _, Some(component)) => {
                let prefabs = self.index.prefabs.iter().zip(&self.index.by_prefab);
                let from_prefabs = prefabs.filter(|(prefab, _)| prefab.components.contains_key(component));
                let sets = from_prefabs.map(|(_, ids)| ids).chain(self.index.by_name.get(component));
                by_id(&sets.flatten().copied().collect())
            }
            _ => self.entities().collect(),
        };
        let looked_at = found.len();
        found.retain(|entity| {
            prefab.is_none_or(|prefab| entity.prefab == prefab)
                && self.is_listed(entity.id)
                && zone.is_none_or(|zone| entity.zone == zone && entity.holder().is_none())
                && team.is_none_or(|team| teams::of(self, entity) == Some(team))
                && tag.is_none_or(|tag| self.has_tag(entity, tag))
                && component.is_none_or(|component| self.has_component(entity.id, component))
        });
        if let Some((_, centre)) = within {
            found.sort_by_key(|entity| (entity.position.distance_squared(centre), entity.id));
        }
        Ok((found.into_iter().map(Entity::id).collect(), looked_at))
    }
}

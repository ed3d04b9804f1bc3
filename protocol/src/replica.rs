//! A client's copy of what its player can see.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::change::message;
use crate::component::{Edge, Radius, You, Zone};
use crate::frame::{Record, Table, records};
use crate::limits::{COORDINATE_MAX, NAMES_MAX};
use crate::schema::Schema;
use crate::tiles::{Chunk, ChunkId, Ground, Tiles};
use crate::{
    Change, Checksum, Components, DecodeError, Divergence, EntityId, Frame, Motion, Obstacle, Position, PrefabId, TagId,
};

/// An entity in view.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    /// Which one.
    pub id: EntityId,
    /// What kind; [`Replica::prefab_name`] has its name.
    pub prefab: PrefabId,
    /// Where it is at any tick.
    pub motion: Motion,
    /// Everything else.
    pub components: Components,
}

/// What a player can see. Between frames it is a state that the server really had.
#[derive(Clone, Debug, Default)]
pub struct Replica {
    epoch: u64,
    tick: u64,
    entities: BTreeMap<EntityId, Entity>,
    private: Components,
    prefab_names: Vec<String>,
    tag_names: Vec<String>,
    schema: Schema,
    ground: Ground,
    horizon: Option<u32>,
    checksums_verified: u64,
}

impl Replica {
    /// Applies the next frame, checks its checksum if it has one, and appends what changed to `changes`.
    ///
    /// A fresh frame replaces the view; what is in both the old and the new one neither leaves nor enters.
    pub fn apply(&mut self, frame: &Frame, changes: &mut Vec<Change>) -> Result<(), Divergence> {
        // Reading it all first means that a malformed frame changes nothing.
        let records: Vec<Record<'_>> =
            records(&frame.groups).collect::<Result<_, _>>().map_err(Divergence::Malformed)?;
        (self.epoch, self.tick) = (frame.epoch, frame.tick);
        let mut leaving = BTreeMap::new();
        if frame.fresh {
            leaving = std::mem::take(&mut self.entities);
            self.horizon = None;
            self.ground.set_grid(None, changes);
            self.prefab_names.clear();
            self.tag_names.clear();
            if !records.iter().any(|record| matches!(record, Record::Schema { .. })) {
                self.set_schema(Schema::default(), changes);
            }
        }
        let mut records = records.into_iter();
        let result = records.try_for_each(|record| self.apply_record(record, &mut leaving, changes));
        changes.extend(records.filter_map(message));
        changes.extend(leaving.into_values().map(Change::Left));
        result
    }

    fn apply_record(
        &mut self,
        record: Record<'_>,
        leaving: &mut BTreeMap<EntityId, Entity>,
        changes: &mut Vec<Change>,
    ) -> Result<(), Divergence> {
        let tick = self.tick;
        match record {
            Record::Name { table, name } => self.add_name(table, name)?,
            Record::Private { components } => self.set_private(components.into(), changes),
            Record::Remove { id, cause } => changes.push(Change::Removed(self.take(id)?, cause)),
            Record::Leave { id } => drop(leaving.insert(id, self.take(id)?)),
            Record::Enter { id, prefab, placement, components } => {
                let motion = Motion::new(placement, tick, self.edge());
                self.enter(Entity { id, prefab, motion, components: components.into() }, leaving, changes)?;
            }
            Record::Update { id, components } => self.update(id, changes, |_| Ok(components.into()))?,
            Record::Place { id, placement } => {
                self.known(id)?.motion = Motion::new(placement, tick, self.edge());
                changes.push(Change::Moved(id));
            }
            Record::Turn { id, heading } => {
                let entity = self.known(id)?;
                entity.motion = entity.motion.turned(heading, tick);
                changes.push(Change::Moved(id));
            }
            Record::Event { id, event } => changes.push(Change::Event { id, event }),
            Record::Answer { .. } | Record::Reason { .. } | Record::Notice { .. } | Record::Speaker { .. } => {
                changes.extend(message(record));
            }
            Record::Schema { json } => {
                let unreadable = |_| Divergence::Malformed(DecodeError::Invalid("the schema cannot be read"));
                self.set_schema(serde_json::from_str(json).map_err(unreadable)?, changes);
            }
            Record::PrivatePatch { patch } => self.set_private(self.private.patched(patch)?, changes),
            Record::PrivateSplice { splice } => self.set_private(self.private.spliced(splice)?, changes),
            Record::Patch { id, patch } => self.update(id, changes, |old| old.patched(patch))?,
            Record::Splice { id, splice } => self.update(id, changes, |old| old.spliced(splice))?,
            Record::Horizon(distance) => self.horizon = distance,
            Record::Checksum(sum) if sum == self.checksum().0 => self.checksums_verified += 1,
            Record::Checksum(_) => return Err(Divergence::Checksum(tick)),
            Record::Chunk { id, packed } => {
                self.ground.set_chunk(id, packed)?;
                changes.push(Change::Chunk(id));
            }
            Record::Square(edit) => {
                self.ground.edit(edit)?;
                changes.push(Change::Square(edit.square));
            }
            Record::TileChecksum(sum) if sum == self.ground.checksum().0 => {}
            Record::TileChecksum(_) => return Err(Divergence::Tiles(tick)),
        }
        Ok(())
    }

    fn set_private(&mut self, private: Components, changes: &mut Vec<Change>) {
        changes.push(Change::Private { before: std::mem::replace(&mut self.private, private) });
        self.ground.set_grid(self.zone().grid, changes);
    }

    fn update(
        &mut self,
        id: EntityId,
        changes: &mut Vec<Change>,
        edit: impl FnOnce(&Components) -> Result<Components, DecodeError>,
    ) -> Result<(), Divergence> {
        let components = &mut self.known(id)?.components;
        let after = edit(components)?;
        changes.push(Change::Updated { id, before: std::mem::replace(components, after) });
        Ok(())
    }

    fn set_schema(&mut self, schema: Schema, changes: &mut Vec<Change>) {
        if schema != self.schema {
            self.schema = schema;
            changes.push(Change::Schema);
        }
    }

    fn add_name(&mut self, table: Table, name: &str) -> Result<(), Divergence> {
        let names = match table {
            Table::Prefab => &mut self.prefab_names,
            Table::Tag => &mut self.tag_names,
        };
        if names.len() == NAMES_MAX {
            return Err(Divergence::Malformed(DecodeError::Invalid("a table has too many names")));
        }
        names.push(name.to_owned());
        Ok(())
    }

    fn enter(
        &mut self,
        entity: Entity,
        leaving: &mut BTreeMap<EntityId, Entity>,
        changes: &mut Vec<Change>,
    ) -> Result<(), Divergence> {
        let id = entity.id;
        if self.entities.contains_key(&id) {
            return Err(Divergence::Double(id));
        }
        match leaving.remove(&id) {
            Some(old) if old.prefab == entity.prefab => {
                if old.motion.at(self.tick) != entity.motion.at(self.tick) {
                    changes.push(Change::Moved(id));
                }
                if old.components != entity.components {
                    changes.push(Change::Updated { id, before: old.components });
                }
            }
            stranger => changes.extend(stranger.map(Change::Left).into_iter().chain([Change::Entered(id)])),
        }
        self.entities.insert(id, entity);
        Ok(())
    }

    fn known(&mut self, id: EntityId) -> Result<&mut Entity, Divergence> {
        self.entities.get_mut(&id).ok_or(Divergence::Missing(id))
    }

    fn take(&mut self, id: EntityId) -> Result<Entity, Divergence> {
        self.entities.remove(&id).ok_or(Divergence::Missing(id))
    }

    fn checksum(&self) -> Checksum {
        let mut scratch = Vec::new();
        let entities = self.entities().map(|entity| Record::Enter {
            id: entity.id,
            prefab: entity.prefab,
            placement: entity.motion.at(self.tick),
            components: entity.components.as_bytes(),
        });
        let private = Record::Private { components: self.private.as_bytes() };
        entities.chain([private]).map(|record| Checksum::of(&record, &mut scratch)).sum()
    }

    /// The epoch of the last frame, which actions must name.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The tick of the last frame.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// How many checksums have matched.
    pub fn checksums_verified(&self) -> u64 {
        self.checksums_verified
    }

    /// Everything in view, by rising id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.entities.values()
    }

    /// The entity, if it is in view.
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(&id)
    }

    /// The client's own player.
    pub fn player(&self) -> Option<&Entity> {
        self.entity(self.private.get::<You>()?.0)
    }

    /// Where the entity is at the tick of the last frame.
    pub fn position(&self, entity: &Entity) -> Position {
        entity.position_at(self.tick)
    }

    /// What only this client is told: its sanity, the time of day and the like.
    pub fn private(&self) -> &Components {
        &self.private
    }

    /// What the server's mechanics and mods have added to the game.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Set while the link is too thin for the whole view: about how far around the player nothing is left out, in
    /// thousandths of a unit. Farther off, what moves or changes may be missing. All that is there is still true.
    pub fn horizon(&self) -> Option<u32> {
        self.horizon
    }

    /// The zone that the player is in.
    pub fn zone(&self) -> Zone<'_> {
        self.private.get().unwrap_or(Zone::MAIN)
    }

    /// The zone's tiles, if it has any. Only the chunks around the player are there; the rest reads as bare wall.
    pub fn tiles(&self) -> Option<&Tiles> {
        self.ground.tiles.as_ref()
    }

    /// Those chunks. One that changes is another allocation from then on, if a copy of its `Arc` is kept.
    pub fn chunks(&self) -> impl Iterator<Item = (ChunkId, &Arc<Chunk>)> {
        self.ground.chunks()
    }

    /// How far the world reaches from its centre, in thousandths of a unit.
    pub fn edge(&self) -> u32 {
        self.private.get().map_or(COORDINATE_MAX as u32, |Edge(edge)| edge)
    }

    /// The obstacles in view, for [`walk`](crate::walk).
    pub fn obstacles(&self) -> impl Iterator<Item = Obstacle> {
        self.entities().filter_map(|entity| {
            entity.components.get().map(|Radius(radius)| Obstacle { position: self.position(entity), radius })
        })
    }

    /// The prefab's name, or `?` if the server has given none.
    pub fn prefab_name(&self, prefab: PrefabId) -> &str {
        self.prefab_names.get(usize::from(prefab.0)).map_or("?", String::as_str)
    }

    /// The tag's name, or `?` if the server has given none.
    pub fn tag_name(&self, tag: TagId) -> &str {
        self.tag_names.get(usize::from(tag.0)).map_or("?", String::as_str)
    }

    /// The names of the entity's tags.
    pub fn tags<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = &'a str> {
        entity.components.tags().map(|tag| self.tag_name(tag))
    }

    /// Whether the entity has the tag of that name.
    pub fn has_tag(&self, entity: &Entity, name: &str) -> bool {
        self.tags(entity).any(|tag| tag == name)
    }
}

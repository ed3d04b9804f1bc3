//! Ids of the entities of other worlds. A field that holds what was left behind goes on saying which entity of which
//! world that is, wherever the value is copied or carried, and so can hold it again on return.

use coldflame_protocol::{EntityId, Value};

use super::{Entity, Link, Player};
use crate::save;

/// A foreign id is this bit, then a part of the hash of the era that gave the id out, and then the id.
const FOREIGN: u64 = 1 << 63;
const LOCAL_BITS: u64 = (1 << 40) - 1;

/// What clients are sent for one: no entity has it, and JavaScript can still count that far.
pub(crate) const UNSEEN: EntityId = EntityId((1 << 53) - 1);

/// A component of a character that has travelled, with its foreign id in each world that it has left, as text and
/// oldest first. No mechanic registers it, and every release carries it along.
const TRAVELLER: (&str, &str) = ("(traveller)", "ids");

/// Its field for the name of the zone that the character set out from, unless that was the main one.
const SET_OUT_FROM: &str = "zone";

/// More worlds than a cluster has.
const TRAVELLER_IDS_MAX: usize = 256;

/// Whether the id is that of an entity in another world.
pub fn is_foreign(id: EntityId) -> bool {
    id.0 & FOREIGN != 0
}

impl Link {
    /// What other worlds know one of this world's ids by.
    pub(crate) fn export(&self, id: EntityId) -> Option<EntityId> {
        if is_foreign(id) {
            return Some(id);
        }
        let era = save::hash(&self.serial_of(id).era.to_le_bytes());
        (id.0 <= LOCAL_BITS).then_some(EntityId(FOREIGN | era & !LOCAL_BITS | id.0))
    }

    /// This world's own id for a foreign one, if it is among those that it has given out.
    pub(crate) fn import(&self, foreign: EntityId, last_id: u64) -> Option<EntityId> {
        let id = EntityId(foreign.0 & LOCAL_BITS);
        ((1..=last_id).contains(&id.0) && self.export(id) == Some(foreign)).then_some(id)
    }
}

impl Entity {
    pub(crate) fn earlier_ids(&self) -> impl Iterator<Item = EntityId> {
        let ids = self.written(TRAVELLER.0, TRAVELLER.1).and_then(Value::as_text).unwrap_or_default();
        ids.split(' ').filter_map(|id| u64::from_str_radix(id, 16).ok()).map(EntityId)
    }

    pub(crate) fn remember_id(&mut self, foreign: EntityId) {
        let mut ids = Vec::from_iter(self.earlier_ids());
        if !ids.contains(&foreign) && ids.len() < TRAVELLER_IDS_MAX {
            ids.push(foreign);
            let ids = Vec::from_iter(ids.iter().map(|id| format!("{:x}", id.0)));
            self.write_field(TRAVELLER.0, TRAVELLER.1, ids.join(" ").as_str().into());
        }
    }

    pub(crate) fn remember_zone(&mut self, name: &str) {
        self.write_field(TRAVELLER.0, SET_OUT_FROM, name.into());
    }

    pub(crate) fn remembered_zone(&self) -> Option<&str> {
        self.written(TRAVELLER.0, SET_OUT_FROM)?.as_text()
    }

    pub(crate) fn forget_zone(&mut self) {
        for own in self.components.named.iter_mut().filter(|own| &*own.name == TRAVELLER.0) {
            own.fields.retain(|field| &*field.name != SET_OUT_FROM);
        }
    }

    /// What stands for a player who has joined, in every linked world. Unlike a name, it is not given out again once
    /// the character has been deleted.
    pub fn account_id(&self) -> Option<String> {
        let name = self.get::<Player>()?.account.as_ref()?;
        let first_id = self.earlier_ids().next().unwrap_or(self.id).0 & LOCAL_BITS;
        Some(format!("{:016x}", save::hash(format!("{first_id} {name}").as_bytes())))
    }
}

/// Whether a foreign id is anywhere in the value.
#[inline]
pub(crate) fn has_foreign(value: &Value) -> bool {
    match value {
        Value::Entity(id) => is_foreign(*id),
        Value::List(items) => items.iter().any(has_foreign),
        Value::Map(entries) => entries.values().any(has_foreign),
        _ => false,
    }
}

//! Mods' messages to other worlds. Each waits in the world's state until the host has put it in the ledger.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Value};

use super::SerialRange;
use crate::World;
use crate::door::{EVENTS, storable_message};
use crate::limits::OUTBOX_MAX;
use crate::save::{self, saved};
use crate::text::{check_name, quoted};

/// An event of a mechanic's own, to be raised in another world.
#[derive(Debug, PartialEq)]
pub(crate) struct Letter {
    id: SerialRange,
    to: String,
    event: String,
    arguments: Vec<Value>,
}

saved!(Letter { 1: id, 2: to, 3: event, 4: arguments });

fn check_event(event: &str) -> Result<(), String> {
    if EVENTS.iter().any(|(name, ..)| *name == event) {
        return Err(format!("{} is an event of the built-in rules, which only they raise", quoted(event)));
    }
    check_name(event)
}

fn decode(payload: &[u8]) -> Result<Letter, String> {
    save::decode(payload).map_err(|error| error.to_string())
}

impl World {
    /// The oldest message that has yet to be sent: the world that it is for, and its payload.
    #[doc(hidden)]
    pub fn next_letter(&self) -> Option<(String, Arc<[u8]>)> {
        self.state.link.outbox.first().map(|letter| (letter.to.clone(), save::encode_one(letter).into()))
    }

    /// Says whether the world is linked, and has room for it.
    pub(crate) fn post_letter(&mut self, to: &str, event: &str, arguments: &[Value]) -> Result<bool, String> {
        check_name(to).and_then(|()| check_event(event))?;
        let arguments = storable_message(arguments)?;
        if self.linked_as().is_none() || self.state.link.outbox.len() >= OUTBOX_MAX {
            return Ok(false);
        }
        self.state.last_id += 1;
        let id = self.state.link.passport(EntityId(self.state.last_id));
        self.state.link.outbox.push(Arc::new(Letter { id, to: to.to_owned(), event: event.to_owned(), arguments }));
        Ok(true)
    }

    pub(super) fn strike_letter(&mut self, payload: &[u8]) -> Result<(), String> {
        let sent = decode(payload)?;
        self.state.link.outbox.retain(|letter| letter.id != sent.id);
        Ok(())
    }

    /// When it is heard `again`, whatever its listeners send, and whoever they send away, has gone already.
    pub(super) fn deliver_letter(&mut self, from: &str, payload: &[u8], again: bool) -> Result<(), String> {
        let Letter { event, arguments, .. } = decode(payload)?;
        check_event(&event)?;
        let (letters, wishes) = (self.state.link.outbox.len(), self.changes.wishes.len());
        self.notify(&event, EntityId::WORLD, &Vec::from_iter([from.into()].into_iter().chain(arguments)));
        if again {
            self.state.link.outbox.truncate(letters);
            self.changes.wishes.truncate(wishes);
        }
        Ok(())
    }
}

//! A world's place among linked worlds, and what crosses between them.

use std::fmt;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Position, Value};

use super::SerialRange;
use crate::save::{self, LoadError, Readers};
use crate::saved;

/// A world's place in a cluster. Only `crossed` and `outbox` go back in a rollback.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Link {
    /// Empty unless it is linked.
    pub(crate) world: String,
    eras: Vec<Era>,
    /// How many units of stacks have been numbered.
    units: u64,
    pub(crate) crossed: Head,
    /// Each message waits here until the host has put it in the ledger.
    pub(crate) outbox: Vec<Arc<Message>>,
}

saved!(Link { 1: world, 2: eras, 3: units, 4: crossed, 5: outbox });

/// The entity ids that one run of the server gave out. A restored backup gives ids out again, but in another era.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Era {
    first_id: u64,
    name: u64,
}

saved!(Era { 1: first_id, 2: name });

impl Link {
    /// For a new world that is to take this one's place.
    pub(crate) fn of_successor(&self) -> Self {
        Self { crossed: self.crossed, ..Self::default() }
    }

    /// For an earlier world that is taking the place of `now`.
    pub(crate) fn keep_up_with(&mut self, now: &Self) {
        (self.world, self.eras, self.units) = (now.world.clone(), now.eras.clone(), now.units);
    }

    /// A run of the server begins under that name, or unlinked if it is empty.
    pub(crate) fn begin_run(&mut self, world: &str, run: u64, first_id: u64) {
        world.clone_into(&mut self.world);
        if !world.is_empty() {
            if self.eras.is_empty() {
                // The same whichever backup from before the first link is restored.
                self.eras.push(Era { first_id: 0, name: save::hash(world.as_bytes()) });
            }
            self.eras.push(Era { first_id, name: run });
        }
    }

    /// Serials that nothing has had.
    pub(crate) fn new_serials(&mut self, count: u64) -> SerialRange {
        let first = self.units;
        self.units = first.saturating_add(count);
        SerialRange { era: !self.eras.last().map_or(0, |era| era.name), first, end: self.units }
    }

    /// What stands for an id of this world's in every world.
    pub(crate) fn serial_of(&self, id: EntityId) -> SerialRange {
        let earlier = &self.eras[..self.eras.partition_point(|era| era.first_id <= id.0)];
        SerialRange { era: earlier.last().map_or(0, |era| era.name), first: id.0, end: id.0.saturating_add(1) }
    }
}

/// An event of a mechanic's own, to be raised in another world.
#[derive(Debug, PartialEq)]
pub(crate) struct Message {
    pub(crate) id: SerialRange,
    pub(crate) to: String,
    pub(crate) event: String,
    pub(crate) arguments: Vec<Value>,
}

saved!(Message { 1: id, 2: to, 3: event, 4: arguments });

/// A player who is to travel, if the cluster allows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TravelRequest {
    /// The player.
    pub name: String,
    /// The world.
    pub to: String,
    /// The place there, if not its spawn point.
    pub at: Option<Position>,
}

/// What crossed, and which way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// A character left for another world.
    Left,
    /// One came from another.
    Came,
    /// A mod's message went out.
    Sent,
    /// One came in.
    Heard,
}

saved!(enum Way { 1: Left, 2: Came, 3: Sent, 4: Heard });

/// Something that has entered or left a world. No rollback undoes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crossing {
    /// Its place in the world's ledger, from 1.
    pub number: u64,
    /// Stands for the process that made it.
    pub run: u64,
    /// What crossed, and which way.
    pub way: Way,
    /// The other world.
    pub world: String,
    /// The player; empty for a message.
    pub name: String,
    /// The generation that the character had in this world, or the sender's number for a message that was heard.
    pub generation: u64,
    /// The character with all that it takes along, or the message.
    pub payload: Arc<[u8]>,
}

saved!(Crossing { 1: number, 2: run, 3: way, 4: world, 5: name, 6: generation, 7: payload });

/// Where a ledger ends. Two ledgers with the same head are the same. That of an empty one is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// The [`Crossing::number`] of its last crossing.
    pub number: u64,
    /// That one's [`Crossing::run`].
    pub run: u64,
}

saved!(Head { 1: number, 2: run });

impl From<&Crossing> for Head {
    fn from(last: &Crossing) -> Self {
        Self { number: last.number, run: last.run }
    }
}

impl Crossing {
    /// The newest format of payload, which this release reads.
    pub const FORMAT: u64 = 2;

    /// Bytes that every later release can read.
    pub fn encode(&self) -> Vec<u8> {
        save::encode(self)
    }

    /// Reads what [`Self::encode`] wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self, LoadError> {
        save::decode(bytes, &Readers::default())
    }
}

impl fmt::Display for Crossing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, world, .. } = self;
        match self.way {
            Way::Left => write!(formatter, "travel ({name} leaves for {world})"),
            Way::Came => write!(formatter, "travel ({name} arrives from {world})"),
            Way::Sent => write!(formatter, "message (to {world})"),
            Way::Heard => write!(formatter, "message (from {world})"),
        }
    }
}

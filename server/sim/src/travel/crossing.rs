//! An entry of a world's ledger.

use std::fmt;
use std::sync::Arc;

use coldflame_protocol::Position;

use super::Batch;
use super::party::Party;
use crate::save::{self, saved};
use crate::{Entity, LoadError};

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
    /// Bytes that every later release can read.
    pub fn encode(&self) -> Vec<u8> {
        save::encode_one(self)
    }

    /// The newest format of payload, which this release reads.
    pub const FORMAT: u64 = 2;

    /// The oldest format that can hold this payload. A world that reads only older ones must not be sent it.
    pub fn format_of(payload: &[u8]) -> u64 {
        let party = Party::decode(payload).unwrap_or_default();
        if party.members.iter().all(|member| Batch::of(member).is_empty()) { 1 } else { 2 }
    }

    /// Where the character stood in the world that it left.
    pub fn set_out_from(&self) -> Option<Position> {
        Party::decode(&self.payload).ok()?.members.first().map(Entity::position)
    }

    /// Reads what [`Self::encode`] wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self, LoadError> {
        save::decode(bytes)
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

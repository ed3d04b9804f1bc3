//! What one tick changed in one client's view.
//!
//! ```text
//! frame:  ticks since the last frame │ milliseconds since the last frame │ group ...
//! group:  kind │ length │ records of that kind ...
//! ```
//!
//! Groups come in the order to apply them in. Unknown kinds are skipped.

mod builder;

pub use self::builder::{EncodedRecord, FrameBuilder};
use crate::codec::{Reader, put, put_bytes};
use crate::tiles::{ChunkId, SquareEdit};
use crate::{DecodeError, EntityId, Event, Heading, NoticeKind, Placement, PrefabId, Refusal, RemovalCause};

const NAME: u8 = 1;
const PRIVATE: u8 = 2;
const REMOVE: u8 = 3;
const LEAVE: u8 = 4;
const ENTER: u8 = 5;
const UPDATE: u8 = 6;
const PLACE: u8 = 7;
const TURN: u8 = 8;
const HALT: u8 = 9;
const EVENT: u8 = 10;
const ANSWER: u8 = 11;
const NOTICE: u8 = 12;
const CHECKSUM: u8 = 13;
const SCHEMA: u8 = 14;
const PRIVATE_PATCH: u8 = 15;
const PATCH: u8 = 16;
const REASON: u8 = 17;
const SPEAKER: u8 = 18;
const DENSE_TURN: u8 = 19;
const HORIZON: u8 = 20;
const PRIVATE_SPLICE: u8 = 21;
const SPLICE: u8 = 22;
const CHUNK: u8 = 23;
const SQUARE: u8 = 24;
const TILE_CHECKSUM: u8 = 25;

/// A table of names. Tables only grow, and an id is a position in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Table {
    /// Prefabs.
    Prefab = 0,
    /// Tags.
    Tag = 1,
}

/// One fact in a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum Record<'a> {
    /// The next name of a table.
    Name { table: Table, name: &'a str },
    /// All of the client's private components.
    Private { components: &'a [u8] },
    /// The entity is no longer in the world.
    Remove { id: EntityId, cause: RemovalCause },
    /// The entity is no longer in view.
    Leave { id: EntityId },
    /// The entity is now in view; this is all of it.
    Enter { id: EntityId, prefab: PrefabId, placement: Placement, components: &'a [u8] },
    /// All of the entity's components, as some have changed.
    Update { id: EntityId, components: &'a [u8] },
    /// The entity is not where its walk would have taken it.
    Place { id: EntityId, placement: Placement },
    /// From this tick's step on, the entity walks this way, or not at all.
    Turn { id: EntityId, heading: Option<Heading> },
    /// Something happened to the entity, which may have gone since.
    Event { id: EntityId, event: Event },
    /// The action of this number was done in this tick (an inspection gives a status, or ""), or was refused.
    Answer { number: u64, outcome: Result<&'a str, Refusal> },
    /// A line of text for all players.
    Notice { kind: NoticeKind, from: &'a str, text: &'a str },
    /// The [`Checksum`](crate::Checksum) of the view after this frame.
    Checksum(u32),
    /// The whole [`Schema`](crate::schema::Schema). Like the next three, it is only for clients that offer to read it.
    Schema { json: &'a str },
    /// A [patch](crate::Components::patch_to) to the client's private components.
    PrivatePatch { patch: &'a [u8] },
    /// A [patch](crate::Components::patch_to) to the entity's components.
    Patch { id: EntityId, patch: &'a [u8] },
    /// Why the action of this number is refused later in this frame, in words for the player.
    Reason { number: u64, text: &'a str },
    /// Which entity is the player of this name, whose chat is later in this frame. Older clients skip it.
    Speaker { id: EntityId, name: &'a str },
    /// The view is reduced, and whole only to about this distance from the player; or it is whole again.
    Horizon(Option<u32>),
    /// A [splice](crate::Splice) of the client's private components, if it offers to read those.
    PrivateSplice { splice: &'a [u8] },
    /// Likewise of the entity's components.
    Splice { id: EntityId, splice: &'a [u8] },
    /// All of a chunk, [packed](crate::tiles::Chunk::pack); with no bytes, it is no longer in view. Like the next two,
    /// it is only for clients that offer to read tiles.
    Chunk { id: ChunkId, packed: &'a [u8] },
    /// One square of a chunk in view has changed.
    Square(SquareEdit),
    /// The sum of the [hashes](crate::Checksum::of_chunk) of the chunks in view after this frame.
    TileChecksum(u32),
}

impl<'a> Record<'a> {
    /// Whether it is a line of chat or an announcement, or names its speaker.
    pub fn is_notice(&self) -> bool {
        matches!(self, Self::Notice { .. } | Self::Speaker { .. })
    }

    /// Whether it is an answer, or the reason for one.
    pub fn is_answer(&self) -> bool {
        matches!(self, Self::Answer { .. } | Self::Reason { .. })
    }

    #[inline]
    fn kind(&self) -> u8 {
        match self {
            Self::Name { .. } => NAME,
            Self::Private { .. } => PRIVATE,
            Self::Remove { .. } => REMOVE,
            Self::Leave { .. } => LEAVE,
            Self::Enter { .. } => ENTER,
            Self::Update { .. } => UPDATE,
            Self::Place { .. } => PLACE,
            Self::Turn { heading: Some(_), .. } => TURN,
            Self::Turn { heading: None, .. } => HALT,
            Self::Event { .. } => EVENT,
            Self::Answer { .. } => ANSWER,
            Self::Notice { .. } => NOTICE,
            Self::Checksum(_) => CHECKSUM,
            Self::Schema { .. } => SCHEMA,
            Self::PrivatePatch { .. } => PRIVATE_PATCH,
            Self::Patch { .. } => PATCH,
            Self::Reason { .. } => REASON,
            Self::Speaker { .. } => SPEAKER,
            Self::Horizon(_) => HORIZON,
            Self::PrivateSplice { .. } => PRIVATE_SPLICE,
            Self::Splice { .. } => SPLICE,
            Self::Chunk { .. } => CHUNK,
            Self::Square(_) => SQUARE,
            Self::TileChecksum(_) => TILE_CHECKSUM,
        }
    }

    #[inline]
    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Name { table, name } => put(out, (*table as u8, name)),
            Self::Private { components: bytes }
            | Self::PrivatePatch { patch: bytes }
            | Self::PrivateSplice { splice: bytes } => put_bytes(out, bytes),
            Self::Remove { id, cause } => put(out, (id, cause)),
            Self::Leave { id } | Self::Turn { id, heading: None } => put(out, id),
            Self::Enter { id, prefab, placement, components } => {
                put(out, (id, prefab, placement));
                put_bytes(out, components);
            }
            Self::Update { id, components: bytes }
            | Self::Patch { id, patch: bytes }
            | Self::Splice { id, splice: bytes } => {
                put(out, id);
                put_bytes(out, bytes);
            }
            Self::Place { id, placement } => put(out, (id, placement)),
            Self::Turn { id, heading: Some(heading) } => put(out, (id, heading)),
            Self::Event { id, event } => {
                put(out, id);
                event.encode(out);
            }
            Self::Answer { number, outcome } => put(out, (number, outcome)),
            Self::Notice { kind, from, text } => put(out, (kind, from, text)),
            Self::Checksum(sum) | Self::TileChecksum(sum) => put(out, sum.to_le_bytes()),
            Self::Schema { json } => put(out, json),
            Self::Reason { number, text } => put(out, (number, text)),
            Self::Speaker { id, name } => put(out, (id, name)),
            Self::Horizon(distance) => put(out, distance),
            Self::Chunk { id, packed } => {
                put(out, id);
                put_bytes(out, packed);
            }
            Self::Square(edit) => edit.encode(out),
        }
    }

    /// Gives `None` for what only a later release understands. `last_id` is that of the group's last dense turn.
    fn decode(kind: u8, group: &mut Reader<'a>, last_id: &mut u64) -> Result<Option<Self>, DecodeError> {
        Ok(Some(match kind {
            NAME => match group.take()? {
                (0u8, name) => Self::Name { table: Table::Prefab, name },
                (1, name) => Self::Name { table: Table::Tag, name },
                _ => return Ok(None),
            },
            PRIVATE => Self::Private { components: group.take()? },
            REMOVE => Self::Remove { id: group.take()?, cause: group.take()? },
            LEAVE => Self::Leave { id: group.take()? },
            ENTER => {
                let (id, prefab, placement, components) = group.take()?;
                Self::Enter { id, prefab, placement, components }
            }
            UPDATE => Self::Update { id: group.take()?, components: group.take()? },
            PLACE => Self::Place { id: group.take()?, placement: group.take()? },
            TURN => Self::Turn { id: group.take()?, heading: Some(group.take()?) },
            DENSE_TURN => {
                *last_id = last_id.wrapping_add(group.take()?);
                Self::Turn { id: EntityId(*last_id), heading: Some(group.take()?) }
            }
            HORIZON => Self::Horizon(group.take()?),
            HALT => Self::Turn { id: group.take()?, heading: None },
            EVENT => match (group.take()?, Event::decode(group)?) {
                (id, Some(event)) => Self::Event { id, event },
                (_, None) => return Ok(None),
            },
            ANSWER => Self::Answer { number: group.take()?, outcome: group.take()? },
            NOTICE => Self::Notice { kind: group.take()?, from: group.take()?, text: group.take()? },
            CHECKSUM => Self::Checksum(u32::from_le_bytes(group.take()?)),
            SCHEMA => Self::Schema { json: group.take()? },
            PRIVATE_PATCH => Self::PrivatePatch { patch: group.take()? },
            PATCH => Self::Patch { id: group.take()?, patch: group.take()? },
            PRIVATE_SPLICE => Self::PrivateSplice { splice: group.take()? },
            SPLICE => Self::Splice { id: group.take()?, splice: group.take()? },
            REASON => Self::Reason { number: group.take()?, text: group.take()? },
            SPEAKER => Self::Speaker { id: group.take()?, name: group.take()? },
            CHUNK => Self::Chunk { id: group.take()?, packed: group.take()? },
            SQUARE => Self::Square(SquareEdit::decode(group)?),
            TILE_CHECKSUM => Self::TileChecksum(u32::from_le_bytes(group.take()?)),
            _ => {
                group.0 = &[];
                return Ok(None);
            }
        }))
    }
}

/// The records in a frame's groups, in order. It ends after the first error.
pub fn records(groups: &[u8]) -> impl Iterator<Item = Result<Record<'_>, DecodeError>> {
    let (mut groups, mut kind, mut group, mut last_id) = (Reader(groups), 0, Reader(&[]), 0);
    std::iter::from_fn(move || {
        let mut next = || loop {
            while group.is_empty() {
                if groups.is_empty() {
                    return Ok(None);
                }
                ((kind, group.0), last_id) = (groups.take()?, 0);
            }
            if let Some(record) = Record::decode(kind, &mut group, &mut last_id)? {
                return Ok(Some(record));
            }
        };
        next().inspect_err(|_| (groups.0, group.0) = (&[], &[])).transpose()
    })
}

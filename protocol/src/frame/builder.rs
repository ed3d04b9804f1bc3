//! Putting records together as a frame.

use super::{
    ANSWER, CHECKSUM, CHUNK, DENSE_TURN, ENTER, EVENT, HALT, HORIZON, LEAVE, NAME, NOTICE, PATCH, PLACE, PRIVATE,
    PRIVATE_PATCH, PRIVATE_SPLICE, REASON, REMOVE, Record, SCHEMA, SPEAKER, SPLICE, SQUARE, TILE_CHECKSUM, TURN,
    UPDATE,
};
use crate::codec::{put, put_bytes};
use crate::message::Features;
use crate::view_stream::put_parts;
use crate::{EntityId, Heading};

/// The kinds of group, in the order that a frame has them.
const ORDER: [u8; 25] = [
    NAME,
    SCHEMA,
    PRIVATE,
    PRIVATE_PATCH,
    PRIVATE_SPLICE,
    CHUNK,
    SQUARE,
    REMOVE,
    LEAVE,
    ENTER,
    UPDATE,
    PATCH,
    SPLICE,
    PLACE,
    TURN,
    DENSE_TURN,
    HALT,
    HORIZON,
    EVENT,
    REASON,
    ANSWER,
    SPEAKER,
    NOTICE,
    CHECKSUM,
    TILE_CHECKSUM,
];

/// Each kind's place in [`ORDER`].
const PLACES: [u8; u32::BITS as usize] = {
    let (mut places, mut place) = ([0; _], 0);
    while place < ORDER.len() {
        places[ORDER[place] as usize] = place as u8;
        place += 1;
    }
    places
};

/// A record that was encoded once, to be copied into any number of frames.
#[derive(Clone, Debug)]
pub struct EncodedRecord {
    kind: u8,
    bytes: Vec<u8>,
    /// A turn's dense form depends on the frame that it goes into.
    turn: Option<(EntityId, Heading)>,
}

impl Default for EncodedRecord {
    fn default() -> Self {
        Self { kind: NAME, bytes: Vec::new(), turn: None }
    }
}

impl EncodedRecord {
    /// Replaces what it holds, reusing its memory.
    #[inline]
    pub fn set(&mut self, record: &Record<'_>) -> &Self {
        self.bytes.clear();
        self.kind = record.kind();
        self.turn = if let Record::Turn { id, heading } = record { heading.map(|to| (*id, to)) } else { None };
        record.encode(&mut self.bytes);
        self
    }
}

/// Collects one client's records in any order, and writes them as a frame.
#[derive(Clone, Debug, Default)]
pub struct FrameBuilder {
    /// As in [`ORDER`].
    groups: [Vec<u8>; ORDER.len()],
    /// A bit for each group that holds something.
    filled: u32,
    /// The id of the frame's last dense turn, if the client reads those.
    last_turned: Option<u64>,
    scratch: Vec<u8>,
}

impl FrameBuilder {
    /// What a buffer keeps of its memory between frames, so that one large view does not cost for ever.
    const RETAINED_BYTES: usize = 1024;

    /// One for a client that offers these features. The default is for one that offers none.
    pub fn new(features: Features) -> Self {
        Self { last_turned: features.contains(Features::DENSE_TURNS).then_some(0), ..Self::default() }
    }

    /// Adds a record.
    #[inline]
    pub fn push(&mut self, record: &Record<'_>) {
        record.encode(self.group(record.kind()));
    }

    /// Adds a record that is already bytes.
    #[inline]
    pub fn push_encoded(&mut self, record: &EncodedRecord) {
        match (record.turn, self.last_turned) {
            (Some((EntityId(id), heading)), Some(last)) if id > last => {
                self.last_turned = Some(id);
                put(self.group(DENSE_TURN), (id - last, heading));
            }
            _ => self.group(record.kind).extend_from_slice(&record.bytes),
        }
    }

    #[inline]
    fn group(&mut self, kind: u8) -> &mut Vec<u8> {
        let place = PLACES[usize::from(kind)];
        self.filled |= 1 << place;
        &mut self.groups[usize::from(place)]
    }

    /// Whether there is nothing to say.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.filled == 0
    }

    /// The bytes of its records so far.
    pub fn len(&self) -> usize {
        self.groups.iter().map(Vec::len).sum()
    }

    /// Appends the frame as it goes on a view stream, and starts an empty one.
    pub fn finish(&mut self, ticks_since_last: u64, ms_since_last: u64, out: &mut Vec<u8>) {
        put(&mut self.scratch, (ticks_since_last, ms_since_last));
        self.last_turned = self.last_turned.and(Some(0));
        while self.filled != 0 {
            let index = self.filled.trailing_zeros() as usize;
            self.filled &= self.filled - 1;
            let group = &mut self.groups[index];
            self.scratch.push(ORDER[index]);
            put_bytes(&mut self.scratch, group);
            group.clear();
            group.shrink_to(Self::RETAINED_BYTES);
        }
        put_parts(out, &self.scratch);
        self.scratch.clear();
        self.scratch.shrink_to(Self::RETAINED_BYTES);
    }
}

//! Chunks as they are sent, worked out once for all clients and all zones that share them.
//!
//! A chunk is known by its address. While it is held here nothing can change it, as the world would copy it first.

use std::sync::Arc;

use coldflame_protocol::tiles::{Chunk, ChunkId, SquareEdit};
use coldflame_protocol::{Checksum, TICKS_PER_SECOND};
use rustc_hash::FxHashMap;

/// One that nobody has needed for about this long is forgotten. Checksums need those in view every second.
const UNUSED_TICKS: u64 = 3 * TICKS_PER_SECOND as u64;

type Key = (ChunkId, usize);

fn key(id: ChunkId, chunk: &Arc<Chunk>) -> Key {
    (id, Arc::as_ptr(chunk).addr())
}

struct Known {
    chunk: Arc<Chunk>,
    is_used: bool,
    packed: Option<Vec<u8>>,
    hash: Option<Checksum>,
    /// The state that the last client had, which is nearly always what the next one has, and the edits from that.
    edits: Option<(Arc<Chunk>, Vec<SquareEdit>)>,
}

#[derive(Default)]
pub(super) struct ChunkCache {
    known: FxHashMap<Key, Known>,
}

impl ChunkCache {
    pub(super) fn start_tick(&mut self, tick: u64) {
        if tick.is_multiple_of(UNUSED_TICKS) {
            self.known.retain(|_, known| std::mem::take(&mut known.is_used));
        }
    }

    fn get(&mut self, id: ChunkId, chunk: &Arc<Chunk>) -> &mut Known {
        let new = || Known { chunk: Arc::clone(chunk), is_used: true, packed: None, hash: None, edits: None };
        let known = self.known.entry(key(id, chunk)).or_insert_with(new);
        known.is_used = true;
        known
    }

    pub(super) fn packed(&mut self, id: ChunkId, chunk: &Arc<Chunk>) -> &[u8] {
        let known = self.get(id, chunk);
        known.packed.get_or_insert_with(|| known.chunk.pack())
    }

    pub(super) fn hash(&mut self, id: ChunkId, chunk: &Arc<Chunk>) -> Checksum {
        *self.get(id, chunk).hash.get_or_insert_with(|| Checksum::of_chunk(id, chunk))
    }

    pub(super) fn edits(&mut self, id: ChunkId, before: &Arc<Chunk>, after: &Arc<Chunk>) -> &[SquareEdit] {
        let edits = &mut self.get(id, after).edits;
        edits.take_if(|(from, _)| !Arc::ptr_eq(from, before));
        &edits.get_or_insert_with(|| (Arc::clone(before), SquareEdit::between(id, before, after))).1
    }
}

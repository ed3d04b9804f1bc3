//! The tiles that one client has: the chunks around its player, nearest first, and what changes in them.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::frame::{FrameBuilder, Record};
use coldflame_protocol::limits::CHUNKS_IN_VIEW_MAX;
use coldflame_protocol::tiles::{CHUNK_SIDE, Chunk, ChunkId, Grid, SquareEdit, Tiles};
use coldflame_protocol::{Checksum, Position, UNIT};

use super::chunks::ChunkCache;
use super::ration::{NEAR, Ration};
use crate::limits::CHUNK_BYTES_PER_FRAME;

/// Chunks are chosen again once the player is this far from where they last were.
const SLACK: u32 = 2 * UNIT as u32;

/// A chunk is kept until it is this much farther than one is sent, so that pacing up and down sends none twice.
const GAP: u32 = 32 * UNIT as u32;

/// However small the tiles, none is kept that is more chunks away than this.
const CHUNKS_AWAY_MAX: u32 = (CHUNKS_IN_VIEW_MAX.isqrt() / 2 - 1) as u32;

/// The most that a chunk's place and length take.
const CHUNK_HEAD_BYTES: usize = 9;

/// So few edits are sent without asking whether the whole chunk would be shorter.
const FEW_EDITS: usize = 4;

#[derive(Default)]
pub(super) struct Ground {
    /// As the client has them.
    sent: BTreeMap<ChunkId, Arc<Chunk>>,
    /// Those that it is yet to get, the nearest last.
    wanted: Vec<ChunkId>,
    /// Where those were chosen from.
    centre: Option<Position>,
}

/// What a client's tiles are brought up to date with, and where that goes.
pub(super) struct Delivery<'a> {
    pub(super) tiles: &'a Tiles,
    pub(super) player: Position,
    pub(super) cache: &'a mut ChunkCache,
    pub(super) ration: Option<&'a mut Ration>,
    pub(super) frame: &'a mut FrameBuilder,
}

impl Delivery<'_> {
    /// The ground that the player is about to step on is sent whatever it costs.
    fn can_afford(&mut self, id: ChunkId, bytes: usize) -> bool {
        let is_near = || distance_squared(self.tiles.grid(), id, self.player) <= u64::from(NEAR).pow(2);
        self.ration.as_mut().is_none_or(|ration| ration.spend(bytes, is_near()))
    }
}

impl Ground {
    /// Sends what differs in the chunks that the client has. What a thin link cannot afford is taken back until it can.
    pub(super) fn send_changes(&mut self, to: &mut Delivery<'_>) {
        self.sent.retain(|&id, known| {
            let Some(chunk) = to.tiles.chunk(id).filter(|chunk| !Arc::ptr_eq(chunk, known)) else { return true };
            let before = std::mem::replace(known, Arc::clone(chunk));
            let count = to.cache.edits(id, &before, chunk).len();
            let whole_bytes = if count > FEW_EDITS { to.cache.packed(id, chunk).len() } else { usize::MAX };
            if count > 0 && !to.can_afford(id, whole_bytes.min(count * SquareEdit::BYTES)) {
                to.frame.push(&Record::Chunk { id, packed: &[] });
                self.centre = None;
                return false;
            }
            if whole_bytes < count * SquareEdit::BYTES {
                to.frame.push(&Record::Chunk { id, packed: to.cache.packed(id, chunk) });
            } else {
                to.cache.edits(id, &before, chunk).iter().for_each(|edit| to.frame.push(&Record::Square(*edit)));
            }
            true
        });
    }

    /// Sends what has come within `radius` of the player, and takes back what is far behind.
    pub(super) fn follow(&mut self, radius: u32, to: &mut Delivery<'_>) {
        let side = to.tiles.grid().tile_size.get().saturating_mul(CHUNK_SIDE as u32);
        if self.centre.is_none_or(|centre| !centre.is_within(SLACK.min(side), to.player)) {
            let keep = (radius + SLACK + GAP).min(side.saturating_mul(CHUNKS_AWAY_MAX));
            self.choose((radius + SLACK).min(keep / 4 * 3), keep, to);
        }
        let mut bytes = 0;
        while let Some((&id, chunk)) = self.wanted.last().and_then(|id| Some((id, to.tiles.chunk(*id)?))) {
            let (is_first, length) = (bytes == 0, to.cache.packed(id, chunk).len());
            bytes += length + CHUNK_HEAD_BYTES;
            if !is_first && bytes > CHUNK_BYTES_PER_FRAME || !to.can_afford(id, length) {
                break;
            }
            to.frame.push(&Record::Chunk { id, packed: to.cache.packed(id, chunk) });
            self.sent.insert(id, Arc::clone(chunk));
            self.wanted.pop();
        }
    }

    fn choose(&mut self, gain: u32, keep: u32, to: &mut Delivery<'_>) {
        let (grid, centre) = (to.tiles.grid(), to.player);
        let is_within = |reach: u32, id| distance_squared(grid, id, centre) <= u64::from(reach).pow(2);
        for (id, _) in self.sent.extract_if(.., |id, _| !is_within(keep, *id)) {
            to.frame.push(&Record::Chunk { id, packed: &[] });
        }
        let [first, last] = [-1, 1].map(|sign| {
            let square = grid.square_at(centre.offset(sign * i64::from(gain), sign * i64::from(gain), u32::MAX));
            let along = |count: i32, size: u16| count.clamp(0, size.into()) as u16 / CHUNK_SIDE as u16;
            ChunkId { column: along(square.column, grid.width), row: along(square.row, grid.height) }
        });
        self.wanted.clear();
        for row in first.row..=last.row {
            for id in (first.column..=last.column).map(|column| ChunkId { column, row }) {
                if is_within(gain, id) && !self.sent.contains_key(&id) && to.tiles.chunk(id).is_some() {
                    self.wanted.push(id);
                }
            }
        }
        self.wanted.sort_by_key(|id| std::cmp::Reverse(distance_squared(grid, *id, centre)));
        self.centre = Some(centre);
    }

    /// Of the world's own chunks, not of those that were sent, so that a change that was missed shows.
    pub(super) fn checksum(&self, tiles: &Tiles, cache: &mut ChunkCache) -> Checksum {
        self.sent.keys().filter_map(|id| Some(cache.hash(*id, tiles.chunk(*id)?))).sum()
    }
}

/// To the nearest point of the chunk.
fn distance_squared(grid: Grid, id: ChunkId, from: Position) -> u64 {
    let first = id.square(0);
    let (low, high) = (grid.corner(first), grid.corner(first.offset(CHUNK_SIDE as i32, CHUNK_SIDE as i32)));
    from.distance_squared(Position { x: from.x.clamp(low.x, high.x), z: from.z.clamp(low.z, high.z) })
}

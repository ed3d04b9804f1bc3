//! Puts an area's tiles back. They cannot move, so it compares then with now.

use coldflame_protocol::tiles::Square;

use super::undo::Undone;
use crate::state::{Location, Zone};

/// `then` is the area's zone as it was at the moment. A tile whose yield is out of reach stays dug, unless it is remade.
pub(super) fn put_back(undone: &mut Undone<'_>, then: &Zone, centre: Location, radius: u32, remake: bool) {
    let Undone { draft, missing, spent_tiles, .. } = undone;
    let Some((now, map)) = draft.present.world.zone(centre.zone).and_then(|now| Some((now, now.map()?))) else {
        return;
    };
    let grid = map.tiles().grid();
    let column = |by: i64| grid.square_at(centre.position.offset(by, 0, u32::MAX)).column;
    let first = Square { column: column(-i64::from(radius)), row: i32::MIN };
    let last = Square { column: column(radius.into()), row: i32::MAX };
    for (layer, changes) in then.ground.changes.iter().chain(&now.ground.changes) {
        for (&square, _) in changes.0.range(first..=last) {
            if grid.centre(square).is_within(radius, centre.position) {
                let renumbered = |tile| then.map().map_or(tile, |earlier| map.tile_from(earlier, tile));
                draft
                    .tiles
                    .insert((centre.zone, layer.clone(), square), then.ground.change(layer, square).map(renumbered));
            }
        }
    }
    for (key, spent) in std::mem::take(spent_tiles) {
        if draft.tiles.get(&key).copied().flatten() == spent {
            continue;
        }
        *missing.entry("tile".into()).or_default() += 1;
        if !remake {
            draft.tiles.insert(key, spent);
        }
    }
}

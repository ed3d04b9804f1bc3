//! Puts an area's tiles back. They cannot move, so comparing then with now is enough.

use coldflame_protocol::tiles::Square;

use super::draft::Draft;
use crate::state::{Location, Zone};

/// `then` is the area's zone as it was at the moment.
pub(super) fn put_back(draft: &mut Draft<'_>, then: &Zone, centre: Location, radius: u32) {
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
}

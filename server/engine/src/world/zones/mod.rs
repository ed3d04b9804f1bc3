//! Making and removing zones.

use super::World;
use crate::state::Layout;

/// Gives each zone what the content in force says of it.
pub(crate) fn lay_out(world: &mut World) {
    for id in Vec::from_iter(world.zones().map(|(id, _)| id)) {
        let preset = world.zone(id).and_then(|zone| world.catalog().preset(zone.preset()));
        let layout = preset.map_or_else(Layout::default, |preset| Layout {
            label: preset.label.clone(),
            light: preset.light.map(|light| (light.get() / 10) as u8),
            view_radius: preset.view_radius.map(|radius| radius.get()),
            tiles: None,
        });
        if let Some(zone) = world.store.state_mut().zones.get_mut(id) {
            zone.layout = layout;
        }
    }
}

//! Counting entities without listing them.

use super::World;

impl World {
    /// How many entities have the component. It looks only at those that have state of their own for it.
    pub fn count_with(&self, component: &str) -> Result<usize, String> {
        self.registry.component(component)?;
        let mut count = 0;
        for (prefab, ids) in self.index.prefabs.iter().zip(&self.index.by_prefab) {
            if prefab.components.contains_key(component) {
                count += ids.len();
            }
        }
        for entity in self.index.by_name.get(component).into_iter().flatten().filter_map(|id| self.entity(*id)) {
            count += usize::from(self.instance(entity, component).is_some());
            count -= usize::from(self.prefab(entity).components.contains_key(component));
        }
        Ok(count)
    }
}

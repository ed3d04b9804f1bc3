//! The interface as a client knows it.

use super::{Node, Offer, Source, Stack, TREE, offer, properties, resolve};
use crate::component::{Clock, Name};
use crate::schema::ActionSchema;
use crate::{Components, EntityId, Replica, Value};

type Tree = (String, Vec<Value>);

impl Replica {
    /// The windows and panels that the player is shown now, in the order in which to lay them out.
    pub fn windows(&self) -> Vec<Node> {
        let trees = self.trees(None, self.private()).into_iter().filter(|(_, nodes)| over(nodes).is_none());
        trees.filter_map(|(name, nodes)| resolve(&name, &nodes, Source::player(self), self)).collect()
    }

    /// The labels in view, each with the entity that it is `over`.
    pub fn labels(&self) -> Vec<Node> {
        let mut labels = Vec::new();
        let mut add = |id: EntityId, (name, nodes): Tree| {
            if let Some(mut label) = resolve(&name, &nodes, id, self) {
                label.properties.insert("over".to_owned(), id.into());
                labels.push(label);
            }
        };
        for entity in self.entities() {
            for tree in self.trees(Some(entity.id), &entity.components) {
                add(entity.id, tree);
            }
        }
        for tree in self.trees(None, self.private()) {
            if let Some(entity) = over(&tree.1).and_then(|id| self.entity(id)) {
                add(entity.id, tree);
            }
        }
        labels
    }

    /// Whether one of the schema's actions is there for the player, on that target if it has one.
    pub fn offer(&self, action: &ActionSchema, target: Option<EntityId>) -> Offer {
        offer(&action.needs, target.unwrap_or(Source::player(self)), self)
    }

    /// The standing trees of an entity or of the screen, and then those in the list. Of namesakes, the last counts.
    fn trees(&self, of: Option<EntityId>, list: &Components) -> Vec<Tree> {
        let mut trees = Vec::new();
        for standing in &self.schema().interface.windows {
            let applies = match (&standing.component, of) {
                (Some(component), Some(id)) => self.component(id, component).is_some(),
                (component, of) => component.is_none() && of.is_none(),
            };
            trees.extend(applies.then(|| (standing.name.clone(), standing.nodes.clone())));
        }
        for mut body in list.all_of(TREE) {
            let Ok((_, name)) = body.take::<(EntityId, &str)>() else { continue };
            trees.retain(|(earlier, _)| earlier != name);
            trees.push((name.to_owned(), std::iter::from_fn(|| Value::decode(&mut body).ok()).collect()));
        }
        trees
    }
}

fn over(nodes: &[Value]) -> Option<EntityId> {
    properties(nodes.first()?).get("over")?.as_entity()
}

impl Source for Replica {
    fn player(&self) -> EntityId {
        Replica::player(self).map_or(EntityId::WORLD, |player| player.id)
    }

    fn field(&self, id: EntityId, component: &str, field: &str) -> Option<Value> {
        self.component(id, component)?.remove(field)
    }

    fn stacks(&self) -> Vec<Stack> {
        let count = |id| self.components(id).values().find_map(|fields| fields.get("count")?.as_number());
        let stack = |id, prefab| Stack { id, prefab: self.prefab_name(prefab).into(), count: count(id).unwrap_or(1.0) };
        self.held().map(|held| stack(held.id, held.prefab)).collect()
    }

    fn is_near(&self, id: EntityId, range: u32) -> bool {
        let pair = Replica::player(self).zip(self.entity(id));
        pair.is_some_and(|(player, entity)| self.position(player).is_within(range, self.position(entity)))
    }

    fn name(&self, id: EntityId) -> Option<String> {
        let entity = self.entity(id);
        if let Some(Name(name)) = entity.and_then(|entity| entity.components.get()) {
            return Some(name.to_owned());
        }
        let prefab = entity.map(|entity| entity.prefab).or_else(|| Some(self.held().find(|it| it.id == id)?.prefab))?;
        Some(self.label(self.prefab_name(prefab)))
    }

    fn label(&self, prefab: &str) -> String {
        let label = self.schema().looks.get(prefab).map(|look| &*look.label).filter(|label| !label.is_empty());
        label.unwrap_or(prefab).to_owned()
    }

    fn time(&self) -> u64 {
        self.private().get::<Clock>().map_or(0, |clock| clock.time(self.tick()))
    }
}

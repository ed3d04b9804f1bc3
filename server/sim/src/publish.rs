//! What clients and operators are shown of the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::component::{Edge, Parent, Radius, Ranges, Sanity, You};
use coldflame_protocol::{Components, EntityId, Placement};
use serde_json::{Value, json};

use crate::door::Visibility;
use crate::{Entity, World};

impl World {
    /// The names of prefabs, by id. The table only grows, but in a tick that is [rewound](crate::Changes::rewound).
    pub fn prefab_names(&self) -> &[String] {
        self.state.prefab_names.all()
    }

    /// The names of tags, by id. It grows as that of prefabs does.
    pub fn tag_names(&self) -> &[String] {
        self.state.tag_names.all()
    }

    /// The [`Schema`](coldflame_protocol::schema::Schema) as JSON, unless it is empty. Only a reload changes it.
    pub fn schema(&self) -> Option<&Arc<str>> {
        self.registry.schema.as_ref()
    }

    /// A tick's walk, in thousandths of a unit.
    #[inline]
    pub(crate) fn step(&self, entity: &Entity) -> u16 {
        let own =
            entity.extras.as_ref().and_then(|extras| extras.step).filter(|_| self.prefab(entity).radius.is_none());
        own.map_or_else(|| self.prefab(entity).step(), |step| step as u16)
    }

    /// The most health that the entity can have, in thousandths of a point.
    pub fn full_health(&self, entity: &Entity) -> Option<u32> {
        entity.health().and(self.prefab(entity).health).map(|health| health.get())
    }

    /// The most sanity that a player can have, in thousandths of a point.
    pub fn full_sanity(&self) -> u32 {
        self.rules().sanity.max.get()
    }

    /// Where the entity is, and how it got there in the last tick.
    #[inline]
    pub fn placement(&self, entity: &Entity) -> Placement {
        Placement { position: entity.position, speed: self.step(entity), heading: entity.stride }
    }

    /// Replaces `out` with what anyone who sees the entity knows of it.
    pub fn public_components(&self, entity: &Entity, out: &mut Components) {
        out.clear();
        out.push_tags(&entity.tags);
        if let Some(obstacle) = self.obstacle(entity).filter(|_| self.is_living()) {
            out.push(Radius(obstacle.radius));
        }
        if let Some(parent) = entity.parent {
            out.push(Parent(parent));
        }
        entity.parts.describe(entity, self.prefab(entity), self.rules(), out);
        if entity.extras.is_some() || !self.prefab(entity).components.is_empty() {
            entity.extras.iter().filter_map(|extras| extras.light).for_each(|light| out.push(light));
            self.describe_fields(entity.id, &[Visibility::Public], false, out);
        }
    }

    /// Replaces `out` with what only this player's own client is told.
    pub fn private_components(&self, player: &Entity, out: &mut Components) {
        let rules = self.rules();
        out.clear();
        out.push(You(player.id));
        if let Some(current) = player.sanity() {
            out.push(Sanity { current, max: rules.sanity.max.get().max(current) });
        }
        out.push(Edge(self.edge()));
        out.push(self.clock());
        let attack = self.prefab(player).attack.map_or(0, |attack| attack.reach.get());
        out.push(Ranges { interact: rules.players.reach.get(), attack, coach: rules.coach.radius.get() });
        if !self.registry.components.is_empty() || !player.held().is_empty() {
            self.describe_possessions(player, out);
        }
    }

    /// The entity as operators' tools list it. Lengths are in units, and health and sanity in points.
    pub fn summary(&self, entity: &Entity) -> Value {
        let [x, z] = self.carrier(entity.id).unwrap_or(entity).position.to_units();
        let components = BTreeMap::from_iter(self.components(entity.id));
        let points = |thousandths: u32| f64::from(thousandths) / 1000.0;
        let torch = entity.torch();
        without_nulls(json!({
            "id": entity.id,
            "prefab": self.prefab_name(entity),
            "x": x,
            "z": z,
            "tags": self.tags(entity).collect::<Vec<_>>(),
            "asleep": entity.asleep,
            "label": entity.label,
            "name": entity.player_name(),
            "parent": entity.parent,
            "leader": entity.leader(),
            "health": entity.health().map(points),
            "sanity": entity.sanity().map(points),
            "on": torch.map(|torch| torch.on),
            "mode": torch.map(|torch| torch.mode.name()),
            "pose": torch.map(|torch| torch.pose.name()),
            "flame": torch.map(|torch| torch.flame),
            "sources": entity.corpse_sources(),
            "components": Some(components).filter(|all| !all.is_empty()),
            "holder": entity.holder(),
            "held": Some(entity.held()).filter(|all| !all.is_empty()),
            "vanishes_in_ticks": self.vanish_countdown(entity),
        }))
    }

    /// The [summary](Self::summary), and under `internal` the server-only state, whose shape may change.
    pub fn details(&self, entity: &Entity) -> Value {
        let mut details = self.summary(entity);
        details["internal"] = without_nulls(json!({
            "time": self.state.time,
            "heading": entity.heading,
            "route": entity.route,
            "children": entity.children,
            "timers": entity.timers,
            "extras": entity.extras,
            "parts": without_nulls(json!(entity.parts)),
        }));
        details
    }

    /// The world's own components, and under `internal` its timers and the state of mods that have been taken away.
    pub fn own_details(&self) -> Value {
        let components = BTreeMap::from_iter(self.components(EntityId::WORLD));
        json!({ "components": components, "internal": { "time": self.state.time, "extras": *self.state.extras } })
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

//! What clients and operators are shown of the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::component::{self, Clock, Edge, Name, Parent, Radius, Ranges, You};
use coldflame_protocol::tiles::Tiles;
use coldflame_protocol::{Components, EntityId};
use serde_json::{Map, Value, json};

use crate::command::Target;
use crate::state::{Entities, Entity, Snapshot, TimerKind, Zone, ZoneId};
use crate::world::mechanic::Visibility;
use crate::world::sight::team_fields;
use crate::world::{World, appearance, holding, interface, players, spectators, teams};

impl World {
    /// The [`Schema`](coldflame_protocol::schema::Schema) as JSON, unless it is empty. Only a reload changes it.
    pub fn schema(&self) -> Option<&Arc<str>> {
        self.registry.schema.as_ref()
    }

    /// The world's time as clients are told it. When it changes, so may every player's private components.
    pub fn clock(&self) -> Clock {
        self.rules().iter().find_map(|rule| rule.clock(self)).unwrap_or_else(|| {
            let paused = self.is_paused();
            let reference_ticks = if paused { self.time() } else { self.tick().saturating_sub(self.time()) };
            Clock { paused, reference_ticks, phase_ticks: [0; 3] }
        })
    }

    /// Replaces `out` with what anyone who sees the entity knows of it.
    pub fn public_components(&self, entity: &Entity, out: &mut Components) {
        out.clear();
        out.push_tags(&entity.tags);
        if let Some(obstacle) = self.obstacle(entity).filter(|_| !self.is_still()) {
            out.push(Radius(obstacle.radius));
        }
        if let Some(parent) = entity.parent {
            out.push(Parent(parent));
        }
        if !entity.components.typed().is_empty() {
            if let Some(name) = entity.player_name() {
                out.push(Name(name));
            }
            self.rules().iter().for_each(|rule| rule.describe(self, entity, out));
        }
        if let Some(light) = entity.light() {
            out.push(light);
        }
        appearance::describe(entity, out);
        if !(entity.components.named.is_empty() && self.prefab(entity).components.is_empty()) {
            self.describe_fields(entity, &[Visibility::Public], false, out);
            interface::describe(self, entity, true, out);
        }
    }

    /// Replaces `out` with all of a client's private state: the world's fields, and then its player's own.
    pub fn private_components(&self, player: &Entity, out: &mut Components) {
        let mut own = Components::default();
        self.own_components(player, &mut own);
        *out = self.common_components();
        out.append(&own);
    }

    /// The world's public fields, with which every client's private state begins.
    pub fn common_components(&self) -> Components {
        let mut common = Components::default();
        self.describe_fields(&self.table().world, &[Visibility::Public], true, &mut common);
        interface::describe(self, &self.table().world, false, &mut common);
        common
    }

    /// A zone's public fields and its trees, which all its players are told. The main zone's are the world's.
    pub fn zone_components(&self, zone: ZoneId) -> Components {
        let mut components = Components::default();
        if let Some(zone) = self.table().zones.get(&zone.0) {
            self.describe_fields(zone, &[Visibility::Public], true, &mut components);
            interface::describe(self, zone, false, &mut components);
        }
        components
    }

    /// Replaces `out` with what only this player's own client is told.
    pub fn own_components(&self, player: &Entity, out: &mut Components) {
        self.own_components_with(player, &self.zone_components(player.zone), out);
    }

    /// The same, for a caller that already has [those of its zone](Self::zone_components).
    pub fn own_components_with(&self, player: &Entity, of_zone: &Components, out: &mut Components) {
        let mut ranges = Ranges { interact: self.reach(), ..Ranges::default() };
        out.clear();
        out.push(You(player.id));
        self.rules().iter().for_each(|rule| rule.describe_to_player(self, player, &mut ranges, out));
        out.push(Edge(self.edge(player.zone)));
        out.push(self.clock());
        out.push(ranges);
        if let Some(zone) = self.zone(player.zone).map(describe_zone).filter(|zone| *zone != component::Zone::MAIN) {
            out.push(zone);
        }
        spectators::describe_to_player(player, out);
        appearance::describe_to_player(self, player, out);
        if !self.registry.components.is_empty() {
            self.describe_fields(player, &[Visibility::Owner, Visibility::Team], true, out);
            team_fields::describe_to_player(self, player, out);
        }
        out.append(of_zone);
        interface::describe_to_player(self, player, out);
        if !player.held().is_empty() {
            for held in holding::with_contents(self, player).skip(1) {
                out.push_held(held.id, held.prefab, held.holder().unwrap_or(player.id), &held.tags);
                self.describe_fields(held, &[Visibility::Public, Visibility::Owner, Visibility::Team], true, out);
            }
        }
    }

    /// The entity as operators' tools list it. Lengths are in units.
    pub fn summary(&self, entity: &Entity) -> Value {
        let place = self.carrier(entity.id).unwrap_or(entity).location();
        let [x, z] = place.position.to_units();
        let components = BTreeMap::from_iter(self.components(entity.id));
        let mut summary = json!({
            "id": entity.id,
            "prefab": self.prefab_name(entity),
            "zone": self.zone(place.zone).map(Zone::name),
            "x": x,
            "z": z,
            "tags": self.tags(entity).collect::<Vec<_>>(),
            "asleep": entity.asleep,
            "label": entity.label,
            "name": entity.player_name(),
            "team": teams::of(self, entity),
            "parent": entity.parent,
            "components": Some(components).filter(|all| !all.is_empty()),
            "holder": entity.holder(),
            "held": Some(entity.held()).filter(|all| !all.is_empty()),
        });
        if let Some(fields) = summary.as_object_mut() {
            self.rules().iter().for_each(|rule| rule.summarise(self, entity, fields));
            fields.retain(|_, value| !value.is_null());
        }
        summary
    }

    /// The [summary](Self::summary), and under `internal` the server-only state, whose shape may change.
    pub fn details(&self, entity: &Entity) -> Value {
        let mut details = self.summary(entity);
        details["internal"] = internal(self, entity);
        details
    }

    /// As [`details`](Self::details), of a player who is away, with what the player holds under `carries`.
    pub fn details_of_absent(&self, target: &Target) -> Option<Value> {
        let (name, character) = players::find_absent(self, target)?;
        // A world with nothing else in it, so that the character is described as any entity is.
        let empty = Snapshot { entities: Entities::default(), ..self.snapshot() };
        let mut alone = Self::assemble(empty, Arc::clone(&self.registry));
        players::unpack(&mut alone, name);
        let mut details = alone.details(alone.entity(character.id)?);
        details["absent"] = true.into();
        details["carries"] = self.state().belongings(name).skip(1).map(|held| alone.summary(held)).collect();
        Some(details)
    }

    /// The world's own components, and under `internal` its timers and the state of mods that have been taken away.
    pub fn own_details(&self) -> Value {
        let components = BTreeMap::from_iter(self.components(EntityId::WORLD));
        json!({ "components": components, "internal": internal(self, &self.table().world) })
    }
}

fn describe_zone(zone: &Zone) -> component::Zone<'_> {
    let (grid, sheet) = (zone.tiles().map(Tiles::grid), zone.map().map(|map| map.sheet()));
    component::Zone { name: zone.name(), label: zone.label(), light: zone.light(), grid, sheet }
}

fn internal(world: &World, entity: &Entity) -> Value {
    let typed = &world.registry.typed;
    let components = typed.components.iter().map(|component| (component.name.to_owned(), (component.show)(entity)));
    let timers = entity.timers.iter().map(|timer| match &timer.kind {
        TimerKind::Numbered(number) => {
            json!({ "name": typed.timer(*number).map(|known| known.name), "due": timer.due })
        }
        TimerKind::Named(known) => json!({ "name": known.name, "component": known.component, "due": timer.due }),
    });
    json!({
        "time": world.time(),
        "heading": entity.heading,
        "route": entity.route,
        "children": entity.children,
        "timers": Vec::from_iter(timers),
        "typed": Map::from_iter(components.filter(|(_, value)| !value.is_null())),
        "fields": entity.components.named,
        "other": entity.sparse,
    })
}

//! What a client should see, worked out the plain and slow way: by looking at every entity of the world.

use std::collections::BTreeMap;

use coldflame_protocol::message::Features;
use coldflame_protocol::schema::Schema;
use coldflame_protocol::{Components, EntityId, Placement, Replica, UNIT, component};
use coldflame_sim::{Cell, World, torches};

#[derive(Debug, PartialEq)]
struct Seen {
    prefab: String,
    placement: Placement,
    tags: Vec<String>,
    torch: Option<component::Torch>,
    components: Components,
}

#[derive(Debug)]
pub struct Picture {
    entities: BTreeMap<EntityId, Seen>,
    private: Components,
    schema: Schema,
}

impl Picture {
    pub fn of_world(world: &World, player: EntityId, features: Features) -> Self {
        let player = world.entity(player).unwrap();
        let mut entities = BTreeMap::new();
        for entity in world.entities().filter(|entity| entity.holder().is_none()) {
            let is_within = |units: i32| entity.position().is_within((units * UNIT) as u32, player.position());
            if !player.view().unwrap().contains(Cell::of(entity.location())) {
                assert!(!is_within(64), "entity {} is near and out of view", entity.id());
                continue;
            }
            assert!(is_within(96), "entity {} is far and in view", entity.id());
            let mut components = Components::default();
            world.public_components(entity, &mut components);
            let (prefab, tags) =
                (world.prefab_name(entity).to_owned(), world.tags(entity).map(str::to_owned).collect());
            entities.insert(
                entity.id(),
                Seen { prefab, placement: world.placement(entity), tags, torch: torches::state(entity), components },
            );
        }
        let mut private = Components::default();
        world.private_components(player, &mut private);
        let json = world.schema().filter(|_| features.contains(Features::SCHEMA));
        Self { entities, private, schema: json.map(|json| serde_json::from_str(json).unwrap()).unwrap_or_default() }
    }

    /// Panics unless the replica, carried on to `tick`, is exactly this; or a part of it, if it knows that it is.
    pub fn assert_matches(&self, replica: &Replica, tick: u64) {
        for entity in replica.entities() {
            let seen = Seen {
                prefab: replica.prefab_name(entity.prefab).to_owned(),
                placement: entity.motion.at(tick),
                tags: replica.tags(entity).map(str::to_owned).collect(),
                torch: entity.components.get(),
                components: entity.components.clone(),
            };
            assert_eq!(Some(&seen), self.entities.get(&entity.id), "entity {} at tick {tick}", entity.id);
        }
        let missing: Vec<_> = self.entities.keys().filter(|id| replica.entity(**id).is_none()).collect();
        assert_eq!(missing.is_empty(), replica.horizon().is_none(), "{missing:?} are not in view at tick {tick}");
        assert!(replica.player().is_some());
        assert_eq!(replica.private(), &self.private, "the private state at tick {tick}");
        assert_eq!(replica.schema(), &self.schema, "the schema at tick {tick}");
    }
}

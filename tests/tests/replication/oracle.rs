//! What a client should see, worked out the plain and slow way: by looking at every entity of the world.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use coldflame_protocol::frame::{Record, records};
use coldflame_protocol::message::Features;
use coldflame_protocol::schema::Schema;
use coldflame_protocol::tiles::Tiles;
use coldflame_protocol::{Components, EntityId, Frame, Heading, Placement, Replica, UNIT, component};
use coldflame_sim::{Cell, World, sight, torches};

#[derive(Debug, PartialEq)]
struct Seen {
    prefab: String,
    placement: Placement,
    tags: Vec<String>,
    torch: Option<component::Torch>,
    components: Components,
}

/// For each of the last few ticks, whether the player could see each entity in view. The host may go by any of them.
#[derive(Default)]
pub struct Sightings(VecDeque<BTreeMap<EntityId, bool>>);

impl Sightings {
    fn was_ever(&self, id: EntityId, is_seen: bool) -> bool {
        self.0.iter().any(|sightings| sightings.get(&id) == Some(&is_seen))
    }
}

#[derive(Debug)]
pub struct Picture {
    entities: BTreeMap<EntityId, Seen>,
    /// Those of them that have only just come into sight or gone out of it.
    optional: BTreeSet<EntityId>,
    hidden: BTreeSet<EntityId>,
    /// Set if the client reads tiles.
    tiles: Option<Tiles>,
    private: Components,
    schema: Schema,
}

impl Picture {
    pub fn of_world(world: &World, player: EntityId, features: Features, sightings: &mut Sightings) -> Self {
        let player = world.entity(player).unwrap();
        let zone = world.zone(player.zone()).unwrap();
        let (near, far) = (zone.view_radius(), zone.view_radius() + (zone.view_radius() / 2).max(20 * UNIT as u32));
        let (mut entities, mut optional, mut hidden) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        sightings.0.truncate(sight::REVIEW_TICKS as usize - 1);
        sightings.0.push_front(BTreeMap::new());
        for entity in world.entities().filter(|entity| entity.holder().is_none()) {
            let is_within = |distance| entity.location().is_within(distance, player.location());
            if !player.view().unwrap().contains(Cell::of(entity.location())) {
                assert!(!is_within(near), "entity {} is near and out of view", entity.id());
                continue;
            }
            assert!(is_within(far), "entity {} is far and in view", entity.id());
            sightings.0[0].insert(entity.id(), sight::sees(world, player, entity));
            if !sightings.was_ever(entity.id(), true) {
                hidden.insert(entity.id());
                continue;
            } else if sightings.was_ever(entity.id(), false) {
                optional.insert(entity.id());
            }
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
        let schema = json.map(|json| serde_json::from_str(json).unwrap()).unwrap_or_default();
        let tiles = zone.tiles().filter(|_| features.contains(Features::TILES)).cloned();
        Self { entities, optional, hidden, tiles, private, schema }
    }

    /// Other records about a hidden entity would show in the replica.
    pub fn assert_gives_nothing_away(&self, frame: &Frame) {
        for record in records(&frame.groups).flatten() {
            // A fresh view has the chat of earlier ticks.
            if let (Record::Event { id, .. }, _) | (Record::Speaker { id, .. }, false) = (&record, frame.fresh) {
                assert!(!self.hidden.contains(id), "{record:?} at tick {}", frame.tick);
            }
        }
    }

    /// Each chunk that the replica has is the world's, and even a thin link has those around the player.
    fn assert_has_the_tiles(&self, replica: &Replica, tick: u64) {
        let Some(tiles) = &self.tiles else { return assert_eq!(replica.chunks().count(), 0) };
        for (id, chunk) in replica.chunks() {
            assert!(tiles.chunk(id) == Some(chunk), "{id:?} differs at tick {tick}");
        }
        let centre = replica.player().unwrap().motion.at(tick).position;
        for (x, z) in (0..8).map(|eighth| Heading(32 * eighth).step(12 * UNIT as u32)) {
            let Some((id, _)) = tiles.grid().locate(tiles.grid().square_at(centre.offset(x, z, u32::MAX))) else {
                continue;
            };
            assert!(replica.tiles().unwrap().chunk(id).is_some(), "{id:?} is missing at tick {tick}");
        }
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
        let is_right = match replica.horizon() {
            Some(_) => !missing.is_empty(),
            None => missing.iter().all(|id| self.optional.contains(id)),
        };
        assert!(is_right, "{missing:?} are not in view at tick {tick}");
        self.assert_has_the_tiles(replica, tick);
        assert!(replica.player().is_some());
        assert_eq!(replica.private(), &self.private, "the private state at tick {tick}");
        assert_eq!(replica.schema(), &self.schema, "the schema at tick {tick}");
    }
}

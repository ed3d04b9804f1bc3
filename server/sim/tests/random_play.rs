//! What holds whatever is done to a living world. A failure names its seed.

mod support;

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::{Components, EntityId, Motion, Position};
use coldflame_sim::{Callbacks, Cell, Changes, Command, Entity, World, corpses, encode_commands, sanity};
use support::play::{Play, arena};
use support::saved;

const SEEDS: u64 = 12;
const TICKS: usize = 900;

fn run_tick(world: &mut World, commands: &[Command]) -> Changes {
    commands.iter().for_each(|command| drop(world.apply(command)));
    world.advance()
}

/// Plays, and gives each tick's commands and the world's last hash.
fn record(seed: u64) -> (Vec<Vec<Command>>, u64) {
    let (mut world, mut play, mut journal) = (arena(seed), Play::new(seed), Vec::new());
    for _ in 0..TICKS {
        journal.push(play.commands(&world));
        run_tick(&mut world, journal.last().unwrap());
    }
    (journal, world.hash())
}

#[test]
fn the_same_commands_give_the_same_world_even_through_the_journal() {
    let mut hashes = BTreeSet::new();
    for seed in 0..SEEDS {
        let ((journal, hash), mut world) = (record(seed), arena(seed));
        for commands in &journal {
            let decoded = coldflame_sim::mechanics().decode_commands(&encode_commands(commands)).unwrap();
            assert_eq!(&decoded, commands);
            run_tick(&mut world, &decoded);
        }
        assert_eq!(world.hash(), hash, "seed {seed}");
        assert!(hashes.insert(hash));
    }
}

#[test]
fn a_world_that_is_saved_and_loaded_or_forked_goes_on_as_if_it_had_not_been() {
    for seed in 0..SEEDS {
        let ((journal, hash), mut world) = (record(seed), arena(seed));
        for commands in &journal {
            run_tick(&mut world, commands);
            // The hash picks the ticks, at random.
            match (hash ^ world.tick()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58 {
                0 | 1 => world = World::load(&saved(&world), Callbacks::default()).unwrap(),
                2 => world = world.fork()(),
                _ => {}
            }
        }
        assert_eq!(world.hash(), hash, "seed {seed}");
    }
}

#[test]
fn a_command_that_fails_changes_nothing() {
    let mut failures = BTreeSet::new();
    for seed in 0..SEEDS {
        // One world is given every command, and its twin only those that succeed.
        let (mut world, mut twin, mut play) = (arena(seed), arena(seed), Play::new(seed));
        for _ in 0..TICKS {
            for command in play.commands(&world) {
                match world.apply(&command) {
                    Ok(done) => assert_eq!(twin.apply(&command), Ok(done), "seed {seed}"),
                    Err(error) => {
                        assert_eq!(world.hash(), twin.hash(), "seed {seed}: {command}: {error}");
                        failures.insert(error.to_string());
                    }
                }
            }
            let [told, twin_told] = [&mut world, &mut twin].map(World::advance);
            assert_eq!((told.events.len(), told.notices.len()), (twin_told.events.len(), twin_told.notices.len()));
        }
    }
    for reason in "too-far cooldown not-a-coach unseen wrong-kind too-fast dead taken bad-text paused".split(' ') {
        assert!(failures.contains(&format!("refused: {reason}")), "play never reached {reason}");
    }
}

/// All that a publisher knows of an entity.
#[derive(Debug)]
struct Published {
    motion: Motion,
    cell: Cell,
    view: Option<Vec<Cell>>,
    components: Components,
    sanity: Option<u32>,
}

impl Published {
    fn of(world: &World, entity: &Entity, tick: u64) -> Self {
        let mut components = Components::default();
        world.public_components(entity, &mut components);
        let motion = Motion::new(world.placement(entity), tick, world.edge(entity.zone()));
        Self {
            motion,
            cell: Cell::of(entity.location()),
            view: entity.view().map(|view| view.cells().collect()),
            components,
            sanity: sanity::of(entity),
        }
    }

    fn at(&self, tick: u64) -> impl PartialEq + std::fmt::Debug {
        (self.motion.at(tick), self.cell, &self.view, &self.components, self.sanity)
    }
}

#[test]
fn whoever_reads_only_the_changes_knows_the_whole_world() {
    for seed in 0..SEEDS {
        let (mut world, mut play) = (arena(seed), Play::new(seed));
        let mut known: BTreeMap<EntityId, Published> = BTreeMap::new();
        for ticks_run in 0..TICKS {
            let commands = play.commands(&world);
            let Changes { tick, touched, removed, rewound, .. } = run_tick(&mut world, &commands);
            let read = |entity: &Entity| (entity.id(), Published::of(&world, entity, tick));
            if rewound || ticks_run == 0 {
                known = world.entities().map(read).collect();
            }
            removed.iter().filter(|_| !rewound).for_each(|removal| drop(known.remove(&removal.entity.id())));
            known.extend(touched.iter().filter_map(|id| world.entity(*id)).map(read));
            assert_eq!(known.len(), world.entity_count(), "seed {seed}, tick {tick}");
            for (id, truth) in world.entities().map(read) {
                assert_eq!(known[&id].at(tick), truth.at(tick), "seed {seed}, tick {tick}, entity {id}");
            }
        }
    }
}

#[test]
fn the_indexes_agree_with_the_entities() {
    for seed in 0..SEEDS {
        let (mut world, mut play) = (arena(seed), Play::new(seed));
        for _ in 0..TICKS {
            let commands = play.commands(&world);
            let tick = run_tick(&mut world, &commands).tick;
            let count = |holds: fn(&Entity) -> bool| world.entities().filter(|entity| holds(entity)).count();
            assert_eq!(world.asleep_count(), count(Entity::is_asleep), "seed {seed}, tick {tick}");
            assert_eq!(corpses::count(&world), count(|entity| corpses::sources_of(entity).is_some()));
            assert_eq!(world.players().count(), count(|entity| entity.view().is_some()));
            for entity in world.entities() {
                let Position { x, z } = entity.position();
                assert!(x.unsigned_abs().max(z.unsigned_abs()) <= world.edge(entity.zone()), "seed {seed}: {entity:?}");
                assert!(world.entities_in(Cell::of(entity.location())).any(|other| other.id() == entity.id()));
                assert!(entity.parent().is_none_or(|parent| world.entity(parent).is_some()), "seed {seed}: {entity:?}");
            }
        }
    }
}

//! A whole world as a value, and as bytes.

use std::collections::BTreeSet;
use std::sync::Arc;

use coldflame_protocol::limits::COORDINATE_MAX;

use super::record::save_typed;
use super::{Counters, Entities, Entity, Player, State, Zone};
use crate::content::Source;
use crate::limits::COUNTER_MAX;
use crate::save::{self, Decoder, Encoder, LoadError, Saved, load_fields, save_field, save_record, unknown};
use crate::saved;

/// A world between two ticks, frozen. Taking one is quick; encoding it can be left to another thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub(crate) state: State,
    pub(crate) counters: Counters,
    pub(crate) source: Arc<Source>,
    pub(crate) entities: Entities,
}

/// The world's typed components are fields of the record of its state, between the engine's own.
pub(crate) fn is_free_for_the_world(number: u32) -> bool {
    matches!(number, 10 | 16 | 32..)
}

impl Snapshot {
    /// The number of the first tick that the world has not yet run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The bytes that [`World::load`](crate::World::load) reads. Equal worlds give equal bytes.
    pub fn encode(self) -> Vec<u8> {
        save::encode(&self)
    }

    /// The hash of a snapshot's bytes, which stands for the whole world.
    pub fn hash_of(bytes: &[u8]) -> u64 {
        save::hash(bytes)
    }

    /// Whether an entity that was read from a file is as the engine takes for granted.
    pub(crate) fn fits(state: &State, last_id: u64, entity: &Entity) -> bool {
        let edge = state.zones.get(entity.zone).map_or(COORDINATE_MAX as u32, Zone::edge);
        (1..=last_id).contains(&entity.id.0)
            && usize::from(entity.prefab.0) < state.prefab_names.all().len()
            && entity.tags.iter().all(|tag| usize::from(tag.0) < state.tag_names.all().len())
            && entity.position.offset(0, 0, edge) == entity.position
            && [&entity.id].into_iter().chain(&entity.children).is_sorted_by(|earlier, later| earlier < later)
            && !entity.is_zone()
            && entity.is_sound()
    }

    /// Checks what the engine takes for granted, so that no file can make it panic or loop.
    fn check(&self) -> Result<(), String> {
        let (state, Counters { last_id, next_order, .. }) = (&self.state, self.counters);
        let counters = [state.tick, state.time, last_id, next_order, state.sweeps];
        if counters.iter().any(|counter| *counter > COUNTER_MAX)
            || state.zones.iter().any(|(_, zone)| zone.edge() > COORDINATE_MAX as u32)
        {
            return Err("a counter or the world's edge is out of range".into());
        }
        if let Some(entity) = self.entities.iter().chain(state.away()).find(|each| !Self::fits(state, last_id, each)) {
            return Err(format!("entity {} is impossible", entity.id));
        }
        let (zones, own) = (&state.zones, &self.entities.zones);
        let is_a_zones =
            |own: &Arc<Entity>| own.is_zone() && own.id.0 <= last_id && self.entities.get(own.id).is_none();
        let is_nowhere = |entity: &Arc<Entity>| entity.holder().is_none() && zones.get(entity.zone).is_none();
        if !zones.others.keys().map(|zone| &zone.0).eq(own.keys())
            || !own.values().all(is_a_zones)
            || self.entities.iter().any(is_nowhere)
        {
            return Err("its zones do not agree with its entities".into());
        }
        let mut away = BTreeSet::from_iter(own.keys().copied());
        let double = state.away().find(|entity| self.entities.get(entity.id).is_some() || !away.insert(entity.id));
        let misnamed = state.absent.iter().find_map(|(name, entity)| {
            (entity.get::<Player>().and_then(|player| player.account.as_ref()) != Some(name)).then_some(entity)
        });
        double.or(misnamed).map_or(Ok(()), |entity| Err(format!("the absent player {} is impossible", entity.id)))
    }

    fn save_state(&self, out: &mut Encoder) {
        let State {
            tick,
            time,
            paused,
            zones,
            prefab_names,
            tag_names,
            absent,
            held_by_absent,
            sweeps,
            mechanics,
            link,
            stores,
            searches,
        } = &self.state;
        let (Counters { last_id, next_order, random }, own) = (&self.counters, &self.entities.world);
        let mut typed = own.components.typed().iter().filter(|component| !component.is_zero()).peekable();
        let mut save_typed_below = |out: &mut Encoder, number| {
            while let Some(component) = typed.next_if(|component| component.number() < number) {
                save_typed(out, &**component);
            }
        };
        let terrain = &zones.main.terrain;
        saved!(@fields out, 1: tick, 2: time, 3: paused, 4: last_id, 5: next_order, 6: random, 7: terrain);
        saved!(@fields out, 8: prefab_names, 9: tag_names);
        save_typed_below(out, 11);
        saved!(@fields out, 11: absent, 12: held_by_absent, 13: sweeps);
        if own.has_names() {
            14u32.save(out);
            own.save_sparse(out);
        }
        save_field(out, 15, mechanics);
        save_typed_below(out, 17);
        save_field(out, 17, link);
        save_field(out, 24, stores);
        save_field(out, 25, &zones.main.ground);
        if !zones.others.is_empty() {
            26u32.save(out);
            zones.save_others(out);
        }
        save_field(out, 30, searches);
        save_typed_below(out, u32::MAX);
    }

    fn load_state(&mut self, own: &mut Entity, input: &mut Decoder<'_>) -> Result<(), LoadError> {
        let Self { state, counters, .. } = self;
        load_fields(input, |number, input| {
            match number {
                1 => state.tick = Saved::load(input)?,
                2 => state.time = Saved::load(input)?,
                3 => state.paused = Saved::load(input)?,
                4 => counters.last_id = Saved::load(input)?,
                5 => counters.next_order = Saved::load(input)?,
                6 => counters.random = Saved::load(input)?,
                7 => *state.terrain_mut() = Saved::load(input)?,
                8 => state.prefab_names = Saved::load(input)?,
                9 => state.tag_names = Saved::load(input)?,
                11 => state.absent = Saved::load(input)?,
                12 => state.held_by_absent = Saved::load(input)?,
                13 => state.sweeps = Saved::load(input)?,
                14 => own.load_sparse(input)?,
                15 => state.mechanics = Saved::load(input)?,
                17 => state.link = Saved::load(input)?,
                24 => state.stores = Saved::load(input)?,
                25 => state.zones.load_main_ground(input)?,
                26 => state.zones.load_others(input)?,
                30 => state.searches = Saved::load(input)?,
                _ => {
                    let read = input.readers.of_the_world.get(&number).ok_or_else(|| unknown("State", number))?;
                    own.components.insert(read(input)?);
                }
            }
            Ok(())
        })
    }
}

impl Saved for Snapshot {
    fn zero() -> Self {
        Self { state: State::default(), counters: Counters::default(), source: Saved::zero(), entities: Saved::zero() }
    }

    fn save(&self, out: &mut Encoder) {
        save_record(out, |out| {
            1u32.save(out);
            save_record(out, |out| self.save_state(out));
            save_field(out, 2, &self.source);
            if self.entities.len() > 0 {
                3u32.save(out);
                self.entities.save(out);
            }
            save_field(out, 4, &Vec::from_iter(self.entities.zones.values().cloned()));
        });
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let (mut snapshot, mut own, mut of_zones) = (Self::zero(), Entity::default(), Vec::<Arc<Entity>>::new());
        load_fields(input, |number, input| {
            match number {
                1 => snapshot.load_state(&mut own, input)?,
                2 => snapshot.source = Saved::load(input)?,
                3 => snapshot.entities = Saved::load(input)?,
                4 => of_zones = Saved::load(input)?,
                _ => return Err(unknown("Snapshot", number)),
            }
            Ok(())
        })?;
        snapshot.entities.world = Arc::new(own);
        snapshot.entities.zones = of_zones.into_iter().map(|own| (own.id, own)).collect();
        snapshot.check().map_err(LoadError::Damaged)?;
        Ok(snapshot)
    }
}

//! Puts a party in the world. Its character is away until its player joins, and no mechanic is told before then.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Position, PrefabId, TagId};

use super::party::{NOW, Party, portable, shift_moments};
use crate::limits::{CONTENT_NAMES_MAX, HELD_MAX, NAMES_MAX, TAGS_PER_ENTITY_MAX};
use crate::mechanics::followers::{self, Follower, HEEL};
use crate::mechanics::{Parts, brain, movement, players, sleep};
use crate::{Entity, World, door};

/// No timer of a sound payload runs this long, and below it no sum of the rules overflows.
const TICKS_LEFT_MAX: u64 = 1 << 40;

impl Party {
    /// The bytes come from a database.
    fn is_sound(&self) -> bool {
        self.members.iter().zip(1..).all(|(member, place)| {
            let holder = member.holder().map(|holder| holder.0);
            member.parts.player.is_some() == (place == 1)
                && holder.is_none_or(|holder| (1..place).contains(&holder))
                && usize::from(member.prefab.0) < self.prefabs.all().len()
                && member.tags.iter().all(|tag| usize::from(tag.0) < self.tags.all().len())
                && member.tags.len() <= 2 * TAGS_PER_ENTITY_MAX
                && member.extras.as_ref().is_none_or(|extras| extras.is_sound())
        })
    }
}

impl World {
    /// Gives the character's place, unless the party is empty.
    pub(super) fn arrive(&mut self, name: &str, mut party: Party) -> Result<Option<Position>, String> {
        if !party.is_sound() {
            return Err("it is not a character with its things".into());
        }
        let Some(set_out_from) = party.members.first().map(Entity::position) else { return Ok(None) };
        self.learn_names(&party)?;
        // One of that name can be here only by an operator's hand. What it holds is kept.
        self.depart(name, &Party::default());
        let place = match self.linked_as() {
            here if here == Some(&party.from) => Some(set_out_from),
            here => party.at.filter(|_| here == Some(&party.to)),
        };
        let place = place.unwrap_or_else(|| players::spawn_point(self)).offset(0, 0, self.edge());

        let (base, count) = (self.state.last_id, party.members.len() as u64);
        self.state.last_id += count + 1;
        let renumber = |id: EntityId| EntityId(base + id.0.clamp(1, count + 1));
        let character = EntityId(base + 1);
        for (member, id) in std::mem::take(&mut party.members).into_iter().zip(character.0..) {
            let mut entity = self.naturalised(Entity { id: EntityId(id), ..portable(member) }, &party, place);
            entity.extras.iter_mut().for_each(|extras| extras.renumber(&renumber));
            if entity.holder().is_some() {
                self.put_with_holder(entity);
            } else if entity.id == character {
                entity.parts.player.iter_mut().for_each(|player| player.arrive_as(name, self));
                door::unpack(self, entity);
                sleep::look_around(self, character);
            } else {
                self.put_at_heel(entity, character);
            }
        }
        players::pack(self, name.to_owned(), character);
        (character.0 + 1..=base + count).for_each(|id| followers::follow_or_wait(self, EntityId(id)));
        Ok(Some(place))
    }

    /// A prefab that the content lacks does nothing here, as one that it has dropped.
    fn learn_names(&mut self, party: &Party) -> Result<(), String> {
        let known = self.prefab_names().len();
        if !self.state.prefab_names.has_room_for(party.prefabs.all().iter().map(String::as_str), CONTENT_NAMES_MAX) {
            return Err(format!("a world can know at most {NAMES_MAX} prefabs"));
        }
        party.prefabs.all().iter().for_each(|name| _ = self.state.prefab_names.intern(name));
        if self.prefab_names().len() > known {
            self.index_prefabs();
        }
        // A tag that there is no room for is not worth the character.
        for tag in party.tags.all() {
            if self.state.tag_names.has_room_for([tag.as_str()], CONTENT_NAMES_MAX) {
                self.state.tag_names.intern(tag);
            }
        }
        Ok(())
    }

    /// The member under this world's numbers, with the parts that a new one of its prefab would have.
    fn naturalised(&mut self, mut entity: Entity, party: &Party, position: Position) -> Entity {
        let prefab = self.state.prefab_names.number(&party.prefabs.all()[usize::from(entity.prefab.0)]);
        let tags =
            entity.tags.iter().filter_map(|tag| self.state.tag_names.number(&party.tags.all()[usize::from(tag.0)]));
        (entity.tags, entity.prefab) = (tags.map(TagId).collect(), PrefabId(prefab.unwrap_or_default()));
        entity.tags.sort_unstable();
        entity.tags.dedup();
        entity.position = position;

        let (fresh, parts) = (Parts::create(&Arc::clone(self.prefab(&entity)), self), &mut entity.parts);
        shift_moments(parts, NOW, self.time());
        if parts.player.is_some() {
            (parts.sight, parts.team) = (Some(Box::default()), Some(Box::default()));
        } else {
            (parts.brain, parts.spawner) = (fresh.brain, fresh.spawner);
        }
        for vanish in parts.vanish.iter_mut() {
            vanish.hook.take_if(|hook| !self.registry.knows_vanish_hook(&hook.key, &self.callbacks));
        }

        let extras = entity.extras.get_or_insert_default();
        extras.held.clear();
        let timers = entity.timers.iter_mut().map(|pending| (&mut pending.due, &mut pending.order));
        for (due, order) in timers.chain(extras.timer_keys()) {
            (*due, *order) = ((*due).min(TICKS_LEFT_MAX), self.state.next_order);
            self.state.next_order += 1;
        }
        entity.timers.iter_mut().for_each(|pending| pending.due += self.state.time);
        entity
    }

    fn put_with_holder(&mut self, mut thing: Entity) {
        (thing.parts, thing.timers) = Default::default();
        let holder = thing.holder().and_then(|holder| self.entity_mut(holder));
        match holder.map(|holder| &mut holder.extras.get_or_insert_default().held) {
            Some(held) if held.len() < HELD_MAX => held.push(thing.id),
            _ => thing.extras.iter_mut().for_each(|extras| extras.holder = None),
        }
        door::unpack(self, thing);
    }

    /// It starts asleep, so that waking sets it going.
    fn put_at_heel(&mut self, mut follower: Entity, leader: EntityId) {
        let (id, position) = (follower.id, movement::free_spot(self, follower.position, HEEL));
        follower.parts.follower = Some(Box::new(Follower { leader }));
        door::unpack(self, Entity { position, asleep: true, ..follower });
        brain::set_home(self, id, position);
        followers::list_with_leader(self, id);
    }
}

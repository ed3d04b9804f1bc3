//! A traveller's payload: the character, its followers, and all that they hold. It means the same in every world.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Position, PrefabId, TagId};

use super::{SerialRange, Wish};
use crate::limits::PARTY_BYTES_MAX;
use crate::mechanics::{Parts, Timer, followers};
use crate::names::Names;
use crate::save::{self, saved};
use crate::text::quoted;
use crate::{Entity, World};

/// The present, for the moments that parts remember. It leaves room for those that are past. Timers count from zero.
pub(super) const NOW: u64 = 1 << 31;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Party {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) at: Option<Position>,
    pub(super) prefabs: Names,
    pub(super) tags: Names,
    /// The character first, and each holder before what it holds. Their ids count from 1, and the next stands for
    /// whatever stayed behind.
    pub(super) members: Vec<Entity>,
}

saved!(Party { 1: from, 2: to, 3: at, 4: prefabs, 5: tags, 6: members });

impl Party {
    /// A player who is rescued before any journey has no payload.
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, String> {
        if bytes.is_empty() { Ok(Self::default()) } else { save::decode(bytes).map_err(|error| error.to_string()) }
    }

    pub(super) fn serials(&self) -> Vec<SerialRange> {
        self.members
            .iter()
            .flat_map(|member| &member.extras)
            .flat_map(|extras| extras.serials.iter().copied())
            .collect()
    }
}

/// What an entity keeps on a journey. All else belongs to its place, and starts afresh.
pub(super) fn portable(entity: Entity) -> Entity {
    let Entity { prefab, position, label, tags, mut timers, parts, extras, .. } = entity;
    let Parts { player, sanity, coach, buff, fighter, vanish, drift, .. } = parts;
    let parts = Parts { player, sanity, coach, buff, fighter, vanish, drift, ..Parts::default() };
    timers.retain(|pending| matches!(pending.timer, Timer::Cheer | Timer::BuffEnds | Timer::Drift));
    Entity { prefab, position, label, tags, timers, parts, extras, ..Entity::default() }
}

/// Has the moments that the parts remember lie as far from `to` as they did from `from`.
pub(super) fn shift_moments(parts: &mut Parts, from: u64, to: u64) {
    let ready_at = parts.fighter.iter_mut().map(|fighter| &mut fighter.ready_at);
    let last_attempt = parts.coach.iter_mut().flat_map(|coach| &mut coach.last_attempt);
    let safe_until = parts.player.iter_mut().flat_map(|player| &mut player.safe_until);
    for moment in ready_at.chain(last_attempt).chain(safe_until) {
        *moment = moment.saturating_add(to).saturating_sub(from);
    }
}

impl World {
    /// The payload of a journey, for a player who is away. It changes nothing.
    #[doc(hidden)]
    pub fn payload_for(&self, wish: &Wish) -> Result<Arc<[u8]>, String> {
        let character = self.state.absent.get(&wish.name);
        let character = character.ok_or_else(|| format!("{} has no character in this world", quoted(&wish.name)))?;
        // Each with the world time that its timers count from.
        let luggage = [character].into_iter().chain(self.state.luggage.get(&wish.name).into_iter().flatten());
        let mut members = Vec::from_iter(luggage.map(|entity| (&**entity, 0)));
        for follower in followers::of(self, character).filter(|each| each.parent.is_none() && each.children.is_empty())
        {
            members.extend(self.with_contents(follower).map(|entity| (entity, self.time())));
        }
        let places = BTreeMap::from_iter(members.iter().map(|(entity, _)| entity.id).zip(1..));
        let renumber = |id| EntityId(places.get(&id).copied().unwrap_or(members.len() as u64 + 1));

        let (from, to) = (self.state.link.world.clone(), wish.to.clone());
        let mut party = Party { from, to, at: wish.at, ..Party::default() };
        for &(entity, time) in &members {
            let mut member = Entity { id: renumber(entity.id), ..portable(entity.clone()) };
            member.prefab = PrefabId(party.prefabs.intern(self.prefab_name(entity)));
            member.tags = self.tags(entity).map(|tag| TagId(party.tags.intern(tag))).collect();
            shift_moments(&mut member.parts, self.time(), NOW);
            // That safety was from what threatened it here.
            member.parts.player.iter_mut().for_each(|player| player.is_restored = false);
            let extras = member.extras.get_or_insert_default();
            extras.renumber(&renumber);
            if entity.id != character.id {
                extras.serials = self.serials_of(entity);
            }
            let timers = member.timers.iter_mut().map(|pending| &mut pending.due);
            timers.chain(extras.timer_dues()).for_each(|due| *due = due.saturating_sub(time));
            party.members.push(member);
        }
        match save::encode_one(&party) {
            bytes if bytes.len() <= PARTY_BYTES_MAX => Ok(bytes.into()),
            _ => Err(format!("a traveller can take along at most {} KiB of state", PARTY_BYTES_MAX / 1024)),
        }
    }
}

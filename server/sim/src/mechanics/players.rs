//! Players: joining, leaving, dying and coming back. A character outlives its player's visits.

use std::sync::Arc;

use coldflame_protocol::component::Name;
use coldflame_protocol::limits::NAME_CHARS_MAX;
use coldflame_protocol::{Components, EntityId, Position, Refusal};
use serde::Serialize;

use super::{Part, Timer, coach, combat, followers, movement, safety, sanity, sleep};
use crate::content::{Prefab, Rules};
use crate::save::saved;
use crate::text::{is_plain, quoted};
use crate::{Entity, World, door};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Player {
    /// The name joined under. One that was only spawned has none, and is not kept when removed.
    pub(crate) account: Option<String>,
    /// Rises with each join.
    pub(crate) joined: u64,
    /// The tick by which all that the player has said is paid for; see [`super::chat`].
    pub(crate) chat_paid_at: u64,
    /// The world time until which nothing can attack it; see [`super::safety`].
    pub(crate) safe_until: Option<u64>,
    /// It is safe because it has been restored, and so from all harm.
    pub(crate) is_restored: bool,
}

saved!(Player { 1: account, 2: joined, 3: chat_paid_at, 4: safe_until, 5: is_restored });

impl Part for Player {
    fn create(prefab: &Prefab, world: &World) -> Option<Self> {
        prefab.player.then(|| Self {
            account: None,
            joined: next_place(world),
            chat_paid_at: 0,
            safe_until: None,
            is_restored: false,
        })
    }

    fn on_spawn(world: &mut World, id: EntityId) {
        sanity::start_draining(world, id);
        world.queue("join", id);
    }

    fn describe(&self, entity: &Entity, _: &Prefab, _: &Rules, out: &mut Components) {
        entity.player_name().into_iter().for_each(|name| out.push(Name(name)));
    }
}

impl Player {
    /// It has come from another world, whose ticks and joins mean nothing here.
    pub(crate) fn arrive_as(&mut self, name: &str, world: &World) {
        (self.account, self.joined, self.chat_paid_at) = (Some(name.to_owned()), next_place(world), 0);
    }
}

fn next_place(world: &World) -> u64 {
    world.index.players.last_key_value().map_or(0, |(last, _)| last.saturating_add(1))
}

impl World {
    /// The players in the world, in the order that they joined.
    pub fn players(&self) -> impl Iterator<Item = &Entity> {
        self.index.players.values().filter_map(|id| self.entity(*id))
    }

    /// The player in the world who joined under exactly this name.
    pub fn account(&self, name: &str) -> Option<EntityId> {
        self.index.accounts.get(name).copied()
    }

    /// The name of each player who has a character here, in the world or away.
    pub fn character_names(&self) -> impl Iterator<Item = &str> {
        self.index.accounts.keys().chain(self.state.absent.keys()).map(String::as_str)
    }

    /// Whether the player has one.
    pub fn has_character(&self, name: &str) -> bool {
        self.index.accounts.contains_key(name) || self.state.absent.contains_key(name)
    }

    /// The players in the world who joined by name, sorted by it.
    pub fn accounts(&self) -> impl Iterator<Item = (&str, EntityId)> {
        self.index.accounts.iter().map(|(name, id)| (name.as_str(), *id))
    }
}

pub(crate) fn named_in_any_case(world: &World, name: &str) -> Option<EntityId> {
    let name = name.to_lowercase();
    world.accounts().find(|(account, _)| account.to_lowercase() == name).map(|(_, id)| id)
}

pub(crate) fn check_reach(world: &World, id: EntityId, target: EntityId, reach: u32) -> Result<(), Refusal> {
    let (actor, target) = world.entity(id).zip(world.entity(target)).ok_or(Refusal::Gone)?;
    if actor.position.is_within(reach, target.position) { Ok(()) } else { Err(Refusal::TooFar) }
}

pub(crate) fn join(world: &mut World, name: &str, character: &str) -> Result<EntityId, String> {
    if let Some(id) = world.index.accounts.get(name) {
        return Ok(*id);
    }
    if let Some(id) = unpack(world, name) {
        world.record("join", Some(id), id, |_| String::new());
        come_back(world, id);
        return Ok(id);
    }
    if !(1..=NAME_CHARS_MAX).contains(&name.chars().count()) || !name.chars().all(is_plain) {
        return Err(format!("{} is not a name: use 1 to {NAME_CHARS_MAX} visible characters", quoted(name)));
    }
    let prefab = choose_character(world, character)?;
    let position = spawn_point(world);
    let id = world.spawn_with(prefab, position, |entity| {
        entity.parts.player.iter_mut().for_each(|player| player.account = Some(name.to_owned()));
    });
    world.record("join", Some(id), id, |_| "for the first time".into());
    safety::begin(world, id);
    Ok(id)
}

fn choose_character(world: &World, wanted: &str) -> Result<coldflame_protocol::PrefabId, String> {
    let find = |name: &str| world.content.characters().find(|character| character.eq_ignore_ascii_case(name));
    let chosen = match wanted {
        "" => find(&world.state.terrain.character).or(world.content.characters().next()),
        wanted => find(wanted),
    };
    chosen.and_then(|character| world.prefab_named(character)).ok_or_else(|| {
        let known = world.content.characters().collect::<Vec<_>>().join(", ");
        format!("there is no character {}; this world has: {known}", quoted(wanted))
    })
}

/// Puts an absent character in the world, with what it holds, and tells nobody.
pub(crate) fn unpack(world: &mut World, name: &str) -> Option<EntityId> {
    let mut entity = Arc::unwrap_or_clone(world.state.absent.remove(name)?);
    let (id, luggage) = (entity.id, world.state.luggage.remove(name).unwrap_or_default());
    luggage.into_iter().for_each(|held| door::unpack(world, Arc::unwrap_or_clone(held)));
    entity.parts.player.iter_mut().for_each(|player| player.joined = next_place(world));
    door::unpack(world, entity);
    Some(id)
}

/// Undoes [`unpack`], and says whether the character was there.
pub(crate) fn pack(world: &mut World, name: String, id: EntityId) -> bool {
    let mut packed = door::pack(world, id).into_iter();
    let Some(character) = packed.next() else { return false };
    if packed.len() > 0 {
        world.state.luggage.insert(name.clone(), packed.collect());
    }
    world.state.absent.insert(name, character);
    true
}

/// Sets a restored character going. It may be from a moment at which it was away, and had no timers.
pub(crate) fn resume(world: &mut World, id: EntityId) {
    let Some(player) = world.entity(id).filter(|entity| entity.parts.player.is_some()) else { return };
    if !combat::is_alive(player) {
        fall(world, id);
    }
    if world.timer_ticks_left(id, Timer::SanityDrain).is_none() {
        sanity::start_draining(world, id);
    }
    sleep::look_around(world, id);
}

fn come_back(world: &mut World, id: EntityId) {
    let was_dead = !world.entity(id).is_some_and(combat::is_alive);
    world.queue("join", id);
    sanity::start_draining(world, id);
    followers::welcome_back(world, id);
    safety::begin_on_rejoining(world, id);
    if was_dead {
        fall(world, id);
    }
}

pub(crate) fn leave(world: &mut World, name: &str) -> Result<(), String> {
    let id = *world.index.accounts.get(name).ok_or_else(|| format!("no player {} is in the world", quoted(name)))?;
    send_away(world, id);
    Ok(())
}

pub(crate) fn forget(world: &mut World, name: &str) -> Result<(), String> {
    if let Some(id) = world.account(name) {
        send_away(world, id);
    }
    let character = world.state.absent.remove(name).ok_or_else(|| format!("nobody has joined as {}", quoted(name)))?;
    world.state.luggage.remove(name);
    for follower in followers::of(world, &character).map(Entity::id).collect::<Vec<_>>() {
        followers::stop_waiting(world, follower);
    }
    Ok(())
}

/// Takes a character out of the world and keeps it, if the entity is one that joined by name.
pub(crate) fn send_away(world: &mut World, id: EntityId) -> bool {
    let Some(name) = world.part::<Player>(id).and_then(|player| player.account.clone()) else { return false };
    world.record("leave", Some(id), id, |_| String::new());
    world.notify("leave", id, &[]);
    coach::stop(world, id);
    followers::start_waiting(world, id);
    pack(world, name, id)
}

/// The player has died, and lies there until it is time to come back.
pub(crate) fn fall(world: &mut World, id: EntityId) {
    world.set_tag(id, "dead", true);
    coach::stop(world, id);
    movement::steer(world, id, None);
    world.ensure_timer(id, Timer::Respawn, world.rules().players.respawn_seconds.ticks());
}

pub(super) fn respawn(world: &mut World, id: EntityId) {
    world.set_tag(id, "dead", false);
    combat::heal(world, id);
    let position = spawn_point(world);
    movement::teleport(world, id, position);
    safety::begin(world, id);
    world.queue("respawn", id);
}

pub(crate) fn spawn_point(world: &mut World) -> Position {
    world.state.random.point(world.state.terrain.spawn_spread.min(world.state.terrain.edge))
}

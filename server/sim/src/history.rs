//! Who did what, for operators. These events are an output of the tick and no part of the world, so they change no hash.

use std::borrow::Cow;

use coldflame_protocol::{EntityId, Position};

use crate::door::Playback;
use crate::limits::{EVENT_KIND_BYTES_MAX, OWN_EVENTS_PER_TICK_MAX};
use crate::text::{check_name, line_for_players, quoted};
use crate::{Command, Entity, World};

/// The kinds of event that the server records by itself. A mechanic's action is recorded under its own name.
pub const EVENT_KINDS: &[&str] =
    &["join", "leave", "chat", "use", "recruit", "kill", "death", "corpse", "vanish", "vault", "travel", "command"];

/// Something that an operator may want to look up later.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HistoryEvent {
    /// One of [`EVENT_KINDS`], the name of an action, or a mechanic's own word.
    pub what: Cow<'static, str>,
    /// The player who did it, or to whom it happened.
    pub player: Option<String>,
    /// Where.
    pub position: Option<Position>,
    /// The entity that it is about.
    pub entity: Option<EntityId>,
    /// The details, in a few words.
    pub text: String,
}

impl HistoryEvent {
    /// One with no player and no place.
    pub fn new(what: impl Into<Cow<'static, str>>, text: impl Into<String>) -> Self {
        Self { what: what.into(), player: None, position: None, entity: None, text: text.into() }
    }
}

impl World {
    /// Records an event about an entity, where that or its carrier is. A replay has no use for one.
    pub(crate) fn record(
        &mut self,
        what: impl Into<Cow<'static, str>>,
        player: Option<EntityId>,
        about: EntityId,
        text: impl FnOnce(&Self) -> String,
    ) {
        if self.playback() == Playback::Live {
            let player = player.and_then(|id| self.entity(id)?.player_name()).map(str::to_owned);
            let (position, entity) = (self.carrier(about).map(Entity::position), self.entity(about).map(Entity::id));
            let event = HistoryEvent { what: what.into(), player, position, entity, text: text(self) };
            self.changes.history.push(event);
        }
    }

    /// Records what a player does to an entity. If the command then fails, the event is dropped with it.
    pub(crate) fn record_deed(&mut self, what: &'static str, player: EntityId, target: EntityId) {
        self.record(what, Some(player), target, |world| world.noun(target).to_owned());
    }

    /// A follower's kill counts as its leader's.
    pub(crate) fn record_death(&mut self, id: EntityId, killer: Option<EntityId>) {
        // A listener of this very death is hastening it.
        if self.calls.ending.contains(&("death", id)) {
            return;
        }
        let killer = killer.and_then(|killer| self.entity(killer)).map(|killer| (killer.id, killer.leader()));
        match killer {
            Some((follower, Some(leader))) => self.record("kill", Some(leader), id, |world| {
                format!("{}, through a {}", world.noun(id), world.noun(follower))
            }),
            Some((player, _)) if self.is_player(player) => self.record_deed("kill", player, id),
            _ => {}
        }
        self.record("death", Some(id), id, |world| {
            let victim = world.entity(id).map_or("", |victim| world.prefab_name(victim));
            killer.map_or(victim.to_owned(), |(killer, _)| format!("{victim}, killed by {}", world.noun(killer)))
        });
    }

    /// Records a mechanic's own event. Its player is the entity if that is one, and else the one whose action this is.
    pub(crate) fn record_own(&mut self, what: &str, id: EntityId, text: &str) -> Result<(), String> {
        check_name(what)?;
        if what.len() > EVENT_KIND_BYTES_MAX || EVENT_KINDS.contains(&what) {
            let rule = format!("use up to {EVENT_KIND_BYTES_MAX} bytes, and none of {}", EVENT_KINDS.join(", "));
            return Err(format!("{} cannot be a mod's kind of event: {rule}", quoted(what)));
        }
        // No error, as a replay records nothing and has to go the same way.
        if self.changes.history.len() < OWN_EVENTS_PER_TICK_MAX {
            let player = if self.is_player(id) { Some(id) } else { self.calls.actor };
            self.record(what.to_owned(), player, id, |_| line_for_players(text));
        }
        Ok(())
    }

    fn is_player(&self, id: EntityId) -> bool {
        self.entity(id).is_some_and(|entity| entity.parts.player.is_some())
    }

    /// A player's name, and for anything else its prefab's.
    pub(crate) fn noun(&self, id: EntityId) -> &str {
        self.entity(id).map_or("", |entity| entity.player_name().unwrap_or(self.prefab_name(entity)))
    }

    /// The events of the tick that is under way, for the host to add its own.
    #[doc(hidden)]
    pub fn history_mut(&mut self) -> &mut Vec<HistoryEvent> {
        &mut self.changes.history
    }

    /// Gives an operator's event the entity and the place that the command is about.
    #[doc(hidden)]
    pub fn locate(&self, command: &Command, event: &mut HistoryEvent) {
        let target = match command {
            Command::Spawn { position, .. } => return event.position = Some(*position),
            Command::Teleport { target, .. }
            | Command::Remove { target }
            | Command::Kill { target }
            | Command::Tag { target, .. }
            | Command::Torch { target, .. }
            | Command::Vanish { target, .. }
            | Command::Follow { follower: target, .. }
            | Command::Sanity { player: target, .. } => Some(target),
            other => other.actor(),
        };
        if let Some(Ok(entity)) = target.map(|target| self.find(target)) {
            (event.entity, event.position) = (Some(entity.id), self.carrier(entity.id).map(Entity::position));
        }
    }
}

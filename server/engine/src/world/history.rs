//! Who did what, for operators. These events are an output of the tick and no part of the world, so they change no hash.

use std::borrow::Cow;

use coldflame_protocol::{EntityId, Position};

use super::World;
use crate::command::Command;
use crate::limits::{EVENT_KIND_BYTES_MAX, OWN_EVENTS_PER_TICK_MAX};
use crate::state::{Entity, Location, Zone, ZoneId};
use crate::text::{check_name, line_for_players, quoted};

/// The kinds of event that the engine and the server record. An action is recorded under its own name.
pub(super) const KINDS: &[&str] = &["join", "leave", "chat", "use", "travel", "command"];

/// Something that an operator may want to look up later.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HistoryEvent {
    /// The engine's word for it, such as `join`, the name of an action, or a mechanic's own word.
    pub what: Cow<'static, str>,
    /// The player who did it, or to whom it happened.
    pub player: Option<String>,
    /// In which zone, unless that is the main one.
    pub zone: Option<String>,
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
        Self { what: what.into(), player: None, zone: None, position: None, entity: None, text: text.into() }
    }

    /// Gives an operator's event the entity and the place that the command is about.
    #[doc(hidden)]
    pub fn locate(&mut self, world: &World, command: &Command) {
        if let Command::Spawn { position, zone, .. } | Command::SetTile { position, zone, .. } = command {
            (self.position, self.zone) = (Some(*position), zone.clone().filter(|name| name != Zone::MAIN_NAME));
        } else if let Some(Ok(entity)) = command.targets().first().map(|target| world.find(target)) {
            self.about(world, entity.id);
        }
    }

    /// It is about the entity, where that or its carrier is, or else about a zone.
    pub(crate) fn about(&mut self, world: &World, id: EntityId) {
        self.entity = world.entity(id).map(Entity::id);
        match world.carrier(id) {
            Some(carrier) => self.place(world, carrier.location()),
            None => self.zone = name_of(world, ZoneId(id)),
        }
    }

    pub(crate) fn place(&mut self, world: &World, place: Location) {
        (self.zone, self.position) = (name_of(world, place.zone), Some(place.position));
    }
}

fn name_of(world: &World, zone: ZoneId) -> Option<String> {
    world.zone(zone).filter(|_| zone != ZoneId::MAIN).map(|zone| zone.name().to_owned())
}

/// Records a mechanic's own event. Its player is the entity if that is one, and else the one whose action this is.
pub(super) fn record_own(world: &mut World, what: &str, id: EntityId, text: &str) -> Result<(), String> {
    let (is_player, taken) = (world.subject(id)?.is_player(), &world.registry.typed.history_kinds);
    check_name(what)?;
    if what.len() > EVENT_KIND_BYTES_MAX || taken.contains(&what) {
        let rule = format!("use up to {EVENT_KIND_BYTES_MAX} bytes, and none of {}", taken.join(", "));
        return Err(format!("{} cannot be a mod's kind of event: {rule}", quoted(what)));
    }
    // No error, as a replay records nothing and has to go the same way.
    if world.outputs.history.len() < OWN_EVENTS_PER_TICK_MAX {
        let player = if is_player { Some(id) } else { world.actor() };
        world.record(what.to_owned(), player, id, |_| line_for_players(text));
    }
    Ok(())
}

//! The world as a mechanic's call sees it.

use std::cell::Cell;
use std::time::Duration;

use coldflame_protocol::component::Light;
use coldflame_protocol::{EntityId, Event, Heading, NoticeKind, Position, TICKS_PER_SECOND, Value};

use super::{Cost, Failure, LogLine, Occasion, Playback};
use crate::command::{Command, CommandError, Done};
use crate::limits::{
    LIGHT_RADIUS_MAX, LOG_BYTES_MAX, LOG_LINES_PER_TICK_MAX, PASSING_PER_TICK_MAX, SHORT_STEP_MAX, STEP_MAX,
};
use crate::random::DRAW_SCALE;
use crate::state::{Entity, Location, Pending, ZoneId};
use crate::text::{line_for_players, quoted};
use crate::world::{Notice, World, commands, history, holding, link, motion, visits};

/// What a mechanic can do. Lengths count thousandths of a unit.
///
/// Wherever a component or a timer takes an entity, [`EntityId::WORLD`] stands for the world itself.
#[derive(Debug)]
pub struct Game<'a> {
    access: Access<'a>,
    mechanic: usize,
    /// The entity that the call is about, and its zone as the call began.
    about: EntityId,
    first_zone: ZoneId,
    occasion: Occasion,
    playback: Playback,
    cost: &'a Cell<Cost>,
}

#[derive(Debug)]
enum Access<'a> {
    Look(&'a World),
    Change(&'a mut World),
}

impl<'a> Game<'a> {
    pub(super) fn new(
        world: &'a mut World,
        mechanic: usize,
        about: EntityId,
        occasion: Occasion,
        playback: Playback,
        cost: &'a Cell<Cost>,
    ) -> Self {
        let has_one_zone = world.state().zones.others.is_empty();
        let first_zone = if has_one_zone { ZoneId::MAIN } else { world.zone_of(about).unwrap_or_default() };
        Self { access: Access::Change(world), mechanic, about, first_zone, occasion, playback, cost }
    }

    pub(crate) fn looking(&self) -> Game<'_> {
        Game { access: Access::Look(self.world()), ..*self }
    }

    /// The same game, for a shorter while.
    #[inline]
    pub fn reborrow(&mut self) -> Game<'_> {
        let access = match &mut self.access {
            Access::Look(world) => Access::Look(world),
            Access::Change(world) => Access::Change(world),
        };
        Game { access, ..*self }
    }

    /// The world, to look at.
    #[inline]
    pub fn world(&self) -> &World {
        match &self.access {
            Access::Look(world) => world,
            Access::Change(world) => world,
        }
    }

    /// Changes the world as a [rule](super::Rule) would, and then tells listeners what came of it.
    #[inline]
    pub fn change<T>(&mut self, change: impl FnOnce(&mut World) -> Result<T, String>) -> Result<T, Failure> {
        let Access::Change(world) = &mut self.access else {
            return Err(Failure::Fault("this kind of hook can only look at the world".into()));
        };
        let queued = world.outputs.queued.len();
        let outcome = change(world)?;
        world.deliver_queued_since(queued);
        Ok(outcome)
    }

    /// As [`change`](Self::change), for an entity on the ground that has to be `what`.
    pub fn change_a(
        &mut self,
        what: &str,
        (id, fits): (EntityId, fn(&World, &Entity) -> bool),
        change: impl FnOnce(&mut World),
    ) -> Result<(), Failure> {
        self.change(|world| match world.entity(id) {
            None => Err(format!("entity {id} has gone")),
            Some(entity) if entity.holder().is_some() => Err(format!("this {} is held", world.prefab_name(entity))),
            Some(entity) if !fits(world, entity) => Err(format!("a {} is not {what}", world.prefab_name(entity))),
            Some(_) => {
                change(world);
                Ok(())
            }
        })
    }

    /// The place of the mechanic that is being called.
    pub(crate) fn mechanic(&self) -> usize {
        self.mechanic
    }

    /// What the call is for.
    pub fn occasion(&self) -> Occasion {
        self.occasion
    }

    /// Whether the call is being made for the first time.
    pub fn playback(&self) -> Playback {
        self.playback
    }

    /// Carries out one of an operator's commands on entities: spawn, teleport, remove, tag, announce, or one of a
    /// rule's. The inner result is a refusal by the rules.
    pub fn apply(&mut self, command: &Command) -> Result<Result<Done, coldflame_protocol::Refusal>, Failure> {
        use Command::*;
        self.change(|world| {
            match command {
                Remove { target } if world.find(target).is_ok_and(|entity| entity.is_player()) => {
                    return Err("a player cannot be removed".into());
                }
                Announce { .. } => check_room_to_pass(world)?,
                Spawn { .. } | Teleport { .. } | Remove { .. } | Tag { .. } | Typed(_) => {}
                _ => return Err(format!("a mechanic cannot {}", quoted(&command.to_string()))),
            }
            match commands::carry_out(world, command) {
                Err(CommandError::Refused(refusal)) => Ok(Err(refusal)),
                outcome => outcome.map(Ok).map_err(|error| error.to_string()),
            }
        })
    }

    /// The zone of the entity that this call is about, even if that has gone. A place that names no zone is in this one.
    pub fn zone(&self) -> ZoneId {
        self.world().zone_of(self.about).unwrap_or(self.first_zone)
    }

    /// Makes an entity in the call's [zone](Self::zone).
    pub fn spawn(&mut self, prefab: &str, position: Position) -> Result<EntityId, Failure> {
        self.spawn_at(prefab, self.zone().at(position))
    }

    /// Makes an entity in any zone.
    pub fn spawn_at(&mut self, prefab: &str, place: Location) -> Result<EntityId, Failure> {
        self.change(|world| {
            if world.catalog().prefab(prefab).is_some_and(|prefab| prefab.player) {
                return Err(format!("{} is a player, and players come by joining", quoted(prefab)));
            }
            commands::place(world, &None, prefab, world.within_zone(place))
        })
    }

    /// Gives the entity a component. One that it has already stays as it is.
    pub fn add(&mut self, id: EntityId, component: &str) -> Result<(), Failure> {
        self.change(|world| world.add_component(id, component))
    }

    /// Takes a component away, with all that it held.
    pub fn remove(&mut self, id: EntityId, component: &str) -> Result<(), Failure> {
        self.change(|world| world.remove_component(id, component))
    }

    /// A field of one of the entity's components.
    #[inline]
    pub fn get(&self, id: EntityId, component: &str, field: &str) -> Result<&Value, Failure> {
        Ok(self.world().read_field(id, component, field)?)
    }

    /// A field that holds a number.
    pub fn number(&self, id: EntityId, component: &str, field: &str) -> Result<f64, Failure> {
        self.get(id, component, field)?.as_number().ok_or_else(|| format!("{} is no number", quoted(field)).into())
    }

    /// Changes a field. Those who may see it are told.
    #[inline]
    pub fn set(&mut self, id: EntityId, component: &str, field: &str, value: impl Into<Value>) -> Result<(), Failure> {
        self.change(|world| world.write_field(id, component, field, value.into()))
    }

    /// Sets a key of a store, or with [`Value::Nothing`] deletes it. [`World::records`] reads it.
    pub fn set_record(&mut self, store: &str, key: &str, value: impl Into<Value>) -> Result<(), Failure> {
        self.change(|world| world.write_record(store, key, value.into()))
    }

    /// Deletes every key of a store.
    pub fn clear_records(&mut self, store: &str) -> Result<(), Failure> {
        self.change(|world| {
            world.store.state_mut().stores.remove(store);
            Ok(())
        })
    }

    /// The character of the player of exactly that name. One that is away can be read and changed, with all that it
    /// holds, until the outermost call ends. No listener or client hears of it, and no search finds it.
    pub fn character(&mut self, name: &str) -> Result<Option<EntityId>, Failure> {
        if let Some(id) = self.world().account(name) {
            return Ok(Some(id));
        }
        self.change(|world| Ok(visits::begin(world, name)))
    }

    /// Sets a timer, beside any of its name that are running. It ends with its entity.
    #[inline]
    pub fn after(&mut self, id: EntityId, ticks: u32, timer: &str) -> Result<(), Failure> {
        self.change(|world| world.add_named_timer(id, timer, ticks.into()))
    }

    /// Cancels the entity's timers of that name.
    pub fn cancel(&mut self, id: EntityId, timer: &str) -> Result<(), Failure> {
        self.change(|world| {
            world.cancel_timers(id, |pending| is_called(pending, timer));
            Ok(())
        })
    }

    /// The ticks until the entity's next timer of that name.
    pub fn ticks_left(&self, id: EntityId, timer: &str) -> Option<u64> {
        self.world().ticks_until(id, |pending| is_called(pending, timer))
    }

    /// Tells the listeners of a mechanic's own event, until one refuses. Gives that refusal, or why one failed.
    pub fn raise(&mut self, event: &str, id: EntityId, arguments: &[Value]) -> Result<Option<String>, Failure> {
        self.world().registry.check_own_event(event)?;
        self.change(|world| {
            let outcome =
                world.listens_to(event).then(|| world.ask_listeners(event, None, id, &mut arguments.to_vec()));
            Ok(outcome.and_then(Result::err).map(|refusal| refusal.to_string()))
        })
    }

    /// Has `holder` hold the entity, which leaves the ground or its last holder. Teleporting it puts it down.
    pub fn hold(&mut self, holder: EntityId, id: EntityId) -> Result<(), Failure> {
        self.change(|world| holding::hand_over(world, id, holder))
    }

    /// Has the entity walk this way until told otherwise, or stop. A rule or a player may soon steer it anew.
    pub fn steer(&mut self, id: EntityId, heading: Option<Heading>) -> Result<(), Failure> {
        self.change_a("able to walk", (id, motion::can_walk), |world| motion::walk_for(world, id, heading, None))
    }

    /// Has the entity walk to a place and stop. Rules hear that it [belongs there](super::Moment::SentTo).
    pub fn go_to(&mut self, id: EntityId, place: Position) -> Result<(), Failure> {
        self.change_a("able to walk", (id, motion::can_walk), |world| motion::go_to(world, id, place))
    }

    /// Sets how far the entity walks in a tick, up to 8 units, or goes back to its prefab's speed.
    pub fn set_step(&mut self, id: EntityId, step: Option<u32>) -> Result<(), Failure> {
        if self.world().entity(id).is_some_and(|entity| self.world().prefab(entity).radius.is_some()) {
            return Err(Failure::Fault("an obstacle cannot have a speed".into()));
        }
        let is_first_revision = self.world().source().is_first_revision();
        let step = step.map(|step| if is_first_revision { step.min(SHORT_STEP_MAX) } else { step });
        if step.is_some_and(|step| step > STEP_MAX) {
            return Err(format!("a speed is at most {} units a second", STEP_MAX * TICKS_PER_SECOND / 1000).into());
        }
        self.change_a("able to walk", (id, motion::can_walk), |world| {
            motion::note_course(world, id);
            if let Some(entity) = world.entity_mut(id) {
                entity.sparse_mut().step = step;
            }
        })
    }

    /// Has the entity give light while it is on the ground.
    pub fn set_light(&mut self, id: EntityId, light: Option<Light>) -> Result<(), Failure> {
        self.change(|world| {
            if light.is_some_and(|light| light.radius > LIGHT_RADIUS_MAX) {
                return Err(format!("a light reaches at most {} units", LIGHT_RADIUS_MAX / 1000));
            }
            world.entity_mut(id).ok_or_else(|| format!("entity {id} has gone"))?.sparse_mut().light = light;
            Ok(())
        })
    }

    /// Shows an animation, a sound or speech to those who see the entity, or its carrier.
    pub fn emit(&mut self, id: EntityId, event: Event) -> Result<(), Failure> {
        let tidy = |text: &str| line_for_players(text).into();
        let event = match event {
            Event::Animation(name) => Event::Animation(tidy(&name)),
            Event::Sound(name) => Event::Sound(tidy(&name)),
            Event::Speech(text) => Event::Speech(tidy(&text)),
            other => other,
        };
        self.change(|world| {
            check_room_to_pass(world)?;
            let seen = world.carrier(id).ok_or_else(|| format!("entity {id} has gone"))?.id;
            world.emit(seen, event);
            Ok(())
        })
    }

    /// Sends one player a line of text.
    pub fn tell(&mut self, player: EntityId, text: &str) -> Result<(), Failure> {
        check_room_to_pass(self.world())?;
        let (kind, from, text) = (NoticeKind::Announcement, String::new(), line_for_players(text));
        self.change_a("a player", (player, |_, entity| entity.is_player()), |world| {
            world.outputs.notices.push(Notice { kind, from, speaker: None, text, to: Some(player) });
        })
    }

    /// Has a player go to a linked world, at that place or else at its spawn point. Says whether this world is linked.
    /// The journey begins a few ticks later, and a player who cannot go is told why.
    pub fn travel(&mut self, player: EntityId, to: &str, at: Option<Position>) -> Result<bool, Failure> {
        self.change(|world| {
            if world.linked_as().is_some() {
                link::request_travel(world, player, to, at).map(|()| true)
            } else {
                Ok(false)
            }
        })
    }

    /// Raises a mechanic's own event in a linked world, exactly once, and in the order of sending. Its listeners get this
    /// world's name and then the arguments. Says whether this world is linked, and has room for another message.
    pub fn send(&mut self, to: &str, event: &str, arguments: &[Value]) -> Result<bool, Failure> {
        self.change(|world| link::post(world, to, event, arguments))
    }

    /// The world's next random draw, from 0 up to but not including 1.
    pub fn random(&mut self) -> Result<f64, Failure> {
        self.change(|world| Ok(f64::from(world.random().draw()) / f64::from(DRAW_SCALE)))
    }

    /// Adds an event to the history that operators search. `what` is one word for its kind, and it has the place of the
    /// entity. Its player is the entity if that is one, and otherwise the player whose action led to it.
    pub fn record(&mut self, id: EntityId, what: &str, text: &str) -> Result<(), Failure> {
        self.change(|world| history::record_own(world, what, id, text))
    }

    /// Writes a line in the server's log, unless this tick has had too many.
    pub fn log(&mut self, text: &str) {
        if let Access::Change(world) = &mut self.access
            && world.calls.lines.len() < LOG_LINES_PER_TICK_MAX
        {
            let mechanic = world.registry.mechanics[self.mechanic].name.clone();
            let text = text[..text.floor_char_boundary(LOG_BYTES_MAX)].to_owned();
            world.calls.lines.push(LogLine { mechanic, text });
        }
    }

    /// Says what this call has taken, for operators to see. The simulation has no clock of its own.
    #[inline]
    pub fn report_cost(&self, time: Duration, steps: u64) {
        self.cost.set(Cost { time, steps, ..Cost::default() });
    }
}

fn is_called(timer: &Pending, name: &str) -> bool {
    timer.name().is_some_and(|own| &*own.name == name)
}

pub(crate) fn check_room_to_pass(world: &World) -> Result<(), String> {
    if world.outputs.events.len() + world.outputs.notices.len() >= PASSING_PER_TICK_MAX {
        return Err(format!("a tick can show and say at most {PASSING_PER_TICK_MAX} things"));
    }
    Ok(())
}

//! Checks a command, and hands it to the mechanic that it is for.

use coldflame_protocol::{EntityId, Position, Refusal, RemovalCause};

use super::{Command, CommandError, Done, Target};
use crate::limits::{ENTITIES_MAX, SPAWNER_DEPTH_MAX, TAGS_PER_ENTITY_MAX};
use crate::mechanics::{
    absent, chat, coach, combat, corpses, day, followers, movement, players, sanity, switch, torch, vanish, vault,
};
use crate::text::{Thousandths, check_name, line_for_players, quoted, suggestion};
use crate::{Entity, World};

impl World {
    /// Carries out a command, as part of the tick that the next [`World::advance`] ends.
    pub fn apply(&mut self, command: &Command) -> Result<Done, CommandError> {
        let listens = |event| self.registry.listens_to(event);
        let asks_first = match command {
            Command::Reload { .. } | Command::Rollback { .. } => {
                return self.apply_prepared(&mut self.preparer().prepare(command.clone())?);
            }
            Command::Walk { .. } => return self.carry_out(command),
            Command::Chat { .. } => listens("chat"),
            Command::Use { .. } if listens("use") => true,
            Command::Inspect { .. } if listens("inspect") => true,
            _ => command.actor().is_some() && listens("action"),
        };
        let actor = command.actor().and_then(|actor| self.find(actor).ok()).map(Entity::id);
        let outer_actor = std::mem::replace(&mut self.calls.actor, actor);
        self.open_step();
        let outcome = self.with_calls(asks_first, |world| world.carry_out(command));
        self.close_step();
        self.calls.actor = outer_actor;
        outcome
    }

    /// What listeners do before a refusal is undone by the caller.
    pub(crate) fn carry_out(&mut self, command: &Command) -> Result<Done, CommandError> {
        let mut done = Done::default();
        match command {
            Command::Pause => self.state.paused = true,
            Command::Resume => self.state.paused = false,
            Command::Random { billionths } => self.state.random.fixed = *billionths,
            Command::Spawn { label, prefab, position } => done.entity = Some(self.place(label, prefab, *position)?),
            Command::Teleport { target, position } => self.teleport(target, self.on_the_ground(*position)?)?,
            Command::TeleportTo { target, other } => self.teleport(target, self.whereabouts(other)?)?,
            Command::SetTime { phase } => day::skip_to(self, phase)?,
            Command::Remove { target } => self.dismiss(self.find(target)?.id),
            Command::Kill { target } => {
                done.entity = combat::die(self, self.find_a("creature", is_mortal, target)?, None)
            }
            Command::Tag { target, tag, on } => done.text = self.tag(target, tag, *on)?,
            Command::Torch { target, order } => {
                let id = self.find_a("torch", |entity| entity.torch().is_some(), target)?;
                torch::obey(self, id, *order)?;
                vault::judge(self, id);
            }
            Command::Coach { player, on } => coach::set(self, self.player(player)?, *on)?,
            Command::Follow { follower, player } => {
                followers::follow(self, self.find_a("creature", combat::is_creature, follower)?, self.player(player)?);
            }
            Command::Sanity { player, thousandths } => sanity::set(self, self.player(player)?, *thousandths)?,
            Command::Vanish { target, on, hook } => vanish::set(self, self.find(target)?.id, *on, hook.as_ref())?,
            Command::AddSource { key, rule } => corpses::add_source(self, key, rule)?,
            Command::RemoveSource { key } => done.text = self.remove_source(key),
            Command::Announce { text } => chat::announce(self, text)?,
            Command::Join { name, character } => done.entity = Some(players::join(self, name, character)?),
            Command::Leave { name } => players::leave(self, name)?,
            Command::Forget { name } => players::forget(self, name)?,
            Command::Walk { player, heading } => {
                let player = self.player(player)?;
                self.check_alive(player)?;
                movement::steer(self, player, *heading);
            }
            Command::Use { player, target } => {
                let (player, target) = (self.able_player(player)?, self.object(target)?);
                self.ask_about_action(player, "use", Some(target))?;
                self.record_deed("use", player, target);
                if !self.use_portal(player, target)? {
                    self.use_torch(player, target)?;
                }
            }
            Command::Inspect { player, target } => {
                let player = self.player(player)?;
                let target = self.seen_object(player, target)?;
                self.ask_about_action(player, "inspect", Some(target))?;
                done.text = self.ask("inspect", target, &mut [player.into()])?.as_text().map(line_for_players);
                done.status = self.status(target);
            }
            Command::Whistle { player } => {
                let player = self.able_player(player)?;
                self.ask_about_action(player, "whistle", None)?;
                coach::whistle(self, player)?;
            }
            Command::Attack { player, target } => self.attack(player, target, None)?,
            Command::AttackAsSeen { player, target, seen_at } => self.attack(player, target, Some(*seen_at))?,
            Command::Recruit { player, target } => {
                let player = self.able_player(player)?;
                let target = self.seen_object(player, target)?;
                self.ask_about_action(player, "recruit", Some(target))?;
                self.record_deed("recruit", player, target);
                followers::recruit(self, player, target)?;
            }
            Command::Chat { player, text } => chat::say(self, self.player(player)?, text)?,
            Command::Do { player, action, arguments } => return self.perform(player, action, arguments),
            Command::Run { name, rest } => return self.run_command(name, rest),
            Command::Switch { mechanic, on } => self.switch(mechanic, *on)?,
            Command::Stop { call, put_off } => self.calls.expect_stop(*call, *put_off),
            Command::Reload { .. } | Command::Rollback { .. } => return self.apply(command),
            Command::Restore { scope, tick, changes } => self.restore(scope, *tick, changes)?,
            Command::Link { world, run } => self.link(world, *run),
            Command::Cross { crossing, again } => return Ok(self.cross(crossing, *again)),
            Command::Skip { tick, last_id } => self.skip_to(*tick, *last_id),
        }
        Ok(done)
    }

    fn attack(&mut self, player: &Target, target: &Target, seen_at: Option<Position>) -> Result<(), CommandError> {
        let player = self.able_player(player)?;
        let target = self.seen_object(player, target)?;
        self.ask_about_action(player, "attack", Some(target))?;
        Ok(combat::attack(self, player, target, seen_at)?)
    }

    fn teleport(&mut self, target: &Target, to: Position) -> Result<(), CommandError> {
        match self.find(target).map(Entity::id) {
            Ok(id) => movement::teleport(self, id, to),
            Err(_) if absent::teleport(self, target, to) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn whereabouts(&self, target: &Target) -> Result<Position, CommandError> {
        let here = self.find(target).map(|entity| self.carrier(entity.id).unwrap_or(entity).position);
        here.or_else(|error| absent::find(self, target).map(|(_, character)| character.position).ok_or(error))
    }

    /// An unknown key is no error, as journals have such commands. The answer says that nothing was done.
    fn remove_source(&mut self, key: &str) -> Option<String> {
        if self.persist_sources().all(|known| known != key) {
            let hint = suggestion(key, self.persist_sources());
            return Some(format!("nothing was removed: there is no persist source {}{hint}", quoted(key)));
        }
        corpses::remove_source(self, key);
        None
    }

    fn use_torch(&mut self, player: EntityId, target: EntityId) -> Result<(), CommandError> {
        if self.registry.listens_to("use") {
            switch::check_use(self, target, player)?;
            self.ask("use", target, &mut [player.into()])?;
        }
        torch::use_by(self, target, player)?;
        vault::spread(self, target);
        Ok(())
    }

    /// The entity that a command would mean by `target`.
    pub fn find(&self, target: &Target) -> Result<&Entity, CommandError> {
        let id = match target {
            Target::Id(id) => Some(*id),
            Target::Name(name) => (self.labelled(name))
                .or_else(|| self.index.accounts.get(name).copied())
                .or_else(|| name.parse().ok().map(EntityId))
                .or_else(|| players::named_in_any_case(self, name)),
        };
        id.and_then(|id| self.entity(id)).ok_or_else(|| format!("there is no entity {}", shown(target)).into())
    }

    /// Refuses a name that is both a label and a player's. [`Self::find`] takes the label, as journals rely on that.
    pub fn check_unambiguous(&self, target: &Target) -> Result<(), CommandError> {
        let Target::Name(name) = target else { return Ok(()) };
        let Some((labelled, player)) = self.labelled(name).zip(self.account(name)) else { return Ok(()) };
        Err(format!("{} could mean the player {player} or the entity {labelled}; give the id", quoted(name)).into())
    }

    /// The newest, as two corpses can inherit one label.
    fn labelled(&self, label: &str) -> Option<EntityId> {
        let all = (label.to_owned(), EntityId(0))..=(label.to_owned(), EntityId(u64::MAX));
        self.index.labels.range(all).next_back().map(|(_, id)| *id)
    }

    fn find_a(&self, kind: &str, fits: fn(&Entity) -> bool, target: &Target) -> Result<EntityId, CommandError> {
        match self.find(target)? {
            entity if fits(entity) => Ok(entity.id),
            entity => Err(format!("{} is a {}, not a {kind}", shown(target), self.prefab_name(entity)).into()),
        }
    }

    fn player(&self, target: &Target) -> Result<EntityId, CommandError> {
        self.find_a("player", |entity| entity.parts.player.is_some(), target)
    }

    fn check_alive(&self, player: EntityId) -> Result<(), Refusal> {
        if self.entity(player).is_some_and(combat::is_alive) { Ok(()) } else { Err(Refusal::Dead) }
    }

    /// A player who can act on the world now.
    pub(crate) fn able_player(&self, target: &Target) -> Result<EntityId, CommandError> {
        let player = self.player(target)?;
        self.check_alive(player)?;
        if self.state.paused { Err(Refusal::Paused.into()) } else { Ok(player) }
    }

    /// What an action is aimed at. A client can name an id that has just gone; a wrong name is the writer's mistake.
    fn object(&self, target: &Target) -> Result<EntityId, CommandError> {
        match (self.find(target), target) {
            (Err(_), Target::Id(_)) => Err(Refusal::Gone.into()),
            (found, _) => found.map(Entity::id),
        }
    }

    pub(crate) fn seen_object(&self, player: EntityId, target: &Target) -> Result<EntityId, CommandError> {
        let object = self.object(target)?;
        let view = self.entity(player).and_then(Entity::view).zip(self.entity(object));
        let is_seen = view
            .is_some_and(|(view, object)| object.holder().is_none() && view.contains(crate::Cell::of(object.position)));
        if is_seen { Ok(object) } else { Err(Refusal::Unseen.into()) }
    }

    fn on_the_ground(&self, position: Position) -> Result<Position, String> {
        if position.offset(0, 0, self.edge()) == position {
            return Ok(position);
        }
        Err(format!("that is beyond the world's edge, which is at ±{}", Thousandths(self.edge().into())))
    }

    pub(crate) fn place(&mut self, label: &Option<String>, name: &str, position: Position) -> Result<EntityId, String> {
        let prefab = self.prefab_named(name).ok_or_else(|| self.content.no_such_prefab(name))?;
        let position = self.on_the_ground(position)?;
        if let Some(label) = label {
            check_name(label)?;
            if self.labelled(label).is_some() || self.index.accounts.contains_key(label) {
                return Err(format!("the name {} is in use", quoted(label)));
            }
        }
        if !self.has_room_for(name) {
            return Err(format!("the world is full: it holds at most {ENTITIES_MAX} entities"));
        }
        Ok(self.spawn_with(prefab, position, |entity| entity.label.clone_from(label)))
    }

    /// Whether one of this prefab, with all that it makes, stays within the limit on entities.
    pub(crate) fn has_room_for(&self, prefab: &str) -> bool {
        let family = self.content.prefab(prefab).and_then(|prefab| self.content.family_size(prefab, SPAWNER_DEPTH_MAX));
        family.is_some_and(|family| family.saturating_add(self.entity_count()) <= ENTITIES_MAX)
    }

    fn dismiss(&mut self, id: EntityId) {
        if !players::send_away(self, id) {
            self.remove(id, RemovalCause::Removed);
        }
    }

    fn tag(&mut self, target: &Target, tag: &str, on: bool) -> Result<Option<String>, CommandError> {
        let entity = self.find(target)?;
        check_name(tag)?;
        if on && entity.tags.len() >= TAGS_PER_ENTITY_MAX && !self.has_tag(entity, tag) {
            return Err(format!("an entity can have at most {TAGS_PER_ENTITY_MAX} tags").into());
        }
        let (id, is_futile) = (entity.id, !on && !self.has_tag(entity, tag));
        if on {
            self.make_room_for_tag(tag)?;
        }
        self.set_tag(id, tag, on);
        Ok(is_futile.then(|| format!("nothing was removed: {} has no tag {}", shown(target), quoted(tag))))
    }
}

fn is_mortal(entity: &Entity) -> bool {
    entity.parts.fighter.is_some()
}

fn shown(target: &Target) -> String {
    match target {
        Target::Id(id) => id.to_string(),
        Target::Name(name) => quoted(name),
    }
}

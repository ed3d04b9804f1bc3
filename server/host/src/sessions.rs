//! Each connected player: joining, acting and leaving.

use std::collections::BTreeMap;
use std::time::Duration;

use coldflame_engine::{Changes, Command, CommandError, Done};
use coldflame_protocol::{Action, CloseReason, EntityId, Refusal};

use crate::budget::{Allowance, Budget};
use crate::latency::Latency;
use crate::replication::ViewerId;
use crate::{Applicant, Event, Goodbye, Host, LinkState, Reduction, SessionId};

pub(crate) struct Session {
    pub(crate) name: String,
    pub(crate) player: EntityId,
    /// What the player is spawned as if a rollback goes to before the first visit.
    character: String,
    pub(crate) viewer: ViewerId,
    /// As reported in the step that is under way.
    pub(crate) link: LinkState,
    pub(crate) latency: Latency,
    pub(crate) budget: Budget,
    /// Set while that limits it.
    pub(crate) allowance: Option<Allowance>,
    pub(crate) reduction: Option<Reduction>,
    /// The tick of its last line of chat.
    spoke_at: Option<u64>,
    /// While the link is full: the bytes that it has taken, and since when it has taken no more.
    pub(crate) stall: Option<(u64, Duration)>,
}

#[derive(Default)]
pub(crate) struct Sessions {
    pub(crate) by_id: BTreeMap<SessionId, Session>,
    by_name: BTreeMap<String, SessionId>,
    pub(crate) reduced_count: usize,
    /// The characters that are still in the world after their players quit, and the tick by which each leaves.
    pub(crate) lingering: BTreeMap<String, u64>,
}

impl Sessions {
    /// Nobody plays, and no character lingers.
    pub(crate) fn is_empty(&self) -> bool {
        self.by_id.is_empty() && self.lingering.is_empty()
    }

    pub(crate) fn get(&self, id: SessionId) -> Option<&Session> {
        self.by_id.get(&id)
    }

    pub(crate) fn named(&self, name: &str) -> Option<SessionId> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn get_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.by_id.get_mut(&id)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (SessionId, &Session)> {
        self.by_id.iter().map(|(id, session)| (*id, session))
    }
}

impl Host {
    pub(crate) fn admit(&mut self, id: SessionId, applicant: Applicant) {
        match self.start_session(id, applicant) {
            Ok(()) => self.outputs.admitted.push(id),
            Err(goodbye) => self.outputs.closed.push((id, goodbye)),
        }
    }

    pub(crate) fn start_session(&mut self, id: SessionId, applicant: Applicant) -> Result<(), Goodbye> {
        let Applicant { name, character, is_privileged, features, refusal } = applicant;
        if let Some(goodbye) = refusal {
            return Err(goodbye);
        }
        let (places, reserved) = (self.config.max_players, self.config.reserved_slots);
        let open = if is_privileged { places } else { places.saturating_sub(reserved) };
        if let Some(earlier) = self.sessions.by_name.get(&name).copied() {
            // The character stays in the world, as the new connection is about to take it over.
            self.disconnect(earlier, Some(Goodbye::new(CloseReason::Replaced, "you joined from somewhere else")));
            self.stop_walking(&name);
        } else if self.sessions.by_id.len() >= open as usize {
            let text = format!("the server is full: all {open} places are taken; try again later");
            return Err(Goodbye::new(CloseReason::Full, text));
        }
        let player = self.join(&name, character)?;
        let character = self.world.entity(player).map_or("", |player| self.world.prefab_name(player)).to_owned();
        let viewer = self.replicator.add_viewer(player, features, self.config.first_frame);
        let (link, latency, budget, allowance, reduction, spoke_at, stall) = Default::default();
        let session = Session {
            name: name.clone(),
            player,
            character,
            viewer,
            link,
            latency,
            budget,
            allowance,
            reduction,
            spoke_at,
            stall,
        };
        self.sessions.lingering.remove(&name);
        self.sessions.by_name.insert(name, id);
        self.sessions.by_id.insert(id, session);
        Ok(())
    }

    fn join(&mut self, name: &str, character: String) -> Result<EntityId, Goodbye> {
        match self.apply(Command::Join { name: name.to_owned(), character }) {
            Ok(done) => Ok(done.entity.unwrap_or_default()),
            Err(error) => Err(Goodbye::new(CloseReason::UnknownCharacter, error.to_string())),
        }
    }

    /// For a new view, whose client does not know what an earlier one had asked for.
    pub(crate) fn stop_walking(&mut self, name: &str) {
        if let Some(player) = self.world.account(name) {
            self.apply(Command::Walk { player: player.into(), heading: None }).ok();
        }
    }

    /// The session, unless it has ended or has gone on to a later epoch.
    fn session_in_epoch(&self, id: SessionId, epoch: u64) -> Option<&Session> {
        self.sessions.get(id).filter(|session| self.replicator.outbox(session.viewer).epoch() == epoch)
    }

    /// The session, unless it has ended or its client no longer waits for answers of this epoch.
    fn session_to_answer(&self, id: SessionId, epoch: u64) -> Option<&Session> {
        self.sessions.get(id).filter(|session| self.replicator.awaits_answer(session.viewer, epoch))
    }

    pub(crate) fn act(
        &mut self,
        id: SessionId,
        epoch: u64,
        number: u64,
        action: Result<Action, Refusal>,
        shown_tick: Option<u64>,
    ) {
        let Some(&Session { viewer, spoke_at, .. }) = self.session_to_answer(id, epoch) else { return };
        let (is_chat, tick) = (matches!(action, Ok(Action::Chat(_))), self.world.tick());
        let is_steering = matches!(action, Ok(Action::Walk(_) | Action::Stop));
        let outlasts_its_epoch = is_chat || is_steering && self.replicator.takes_steering(viewer, epoch);
        if !outlasts_its_epoch && self.session_in_epoch(id, epoch).is_none() {
            return self.reply(viewer, number, Err(Refusal::Stale), None);
        }
        if is_chat && !self.chat.has_room(self.config.chat_lines_per_second, spoke_at.map(|then| tick - then)) {
            let reason = "too many players are talking at once; try again in a moment";
            return self.reply(viewer, number, Err(Refusal::TooFast), Some(reason));
        }
        let command = action.and_then(|action| self.command_for(id, action, shown_tick).ok_or(Refusal::Unsupported));
        let outcome = command.map_err(CommandError::from).and_then(|command| self.apply(command));
        let (answer, reason) = match &outcome {
            Ok(Done { refusal: None, text, .. }) => (Ok(text.as_deref().unwrap_or_default()), None),
            Ok(Done { refusal: Some(Refusal::Declined), text, .. }) => (Err(Refusal::Declined), text.as_deref()),
            // The text of a fault is for the operator.
            Ok(Done { refusal: Some(refusal), .. }) | Err(CommandError::Refused(refusal)) => (Err(*refusal), None),
            Err(CommandError::Declined(text)) => (Err(Refusal::Declined), Some(text.as_str())),
            Err(_) => (Err(Refusal::Gone), None),
        };
        if is_chat && answer.is_ok() {
            self.chat.spend();
            self.sessions.get_mut(id).into_iter().for_each(|session| session.spoke_at = Some(tick));
        }
        self.reply(viewer, number, answer, reason);
    }

    pub(crate) fn answer(&mut self, id: SessionId, epoch: u64, number: u64, outcome: Result<(), String>) {
        let Some(&Session { viewer, .. }) = self.session_to_answer(id, epoch) else { return };
        let reason = outcome.err();
        self.reply(viewer, number, if reason.is_some() { Err(Refusal::Declined) } else { Ok("") }, reason.as_deref());
    }

    fn reply(&mut self, viewer: ViewerId, number: u64, answer: Result<&str, Refusal>, reason: Option<&str>) {
        self.outputs.events.push(Event::Acted { refusal: answer.err() });
        self.replicator.answer(viewer, number, answer, reason);
    }

    pub(crate) fn tell(&mut self, name: &str, text: &str) {
        if let Some(session) = self.sessions.by_name.get(name).and_then(|id| self.sessions.get(*id)) {
            self.replicator.tell(session.viewer, text);
        }
    }

    pub(crate) fn resync(&mut self, id: SessionId, epoch: u64) {
        let Some(session) = self.session_in_epoch(id, epoch) else { return };
        let (name, viewer, player) = (session.name.clone(), session.viewer, session.player);
        self.outputs.events.push(Event::Diverged { name });
        self.replicator.refresh(viewer, player);
    }

    /// Ends the session, and takes the character out of the world.
    pub(crate) fn end_session(&mut self, id: SessionId, goodbye: Option<Goodbye>) {
        if let Some(name) = self.disconnect(id, goodbye).filter(|name| self.world.account(name).is_some()) {
            self.apply_or_log(Command::Leave { name });
        }
    }

    pub(crate) fn end_all_sessions(&mut self, goodbye: &Goodbye) {
        for id in self.sessions.by_id.keys().copied().collect::<Vec<_>>() {
            self.end_session(id, Some(goodbye.clone()));
        }
        self.sessions.lingering.values_mut().for_each(|until| *until = 0);
        self.release_lingering();
    }

    pub(crate) fn disconnect(&mut self, id: SessionId, goodbye: Option<Goodbye>) -> Option<String> {
        let session = self.sessions.by_id.remove(&id)?;
        self.sessions.by_name.remove(&session.name);
        self.replicator.remove_viewer(session.viewer);
        self.outputs.closed.extend(goodbye.map(|goodbye| (id, goodbye)));
        Some(session.name)
    }

    /// An operator's `remove` or `leave` can take a character from under its player.
    pub(crate) fn drop_sessions_of_removed_players(&mut self, changes: &Changes) {
        for removed in changes.removed.iter().map(|removal| &removal.entity) {
            if let Some(&id) = removed.player_name().and_then(|name| self.sessions.by_name.get(name))
                && self.world.entity(self.sessions.by_id[&id].player).is_none()
            {
                self.disconnect(id, Some(Goodbye::new(CloseReason::Kicked, "an operator removed your character")));
            }
        }
    }

    /// Makes the players of the earlier world be those who are connected now.
    pub(crate) fn rejoin_after_rollback(&mut self) {
        let gone = self.world.accounts().filter(|(name, _)| !self.sessions.by_name.contains_key(*name));
        for name in gone.map(|(name, _)| name.to_owned()).collect::<Vec<_>>() {
            self.apply_or_log(Command::Leave { name });
        }
        let present = self.sessions.iter().map(|(id, session)| (id, session.name.clone(), session.character.clone()));
        for (id, name, character) in present.collect::<Vec<_>>() {
            let joined = self.join(&name, character).or_else(|_| self.join(&name, String::new()));
            self.stop_walking(&name);
            match (joined, self.sessions.by_id.get_mut(&id)) {
                (Ok(player), Some(session)) => {
                    (session.player, session.latency.heading) = (player, None);
                    self.replicator.refresh(session.viewer, player);
                }
                (joined, _) => self.end_session(id, joined.err()),
            }
        }
    }
}

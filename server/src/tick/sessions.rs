//! The tick's side of each connected player: joining, acting, being sent frames, and leaving.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{Action, CloseReason, EntityId, Refusal, TICKS_PER_SECOND};
use coldflame_sim::{Changes, Command, CommandError};
use tokio::sync::oneshot;

use super::{Applicant, SessionId, Tick};
use crate::net::{Goodbye, Link};
use coldflame_host::replication::ViewerId;

struct Session {
    link: Arc<Link>,
    player: EntityId,
    /// What the player is spawned as if a rollback goes to before the first visit.
    character: String,
    viewer: ViewerId,
    /// The epoch that the connection has been told of.
    epoch: u64,
}

#[derive(Default)]
pub(super) struct Sessions {
    by_id: BTreeMap<SessionId, Session>,
    by_name: BTreeMap<String, SessionId>,
    last_id: u64,
}

impl Sessions {
    pub(super) fn len(&self) -> usize {
        self.by_id.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }
}

impl Tick {
    /// Each connected player's link and entity, in the order that they joined.
    pub(crate) fn connected(&self) -> impl Iterator<Item = (&Arc<Link>, EntityId)> {
        self.sessions.by_id.values().map(|session| (&session.link, session.player))
    }

    pub(super) fn admit(&mut self, applicant: Applicant, reply: oneshot::Sender<Result<SessionId, Goodbye>>) {
        // A connection that has given up waiting will never say that it has left.
        if let Err(Ok(session)) = reply.send(self.start_session(applicant)) {
            self.end_session(session, None);
        }
    }

    fn start_session(&mut self, applicant: Applicant) -> Result<SessionId, Goodbye> {
        let Applicant { link, character, is_privileged } = applicant;
        let (places, reserved) = (self.settings.server.max_players.0, self.settings.access.reserved_slots.0);
        let open = if is_privileged { places } else { places.saturating_sub(reserved) };
        if let Some(earlier) = self.sessions.by_name.get(&link.name).copied() {
            // The character stays in the world, as the new connection is about to take it over.
            self.disconnect(earlier, Some(Goodbye::new(CloseReason::Replaced, "you joined from somewhere else")));
            self.stop_walking(&link.name);
        } else if self.sessions.len() >= open as usize {
            let text = format!("the server is full: all {open} places are taken; try again later");
            return Err(Goodbye::new(CloseReason::Full, text));
        }
        let player =
            self.join(&link.name, character).map_err(|text| Goodbye::new(CloseReason::UnknownCharacter, text))?;
        let character = self.world.entity(player).map_or("", |player| self.world.prefab_name(player)).to_owned();
        self.sessions.last_id += 1;
        let (id, viewer) = (SessionId(self.sessions.last_id), self.replicator.add_viewer(player, 0));
        self.sessions.by_name.insert(link.name.clone(), id);
        self.sessions.by_id.insert(id, Session { link, player, character, viewer, epoch: 0 });
        Ok(id)
    }

    fn join(&mut self, name: &str, character: String) -> Result<EntityId, String> {
        let done = self.apply(Command::Join { name: name.to_owned(), character }).map_err(|error| error.to_string())?;
        Ok(done.entity.unwrap_or_default())
    }

    /// For a new view, whose client does not know what an earlier one had asked for.
    fn stop_walking(&mut self, name: &str) {
        if let Some(player) = self.world.account(name) {
            self.apply(Command::Walk { player: player.into(), heading: None }).ok();
        }
    }

    pub(super) fn act(&mut self, id: SessionId, epoch: u64, number: u64, action: Result<Action, Refusal>) {
        let Some(&Session { player, viewer, .. }) = self.sessions.by_id.get(&id) else { return };
        if epoch != self.replicator.outbox(viewer).epoch() {
            return;
        }
        let outcome = action.and_then(|action| {
            match self.apply(Command::from_action(player, action).ok_or(Refusal::Unsupported)?) {
                Ok(done) => Ok(done.status.unwrap_or_default()),
                Err(CommandError::Refused(refusal)) => Err(refusal),
                Err(_) => Err(Refusal::Gone),
            }
        });
        self.metrics.count_action(outcome.err());
        self.replicator.answer(viewer, number, outcome);
    }

    pub(super) fn resync(&mut self, id: SessionId, epoch: u64) {
        let Some(session) = self.sessions.by_id.get(&id) else { return };
        if epoch == self.replicator.outbox(session.viewer).epoch() {
            tracing::warn!(name = session.link.name, tick = self.world.tick(), "a client reports a divergence");
            self.metrics.divergences.inc();
            self.replicator.refresh(session.viewer, session.player);
        }
    }

    /// Ends the session, and takes the character out of the world.
    pub(super) fn end_session(&mut self, id: SessionId, goodbye: Option<Goodbye>) {
        if let Some(name) = self.disconnect(id, goodbye).filter(|name| self.world.account(name).is_some()) {
            self.insist(Command::Leave { name });
        }
    }

    pub(super) fn end_all_sessions(&mut self, goodbye: &Goodbye) {
        for id in self.sessions.by_id.keys().copied().collect::<Vec<_>>() {
            self.end_session(id, Some(goodbye.clone()));
        }
    }

    fn disconnect(&mut self, id: SessionId, goodbye: Option<Goodbye>) -> Option<String> {
        let session = self.sessions.by_id.remove(&id)?;
        self.sessions.by_name.remove(&session.link.name);
        self.replicator.remove_viewer(session.viewer);
        goodbye.into_iter().for_each(|goodbye| session.link.dismiss(goodbye));
        Some(session.link.name.clone())
    }

    /// An operator's `remove` or `leave` can take a character from under its player.
    pub(super) fn drop_sessions_of_removed_players(&mut self, changes: &Changes) {
        for removed in changes.removed.iter().map(|removal| &removal.entity) {
            if let Some(&id) = removed.player_name().and_then(|name| self.sessions.by_name.get(name))
                && self.world.entity(self.sessions.by_id[&id].player).is_none()
            {
                self.disconnect(id, Some(Goodbye::new(CloseReason::Kicked, "an operator removed your character")));
            }
        }
    }

    /// Makes the players of the earlier world be those who are connected now.
    pub(super) fn rejoin_after_rollback(&mut self) {
        let gone = self.world.accounts().filter(|(name, _)| !self.sessions.by_name.contains_key(*name));
        for name in gone.map(|(name, _)| name.to_owned()).collect::<Vec<_>>() {
            self.insist(Command::Leave { name });
        }
        let present =
            self.sessions.by_id.iter().map(|(id, session)| (*id, session.link.name.clone(), session.character.clone()));
        for (id, name, character) in present.collect::<Vec<_>>() {
            let joined = self.join(&name, character).or_else(|_| self.join(&name, String::new()));
            self.stop_walking(&name);
            match (joined, self.sessions.by_id.get_mut(&id)) {
                (Ok(player), Some(session)) => {
                    session.player = player;
                    self.replicator.refresh(session.viewer, player);
                }
                (joined, _) => {
                    self.end_session(id, joined.err().map(|text| Goodbye::new(CloseReason::UnknownCharacter, text)))
                }
            }
        }
    }

    /// Hands frames to the connections whose turn it is. Below 30 sends a second, clients take turns evenly.
    pub(super) fn send_frames(&mut self, tick: u64) {
        let (rate, per_second) = (self.send_rate(), u64::from(TICKS_PER_SECOND));
        for (id, session) in &mut self.sessions.by_id {
            let outbox = self.replicator.outbox(session.viewer);
            if std::mem::replace(&mut session.epoch, outbox.epoch()) != session.epoch {
                session.link.start_epoch(session.epoch);
            } else if (tick + id.0) % per_second * u64::from(rate) % per_second >= u64::from(rate) {
                continue;
            }
            let link = &session.link;
            if !link.packets.offer(|| outbox.take_packet(link.repeat_bytes(rate))) && outbox.is_stalled() {
                link.dismiss(Goodbye::new(CloseReason::TooSlow, "your client stopped reading its frames"));
            }
        }
    }
}

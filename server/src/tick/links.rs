//! The link of each of the host's sessions.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use coldflame_host::{Goodbye, Input, LinkState, Outputs, SessionId};
use tokio::sync::oneshot;

use super::Link;

/// Where a connection hears whether it got in, and the preset of the world that it is in.
pub(super) type Verdict = oneshot::Sender<Result<(SessionId, String), Goodbye>>;

#[derive(Default)]
pub(super) struct Links {
    by_session: BTreeMap<SessionId, Arc<Link>>,
    applicants: BTreeMap<SessionId, Verdict>,
    /// Admitted after they had given up waiting, and so will never say that they have left.
    abandoned: Vec<SessionId>,
    last_id: u64,
}

impl Links {
    pub(super) fn add(&mut self, link: Arc<Link>, verdict: Verdict) -> SessionId {
        self.last_id += 1;
        let id = SessionId(self.last_id);
        self.by_session.insert(id, link);
        self.applicants.insert(id, verdict);
        id
    }

    /// Gives what to tell the host.
    pub(super) fn remove(&mut self, id: SessionId) -> Input {
        self.by_session.remove(&id);
        Input::Left(id)
    }

    pub(super) fn get(&self, id: SessionId) -> Option<Arc<Link>> {
        self.by_session.get(&id).cloned()
    }

    /// Adds what the host has to know of the links, which is nothing of those that are doing well.
    pub(super) fn report(&mut self, inputs: &mut Vec<Input>, is_overloaded: bool) {
        inputs.extend(std::mem::take(&mut self.abandoned).into_iter().map(|id| self.remove(id)));
        let now = Instant::now();
        let states = self.by_session.iter().map(|(id, link)| (*id, link.state(now, is_overloaded)));
        inputs.extend(
            states.filter(|(_, state)| *state != LinkState::default()).map(|(id, state)| Input::Link(id, state)),
        );
    }

    /// Takes the outputs that are for connections.
    pub(super) fn carry_out(&mut self, outputs: &mut Outputs, preset: &str) {
        for id in outputs.admitted.drain(..) {
            if self.applicants.remove(&id).is_some_and(|verdict| verdict.send(Ok((id, preset.into()))).is_err()) {
                self.abandoned.push(id);
            }
        }
        for (id, goodbye) in outputs.closed.drain(..) {
            match (self.applicants.remove(&id), self.by_session.remove(&id)) {
                (Some(verdict), _) => drop(verdict.send(Err(goodbye))),
                (None, link) => link.into_iter().for_each(|link| link.dismiss(goodbye.clone())),
            }
        }
        // Both are by rising id, so one pass pairs them.
        let mut links = self.by_session.iter();
        for (id, packet) in outputs.packets.drain(..) {
            if let Some((_, link)) = links.find(|(other, _)| **other == id) {
                link.send(packet);
            }
        }
    }
}

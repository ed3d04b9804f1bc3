//! Characters that stay in the world for a while after their players quit, so that quitting is no way out of a fight.

use coldflame_engine::Command;

use crate::limits::LINGER_TICKS_MAX;
use crate::{Host, SessionId};

/// A game gives a character this tag for as long as it may not leave.
const TAG: &str = "lingers";

impl Host {
    /// Ends a session whose client has gone.
    pub(crate) fn quit(&mut self, id: SessionId) {
        let Some(name) = self.sessions.get(id).map(|session| session.name.clone()) else { return };
        if !self.has_to_linger(&name) {
            return self.end_session(id, None);
        }
        self.disconnect(id, None);
        self.stop_walking(&name);
        self.sessions.lingering.insert(name, self.world.tick() + LINGER_TICKS_MAX);
    }

    fn has_to_linger(&self, name: &str) -> bool {
        let character = self.world.account(name).and_then(|id| self.world.entity(id));
        character.is_some_and(|character| self.world.has_tag(character, TAG))
    }

    /// Takes out the characters that have lingered for long enough.
    pub(crate) fn release_lingering(&mut self) {
        for (name, until) in std::mem::take(&mut self.sessions.lingering) {
            if self.world.tick() < until && self.has_to_linger(&name) {
                self.sessions.lingering.insert(name, until);
            } else if self.world.account(&name).is_some() {
                self.apply_or_log(Command::Leave { name });
            }
        }
    }
}

//! Lines of chat that are not for the world: commands, and those of muted players.

use tokio::sync::mpsc;

use super::access::Gate;
use crate::limits::CHAT_COMMANDS_MAX;
use crate::tick::Link;

/// What a player with a role has typed after a `/`.
pub(crate) struct ChatCommand {
    pub(crate) player: String,
    pub(crate) line: String,
}

/// The way from chat to the console.
pub(crate) struct ChatCommands {
    queue: mpsc::Sender<ChatCommand>,
    is_command: fn(&str) -> bool,
}

impl ChatCommands {
    /// `is_command` tells the console's lines from others, such as `/shrug`, which stay chat for those with no role.
    pub(crate) fn new(is_command: fn(&str) -> bool) -> (Self, mpsc::Receiver<ChatCommand>) {
        let (queue, commands) = mpsc::channel(CHAT_COMMANDS_MAX);
        (Self { queue, is_command }, commands)
    }

    /// Gives the player's answer, unless the line goes on to the world.
    pub(super) fn intercept(&self, text: &str, link: &Link, gate: &Gate) -> Option<Result<(), String>> {
        match text.trim_start().strip_prefix('/') {
            Some(line) if gate.identities.role_of(&link.name).is_some() => {
                let queued = self.queue.try_send(ChatCommand { player: link.name.clone(), line: line.to_owned() });
                Some(queued.map_err(|_| "too many commands are waiting; try again in a moment".into()))
            }
            Some(line) if (self.is_command)(line) => Some(Err("only admins and moderators can give commands".into())),
            _ => gate.mute_on(link).map(|mute| Err(format!("you are muted{}", mute.terms(mute.time_left())))),
        }
    }
}

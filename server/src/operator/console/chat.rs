//! The console in the game's chat, for admins and moderators.

use std::sync::Arc;

use anyhow::{bail, ensure};
use coldflame_sim::Words;
use coldflame_sim::limits::ANNOUNCEMENT_CHARS_MAX;
use tokio::sync::mpsc::Receiver;

use super::order::{Order, may_be_added};
use super::people::PeopleOrder;
use super::{Caller, Console, Reply};
use crate::limits::CHAT_ANSWER_LINES_MAX;
use crate::net::ChatCommand;
use crate::net::access::Role;

/// Whether the line starts with one of the commands that every server has.
pub(crate) fn is_command(line: &str) -> bool {
    Words::new(line).word("the command").is_ok() && !may_be_added(line)
}

/// Carries out the commands in turn, and tells each answer to the player alone.
pub(crate) async fn obey_chat(console: Arc<Console>, mut commands: Receiver<ChatCommand>) {
    while let Some(ChatCommand { player, line }) = commands.recv().await {
        for reply in console.execute(&[line], &Caller::Player(player.clone())).await {
            for line in lines_for_chat(&reply) {
                console.tick.tell(&player, line).await.ok();
            }
        }
    }
}

fn lines_for_chat(reply: &Reply) -> Vec<String> {
    let text = if reply.ok { reply.text.clone() } else { format!("error: {}", reply.error) };
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let cut = |line: &str| line.chars().take(ANNOUNCEMENT_CHARS_MAX).collect();
    let left_out = lines.clone().skip(CHAT_ANSWER_LINES_MAX).count();
    let more = (left_out > 0).then(|| format!("… and {left_out} more lines"));
    lines.take(CHAT_ANSWER_LINES_MAX).map(cut).chain(more).collect()
}

impl Console {
    /// Checks that a player's role allows the order. Every other caller has the token or the machine.
    pub(super) fn permit(&self, caller: &Caller, order: &Order) -> anyhow::Result<()> {
        let Caller::Player(player) = caller else { return Ok(()) };
        let role_of = |name: &str| self.people.gate.identities.role_of(name);
        let Some(role) = role_of(player) else { bail!("only admins and moderators can give commands") };
        // What these hand out would outlast the role.
        ensure!(
            !matches!(
                order,
                Order::Map | Order::Backup(_) | Order::People(PeopleOrder::Ticket { .. } | PeopleOrder::Invite(..))
            ),
            "that gives away the server's secrets, so it cannot be done from chat"
        );
        if role == Role::Admin || order.only_looks() {
            return Ok(());
        }
        let whom = match order {
            Order::People(PeopleOrder::Kick { name, .. }) => Some(name),
            Order::People(PeopleOrder::Impose { whom, .. } | PeopleOrder::Lift { whom, .. }) => whom.name(),
            _ => bail!("a moderator can only look, mute, kick and ban"),
        };
        let Some(name) = whom else { bail!("only an admin can act on addresses") };
        ensure!(role_of(&name.shown).is_none(), "only an admin can act on an admin or a moderator");
        Ok(())
    }
}

//! Looking after players and their world: roles, mutes, tickets, invitations, names, labelled saves, backups and resets.

mod accounts;
mod chat;
mod invitations;
mod manual;
mod names;
mod roles;
mod saves;
mod tickets;

use coldflame_protocol::{Action, Change, CloseReason, Refusal};
use coldflame_stub::{Identity, Options};
use coldflame_tests::{Player, Server};

fn with_key(server: &Server, name: &str, key: u8) -> Options {
    server.options(name).identity(Identity::from_seed([key; 32]))
}

/// Checks that the join is refused for this reason, and gives the words.
#[track_caller]
fn refused(options: Options, reason: CloseReason) -> String {
    let error = Player::try_join(options).expect_err("it got in");
    assert_eq!(error.close_reason(), Some(reason), "{error}");
    error.to_string()
}

/// Joins, and gives the name that the server has chosen.
#[track_caller]
fn joins_as(options: Options) -> String {
    Player::join(options).client.welcome().player_name.clone()
}

fn invitation(server: &Server, line: &str) -> String {
    server.ctl_json(line)["invitation"].as_str().expect("an invitation").to_owned()
}

fn has_heard(player: &Player, words: &str) -> bool {
    player.changes.iter().any(|(_, change)| matches!(change, Change::Notice { text, .. } if text.contains(words)))
}

#[track_caller]
fn hears(player: &mut Player, words: &str) {
    player.wait_until(words, |player| has_heard(player, words));
}

/// Types a line in chat, and gives the reason if it is declined.
#[track_caller]
fn say(player: &mut Player, line: &str) -> Result<(), String> {
    player.changes.clear();
    player.act(Action::Chat(line.into())).map(drop).map_err(|refusal| {
        assert_eq!(refusal, Refusal::Declined);
        let reason = |(_, change): &(u64, Change)| match change {
            Change::Reason { text, .. } => Some(text.clone()),
            _ => None,
        };
        player.changes.iter().find_map(reason).expect("a reason")
    })
}

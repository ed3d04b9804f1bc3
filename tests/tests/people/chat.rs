//! Mutes, the budget for chat, and players who say and do nothing.

use std::time::Duration;

use coldflame_host::{Applicant, Config, Host, Input, SessionId, Start};
use coldflame_protocol::{Action, CloseReason};
use coldflame_sim::{Callbacks, Command, Content, World};
use coldflame_tests::{Player, Setup};

use crate::{has_heard, hears, refused, say, with_key};

#[test]
fn a_mute_follows_the_key_outlasts_a_crash_and_can_be_lifted() {
    let mut server = Setup::empty_world().start();
    let mut ann = Player::join(with_key(&server, "ann", 1));
    assert_eq!(server.ctl("mute ann 30d too loud"), "ann is muted for 30d: too loud\n");
    hears(&mut ann, "You are muted for 30d: too loud");
    ann.leave();
    server.kill();
    server.restart();

    let (mut alias, mut bob) = (Player::join(with_key(&server, "alias", 1)), server.join("bob"));
    assert_eq!(say(&mut alias, "first").unwrap_err(), "you are muted for 30d: too loud");
    assert_eq!(alias.act(Action::Stop), Ok(None));
    server.ctl("unmute ann");
    assert_eq!(say(&mut alias, "second"), Ok(()));
    hears(&mut bob, "second");
    assert!(!has_heard(&bob, "first"));
    server.try_ctl("unmute ann").failure(&["no such mute"]);
}

#[test]
fn all_players_share_a_budget_for_chat_in_which_a_quiet_one_is_still_heard() {
    const SECONDS: u64 = 20;
    let world = World::new(Content::built_in(), Callbacks::default(), "empty", 1).unwrap();
    let mut config = Config::default();
    config.chat_lines_per_second = 5;
    let mut host = Host::new(world, config, Start::default());
    let joins = (0..=60).map(|id| Input::Join(SessionId(id), Applicant::new(format!("player{id}"), "")));
    let epoch = host.step(Duration::ZERO, joins).packets[0].1.epoch;
    let mut lines_heard_from = |speakers: std::ops::Range<u64>| {
        let line = |id| Input::Act {
            session: SessionId(id),
            epoch,
            number: 1,
            action: Ok(Action::Chat("hi".into())),
            shown_tick: None,
        };
        let said = host.step(Duration::ZERO, speakers.map(line)).journal.commands;
        said.iter().filter(|command| matches!(command, Command::Chat { .. })).count() as u64
    };
    let heard: u64 = (0..SECONDS * 30).map(|_| lines_heard_from(0..20)).sum();
    assert!((5 * SECONDS..=5 * (SECONDS + 4)).contains(&heard), "{heard}");
    assert_eq!(lines_heard_from(60..61), 1);
    assert!(lines_heard_from(20..60) < 20, "a crowd of quiet ones is limited too");
}

#[test]
fn an_idle_player_is_warned_and_gives_up_the_place_while_an_admin_stays() {
    let server = Setup::empty_world().config("").set("server.max_players", 2).start();
    let (_ann, mut bob) = (server.join("ann"), server.join("bob"));
    server.ctl("admin ann");
    refused(server.options("cat"), CloseReason::Full);
    std::fs::write(server.setup.path("coldflame.toml"), "server.idle_seconds = 2").unwrap();
    server.ctl("reload");
    assert_eq!(bob.wait_for_end().close_reason(), Some(CloseReason::Idle));
    let mut cat = coldflame_tests::eventually("a place", || Player::try_join(server.options("cat")).ok());
    hears(&mut cat, "You will be disconnected in 1s");
    assert!(server.ctl("players").contains("ann"));
}

#[test]
fn clients_that_wait_at_a_full_server_leave_few_lines_in_the_log_and_hide_no_others() {
    let mut server = Setup::empty_world().set("server.max_players", 1).start();
    let _ann = server.join("ann");
    (0..40).for_each(|_| drop(refused(server.options("bob"), CloseReason::Full)));
    refused(with_key(&server, "ann", 9), CloseReason::NameTaken);
    let allowed = 3 + server.status()["uptime_seconds"].as_u64().unwrap() as usize / 10;
    let log = server.terminate().stderr;
    assert!((1..=allowed).contains(&log.matches("\"full\"").count()) && log.contains("name-taken"), "{log}");
}

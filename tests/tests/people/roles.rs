//! Commands typed in chat.

use coldflame_protocol::{CloseReason, Position};
use coldflame_tests::{Player, Setup};
use serde_json::json;

use crate::{has_heard, hears, say, with_key};

#[track_caller]
fn types(player: &mut Player, line: &str, answer: &str) {
    assert_eq!(say(player, line), Ok(()));
    hears(player, answer);
}

#[test]
fn an_admin_gives_commands_in_chat_and_alone_sees_the_answers() {
    let mut server = Setup::empty_world().start();
    server.try_ctl("admin ann").failure(&["nobody has joined"]);
    let mut ann = server.join("ann");
    assert_eq!(say(&mut ann, "/spawn _ rock 0 0").unwrap_err(), "only admins and moderators can give commands");
    types(&mut ann, "/shrug", "/shrug");
    assert_eq!(server.ctl("admin ANN"), "ann is now an admin\n");
    ann.leave();
    server.kill();
    server.restart();

    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    types(&mut ann, "/teleport bob 9 0", "ok");
    types(&mut ann, "/teleport ann bob", "ok");
    assert_eq!(ann.position(ann.id()), Position::from_units(9, 0));
    types(&mut ann, "/players", "127.0.0.1");
    types(&mut ann, "/help", "Put a name with spaces");
    types(&mut ann, "/kik bob", "did you mean `kick`?");
    for line in ["/map", "/backup copy.db", "/ticket bob"] {
        types(&mut ann, line, "cannot be done from chat");
    }
    types(&mut ann, "/tell bob the end", "told bob");
    hears(&mut bob, "the end");
    assert!(!has_heard(&bob, "127.0.0.1") && !has_heard(&bob, "/") && !has_heard(&ann, "the end"));
    assert!(server.process.wait_for_log("teleport ann bob").contains("player ann"));

    server.ctl("demote ann");
    assert!(say(&mut ann, "/status").is_err());
    server.try_ctl("demote ann").failure(&["has no role"]);
}

#[test]
fn a_moderator_can_only_look_mute_kick_and_ban_ordinary_players() {
    let server = Setup::empty_world().start();
    let [_ann, mut moe, mut bob, mut cat] = ["ann", "moe", "bob", "cat"].map(|name| server.join(name));
    server.ctl_lines("admin ann\nmoderator moe");
    let roles = json!([{ "name": "ann", "role": "admin" }, { "name": "moe", "role": "moderator" }]);
    assert_eq!(server.ctl_json("admins"), roles);

    let forbidden = "spawn _ rock 0 0,inspect bob cat,admin moe,demote ann,rollback 1s,eval 1,shutdown,reset,save,\
                     forget bob,release ann,allow dan,chat bob hi,announce hi,reload,time night";
    for line in forbidden.split(',') {
        types(&mut moe, &format!("/{line}"), "a moderator can only look, mute, kick and ban");
    }
    for line in ["/kick ANN", "/ban ann", "/mute ann", "/unmute moe", "/ban 127.0.0.1", "/map"] {
        types(&mut moe, line, "error: ");
    }
    assert_eq!((server.ctl_json("bans"), server.ctl_json("mutes")), (json!([]), json!([])));

    types(&mut moe, "/inspect bob", "wilson");
    types(&mut moe, "/mute bob 10m", "bob is muted for 10m");
    types(&mut moe, "/kick bob", "kicked bob");
    types(&mut moe, "/ban cat 2h rude", "cat is banned for 2h: rude");
    let ends = [&mut bob, &mut cat].map(|player| player.wait_for_end().close_reason());
    assert_eq!(ends, [Some(CloseReason::Kicked), Some(CloseReason::Banned)]);
}

#[test]
fn a_role_does_not_go_to_the_next_owner_of_the_name() {
    let server = Setup::empty_world().start();
    Player::join(with_key(&server, "ann", 1)).leave();
    for (key, line) in [(2, "release ann"), (3, "forget ann")] {
        server.ctl_lines(&format!("admin ann\n{line}"));
        server.try_ctl("admin ann").failure(&[]);
        assert!(say(&mut Player::join(with_key(&server, "ann", key)), "/status").is_err());
    }
}

//! Who gets in: passwords, the allow list, reserved slots, bans, names and kicks.

use std::time::{Duration, Instant};

use coldflame_protocol::CloseReason::{self, *};
use coldflame_stub::{Identity, Impairment, Options, Update};
use coldflame_tests::{Player, Server, Setup, eventually, run};

/// Checks that the join is refused for this reason, and gives the words.
#[track_caller]
fn refused(options: Options, reason: CloseReason) -> String {
    let error = Player::try_join(options).expect_err("it got in");
    assert_eq!(error.close_reason(), Some(reason), "{error}");
    error.to_string()
}

/// Checks that the client ends for this reason without trying to come back, and gives the words.
#[track_caller]
fn ended(mut player: Player, reason: CloseReason) -> String {
    let tries_again = |_: &Player, update: &Update| matches!(update, Update::Disconnected(_)).then_some(());
    let error = player.wait_for_update("its end", tries_again).expect_err("it tries to come back");
    assert_eq!(error.close_reason(), Some(reason), "{error}");
    error.to_string()
}

fn with_key(server: &Server, name: &str, key: u8) -> Options {
    server.options(name).identity(Identity::from_seed([key; 32]))
}

/// Puts a new name on the allow list, and takes its invitation.
fn allowed(server: &Server, name: &str) -> Options {
    server.options(name).ticket(server.ctl_json(&format!("allow {name}"))["invitation"].as_str().unwrap())
}

fn wait_for_players(server: &Server, count: u32) {
    eventually("the count of players", || (server.status()["players"] == count).then_some(()));
}

fn crash_and_restart(server: &mut Server) {
    server.kill();
    server.restart();
}

#[test]
fn a_password_is_needed_and_is_never_shown() {
    let setup = Setup::empty_world().config("server.password = 'crème brûlée'").set("log.level", "debug");
    let mut server = setup.start();
    assert!(refused(server.options("ann"), WrongPassword).contains("needs a password"));
    refused(server.options("ann").password("crème caramel"), WrongPassword);
    Player::join(server.options("ann").password("crème brûlée"));
    Player::join(server.options("bob").password("cre\u{300}me bru\u{302}le\u{301}e"));

    let checked = run(coldflame_tests::coldflame(["check-config"]).arg(setup.path("coldflame.toml")), "").success();
    let shown = [checked, server.ctl("--json status"), server.ctl("reload"), server.terminate().stderr].concat();
    assert!(shown.contains("(hidden)") && !shown.contains("crème"), "{shown}");
}

#[test]
fn a_password_file_is_read_as_editors_save_it_and_again_on_reload() {
    let setup = Setup::empty_world().file("password", "first\n").set("server.password_file", "password");
    let server = setup.start();
    let _ann = Player::join(server.options("ann").password("first"));
    let utf16 = "\u{feff}third\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (saved, password) in [("\u{feff} second \r\n\r\n".as_bytes().to_vec(), "second"), (utf16, "third")] {
        std::fs::write(setup.path("password"), saved).unwrap();
        assert!(server.ctl("reload").contains("applied: server.password"));
        Player::join(server.options(password).password(password));
    }
    refused(server.options("bob").password("first"), WrongPassword);
    assert!(server.ctl("players").contains("ann"), "a new password throws nobody out");

    for (saved, cause) in [("", "is empty"), ("# the password\nfourth\n", "several lines")] {
        std::fs::write(setup.path("password"), saved).unwrap();
        assert!(!server.try_ctl("reload").failure(&["nothing was changed", cause]).contains("fourth"));
    }
    Player::join(server.options("bob").password("third"));
}

#[test]
fn guessing_is_slowed_and_locks_nobody_out() {
    let server = Setup::empty_world().set("server.password", "right").start();
    for least_ms in [250, 500, 1000] {
        let asked = Instant::now();
        refused(server.options("ann").password("wrong"), WrongPassword);
        assert!(asked.elapsed() >= Duration::from_millis(least_ms));
    }
    Player::join(server.options("ann").password("right"));
}

#[test]
fn the_allow_list_acts_at_once_and_outlasts_a_crash() {
    let mut server = Setup::empty_world().set("access.allow_list_only", true).start();
    refused(server.options("ann"), NotAllowed);
    let [_, bob] = ["ANN", "bob"].map(|name| Player::join(allowed(&server, name)));
    assert_eq!(server.ctl_json("disallow Bob")["closed"][0], "bob");
    ended(bob, NotAllowed);

    crash_and_restart(&mut server);
    assert_eq!(server.ctl("allowed"), "ANN\n");
    server.join("ANN");
    refused(server.options("bob"), NotAllowed);
}

#[test]
fn reserved_slots_are_for_the_allow_list_alone() {
    let server = Setup::empty_world().set("server.max_players", 2).set("access.reserved_slots", 1).start();
    let _ann = server.join("ann");
    refused(server.options("bob"), Full);
    let _cat = Player::join(allowed(&server, "cat"));
    refused(allowed(&server, "dan"), Full);
    server.try_ctl("release bob").failure(&["nobody has joined under that name"]);
}

#[test]
fn a_ban_falls_at_once_on_the_name_and_its_key_and_outlasts_a_crash() {
    let mut server = Setup::empty_world().start();
    let (ann, _bob) = (Player::join(with_key(&server, "ann", 1)), server.join("bob"));
    assert_eq!(server.ctl("ban ANN for cheating"), "ANN is banned: for cheating\ndisconnected ann\n");
    assert!(ended(ann, Banned).contains("for cheating"));

    crash_and_restart(&mut server);
    for (name, key) in [("ann", 1), ("Ann", 2), ("someone else", 1)] {
        assert!(refused(with_key(&server, name, key), Banned).contains("for cheating"));
    }
    server.ctl("unban ann");
    crash_and_restart(&mut server);
    Player::join(with_key(&server, "ann", 1));
}

#[test]
fn a_ban_on_an_address_takes_every_way_of_writing_one() {
    let mut server = Setup::empty_world().start();
    server.ctl("ban 192.0.2.0/24");
    for (banned, lifted) in [
        ("127.0.0.1", "127.0.0.1/32"),
        ("127.9.9.9/8", "127.0.0.0/8"),
        ("::ffff:127.0.0.1", "127.0.0.1"),
        ("127.0.0.1:5000", "127.0.0.1"),
        ("::ffff:127.0.0.0/120", "127.0.0.0/24"),
    ] {
        let ann = server.join("ann");
        server.ctl(&format!("ban {banned}"));
        ended(ann, Banned);
        server.ctl(&format!("unban {lifted}"));
    }
    for slip in ["2001:db8:0:1/64", "2001:db8::/644", "192.0.2.a", "192.0.2.0/33"] {
        server.try_ctl(&format!("ban {slip}")).failure(&["is not an address or a network"]);
    }
    server.ctl("ban 127.0.0.1");
    crash_and_restart(&mut server);
    refused(server.options("bob"), Banned);
}

#[test]
fn a_ban_for_a_time_ends_by_itself_and_a_slip_in_the_time_bans_nobody() {
    let server = Setup::empty_world().start();
    server.try_ctl("ban cat 2hh").failure(&["not a duration"]);
    server.ctl_lines("ban ann 1s\nban bob 2h30m30s rude");
    assert!(refused(server.options("bob"), Banned).contains("for 2h "));
    eventually("the ban to end", || Player::try_join(server.options("ann")).ok());
    assert_eq!(server.ctl_json("bans").as_array().unwrap().len(), 1);

    // It would be in force again if the clock turned out to have jumped.
    server.ctl("ban cat");
    let database = rusqlite::Connection::open(server.setup.data_dir().join("coldflame.db")).unwrap();
    assert!(database.prepare("SELECT 1 FROM records WHERE key LIKE 'player ann%'").unwrap().exists([]).unwrap());
}

#[test]
fn forever_takes_any_reason() {
    let server = Setup::empty_world().start();
    for (verb, name, reason) in [("ban", "ann", "3 warnings"), ("ban", "bob", "2h"), ("mute", "cat", "after 10m")] {
        let made = &server.ctl_json(&format!("{verb} {name} forever {reason}"))[verb];
        assert_eq!((made["until"].as_u64(), made["reason"].as_str()), (None, Some(reason)));
    }
}

#[test]
fn no_ban_replaces_another_and_its_undo_lifts_it_alone() {
    let mut server = Setup::empty_world().start();
    let undo = |line| server.ctl_json(line)["undo"].as_str().map(str::to_owned);
    let [first, second, third] = ["ban ann 2h rude", "ban ANN forever cheating", "ban ann 10m spam"].map(undo);
    assert_eq!(undo("ban ann forever cheating"), None, "it was there already");
    server.ctl("ban anna");
    assert!(server.ctl("ban ann 1s").contains("stays in force for ever: cheating"));
    let refusal = |server: &Server| refused(server.options("ann"), Banned);
    assert!(refusal(&server).ends_with("server: cheating"));

    crash_and_restart(&mut server);
    server.ctl_lines(&third.unwrap());
    assert!(refusal(&server).ends_with("server: cheating"));
    server.ctl_lines(second.as_ref().unwrap());
    assert!(refusal(&server).ends_with(": rude"));
    run(&mut server.ctl_command([]), &second.unwrap()).failure(&["there is no such ban"]);
    server.ctl_lines("ban ann 1d\nunban ann");
    crash_and_restart(&mut server);
    run(&mut server.ctl_command([]), &first.unwrap()).failure(&["there is no such ban"]);
    assert_eq!(server.ctl("bans"), "anna is banned\n");
}

#[test]
fn a_name_with_a_hash_is_never_taken_for_a_shorter_one() {
    let server = Setup::empty_world().start();
    let (_ann, other) = (server.join("ann"), server.join("ann#2"));
    run(&mut server.ctl_command([]), "ban ann#2\n").failure(&["\"ann#2\""]);
    server.ctl("ban ann#2 rule #1");
    assert!(ended(other, Banned).ends_with(": rule #1"));
    assert_eq!(server.ctl_json("bans").as_array().unwrap().len(), 1);
}

#[test]
fn a_name_belongs_to_its_key_in_any_case_or_form_until_it_is_released() {
    let mut server = Setup::empty_world().start();
    let owner = Player::join(with_key(&server, "Zoë", 1));
    server.ctl("teleport Zoë 40 0");
    owner.leave();
    crash_and_restart(&mut server);
    for name in ["Zoë", "ZOË", "zoe\u{308}", "Ｚｏë", "Zo\u{200d}ë", "Zoë\u{3164}"] {
        refused(with_key(&server, name, 2), NameTaken);
    }
    server.ctl("release zoë");
    let heir = Player::join(with_key(&server, "ZOË", 2));
    assert_eq!(heir.client.welcome().player_name, "Zoë");
    assert_eq!(heir.position(heir.id()), coldflame_protocol::Position::from_units(40, 0));
    refused(with_key(&server, "Zoë", 1), NameTaken);
}

#[test]
fn a_forgotten_name_is_free_and_its_character_is_gone() {
    let mut server = Setup::empty_world().start();
    let ann = Player::join(with_key(&server, "Ann", 1));
    let first_character = ann.id();
    assert_eq!(server.ctl_json("join ANN")["id"], first_character.0);
    assert_eq!(server.ctl_json("names")[0]["name"], "Ann");
    assert_eq!(server.ctl("forget ann"), "Ann is forgotten\n");
    ended(ann, Kicked);
    crash_and_restart(&mut server);
    server.try_ctl("forget ann").failure(&["nobody has joined"]);
    assert_ne!(Player::join(with_key(&server, "Ann", 2)).id(), first_character);
}

#[test]
fn one_identity_has_one_session() {
    let server = Setup::empty_world().set("server.max_players", 1).start();
    let first = Player::join(with_key(&server, "ann", 1));
    let second = Player::join(with_key(&server, "ANN", 1));
    assert_eq!(second.id(), first.id());
    ended(first, Replaced);
    assert_eq!((server.status()["players"].as_u64(), server.entities().len()), (Some(1), 1));
}

#[test]
fn a_kicked_client_learns_why_over_a_bad_link_and_stays_away() {
    let server = Setup::empty_world().start();
    let (ann, _bob) = (server.join("ann"), server.join("bob"));
    ann.client.impair(Impairment::default().loss(0.1).round_trip(Duration::from_millis(100)).seed(1));
    server.ctl_lines(&("spawn _ post 5 5\n".repeat(3000) + "kick ANN mind your language"));
    assert!(ended(ann, Kicked).contains("mind your language"));
    wait_for_players(&server, 1);
    server.try_ctl("kick bobb").failure(&["did you mean `bob`?"]);
    server.join("ann");
}

#[test]
fn a_file_that_is_being_uploaded_opens_nothing_and_unloads_nothing() {
    let (start, rest) = ("[server]\nname = 'Home'\n", "password = 'right'\n[content]\nmods = ['m']\n");
    let setup = Setup::empty_world().config(&format!("{start}{rest}[rules.chat]\nburst = 9")).arguments(["--watch"]);
    std::fs::create_dir(setup.path("m")).unwrap();
    let setup = setup.file("m/mod.toml", "name = 'm'\nversion = '1'\napi = 1");
    let server = setup.file("m/init.luau", "game.command('ask', '', function() return 'here' end)").start();
    let save = |file, text: &str, logged| {
        std::fs::write(server.setup.path(file), text).unwrap();
        server.process.wait_for_log(logged);
    };
    let is_as_it_was = || {
        refused(server.options("stranger"), WrongPassword);
        assert_eq!(server.ctl("ask"), "here\n");
    };
    save("coldflame.toml", &format!("{start}{rest}"), "rules.chat.burst");
    save("coldflame.toml", "", "this file is empty");
    server.try_ctl("reload").failure(&["is empty", "would drop server.password"]);
    is_as_it_was();
    save("coldflame.toml", start, "no longer has content.mods, server.password");
    is_as_it_was();
    save("m/init.luau", "", "m/init.luau");
    is_as_it_was();

    server.ctl("reload");
    server.join("stranger");
}

//! Joining with a ticket from the game's own login.

use std::time::{SystemTime, UNIX_EPOCH};

use coldflame_protocol::CloseReason::{BadTicket, Banned, Full};
use coldflame_stub::Update;
use coldflame_tests::{Player, Server, Setup, eventually, run};
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};

use crate::{refused, say, with_key};

pub(crate) const SECRET: &str = "the-secret-that-the-login-signs-with";
pub(crate) const SETTINGS: &str = "access.ticket_secrets = ['login.key']";

pub(crate) fn setup() -> Setup {
    Setup::empty_world().file("login.key", SECRET).config(SETTINGS)
}

pub(crate) fn from_login(account: &str, name: &str, seconds: i64) -> String {
    signed(json!({ "sub": account, "name": name }), seconds)
}

fn signed(mut claims: Value, seconds: i64) -> String {
    claims["exp"] = (SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64 + seconds).into();
    jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(SECRET.as_bytes())).unwrap()
}

pub(crate) fn device(server: &Server, key: u8, ticket: &str) -> coldflame_stub::Options {
    with_key(server, "whoever", key).ticket(ticket.trim())
}

#[test]
fn a_ticket_carries_the_name_and_the_character_to_a_new_device_and_to_no_other_account() {
    let server = setup().start();
    assert!(refused(server.options("ann"), BadTicket).contains("needs a ticket"));
    assert!(refused(device(&server, 1, &from_login("17", "Ann", -60)), BadTicket).contains("has expired"));
    let first = Player::join(device(&server, 1, &from_login("17", "Ann", 600)));
    assert_eq!(first.client.welcome().player_name, "Ann");
    server.ctl("admin ann");
    let mut second = Player::join(device(&server, 2, &from_login("17", "ANN", 600)));
    assert_eq!((second.id(), say(&mut second, "/status")), (first.id(), Ok(())));
    assert_ne!(Player::join(device(&server, 2, &from_login("18", "Ann", 600))).id(), first.id());
    assert_eq!(Player::join(device(&server, 3, &server.ctl("ticket ann"))).id(), first.id());

    server.ctl("ban ann");
    refused(device(&server, 4, &from_login("17", "Someone Else", 600)), Banned);
}

#[test]
fn secrets_are_reloaded() {
    let mut server = Setup::empty_world().file("login.key", SECRET).config("").start();
    server.try_ctl("ticket ann").failure(&["set access.ticket_keys"]);
    Player::join(with_key(&server, "bob", 1).ticket("ignored"));
    std::fs::write(server.setup.path("coldflame.toml"), SETTINGS).unwrap();
    server.ctl("reload");
    let ticket = from_login("17", "ann", 600);
    Player::join(device(&server, 2, &ticket));

    std::fs::write(server.setup.path("login.key"), "short").unwrap();
    server.try_ctl("reload").failure(&["nothing was changed", "login.key", "at least 32"]);
    std::fs::write(server.setup.path("login.key"), SECRET.to_uppercase()).unwrap();
    assert!(server.ctl("reload").contains("applied: access.ticket_secrets"));
    assert!(refused(device(&server, 2, &ticket), BadTicket).contains("not signed with a key"));
    let log = server.terminate().stderr;
    assert!(!log.contains(&ticket) && !log.contains(SECRET));
}

#[test]
fn a_client_comes_back_after_a_crash_though_its_ticket_has_expired_and_no_other_device_can() {
    let mut server = setup().start();
    let (ticket, mut ann) = eventually("a join within the ticket's life", || {
        let ticket = from_login("17", "ann", -2);
        Player::try_join(device(&server, 1, &ticket)).ok().map(|ann| (ticket, ann))
    });
    let as_old = from_login("18", "bob", -2);
    let mut keys = 10..;
    eventually("the tickets to expire", || Player::try_join(device(&server, keys.next()?, &as_old)).err());
    server.kill();
    server.restart();
    ann.wait_for_update("her return", |_, update| matches!(update, Update::Joined(_)).then_some(())).unwrap();
    refused(device(&server, 2, &ticket), BadTicket);
}

#[test]
fn a_ticket_can_hold_a_reserved_place() {
    let server = setup().set("server.max_players", 2).set("access.reserved_slots", 1).start();
    let _ann = Player::join(device(&server, 1, &server.ctl("ticket ann")));
    refused(device(&server, 2, &server.ctl("ticket bob")), Full);
    Player::join(device(&server, 2, &server.ctl("ticket bob 1h reserved")));
    server.try_ctl("ticket bob 2d").failure(&["lasts 1d at most"]);
}

#[test]
fn the_headless_client_and_the_swarm_pass_tickets() {
    let server = setup().set("access.ticket_audience", "eu-1").start();
    run(&mut server.stub(&format!("dump --ticket {}", server.ctl("ticket ann"))), "").success();
    std::fs::write(server.setup.path("tickets"), server.ctl_lines("ticket bot-a\nticket bot-b")).unwrap();
    run(&mut server.stub("swarm --clients 3 --ticket-file tickets"), "").failure(&["there are 2 for 3"]);
    let _swarm = coldflame_tests::Process::start(&mut server.stub("swarm --clients 2 --ramp 0 --ticket-file tickets"));
    eventually("the bots", || (server.ctl_json("names").as_array().unwrap().len() == 3).then_some(()));
    assert_eq!(server.ctl_json("names")[2]["account"], "bot-b");
}

#[test]
fn a_secret_among_the_public_keys_stops_the_start() {
    let setup = Setup::empty_world().file("login.key", SECRET).set("access.ticket_keys", "login.key");
    setup.try_start().unwrap_err().failure(&["login.key", "expected a public key", "access.ticket_secrets"]);
}

#[test]
fn a_long_token_with_the_claims_that_the_operator_has_named_gets_in() {
    let setup = setup().set("access.ticket_account_claim", "uid").set("access.ticket_name_claim", "usn");
    let server = setup.set("access.ticket_issuer", "ours").start();
    let from = |issuer| signed(json!({ "iss": issuer, "uid": "17", "usn": "Ann", "groups": "x".repeat(5900) }), 600);
    assert!(from("ours").len() > 8000);
    assert_eq!(Player::join(device(&server, 1, &from("ours"))).client.welcome().player_name, "Ann");
    assert!(refused(device(&server, 1, &from("else")), BadTicket).contains("from another login"));
}

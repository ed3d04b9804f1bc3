//! A character belongs to its account, and one from before tickets to whoever proves it theirs.

use std::collections::BTreeSet;

use coldflame_protocol::CloseReason::{BadTicket, NameTaken, NotAllowed};
use coldflame_stub::Options;
use coldflame_tests::{Player, Server, Setup};
use serde_json::json;

use crate::tickets::{SECRET, SETTINGS, device, from_login, setup};
use crate::{invitation, joins_as, refused, with_key};

fn account(server: &Server, key: u8, account: &str, name: &str) -> Options {
    device(server, key, &from_login(account, name, 600))
}

/// These players have joined by their keys, and then tickets have been switched on.
fn switched_on_after(players: &[(&str, u8)]) -> Server {
    let server = Setup::empty_world().file("login.key", SECRET).config("").start();
    for (name, key) in players {
        Player::join(with_key(&server, name, *key)).leave();
    }
    std::fs::write(server.setup.path("coldflame.toml"), SETTINGS).unwrap();
    server.ctl("reload");
    server
}

#[test]
fn namesakes_get_a_character_each_and_a_renamed_account_keeps_its_own() {
    let mut server = setup().start();
    assert_eq!(joins_as(account(&server, 1, "17", "John Smith")), "John Smith");
    assert_eq!(joins_as(account(&server, 2, "18", "john smith")), "john smith-2");
    server.kill();
    server.restart();
    assert_eq!(joins_as(account(&server, 3, "18", "John Smith")), "john smith-2");
    assert_eq!(joins_as(account(&server, 4, "17", "Johnny")), "John Smith");
    assert_eq!(joins_as(account(&server, 4, "17", "john smith-2")), "John Smith");
    assert_eq!(server.ctl_json("names").as_array().unwrap().len(), 2);
}

#[test]
fn namesakes_who_come_at_once_all_get_in() {
    let server = setup().start();
    let names = std::thread::scope(|scope| {
        let join = |key: u8| {
            let options = account(&server, key, &format!("account {key}"), "ann");
            scope.spawn(|| joins_as(options))
        };
        BTreeSet::from_iter([1, 2, 3, 4, 5, 6].map(join).map(|joining| joining.join().unwrap()))
    });
    assert!(names.iter().eq(["ann", "ann-2", "ann-3", "ann-4", "ann-5", "ann-6"]), "{names:?}");
}

#[test]
fn a_character_from_before_tickets_goes_to_the_account_that_comes_with_its_key() {
    let server = switched_on_after(&[("ann", 1), ("bob", 2), ("cat", 3), ("kit", 3)]);
    server.ctl("admin ann");
    assert_eq!(joins_as(account(&server, 9, "stranger", "ann")), "ann-2");
    // She logs in on a new device first, and then on the one that has her key.
    assert_eq!(joins_as(account(&server, 8, "ann's", "ann")), "ann-3");
    assert_eq!([1, 8].map(|key| joins_as(account(&server, key, "ann's", "ann"))), ["ann"; 2]);
    assert_eq!(joins_as(account(&server, 8, "ann's", "ann-3")), "ann");
    assert_eq!(server.ctl_json("admins"), json!([{ "name": "ann", "role": "admin" }]));

    server.ctl("release ann-3");
    assert_eq!(joins_as(account(&server, 7, "eve's", "ann-3")), "ann-3");

    // To log in on a friend's device takes nothing from the friend.
    assert_eq!(joins_as(account(&server, 2, "ann's", "ann")), "ann");
    assert_eq!(joins_as(account(&server, 2, "bob's", "Robert")), "bob");

    assert_eq!(joins_as(account(&server, 3, "dan's", "Dan")), "Dan");
    assert_eq!(joins_as(with_key(&server, "kit", 3).ticket(from_login("kit's", "Katherine", 600))), "kit");
}

#[test]
fn an_invitation_proves_it_for_a_player_who_has_lost_the_key() {
    let server = switched_on_after(&[("bob", 1)]);
    assert_eq!(joins_as(account(&server, 2, "17", "Robert")), "Robert");
    let code = invitation(&server, "invite bob");
    assert_eq!([2, 2].map(|key| joins_as(device(&server, key, &code))), ["bob"; 2]);
    assert_eq!([2, 3].map(|key| joins_as(account(&server, key, "17", "Robert"))), ["bob"; 2]);
    refused(device(&server, 2, &code), BadTicket);
    assert_eq!(joins_as(account(&server, 4, "18", "Robert")), "Robert-2");

    // The character that he has left is still his.
    server.ctl("forget bob");
    assert_eq!(joins_as(account(&server, 3, "17", "Rob")), "Robert");
}

#[test]
fn a_ticket_does_not_get_an_allowed_name_by_saying_it() {
    let server = setup().set("access.allow_list_only", true).start();
    let code = invitation(&server, "allow ann");
    assert!(refused(account(&server, 9, "stranger", "ann"), NotAllowed).contains("invitation"));
    Player::join(device(&server, 1, &code)).leave();
    assert_eq!(joins_as(account(&server, 1, "17", "Ann Lee")), "ann");
    refused(account(&server, 9, "stranger", "ann"), NameTaken);
}

#[test]
fn linked_worlds_share_accounts_and_invitations() {
    let folder = Setup::empty_world();
    let database = folder.path("cluster.db").display().to_string();
    let world = |index| Setup::in_ring(&database, index, 2).file("login.key", SECRET).config(SETTINGS).start();
    let [first, second] = &[0, 1].map(world);
    assert_eq!(joins_as(account(first, 1, "17", "John")), "John");
    assert_eq!(joins_as(account(second, 2, "18", "John")), "John-2");
    assert_eq!(joins_as(account(second, 3, "17", "Johnny")), "John");

    // The second world takes the invitation, and sends the client on with it to where the character is.
    let code = invitation(first, "invite John");
    assert_eq!(joins_as(device(second, 4, &code)), "John");
    refused(device(first, 5, &code), BadTicket);
    assert_eq!(joins_as(account(first, 4, "19", "Jack")), "John");
}

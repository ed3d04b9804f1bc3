//! An invitation gives a name to the player whom the operator means, and to nobody who is merely sooner.

use coldflame_protocol::CloseReason::{BadTicket, Banned, Full, NameTaken, NotAllowed, WrongPassword};
use coldflame_tests::{Player, Setup, eventually, run};
use serde_json::{Value, json};

use crate::tickets::device;
use crate::{invitation, joins_as, refused, say, with_key};

#[test]
fn an_allowed_name_is_held_for_its_invitation_which_works_for_one_key() {
    let mut server = Setup::empty_world().set("access.allow_list_only", true).start();
    let code = invitation(&server, "allow Ann");
    assert_eq!(server.ctl_json("allow ann")["invitation"], Value::Null, "the first is still good");
    assert!(refused(with_key(&server, "ann", 2), NotAllowed).contains("ask the operator for an invitation"));
    let mut log = server.kill().stderr;
    server.restart();

    assert_eq!(joins_as(device(&server, 1, &code)), "Ann");
    log += &server.kill().stderr;
    server.restart();
    refused(device(&server, 2, &code), BadTicket);
    refused(with_key(&server, "ann", 2), NameTaken);
    assert_eq!([device(&server, 1, &code), with_key(&server, "ann", 1)].map(joins_as), ["Ann"; 2]);
    assert!(!log.contains(&code));

    server.ctl("forget ann");
    refused(with_key(&server, "ann", 2), NotAllowed);
}

#[test]
fn an_invitation_moves_a_character_to_a_new_key_without_its_role() {
    let server = Setup::empty_world().start();
    let mut ann = Player::join(with_key(&server, "ann", 1));
    server.ctl("admin ann");
    say(&mut ann, "/invite bob").unwrap();
    crate::hears(&mut ann, "cannot be done from chat");
    let code = invitation(&server, "invite ann");
    refused(with_key(&server, "ann", 3), NameTaken);
    let character = Player::join(with_key(&server, "ann", 1)).id();

    assert_eq!((Player::join(device(&server, 2, &code)).id(), server.ctl_json("admins")), (character, json!([])));
    refused(with_key(&server, "ann", 1), NameTaken);
}

#[test]
fn an_invitation_ends_with_time_a_newer_one_or_the_operators_change_of_mind() {
    let server = Setup::empty_world().start();
    let _cat = server.join("cat");
    for (making, ending) in [("invite ann", "invite ann"), ("allow bob", "disallow bob"), ("invite cat", "forget cat")]
    {
        let code = invitation(&server, making);
        server.ctl(ending);
        refused(device(&server, 1, &code), BadTicket);
    }
    let code = invitation(&server, "invite dan 1s");
    eventually("the name to be free again", || Player::try_join(with_key(&server, "dan", 2)).ok());
    refused(device(&server, 1, &code), BadTicket);
}

#[test]
fn an_invitation_passes_no_other_check_and_is_not_spent_on_a_refusal() {
    let server = Setup::empty_world().set("server.password", "right").set("server.max_players", 1).start();
    let code = invitation(&server, "invite ann");
    refused(device(&server, 1, &code), WrongPassword);
    server.ctl("ban ann");
    refused(device(&server, 1, &code).password("right"), Banned);
    server.ctl("unban ann");
    let bob = Player::join(server.options("bob").password("right"));
    refused(device(&server, 1, &code).password("right"), Full);
    bob.leave();
    eventually("a free place", || (server.status()["players"] == 0).then_some(()));
    run(&mut server.stub(&format!("dump --name ann --password right --ticket {code}")), "").success();
    run(&mut server.stub("dump --name ann --password right"), "").success();
}

//! What all worlds share.

use super::*;

#[test]
fn names_roles_chat_and_bans_are_the_clusters() {
    let database = Database::new();
    let [first, second] = &database.start_both();
    let (mut ann, mut bob) = (join(first, "ann"), join(second, "bob"));
    refused(second.options("ANN"), CloseReason::NameTaken);
    let places = || {
        Vec::from_iter(rows(first.ctl_json("players")).iter().map(|row| format!("{} {}", row["name"], row["world"])))
    };
    eventually("both to be listed", || (places() == [r#""ann" "w0""#, r#""bob" "w1""#]).then_some(()));
    assert_eq!(rows(first.ctl_json("worlds"))[1]["players"], 1);

    ann.act(Action::Chat("anyone down there?".into())).unwrap();
    hears(&mut bob, "anyone down there?");
    second.ctl("announce the roof is falling");
    hears(&mut ann, "the roof is falling");
    first.ctl("tell bob mind your head");
    hears(&mut bob, "mind your head");

    second.ctl("moderator ann");
    hears(&mut ann, "a moderator");
    ann.act(Action::Chat("/mute bob".into())).unwrap();
    hears(&mut bob, "You are muted");
    assert!(bob.act(Action::Chat("hello".into())).is_err());
    first.ctl("kick bob");
    assert_eq!(bob.wait_for_end().close_reason(), Some(CloseReason::Kicked));

    second.ctl_lines("ban ann\nallow cy");
    assert_eq!(ann.wait_for_end().close_reason(), Some(CloseReason::Banned));
    assert_eq!(first.ctl("allowed").trim(), "cy");
    first.ctl("unban ann");
    assert!(is_in(&join(second, "ann"), first));
}

#[test]
fn of_two_who_take_one_name_at_once_in_two_worlds_just_one_gets_it() {
    let database = Database::new();
    let worlds = database.start_both();
    for name in ["ann", "bob", "cy", "dee", "eve", "flo"] {
        let winners = std::thread::scope(|scope| {
            let joins = worlds.each_ref().map(|world| scope.spawn(|| Player::try_join(world.options(name))));
            joins.map(|join| join.join().unwrap())
        });
        assert_eq!(winners.iter().flatten().count(), 1, "{winners:?}");
        assert_eq!(worlds.iter().filter(|world| has_character(world, name)).count(), 1);
    }
}

#[test]
fn a_ticket_that_has_expired_during_play_still_lets_its_player_travel() {
    let database = Database::new();
    let with_tickets =
        |index| database.world(index).file("secret", "s".repeat(32)).set("access.ticket_secrets", "secret");
    let [first, second] = &[0, 1].map(|index| with_tickets(index).start());
    let ticket = first.ctl("ticket ann 3s");
    let mut ann = Player::join(as_player(first, "ann").ticket(ticket.trim()));
    // Bob is refused for his ban until his ticket, which is the later one, has expired.
    let later = first.ctl("ticket bob 3s");
    second.ctl("ban bob");
    eventually("the tickets to expire", || {
        let error = Player::try_join(as_player(second, "bob").ticket(later.trim())).err()?;
        (error.close_reason() == Some(CloseReason::BadTicket)).then_some(())
    });
    first.ctl("send ann w1");
    arrives(&mut ann, second);
}

//! Doors, with no Luau but for a lock.

use crate::{Design, SECOND, object};

/// The yard has a door at (9, 3), with these properties, and the cellar one back at (3, 5).
fn with_door(properties: &[(&str, coldflame_protocol::Value)], luau: &str) -> Design {
    let mut design = Design::new("[prefabs.door]\ndoor = {}", luau);
    design.yard.objects.push(object(3, "door", [9, 3], properties));
    design.cellar.objects.push(object(2, "door", [3, 5], &[]));
    design.cellar.objects[1].name = "stairs".into();
    design
}

#[test]
fn a_door_leads_to_a_zone_that_it_makes_and_another_leads_back() {
    let mut game = with_door(&[("door.to", "cellar".into())], "").play();
    game.run("walk ann 0");
    game.until(2, |game| game.zone_of("ann") == "cellar");
    assert_eq!(game.place("ann"), "cellar 9 5");
    game.reopen();
    game.run("walk ann 180");
    game.until(2, |game| game.zone_of("ann") == "main");
    assert_eq!(game.place("ann"), "main 8 3");
    game.tick(SECOND / 2);
    game.run("stop ann");
    game.tick(100 * SECOND);
    assert_eq!((game.zone_of("ann"), game.zone_count()), ("main".into(), 2));
}

#[test]
fn one_who_comes_out_in_a_door_is_not_sent_back_but_can_use_it() {
    let mut game = with_door(&[("door.to", "cellar".into()), ("door.at", "stairs".into())], "").play();
    game.run("walk ann 0");
    game.until(2, |game| game.zone_of("ann") == "cellar");
    assert_eq!(game.place("ann"), "cellar 3 5");
    game.tick(3);
    game.run("stop ann");
    let door = game.eval("game.zone('cellar'):find({ tag = 'door' })[1].id");
    assert_eq!(game.zone_of("ann"), "cellar");
    game.run(&format!("use ann {door}"));
    assert_eq!(game.zone_of("ann"), "main");
}

#[test]
fn a_door_can_give_each_an_instance() {
    let mut game = with_door(&[("door.to", "cellar".into()), ("door.instance", true.into())], "").play();
    game.run("join bob; walk ann 0; walk bob 0");
    game.until(2, |game| game.zone_of("ann") == "cellar" && game.zone_of("bob") == "cellar");
    assert_eq!(game.zone_count(), 3);
    let again = format!("use ann {}", game.eval("game.world:find({ tag = 'door' })[1].id"));
    game.run("stop ann; stop bob; teleport ann 9 3 main");
    assert!(game.say(&again).contains("in a moment"));
    game.tick(2 * SECOND);
    game.run(&again);
    assert_eq!(game.zone_count(), 4);
    game.run("leave ann; leave bob");
    game.until(62, |game| game.zone_count() == 1);
}

#[test]
fn a_player_is_told_why_a_door_stays_shut() {
    let lock = "game.on('use', function(door, player) return 'It is locked.' end)";
    let astray = [("door.to", "cellar".into()), ("door.at", "stars".into())];
    for (design, why) in
        [(with_door(&astray[..1], lock), "It is locked."), (with_door(&astray, ""), "did you mean `stairs`")]
    {
        let mut game = design.play();
        game.run("walk ann 0");
        let notices = Vec::from_iter((0..2 * SECOND).flat_map(|_| game.tick(1).notices));
        assert!(notices.len() == 1 && notices[0].text.contains(why), "{notices:?}");
        assert_eq!((game.zone_of("ann"), game.zone_count()), ("main".into(), 1));
    }
    let error = with_door(&[("door.too", "cellar".into())], "").try_in("yard").err().unwrap();
    assert!(error.contains("object 3") && error.contains("too"), "{error}");
}

//! Joining, leaving, coming back, and chat.

mod support;

use coldflame_protocol::{NoticeKind, Refusal};
use coldflame_sim::Command;
use support::{Game, SECOND};

fn said(game: &mut Game) -> Vec<(NoticeKind, String, String)> {
    game.world.advance().notices.into_iter().map(|notice| (notice.kind, notice.from, notice.text)).collect()
}

#[test]
fn a_character_is_chosen_on_the_first_visit_only() {
    let mut game = Game::living("join ann; join bob Wolfgang; leave bob; join bob wilson");
    assert_eq!(["ann", "bob"].map(|name| game.world.prefab_name(game.get(name))), ["wilson", "wolfgang"]);
    assert_eq!(game.error("join cy hound"), "there is no character `hound`; this world has: wilson, wolfgang");
    assert_eq!(game.refusal("whistle ann"), Refusal::NotACoach);
}

#[test]
fn joining_twice_changes_nothing() {
    let mut game = Game::living("join ann");
    let before = game.world.hash();
    assert_eq!((game.run("join ann").entity, game.world.hash()), (Some(game.id("ann")), before));
}

#[test]
fn a_player_who_leaves_keeps_nothing_awake_and_comes_back_the_same_but_no_longer_coaching() {
    for going in ["leave ann", "remove ann"] {
        let mut game = Game::living("join ann wolfgang; teleport ann 40 50; sanity ann 77; whistle ann; walk ann 0");
        let id = game.id("ann");
        game.run(&format!("spawn tree tree 45 45; {going}"));
        game.tick(10 * SECOND);
        assert!(!game.has("ann") && game.get("tree").is_asleep());
        game.run("join ann");
        game.tick(10 * SECOND);
        assert_eq!((game.id("ann"), game.at("ann"), game.sanity("ann")), (id, [40.0, 50.0], 77.0));
        assert!(!game.has_tag("ann", "coaching") && !game.get("tree").is_asleep());
        assert_eq!(game.events(id), []);
    }
}

#[test]
fn a_player_who_left_while_dead_still_comes_back_to_life() {
    let mut game = Game::living("join ann; kill ann; leave ann");
    game.tick(10 * SECOND);
    game.run("join ann");
    assert_eq!(game.refusal("walk ann 0"), Refusal::Dead);
    game.within(6, |game| game.health("ann") == 150.0);
}

#[test]
fn a_forgotten_player_starts_anew_and_leaves_no_followers() {
    for going in ["forget ann", "leave ann; forget ann"] {
        let mut game = Game::living("join ann wolfgang; spawn pig pigman 1 1; follow pig ann");
        let id = game.id("ann");
        game.run(going);
        assert!(!game.has("ann") && !game.has("pig"));
        assert_eq!(game.error("forget ann"), "nobody has joined as `ann`");
        game.run("join ann");
        assert!(game.id("ann") > id && !game.has_tag("ann", "coach"));
    }
}

#[test]
fn players_are_in_the_order_that_they_last_joined() {
    let game = Game::living("join ann; join bob; join cy; leave ann; join ann");
    assert_eq!(
        game.world.players().map(|player| player.player_name().unwrap()).collect::<Vec<_>>(),
        ["bob", "cy", "ann"]
    );
}

#[test]
fn a_name_is_short_plain_text_and_commands_may_spell_it_in_any_case() {
    let mut game = Game::living("join \"Zoë the 2nd\"; sanity \"ZOË THE 2ND\" 5");
    assert_eq!(game.sanity("Zoë the 2nd"), 5.0);
    for name in ["", "a\u{1b}[2J", "a\u{202e}b", &"x".repeat(33)] {
        let error = game.failure(&Command::Join { name: name.into(), character: String::new() }).to_string();
        assert!(error.contains("is not a name") && error.chars().all(coldflame_sim::text::is_plain), "{error}");
    }
}

#[test]
fn chat_and_announcements_reach_all_as_they_were_written() {
    let mut game = Game::living("join ann; chat ann  #1 is <b>\"here\"</b> ; announce back in 5");
    let chat = (NoticeKind::Chat, "ann".into(), "#1 is <b>\"here\"</b>".into());
    assert_eq!(said(&mut game), [chat, (NoticeKind::Announcement, String::new(), "back in 5".into())]);
}

#[test]
fn chat_is_up_to_200_plain_characters() {
    let mut game = Game::living(&format!("join ann; chat ann {}", "é".repeat(200)));
    assert_eq!(game.refusal(&format!("chat ann {}", "é".repeat(201))), Refusal::TooLong);
    for text in ["", " ", "a\nb", "\u{1b}[2J", "a\u{202e}b"] {
        assert_eq!(game.failure(&Command::Chat { player: "ann".into(), text: text.into() }), Refusal::BadText.into());
    }
    assert_eq!(said(&mut game).len(), 1);
}

#[test]
fn chat_is_three_lines_at_once_and_then_one_every_two_seconds_in_a_pause_too() {
    let mut game = Game::living("pause; join ann; chat ann 1; chat ann 2; chat ann 3; leave ann; join ann");
    for _ in 0..2 {
        game.tick(2 * SECOND - 1);
        assert_eq!(game.refusal("chat ann more"), Refusal::TooFast);
        game.tick(1);
        game.run("chat ann more");
    }
}

#[test]
fn chat_keeps_the_marks_that_scripts_need_and_turns_a_tab_into_a_space() {
    let mut game = Game::still("join ann");
    let say = |text: &str| Command::Chat { player: "ann".into(), text: text.into() };
    game.world.apply(&say("ក\u{200b}ខ\tא\u{200f}")).unwrap();
    assert_eq!(game.world.advance().notices[0].text, "ក\u{200b}ខ א\u{200f}");
    assert_eq!(game.failure(&say("\u{200b} \u{200f}")), Refusal::BadText.into());
}

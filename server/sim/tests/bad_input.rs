//! Commands as text, and the promise that no line, file or save causes a panic.

mod support;

use std::sync::LazyLock;

use coldflame_protocol::Components;
use coldflame_sim::content::Rules;
use coldflame_sim::text::is_plain;
use coldflame_sim::{Callbacks, Command, Content, Grammar, LoadError, World, corpses, encode_commands};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use support::play::{Play, arena};
use support::{Game, saved, seeded};

/// Plays on for a while, and reads all that there is to read.
fn exercise(world: &mut World, ticks: u64) -> Vec<Command> {
    let (mut play, mut journal) = (Play::new(ticks), Vec::new());
    for _ in 0..ticks {
        let commands = play.commands(world);
        commands.iter().for_each(|command| drop(world.apply(command)));
        world.advance();
        journal.extend(commands);
    }
    for entity in world.entities() {
        world.public_components(entity, &mut Components::default());
        world.private_components(entity, &mut Components::default());
        world.details(entity);
    }
    journal
}

/// The bytes of a save, and those of its journal.
static PLAYED: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let mut world = arena(1);
    let journal = exercise(&mut world, 200);
    let brief =
        journal.into_iter().filter(|command| !matches!(command, Command::Reload { .. } | Command::Rollback { .. }));
    // A save under the built-in content loads without parsing any.
    world.apply(&Command::Reload { content: Content::built_in() }).unwrap();
    [saved(&world), encode_commands(&brief.collect::<Vec<_>>())]
});

fn mutated(bytes: &[u8], mutations: Vec<(Index, u8)>) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    mutations.into_iter().for_each(|(at, bit)| *at.get_mut(&mut bytes) ^= 1 << bit);
    bytes
}

fn mutations() -> impl Strategy<Value = Vec<(Index, u8)>> {
    prop::collection::vec((any::<Index>(), 0..8u8), 1..4)
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| coldflame_sim::mechanics().grammar());

fn line() -> impl Strategy<Value = String> {
    const WORDS: &str =
        "ann pig t _ 1 0 -1 0.5 1e6 -1e6 1e99 nan on off add remove toggle hound hound, wolfgang vault \" \"\" #";
    let word = prop_oneof![9 => select(WORDS.split(' ').collect::<Vec<_>>()).prop_map(String::from), 1 => "(?s).{0,6}"];
    (select(Vec::from_iter(GRAMMAR.usage())), prop::collection::vec(word, 0..5))
        .prop_map(|(usage, words)| format!("{} {}", usage.0, words.join(" ")))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_line_is_carried_out_or_explained_in_plain_text(lines in prop::collection::vec(line(), 20)) {
        let mut game = Game::still("join ann wolfgang; spawn pig pigman 1 0; spawn t vault_torch 0 1");
        for line in lines {
            let shown = match GRAMMAR.parse(&line) {
                Ok(command) => format!("{command} {:?}", game.world.apply(&command).map_err(|error| error.to_string()).err()),
                Err(error) => error.to_string(),
            };
            prop_assert!(shown.chars().all(is_plain), "{shown:?}");
            game.tick(1);
        }
    }

    #[test]
    fn names_and_text_read_back_as_they_are_shown(name in "[ -~é]{0,8}", text in "[ -~é]{0,12}", ticks in 1..900_000_000u64) {
        for command in [
            Command::Join { name: name.clone(), character: text.clone() },
            Command::Chat { player: name.as_str().into(), text: text.clone() },
            Command::Announce { text },
            corpses::AddSource { key: name, rule: corpses::rule_of_kinds(["hound", "pigman"], Some(ticks)) }.into(),
        ] {
            prop_assert_eq!(GRAMMAR.parse(&command.to_string()), Ok(command));
        }
    }

    #[test]
    fn arbitrary_bytes_are_not_a_save(bytes in prop::collection::vec(any::<u8>(), 0..60)) {
        let bytes = [&[1][..], &bytes].concat();
        prop_assert!(World::load(&bytes, Callbacks::default()).is_err());
        coldflame_sim::mechanics().decode_commands(&bytes).ok();
    }

    #[test]
    fn a_damaged_save_is_refused_or_plays_on(mutations in mutations()) {
        if let Ok(mut world) = World::load(&mutated(&PLAYED[0], mutations), Callbacks::default()) {
            exercise(&mut world, 10);
        }
    }

    #[test]
    fn a_damaged_journal_is_refused_or_plays_on(mutations in mutations()) {
        if let Ok(commands) = coldflame_sim::mechanics().decode_commands(&mutated(&PLAYED[1], mutations)) {
            let mut world = arena(1);
            commands.iter().for_each(|command| drop(world.apply(command)));
            world.advance();
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damaged_content_is_refused_or_plays_on(file in 0..2usize, mutations in mutations()) {
        let mut files = Content::built_in_files();
        let tables: Vec<_> = files[file].text.lines().filter(|line| !line.starts_with('#')).collect();
        files[file].text = String::from_utf8_lossy(&mutated(tables.join("\n").as_bytes(), mutations)).into();
        match Content::new(&Rules::default(), files) {
            Ok(content) => {
                let mut world = arena(1);
                world.apply(&Command::Reload { content }).ok();
                exercise(&mut world, 10);
            }
            Err(error) => prop_assert!(error.to_string().chars().all(is_plain)),
        }
    }
}

#[test]
fn the_most_extreme_numbers_that_content_allows_play_on() {
    let lines = toml::to_string(&Rules::default()).unwrap();
    for values in [["0", "1", "1", "1", "1"], ["31536000", "10000", "1000", "100", "64"]] {
        let (mut rules, mut table) = (String::new(), "");
        for line in lines.lines() {
            let Some((key, _)) = line.split_once(" = ") else {
                table = line;
                rules += &format!("{line}\n");
                continue;
            };
            let mut settings = values.iter().chain(&["1", "1000", "true"]).map(|value| format!("{key} = {value}\n"));
            rules += &settings.find(|setting| toml::from_str::<Rules>(&format!("{table}\n{setting}")).is_ok()).unwrap();
        }
        let brute =
            "[prefabs.hound]\nhealth = 1e6\nspeed = 240\nbrain = { hunts_within = 64, wander = 0, leash = 1000 }
            attack = { damage = 1e6, seconds = 0, reach = 64, share_to_players = 100 }";
        let mut world = arena(1);
        world.apply(&support::reload(&rules, brute)).unwrap();
        exercise(&mut world, 300);
        assert_eq!(World::load(&saved(&world), Callbacks::default()).unwrap().hash(), world.hash());
    }
}

#[test]
fn every_command_of_random_play_reads_back_as_it_is_shown() {
    let typed = exercise(&mut arena(2), 2000).into_iter().filter(|command| !command.to_string().contains('('));
    for command in typed.chain(["random 0.123456789", "random off"].map(|line| line.parse().unwrap())) {
        assert_eq!(GRAMMAR.parse(&command.to_string()), Ok(command));
    }
}

#[test]
fn a_save_that_is_cut_short_extended_or_newer_is_refused() {
    let (bytes, load) = (&PLAYED[0], |bytes: &[u8]| World::load(bytes, Callbacks::default()).unwrap_err());
    for length in (0..bytes.len()).step_by(37).chain([bytes.len() - 1]) {
        assert!(matches!(load(&bytes[..length]), LoadError::Damaged(_)));
    }
    assert!(matches!(load(&[bytes, &[0][..]].concat()), LoadError::Damaged(_)));
    assert_eq!(load(&[&[2][..], &bytes[1..]].concat()), LoadError::Newer(2));
}

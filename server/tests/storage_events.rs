//! The table of events, and the looks at the past that a timeline takes.

mod storage_support;

use coldflame_protocol::Position;
use coldflame_server::storage::{Filter, Moment, Search, StorageSettings, StoredEvent, salvage};
use coldflame_sim::content::Count;
use coldflame_sim::{Command, HistoryEvent};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use storage_support::*;
use tempfile::tempdir;

fn find(game: &mut Game, search: Search, limit: usize) -> Vec<StoredEvent> {
    game.flush().unwrap();
    block_on(game.store.events(search, limit)).unwrap()
}

fn all(game: &mut Game) -> Vec<StoredEvent> {
    find(game, Search::default(), usize::MAX)
}

#[test]
fn every_search_finds_what_a_scan_would() {
    const PLAYERS: [&str; 3] = ["ann", "Bob", "cy"];
    const KINDS: [&str; 3] = ["use", "chat", "it's"];
    let (folder, mut dice) = (tempdir().unwrap(), rand::rngs::StdRng::seed_from_u64(1));
    let mut game = Game::open(folder.path());
    let place = |dice: &mut rand::rngs::StdRng| Position {
        x: dice.random_range(-9..9) * 1000,
        z: dice.random_range(-9..9) * 1000,
    };
    for _ in 0..500 {
        for _ in 0..dice.random_range(0..15) {
            let mut event = HistoryEvent::new(*KINDS.choose(&mut dice).unwrap(), "");
            event.player = PLAYERS.get(dice.random_range(0..4)).map(|name| (*name).to_owned());
            event.position = Some(place(&mut dice)).filter(|_| dice.random_bool(0.9));
            game.world.history_mut().push(event);
        }
        game.idle(1);
    }
    let everything = all(&mut game);
    assert!(everything.len() > 3000 && everything.iter().zip(1..).all(|(event, id)| event.id == id));

    for round in 0..64 {
        let (centre, radius, since) = (place(&mut dice), dice.random_range(2..8), dice.random_range(0..300));
        let filter = Filter {
            player: (round & 1 != 0).then(|| "bob".to_owned()),
            near: (round & 2 != 0).then_some((centre, radius * 1000)),
            kinds: KINDS[..round / 4 % 3].iter().map(|kind| (*kind).to_owned()).collect(),
            ..Filter::default()
        };
        let [x, z] = centre.to_units();
        let is_near = |at: (f64, f64)| (at.0 - x).powi(2) + (at.1 - z).powi(2) <= f64::from(radius * radius);
        let fits = |event: &&StoredEvent| {
            (filter.player.is_none() || event.player.as_deref() == Some("Bob"))
                && (filter.near.is_none() || event.x.zip(event.z).is_some_and(is_near))
                && (filter.kinds.is_empty() || filter.kinds.contains(&event.what))
        };
        let fitting = Vec::from_iter(everything.iter().filter(fits).cloned());
        let within = Vec::from_iter(fitting.iter().filter(|event| (since..since + 200).contains(&event.tick)).cloned());
        let [from, until] = [since, since + 200].map(|tick| Some(Moment::Tick(tick)));
        let search = Search { filter: filter.clone(), since: from, until, before: None };
        assert_eq!(find(&mut game, search.clone(), 10_000), within, "{search:?}");
        assert_eq!(find(&mut game, search.clone(), 3), within[within.len().saturating_sub(3)..]);

        let count = |span| within.iter().filter(|event| (event.tick - since) / 50 == span).count() as u64;
        assert_eq!(block_on(game.store.count_events(search, 4)).unwrap().counts, [0, 1, 2, 3].map(count));

        let (mut fed, mut after) = (Vec::new(), 0);
        while after < everything.len() as u64 {
            let (page, last) = block_on(game.store.events_after(filter.clone(), Some(after))).unwrap();
            (fed, after) = ([fed, page].concat(), last);
        }
        assert_eq!(fed, fitting);
    }
}

#[test]
fn a_part_of_a_name_or_a_kind_is_found_in_any_case_and_is_no_pattern() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    for (player, kind) in [("Mal Lory", "craft_axe"), ("ZOË", "use"), ("a*[^b]?", "Craft_wall")] {
        let mut event = HistoryEvent::new(kind, "");
        event.player = Some(player.into());
        game.world.history_mut().push(event);
    }
    game.idle(1);
    let cases: [(_, &[&str], &[u64]); 7] = [
        ("l lo", &[], &[1]),
        ("oë", &[], &[2]),
        ("*", &[], &[3]),
        ("[^B]?", &[], &[3]),
        ("", &["CRAFT"], &[1, 3]),
        ("", &["Use", "wall"], &[2, 3]),
        ("mal", &["use"], &[]),
    ];
    for (player, kinds, ids) in cases {
        let kind_parts = kinds.iter().map(|kind| (*kind).to_owned()).collect();
        let filter = Filter { player_part: Some(player.into()), kind_parts, ..Filter::default() };
        let found = find(&mut game, Search { filter, ..Search::default() }, 10);
        assert_eq!(Vec::from_iter(found.iter().map(|event| event.id)), ids, "{player} {kinds:?}");
    }
}

#[test]
fn going_back_to_a_listed_tick_or_time_lands_before_the_event() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    // Many ticks share a millisecond here, and snapshots and writes fall in the same second as the events.
    for round in 0..30 {
        game.tick(&[&format!("join player{round}")]);
        match round % 3 {
            0 => drop(game.save()),
            1 => game.flush().unwrap(),
            _ => game.idle(2),
        }
    }
    let events = all(&mut game);
    assert_eq!(events.len(), 30);
    for event in events {
        assert_eq!(game.world_at(&event.tick.to_string()).unwrap().0, event.tick);
        assert!(game.world_at(&event.time).unwrap().0 <= event.tick, "{event}");
    }
    for line in replay(folder.path(), "--from 1h --json").unwrap().1.lines() {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        let landing = game.world_at(line["time"].as_str().unwrap()).map_or(0, |(tick, _)| tick);
        assert!(Some(landing) <= line["tick"].as_u64(), "{line}");
    }
}

#[test]
fn replay_from_before_the_world_starts_at_its_beginning() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(3);
    game.stop();
    let whole = replay(folder.path(), "--from 0").unwrap().1;
    assert_eq!(whole.lines().count(), 3);
    for moment in ["1h", "2001-01-01T00:00:00+01:00"] {
        assert_eq!(replay(folder.path(), &format!("--from {moment}")).unwrap().1, whole);
    }
}

#[test]
fn events_outlast_a_crash_a_rollback_and_a_salvage_and_go_with_their_journal() {
    let (folder, an_hour) = (tempdir().unwrap(), StorageSettings { keep_hours: Count(1), ..settings() });
    let mut game = Game::try_open(folder.path(), &an_hour, false).unwrap();
    game.tick(&["join ann", "chat ann one"]);
    game.crash();
    game = Game::try_open(folder.path(), &an_hour, false).unwrap();
    let snapshot = game.world_at("0").unwrap().1;
    game.tick_with(vec!["chat ann two".parse().unwrap(), Command::Rollback { snapshot }]);
    let texts = |game: &mut Game| Vec::from_iter(all(game).into_iter().map(|event| (event.id, event.text)));
    let expected = [(1, "for the first time".to_owned()), (2, "one".to_owned()), (3, "two".to_owned())];
    assert_eq!(texts(&mut game), expected);
    game.stop();

    let mended = tempdir().unwrap();
    salvage(folder.path(), &database(mended.path())).unwrap();
    assert_eq!(texts(&mut Game::open(mended.path())), expected);

    game = Game::try_open(folder.path(), &an_hour, false).unwrap();
    game.idle(108_000);
    for _ in 0..2 {
        game.idle(1);
        game.save();
    }
    wait_until("the events are deleted", || all(&mut game).is_empty());
    game.tick(&["join bob"]);
    assert_eq!(all(&mut game)[0].id, 4, "an id was used again");
}

#[test]
fn a_look_at_the_past_sees_the_same_world_in_whatever_order_it_is_asked() {
    let (folder, mut dice) = (tempdir().unwrap(), rand::rngs::StdRng::seed_from_u64(2));
    let mut game = Game::open(folder.path());
    let mut marks = vec![game.mark()];
    for step in 1..=1200 {
        let rollback = (step == 700).then(|| Command::Rollback { snapshot: game.world_at("100").unwrap().1 });
        game.tick_with(
            rollback.into_iter().chain((step % 50 == 1).then(|| "spawn _ walker 0 0".parse().unwrap())).collect(),
        );
        marks.push(game.mark());
        if step % 280 == 0 {
            game.save();
        }
    }
    game.flush().unwrap();
    let look = |tick| block_on(game.store.look_at(Moment::Tick(tick), |world, _| (world.tick(), world.hash())));
    let mut tick = 0_u64;
    for _ in 0..100 {
        tick = tick.wrapping_add_signed(*[1, 9, -9, 150, -150, 500].choose(&mut dice).unwrap()) % 1201;
        assert_eq!(look(tick), Ok(marks[tick as usize]));
    }
    assert_eq!(look(5000), Ok(marks[1200]));
}

#[test]
fn a_trail_breaks_at_a_teleport_and_an_absence() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    for lines in [&["join ann", "walk ann 0"][..], &["stop ann", "teleport ann 0 50"], &["leave ann"], &["join ann"]] {
        game.tick(lines);
        game.idle(29);
    }
    game.flush().unwrap();
    let trail = block_on(game.store.trail("ann".into(), None, None)).unwrap();
    let ends = Vec::from_iter(trail.lines.iter().map(|line| (line[0].0, line[line.len() - 1].0)));
    assert_eq!(ends, [(1, 30), (31, 60), (91, 120)]);
    assert!(trail.lines[0].len() > 4 && trail.lines[0].is_sorted_by(|from, to| (from.1, from.2) != (to.1, to.2)));
    assert_eq!(trail.lines[1], [(31, 0.0, 50.0), (60, 0.0, 50.0)]);
}

#[test]
fn a_trail_breaks_at_a_change_of_zone() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    for lines in [&["join ann", "teleport ann 5 5", "zone create empty cellar"][..], &["teleport ann 5 5 cellar"]] {
        game.tick(lines);
        game.idle(9);
    }
    game.flush().unwrap();
    let trail = block_on(game.store.trail("ann".into(), None, None)).unwrap();
    assert_eq!(trail.lines, [[(1, 5.0, 5.0), (10, 5.0, 5.0)], [(11, 5.0, 5.0), (20, 5.0, 5.0)]]);
    assert_eq!(trail.zones, ["main", "cellar"]);
}

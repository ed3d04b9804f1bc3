//! Spawners, boats and their crews, and the default world.

mod support;

use coldflame_protocol::{Position, RemovalCause, TorchMode};
use coldflame_sim::{Callbacks, Content, World, corpses, torches};
use support::{Game, SECOND};

#[test]
fn a_den_replaces_its_dead_one_at_a_time_up_to_its_number() {
    let mut game = Game::living("spawn den hound_den 0 0");
    let hounds = game.all("hound");
    game.run(&format!("kill {}; remove {}", hounds[0], hounds[1]));
    let counts = [0, 16, 15, 60].map(|seconds| {
        game.tick(seconds * SECOND);
        game.all("hound").len()
    });
    assert_eq!(counts, [2, 3, 4, 4]);
}

#[test]
fn a_village_replaces_a_pig_that_is_recruited_once() {
    let mut game = Game::living("join ann; spawn village pig_village 10 0");
    let pig = game.all("pigman")[0];
    game.run(&format!("follow {pig} ann"));
    game.tick(30 * SECOND);
    assert_eq!(game.all("pigman").len(), 9);
    game.run(&format!("kill {pig}"));
    game.tick(30 * SECOND);
    assert_eq!(game.all("pigman").len(), 8);
}

#[test]
fn a_boat_vanishes_with_its_crew_and_another_comes_only_while_someone_is_near() {
    let mut game = Game::living("join ann; spawn cove pirate_cove 20 0");
    let aboard = [game.all("pirate_boat"), game.all("pirate")].concat();
    assert_eq!(aboard.len(), 4);
    game.run("teleport ann 300 0");
    game.tick(200 * SECOND);
    assert!(aboard.iter().all(|id| game.end_of(*id) == Some((10 * SECOND, RemovalCause::Vanished))));
    assert_eq!(game.world.entity_count(), 2);
    game.run("teleport ann 0 0");
    game.within(61, |game| game.all("pirate_boat").len() == 1 && game.all("pirate").len() == 3);
}

#[test]
fn a_boat_that_was_made_with_the_world_waits_for_its_first_visitor() {
    let mut game = Game::of(Content::built_in(), "default");
    let boats = game.all("pirate_boat");
    game.tick(30 * SECOND);
    assert_eq!((boats.len(), game.all("pirate_boat")), (12, boats));
}

#[test]
fn the_default_world_has_ten_thousand_entities_and_every_mechanic_in_sight_of_the_spawn_point() {
    for seed in 0..3 {
        let game = Game::from(World::new(Content::built_in(), Callbacks::default(), "default", seed).unwrap());
        assert!((9500..10_500).contains(&game.world.entity_count()));
        assert_eq!(game.world.edge(coldflame_sim::ZoneId::MAIN), 512_000);
        assert_eq!(corpses::sources(&game.world).into_iter().collect::<Vec<_>>(), ["fresh_kills", "monster"]);
        assert_eq!(["vault", "bearger", "deerclops"].map(|prefab| game.all(prefab).len()), [8, 1, 1]);
        let is_near = |entity: &&coldflame_sim::Entity| entity.position().is_nearer_than(62_000, Position::default());
        let in_sight: Vec<_> = game.world.entities().filter(is_near).collect();
        for prefab in "tree rock vault pig_village pigman hound_den hound deerclops pirate_boat pirate".split(' ') {
            assert!(in_sight.iter().any(|entity| game.world.prefab_name(entity) == prefab), "no {prefab}");
        }
        for mode in [TorchMode::Normal, TorchMode::StuckOn, TorchMode::StuckOff, TorchMode::Broken] {
            assert!(
                in_sight.iter().any(|entity| torches::state(entity).is_some_and(|torch| torch.mode == mode)),
                "no {mode}"
            );
        }
    }
}

#[test]
fn the_seed_decides_the_world() {
    let hash = |seed| World::new(Content::built_in(), Callbacks::default(), "default", seed).unwrap().hash();
    assert_eq!(hash(1), hash(1));
    assert_ne!(hash(1), hash(2));
}

#[test]
fn nothing_hurts_a_player_who_stays_at_the_spawn_point() {
    let mut game = Game::of(Content::built_in(), "default").after("join ann");
    game.tick(180 * SECOND);
    assert_eq!(game.health("ann"), 150.0);
    assert!(game.history.iter().all(|changes| changes.events.is_empty()));
}

#[test]
fn in_the_default_world_a_hounds_corpse_erodes_after_a_minute_and_a_giants_stays() {
    let mut game = Game::of(Content::built_in(), "default");
    let [hound, giant] = ["hound", "deerclops"].map(|prefab| game.run(&format!("kill {}", game.all(prefab)[0])).entity);
    assert_eq!(game.run(&format!("kill {}", game.all("pigman")[0])).entity, None);
    game.tick(80 * SECOND);
    let (tick, cause) = game.end_of(hound.unwrap()).unwrap();
    assert!(cause == RemovalCause::Eroded && tick >= 62 * SECOND);
    assert_eq!(corpses::sources_of(game.world.entity(giant.unwrap()).unwrap()).unwrap(), ["monster"]);
}

//! Safety on appearing, walls, ways round, packs and waiting followers. Each is also shown with its rule off.

mod support;

use coldflame_protocol::{Position, Refusal};
use coldflame_sim::door::{Action, Failure, Mechanic};
use coldflame_sim::{Callbacks, World};
use support::{Game, SECOND, content, saved};

const PREFABS: &str = "
    prefabs.wall = { radius = 0.5 }
    prefabs.cart = { speed = 4 }
    prefabs.gate = { radius = 0.7, health = 1000 }
    prefabs.wilson = { player = true, health = 100000, speed = 6, attack = { damage = 1, seconds = 0.4 } }";

fn meadow(rules: &str, commands: &str) -> Game {
    Game::of(content(rules, PREFABS), "meadow").after(commands)
}

fn row(prefab: &str, x: i32, half: i32) -> String {
    (-half..=half).map(|z| format!("spawn _ {prefab} {x} {z};")).collect()
}

/// A closed square of walls about the spawn point.
fn pen(half: i32) -> String {
    let sides = (-half..half).flat_map(|along| [(along, -half), (half, along), (-along, half), (-half, -along)]);
    sides.map(|(x, z)| format!("spawn _ wall {x} {z};")).collect()
}

fn is_hurt(game: &Game) -> bool {
    game.health("ann") < 100_000.0
}

#[test]
fn a_player_is_safe_for_three_seconds_after_joining_and_after_dying() {
    for (rules, ticks) in [("", 90..=97), ("players.safe_seconds = 0", 0..=7)] {
        let mut game = meadow(rules, "spawn it deerclops 1 0; join ann");
        assert!(ticks.contains(&game.within(5, is_hurt)));
        game.run("kill ann");
        game.within(6, |game| !game.has_tag("ann", "dead"));
        let took = game.within(5, is_hurt);
        assert!(ticks.contains(&took), "{took}");
    }
}

#[test]
fn attacking_ends_safety_and_rejoining_does_not_renew_it_at_once() {
    let mut game = meadow("", "spawn it hound 1 0; join ann; attack ann it");
    assert!(game.within(1, is_hurt) <= 7);
    game.run("remove it; leave ann; join ann; spawn it hound 1 0");
    assert!(game.within(4, |game| !game.blows(game.id("it")).is_empty()) <= 7);
    game.run("remove it; leave ann");
    game.tick(30 * SECOND);
    game.run("join ann; spawn it hound 1 0");
    assert!(game.within(4, |game| !game.blows(game.id("it")).is_empty()) >= 90);
}

#[test]
fn a_place_where_the_target_was_seen_counts_only_if_it_can_have_come_from_there() {
    let scene = "join ann; spawn it hound 6 0";
    let mut game = meadow("", scene);
    assert_eq!(game.refusal("attack ann it"), Refusal::TooFar);
    assert_eq!(game.refusal("attack ann it 2.1 0"), Refusal::TooFar);
    assert_eq!(game.refusal("attack ann it 1 0"), Refusal::TooFar);
    game.run("attack ann it 2 0");
    assert_eq!(meadow("fighting.rewind_seconds = 0", scene).refusal("attack ann it 2 0"), Refusal::TooFar);
}

#[test]
fn no_blow_passes_a_wall_either_way() {
    let scene = format!("{} join ann; teleport ann 1 0.4; spawn it hound 3 0.4; spawn giant deerclops -5 0", pen(2));
    let mut game = meadow("", &scene);
    assert_eq!(game.refusal("attack ann it"), Refusal::Blocked);
    assert_eq!(game.refusal("attack ann it 3 0.4"), Refusal::Blocked);
    game.tick(20 * SECOND);
    assert!(!is_hurt(&game));
    meadow("fighting.walls_stop_blows = false", &scene).after("attack ann it").within(1, is_hurt);
}

#[test]
fn a_lone_obstacle_stops_no_blow_and_a_piece_of_a_wall_can_be_struck() {
    meadow("", "join ann; spawn _ tree 1 0; spawn it hound 2 0; attack ann it").within(1, is_hurt);
    meadow("", "join ann; spawn _ gate 1.4 -1; spawn it gate 1.5 0; spawn _ gate 1.4 1; attack ann it");
}

#[test]
fn a_hound_finds_its_way_round_a_row_of_rocks() {
    let scene = format!("{} spawn ann wilson 0 0; teleport ann -4 0; spawn it hound 5 0", row("rock", 0, 12));
    let rules = "players.safe_seconds = 0\n";
    meadow(rules, &scene).within(5, is_hurt);
    let mut dithering = meadow(&format!("{rules}paths.steps_per_tick = 0"), &scene);
    dithering.tick(10 * SECOND);
    assert!(!is_hurt(&dithering));
}

#[test]
fn a_hound_finds_the_gap_in_a_pen_from_any_side() {
    for (x, z) in [(-9, 0), (0, 9), (-7, -7), (1, -8), (9, 3)] {
        let walls = pen(4).replace("spawn _ wall 4 0;", "").replace("spawn _ wall 4 1;", "");
        meadow("", &format!("{walls} join ann; teleport ann -2 -1; spawn it hound {x} {z}")).within(9, is_hurt);
    }
}

#[test]
fn a_follower_comes_round_a_wall_to_its_leader() {
    let scene = format!("{} join ann; teleport ann -1.5 0; spawn pig pigman 5 0; follow pig ann", row("wall", 0, 8));
    let mut game = meadow("", &scene);
    game.tick(7 * SECOND);
    assert!(game.distance("ann", "pig") <= 3.0 && game.at("pig")[0] < 0.0, "{:?}", game.at("pig"));
}

/// A world whose action `call` has the cart go to 5, 0, as does `recall`, which then refuses.
fn with_a_cart(rules: &str, commands: &str) -> Game {
    let send = |game: &mut coldflame_sim::door::Game<'_>| {
        let cart = game.world().find(&"cart".into()).unwrap().id();
        game.go_to(cart, Position::from_units(5, 0))
    };
    let carts = Mechanic::new("carts")
        .action(Action::new("call"), move |game, _| send(game))
        .action(Action::new("recall"), move |game, _| send(game).and(Err::<(), _>(Failure::refusal("no"))));
    let world = World::new(content(rules, PREFABS), Callbacks::default().with_mechanic(carts), "meadow", 1).unwrap();
    Game::from(world).after("join ann; spawn goal post 5 0").after(commands)
}

#[test]
fn what_a_mechanic_sends_somewhere_goes_round_walls_and_stops_there() {
    let wall = row("wall", 2, 5);
    for (rules, walls) in [("", ""), ("", &*wall), ("paths.steps_per_tick = 0", "")] {
        let mut game = with_a_cart(rules, &format!("{walls} spawn cart cart -3 0; do ann call"));
        game.tick(SECOND);
        game.failure(&"do ann recall".parse().unwrap());
        game.tick(8 * SECOND);
        assert!(game.distance("cart", "goal") < 0.2 && game.get("cart").heading().is_none(), "{:?}", game.at("cart"));
    }
}

#[test]
fn what_is_sent_where_it_cannot_go_stops_as_near_as_it_gets() {
    let mut game = with_a_cart("", &format!("{} spawn cart cart -1 0; do ann call", pen(3)));
    game.within(5, |game| game.get("cart").heading().is_none());
    assert!(game.distance("cart", "goal") < 3.5);
}

#[test]
fn a_tick_searches_only_as_much_as_the_rules_allow_and_everyone_gets_a_turn() {
    let hounds: String = (0..60).map(|index| format!("spawn _ hound 2 {};", f64::from(index) / 30.0 - 1.0)).collect();
    let scene = format!("{} join ann; teleport ann -4 0; {hounds}", row("wall", 0, 10));
    let mut game = meadow("paths.steps_per_tick = 1\nplayers.safe_seconds = 0", &scene);
    let has_searched = |game: &Game, id| {
        game.world.details(game.world.entity(id).unwrap())["internal"]["route"]["search_at"].as_u64().unwrap_or(0) > 0
    };
    for tick in 1..=20 {
        game.tick(1);
        assert!(game.all("hound").into_iter().filter(|id| has_searched(&game, *id)).count() <= tick);
    }
    game.within(15, |game| game.all("hound").into_iter().all(|id| !game.blows(id).is_empty()));
}

#[test]
fn a_pack_spreads_round_its_target_and_all_of_it_strikes() {
    let least_gap = |rules| {
        let mut game = meadow(rules, &format!("join ann; {}", "spawn _ hound 9 0;".repeat(6)));
        game.run("random 0.99");
        game.tick(8 * SECOND);
        let hounds = game.all("hound");
        assert!(hounds.iter().all(|id| game.blows(*id).len() >= 2));
        let places: Vec<Position> = hounds.iter().map(|id| game.world.entity(*id).unwrap().position()).collect();
        let pairs = (0..places.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
        pairs.map(|(one, other)| places[one].distance_squared(places[other]).isqrt()).min().unwrap()
    };
    assert!(least_gap("") >= 1000);
    assert_eq!(least_gap("fighting.packs_spread = false"), 0);
}

#[test]
fn a_world_that_is_saved_in_mid_chase_goes_on_the_same() {
    let scene = format!("{} join ann; teleport ann -4 0; {}", row("wall", 0, 6), "spawn _ hound 4 0;".repeat(5));
    let (mut game, mut reloaded) = (meadow("", &scene), meadow("", &scene).world);
    for _ in 0..7 * SECOND {
        game.tick(1);
        reloaded.advance();
        reloaded = World::load(&saved(&reloaded), Callbacks::default()).unwrap();
        assert_eq!(reloaded.hash(), game.world.hash());
    }
    assert!(is_hurt(&game));
}

#[test]
fn only_so_many_followers_wait_and_those_who_have_waited_longest_go_first() {
    for (rules, waiting, first_kept) in
        [("followers.waiting_limit = 12", 12, 17), ("followers.waiting_limit = 0", 100, 0)]
    {
        let mut game = meadow(rules, "join ann; spawn own pigman 0 0; follow own ann; leave ann; join ann");
        for guest in 0..20 {
            game.run(&format!("join guest{guest}"));
            for pig in 0..5 {
                game.run(&format!("spawn pig{guest}_{pig} pigman 0 0; recruit guest{guest} pig{guest}_{pig}"));
            }
            game.run(&format!("leave guest{guest}"));
            game.tick(1);
            game.world = World::load(&saved(&game.world), Callbacks::default()).unwrap();
        }
        assert_eq!(game.all("pigman").len(), waiting + 1);
        assert!(game.has("own") && game.has(&format!("pig{first_kept}_4")));
    }
}

#[test]
fn followers_stand_apart_round_their_leader() {
    let least_gap = |rules| {
        let pigs = String::from_iter((0..5).map(|pig| format!("spawn pig{pig} pigman 12 0; follow pig{pig} ann;")));
        let mut game = meadow(rules, &format!("join ann; {pigs}"));
        game.tick(12 * SECOND);
        let pigs = Vec::from_iter(game.all("pigman").iter().map(|id| game.world.entity(*id).unwrap()));
        assert!(
            pigs.iter()
                .all(|pig| pig.heading().is_none() && pig.position().is_within(3000, game.get("ann").position()))
        );
        let pairs = (0..pigs.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
        pairs.map(|(one, other)| pigs[one].position().distance_squared(pigs[other].position()).isqrt()).min().unwrap()
    };
    assert!(least_gap("") >= 1000);
    assert!(least_gap("followers.spread = false") < 1000);
}

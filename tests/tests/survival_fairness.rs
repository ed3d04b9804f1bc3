//! The survival mod gives what was asked for or says why not, and has no cheap way out of a fight or through a wall.

use coldflame_sim::content::{ContentFile, ModSource, Rules};
use coldflame_sim::{Command, Content, Crossing, TravelRequest, Way, World, travel};
use coldflame_tests::{survival_mod, with_luau};

/// Another mod, which keeps things of its own on stacks.
const CHARMS: &str = "
    game.component('charm', { server = { power = 0 } })
    game.timer('fade', function(thing) thing:remove_tag('shiny') end)";

/// For `eval`.
const HELPERS: &str = "local Items, Item = require('@survival').Items, game.component_named('item') \
    local Charm, ann, bob, box = game.component_named('charm'), game.entity('ann'), game.entity('bob'), game.entity('box') \
    local function stack(holder, prefab, count) \
        local thing = game.spawn(prefab, 0, 0) Item:of(thing).count = count holder:hold(thing) return thing \
    end";

struct Game(World);

impl Game {
    fn new(preset: &str) -> Self {
        let manifest = ContentFile::new("mod.toml", "name = 'charms'\nversion = '1'\napi = 1");
        let calm =
            ContentFile::new("calm.toml", "worlds.calm = { size = 48, character = 'wilson', mechanics = ['day'] }");
        let charms = ModSource::new("charms", vec![manifest, calm, ContentFile::new("init.luau", CHARMS)]);
        let mods = vec![survival_mod(), charms];
        let content = Content::with_mods(&Rules::default(), Content::built_in_files(), mods).unwrap();
        let mut game = Self(World::new(content, with_luau(), preset, 1).unwrap());
        game.run("join ann; join bob; teleport ann 0 0; teleport bob 1 0; spawn box chest 0 2");
        game.0.advance();
        game
    }

    fn attempt(&mut self, line: &str) -> Result<String, String> {
        let command: Command = self.0.parse(line).unwrap();
        let done = self.0.apply(&command).map_err(|error| error.to_string().replace("refused: ", ""))?;
        let text = done.text.unwrap_or_default();
        if done.refusal.is_none() { Ok(text) } else { Err(text.replace("refused: ", "")) }
    }

    #[track_caller]
    fn run(&mut self, lines: &str) {
        for line in lines.split(';') {
            self.attempt(line.trim()).unwrap();
        }
    }

    #[track_caller]
    fn eval(&mut self, code: &str) -> String {
        self.attempt(&format!("eval {HELPERS} {code}")).unwrap()
    }

    /// Gives what players were told meanwhile.
    fn tick(&mut self, ticks: u32) -> Vec<String> {
        let mut told = Vec::new();
        for _ in 0..ticks {
            let changes = self.0.advance();
            assert_eq!(changes.faults, []);
            told.extend(changes.notices.into_iter().map(|notice| notice.text));
        }
        told
    }
}

#[test]
fn a_count_is_taken_from_as_many_stacks_as_it_needs() {
    let mut game = Game::new("empty");
    game.eval("stack(box, 'log', 2) stack(box, 'log', 14)");
    game.run("do ann take box log 6");
    assert_eq!(game.eval("return Items.counts(ann).log, #ann:held(), Items.counts(box).log"), "6 1 10");
}

#[test]
fn a_player_is_told_of_what_did_not_fit() {
    let mut game = Game::new("empty");
    game.eval("for _ = 1, 10 do stack(ann, 'axe', 1) end stack(ann, 'log', 20) stack(ann, 'stone', 20)");
    game.run("do ann craft_spear");
    assert_eq!(game.tick(1), ["Your bag is full, so you leave 1 spear at your feet."]);

    let gift = game.eval("return stack(bob, 'log', 9)").replace("entity ", "");
    game.run(&format!("do bob give ann {gift}"));
    assert_eq!(game.tick(1), ["There was room for only 2 logs: ann's bag is full.", "bob gives you 2 logs."]);
    assert_eq!(game.eval("return Items.counts(ann).log, Items.counts(bob).log"), "20 7");
    assert_eq!(game.attempt(&format!("do bob give ann {gift}")).unwrap_err(), "ann's bag is full");
}

#[test]
fn splitting_and_merging_keep_what_other_mods_have_on_a_stack() {
    for (mark, read, wanted) in [
        ("Charm:add(it, { power = 7 })", "Charm:of(it).power", "7"),
        ("it:add_tag('shiny')", "it:has_tag('shiny')", "true"),
        ("it:after(60, 'fade')", "it:time_left('fade')", "60"),
    ] {
        let mut game = Game::new("empty");
        let marked = game.eval(&format!("stack(bob, 'log', 5) local it = stack(ann, 'log', 9) {mark} return it"));
        let give = format!("do ann give bob {}", marked.replace("entity ", ""));
        let bag = format!(
            "local plain, it = unpack(bob:held()) return #bob:held(), Item:of(plain).count, Item:of(it).count, {read}"
        );
        game.run(&format!("{give} 4"));
        assert_eq!(game.eval(&bag), format!("2 5 4 {wanted}"));
        game.run(&give);
        game.eval("Items.add(bob, 'log', 15)");
        assert_eq!(game.eval(&bag), format!("2 20 9 {wanted}"));
        game.eval("Items.add(bob, 'log', 1)");
        assert_eq!(game.eval(&bag), format!("3 20 9 {wanted}"));
    }
}

#[test]
fn a_wall_falls_at_once_to_its_builder_and_slowly_to_a_stranger() {
    for (player, ticks_to_fall) in [("ann", 5), ("bob", 4 * 90 + 1)] {
        let mut game = Game::new("empty");
        game.eval("stack(ann, 'stone', 2)");
        game.run("teleport bob 9 9; teleport ann -3 -3; do ann craft_wall; teleport bob -3 -4.5");
        let wall = game.eval("return game.find({ prefab = 'wall' })[1]").replace("entity ", "");
        let mut ticks = 0;
        while game.eval("return #game.find({ prefab = 'wall' })") == "1" && ticks < 1000 {
            game.attempt(&format!("do {player} knock_down {wall}")).ok();
            game.tick(1);
            ticks += 1;
        }
        assert!((ticks_to_fall..ticks_to_fall + 5).contains(&ticks), "{player}: {ticks}");
    }
}

#[test]
fn fifty_build_in_one_tick_near_the_worlds_cap_and_the_cap_holds() {
    let mut game = Game::new("empty");
    for row in 0..5 {
        game.eval(&format!("for n = 1, 990 do game.spawn('wall', n % 50 * 2, -20 - {row} * 40 - n // 50 * 2) end"));
    }
    let mut outcomes = Vec::new();
    for builder in 0..50 {
        game.run(&format!("join p{builder}; teleport p{builder} {} 21", builder * 3 - 75));
        game.eval(&format!("stack(game.entity('p{builder}'), 'stone', 2)"));
    }
    game.tick(1);
    for builder in 0..50 {
        outcomes.push(game.attempt(&format!("do p{builder} craft_wall")));
    }
    assert!(outcomes.pop().unwrap().unwrap_err().starts_with("the world has all the buildings"));
    assert!(outcomes.iter().all(Result::is_ok), "{outcomes:?}");
    let recount = "local Structure = game.component_named('structure') Structure:remove(box) Structure:add(ann) \
        Structure:add(bob) return Structure:count(), #Structure:all()";
    assert_eq!(game.eval(recount), "5001 5001");
}

#[test]
fn both_sides_of_a_blow_linger_for_a_while() {
    let mut game = Game::new("empty");
    let tags = "return ann:has_tag('lingers'), bob:has_tag('lingers')";
    game.tick(100);
    assert_eq!(game.eval(&format!("ann:hurt(1) {tags}")), "false false");
    assert_eq!(game.eval(&format!("ann:hurt(1, bob) {tags}")), "true true");
    game.tick(7 * 30);
    assert_eq!(game.eval(tags), "true true");
    game.tick(2 * 30);
    assert_eq!(game.eval(tags), "false false");
}

#[test]
fn rejoining_is_no_escape_from_the_dark() {
    let mut game = Game::new("glade");
    game.run("leave ann; leave bob");
    while game.eval("return game.phase()") != "night" {
        game.tick(300);
    }
    game.run("join ann; join bob");
    for _ in 0..6 {
        game.tick(4 * 30);
        game.run("leave ann; join ann");
    }
    assert_eq!(game.eval("return ann.health < ann.max_health, ann.health == bob.health"), "true true");
}

#[test]
fn a_world_without_fighting_has_food_and_nights_with_no_fault() {
    let mut game = Game::new("calm");
    game.eval("stack(ann, 'berries', 2)");
    game.run("do ann eat berries");
    let told = game.tick(480 * 30);
    assert!(told.iter().any(|line| line.starts_with("Something stirs")), "{told:?}");
}

fn send(name: &str, from: &mut Game, to: &mut Game) {
    from.attempt(&format!("leave {name}")).ok();
    let request = TravelRequest { name: name.into(), to: to.0.linked_as().unwrap().into(), at: None };
    let payload = travel::payload(&from.0, &request).unwrap();
    for (game, way) in [(from, Way::Left), (to, Way::Came)] {
        let (world, name, payload) = (String::new(), name.into(), payload.clone());
        let crossing = Crossing { number: 1, run: 1, way, world, name, generation: 1, payload }.into();
        assert_eq!(game.0.apply(&Command::Cross { crossing, again: false }).unwrap().text, None);
        game.0.advance();
    }
}

#[test]
fn building_in_another_world_does_not_renew_the_allowance() {
    let [mut forest, mut caves] = ["forest", "caves"].map(|name| {
        let mut game = Game::new("empty");
        game.0.apply(&Command::Link { world: name.into(), run: name.len() as u64 }).unwrap();
        game
    });
    let build = |game: &mut Game, place: i32| {
        game.run(&format!("join cy; teleport cy {} 21", place * 3 - 90));
        game.eval("Items.add(game.entity('cy'), 'stone', 2)");
        game.attempt("do cy craft_wall")
    };
    for place in 0..60 {
        build(&mut forest, place).unwrap();
    }
    send("cy", &mut forest, &mut caves);
    build(&mut caves, 0).unwrap();
    send("cy", &mut caves, &mut forest);
    assert!(build(&mut forest, 60).unwrap_err().starts_with("you have built all"));
}

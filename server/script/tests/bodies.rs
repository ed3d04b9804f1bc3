//! Bodies, projectiles, areas, reach and cooldowns, as a mod uses them.

mod support;

use coldflame_protocol::{Position, Value};
use coldflame_sim::content::{ContentFile, Drawing, MapObject, ModSource};
use coldflame_sim::{Command, Random, World, as_seen};
use support::{Game, a_mod, callbacks, content};

/// A wall from x = 20 to 22, with a door from z = 16 to 18.
const HALL: [&str; 10] = [
    "@.........#.....",
    "..........#.....",
    "..........#.....",
    "..........#.....",
    "..........#.....",
    "..........#.....",
    "..........#.....",
    "..........#.....",
    "................",
    "..........#.....",
];

const PREFABS: &str = "
worlds.hall = { map = 'hall.tmx', mechanics = [], characters = ['archer', 'guard', 'bully', 'ghost'] }
[prefabs]
archer = { player = true, speed = 6 }
guard = { player = true, speed = 240, body = { blocks = true } }
bully = { player = true, speed = 6, body = { pushes = true } }
ghost = { player = true, speed = 6, body = { hits = [], layers = ['spirit'] } }
arrow = { speed = 120, body = { radius = 0.1, contact = 'stop', life = 1 } }
ball = { speed = 30, body = { radius = 0.1, contact = 'bounce' } }
lance = { speed = 240, body = { radius = 0.1, contact = 'pass' } }
coin = { body = { radius = 0.5, contact = 'pass' } }
gate = { body = { width = 0.2, height = 4, contact = 'pass' } }
ox = { speed = 12, body = { radius = 1.4 } }
post = { radius = 0.6 }
chest = { tags = ['chest'] }";

const RULES: &str = r#"
local Log = game.component("log", { server = { text = "", spares = false } })
local function note(event, entity, other)
	Log:add(game.world)
	local name = if other and other.exists then other.name or other.prefab else "-"
	Log:of(game.world).text ..= `{event} {entity.prefab} {name}, `
end
for _, event in { "hit", "enter", "exit" } do
	game.on(event, function(entity, other)
		if other and other.exists and other:has_tag("friend") then return false end
		note(event, entity, other)
		return nil
	end)
end
game.command("log", "What has happened since.", function()
	Log:add(game.world)
	local text = Log:of(game.world).text
	Log:of(game.world).text = ""
	return text
end)
local AIM = { { name = "at", type = "point" } }
game.action("shoot", { key = "Mouse1", cooldown = 0.5, launch = "arrow", arguments = AIM }, function(player, at, arrow)
	assert(arrow.launcher == player)
	return if at.x < 0 then "not that way" else nil
end)
game.action("dash", { key = { "space", "PadA" }, dash = { speed = 24, seconds = 0.25 }, arguments = AIM }, function() end)
game.action("zap", { arguments = AIM }, function(player, at) note("zap", player, player:ray(at.x, at.z).entity) end)
game.action("open", { tag = "chest" }, function() end)
game.action("scry", { tag = "chest", through_walls = true }, function() end)
game.action("tag", { tag = "player", reach = 2 }, function() end)
"#;

fn the_mod(prefabs: &str, rules: &str) -> Vec<ModSource> {
    let source = a_mod("m", "", &[("init.luau", rules), ("world.toml", prefabs)]);
    vec![source.with_asset("hall.tmx", Drawing::sketch(&HALL).asset())]
}

fn hall(lines: &str) -> Game {
    let mut game = Game(World::new(content(the_mod(PREFABS, RULES)), callbacks(), "hall", 1).unwrap());
    game.run(lines);
    game.tick(1);
    game
}

impl Game {
    fn place(&self, name: &str) -> [f64; 2] {
        self.0.find(&name.into()).unwrap().position().to_units()
    }

    /// Runs Luau in which `it(label)` is an entity.
    fn with_it(&mut self, code: &str) -> String {
        let find = "local function it(name) for _, e in game.find({}) do if e.name == name or e.prefab == name then";
        self.eval(&format!("{find} return e end end end {code}"))
    }

    fn log_after(&mut self, ticks: u64) -> String {
        self.tick(ticks);
        self.say("log")
    }

    fn act(&mut self, action: &str, argument: Value, lag_ticks: u64) -> bool {
        let ann = self.0.find(&"ann".into()).unwrap().id();
        self.0.apply(&as_seen(&self.0, ann, action.into(), vec![argument], lag_ticks)).is_ok()
    }
}

#[test]
fn an_arrow_hits_a_player_or_a_wall_and_does_not_last() {
    let mut game = hall("spawn ann archer 3 3; spawn bob archer 15 3; do ann shoot 9 3");
    assert_eq!(game.log_after(15), "hit arrow bob, ");
    assert_eq!(game.with_it("return it('arrow').x // 0.1"), "143");
    game.run("tag bob friend on; do ann shoot 9 3");
    assert_eq!(game.log_after(30), "hit arrow -, ", "a listener that refuses lets it fly on");
    assert_eq!(game.with_it("return it('arrow') == nil"), "true");
}

#[test]
fn a_ball_bounces_and_a_lance_pierces_all_but_walls() {
    let mut game = hall("spawn ann archer 3 3; spawn bob archer 6 3; spawn cy archer 8 3; spawn di archer 25 3");
    game.with_it("it('ann'):launch('lance', 9, 3)");
    assert_eq!(game.log_after(9), "hit lance bob, hit lance cy, hit lance -, ");
    game.with_it("it('cy'):launch('ball', 9, 3)");
    assert_eq!(game.log_after(27), "hit ball -, hit ball bob, ");
    game.run("spawn _ ball 17 9");
    game.with_it("for _, ball in game.find({ prefab = 'ball' }) do if ball.launcher then ball:remove() else ball:walk(0) end end");
    assert_eq!(game.log_after(5), "hit ball -, ", "one that walks bounces too");
    assert_eq!(game.with_it("return it('ball').x"), "17.9");
}

#[test]
fn a_cooldown_forgives_jitter_but_holds_the_rate_and_a_refusal_takes_all_back() {
    let mut game = hall("spawn ann archer 3 3");
    let before = game.0.hash();
    assert_eq!(game.say("do ann shoot -1 3"), "error: refused: not that way");
    assert_eq!(game.0.hash(), before);
    game.run("do ann shoot 9 3");
    game.tick(14);
    assert_eq!(game.say("do ann shoot 9 3"), "error: refused: cooldown");
    game.tick(1);
    let mut done = Vec::new();
    for tick in 0..60 {
        done.extend(game.act("shoot", Position::from_units(9, 3).into(), 0).then_some(tick));
        game.tick(1);
    }
    assert_eq!(done, [0, 11, 26, 41, 56]);
    assert!(game.say("do ann dash 9").contains("two numbers (usage: do PLAYER dash X Z)"));
}

#[test]
fn a_dash_and_a_knock_back_stop_at_walls_and_the_walk_goes_on() {
    let mut game = hall("spawn ann archer 3 3; spawn bob archer 17 3; walk ann 90; do ann dash 9 3.2");
    game.tick(9);
    assert_eq!(game.place("ann"), [9.4, 3.616]);
    game.with_it("it('bob'):knock_back(10, 3, 240, 1)");
    game.tick(30);
    assert_eq!(game.place("bob"), [19.5, 3.0]);
}

#[test]
fn walkers_block_push_or_pass_as_their_prefabs_say() {
    let mut game =
        hall("spawn ann archer 3 3; spawn g guard 6 3; spawn b bully 15 7; spawn c archer 17 7; spawn s ghost 18 11");
    game.run("walk ann 0; walk b 0; walk s 0");
    game.tick(39);
    assert_eq!(["ann", "b", "c", "s"].map(|name| game.place(name)[0]), [5.0, 18.5, 19.5, 25.8]);
    assert_eq!(game.with_it("return it('s'):ray(3, 11, { hits = { 'wall' } }).x"), "22");
}

#[test]
fn nothing_passes_through_a_wall_or_a_body_at_any_speed() {
    let mut random = *hall("pause").0.random();
    for round in 0..20 {
        let mut game = hall("spawn a guard 3 3; spawn b guard 15 3; spawn _ post 21 17");
        let speed = |random: &mut Random| 1 + random.below(240);
        // Head on, however fast both are.
        let (one, other, arrow) = (speed(&mut random), speed(&mut random), speed(&mut random));
        game.with_it(&format!("it('a'):set_speed({one}) it('b'):set_speed({other}) it('a'):walk(0) it('b'):walk(180)"));
        game.with_it(&format!("it('a'):launch('arrow', 9, 3):redirect(9, 3, {})", arrow.max(12)));
        assert!(game.log_after(29).contains("hit arrow b") || one > arrow.max(12), "round {round}");
        assert!(game.place("a")[0] + 1.0 <= game.place("b")[0] + 1e-9, "round {round}");
        for _ in 0..60 {
            let (who, x, z) = (["a", "b"][random.below(2) as usize], random.below(32), random.below(20));
            let deed = match random.below(3) {
                0 => format!("walk({})", random.below(360)),
                1 => format!("dash({x}, {z}, {}, 0.2)", speed(&mut random)),
                _ => format!("launch('arrow', {x}, {z})"),
            };
            game.with_it(&format!("it('{who}'):{deed}"));
            game.tick(1);
            let [a, b] = ["a", "b"].map(|name| game.0.find(&name.into()).unwrap().position());
            assert!(a.x < 21_000 && b.x < 21_000 && !a.is_nearer_than(1000, b), "round {round}: {a:?} {b:?}");
            let mut arrows = game.0.entities().filter(|entity| game.0.prefab_name(entity) == "arrow");
            assert!(arrows.all(|arrow| arrow.position().x < 22_000 || (14_000..20_000).contains(&arrow.position().z)));
        }
    }
}

#[test]
fn areas_hear_who_enters_and_exits_however_fast() {
    let mut game =
        hall("spawn ann archer 3 3; spawn _ coin 6 3; spawn _ gate 9 11; spawn g guard 3 11; walk ann 0; walk g 0");
    assert_eq!(game.say("log"), "enter gate g, exit gate g, ");
    assert_eq!(game.log_after(14), "enter coin ann, ");
    assert_eq!(game.with_it("return it('coin'):inside()[1].name"), "ann");
    assert_eq!(game.log_after(10), "exit coin ann, ");
    game.with_it("it('gate'):set_area({ points = { { x = 10, z = 1 }, { x = 14, z = 1 }, { x = 10, z = 5 } } })");
    assert_eq!(game.log_after(12), "enter gate ann, ");
    assert_eq!(game.log_after(12), "exit gate ann, ");
    assert_eq!(game.with_it("it('ann'):hold(it('gate')) return #it('ann'):held()"), "1");
}

#[test]
fn what_is_attached_goes_along_until_its_carrier_leaves() {
    let mut game = hall("join ann; teleport ann 3 3; spawn flag chest 9 9; walk ann 0");
    game.with_it("it('flag'):attach(it('ann'), 0, -1)");
    game.tick(9);
    assert_eq!(game.place("flag"), [5.0, 2.0]);
    game.run("spawn hat chest 9 9");
    game.with_it("it('hat'):attach(it('ann')) local away = game.create_zone('hall') it('ann'):teleport(3, 3, away)");
    game.with_it("local away = it('ann').zone it('ann'):teleport(3, 3, game.zone('main')) away:remove()");
    game.run("teleport hat 9 9");
    game.tick(1);
    assert_eq!(game.place("hat"), [9.0, 9.0], "a teleport of its own detaches it");
    game.run("teleport ann 25 9");
    game.tick(1);
    game.run("leave ann");
    game.tick(1);
    assert_eq!((game.place("flag"), &*game.with_it("return it('flag').attached_to == nil")), ([25.2, 8.0], "true"));
    let refusal = game.with_it("it('hat'):attach(it('flag')) it('flag'):attach(it('hat'))");
    assert!(refusal.contains("something that is attached"), "{refusal}");
}

#[test]
fn reach_stops_at_tiles_and_walls_of_obstacles_but_not_at_one_alone() {
    let mut game = hall("spawn ann archer 19 3; spawn far chest 22.5 3; spawn near chest 16 3; spawn _ post 17.5 3");
    assert_eq!(
        ["open far", "scry far", "open near"].map(|rest| game.say(&format!("do ann {rest}"))),
        ["error: refused: blocked", "", ""]
    );
    game.run("spawn _ post 17.5 4; spawn _ post 17.5 2");
    assert_eq!(game.say("do ann open near"), "error: refused: blocked");
    assert_eq!(game.with_it("return `{it('ann'):can_see(it('far'))} {it('ann'):can_see(16, 3)}`"), "false true");
}

#[test]
fn rays_launches_and_reach_are_judged_by_the_screen_up_to_the_limit() {
    let scene = |ticks| {
        let mut game = hall("spawn ann archer 7.5 3; spawn bob archer 9 2.8; walk bob 90");
        game.tick(ticks);
        game
    };
    let aim = || Value::from(Position::from_units(12, 3));
    for (ticks, lag, hits) in [(8, 0, false), (8, 8, true), (12, 12, true), (20, 20, false)] {
        let mut game = scene(ticks);
        let bob = game.0.find(&"bob".into()).unwrap().id();
        assert_eq!(game.act("tag", bob.into(), lag), hits, "{lag}");
        assert!(game.act("zap", aim(), lag) && game.act("shoot", aim(), lag));
        assert_eq!(game.log_after(1), if hits { "zap archer bob, hit arrow bob, " } else { "zap archer -, " }, "{lag}");
    }
}

#[test]
fn flights_outlast_a_save_a_pause_a_reload_and_a_rollback() {
    let start = || {
        let mut game = hall("spawn ann archer 3 3; spawn bob archer 17 2; walk bob 90");
        game.tick(9);
        assert!(game.act("shoot", Position::from_units(17, 3).into(), 8));
        game.run("do ann dash 3 9");
        game.tick(1);
        game
    };
    let (mut plain, mut game) = (start(), start());
    let (snapshot, assets) = (game.0.snapshot().encode(), callbacks().with_assets(game.0.catalog().assets()));
    game.0 = World::load(&snapshot, assets).unwrap();
    assert_eq!([plain.log_after(9), game.log_after(9)], ["hit arrow bob, "; 2]);
    assert_eq!(plain.0.hash(), game.0.hash());

    game.0.apply(&Command::Rollback { snapshot: snapshot.into() }).unwrap();
    game.run("pause");
    game.tick(40);
    game.reload(the_mod(&PREFABS.replace("life = 1", "life = 2"), RULES)).unwrap();
    game.run("resume");
    assert_eq!(game.log_after(9), "hit arrow bob, ");
    assert_eq!(game.place("ann"), plain.place("ann"));
}

#[test]
fn mistakes_are_named_as_the_mod_loads() {
    let error = |prefabs: &str, rules: &str| {
        let world =
            coldflame_sim::Content::with_mods(&Default::default(), Vec::<ContentFile>::new(), the_mod(prefabs, rules));
        let world = world.map_err(|error| error.to_string());
        world
            .and_then(|content| World::new(content, callbacks(), "hall", 1).map_err(|error| error.to_string()))
            .unwrap_err()
    };
    for (from, to, words) in [("Mouse1", "Mouse0", "is no key"), ("= \"arrow\"", "= \"chest\"", "cannot be launched")] {
        assert!(error(PREFABS, &RULES.replace(from, to)).contains(words), "{to}");
    }
    for (from, to, words) in
        [("hits = []", "hits = ['spirt']", "`spirit`"), ("blocks = true", "contact = 'stop'", "slide")]
    {
        assert!(error(&PREFABS.replace(from, to), RULES).contains(words), "{to}");
    }
}

#[test]
fn a_walker_that_is_teleported_into_a_wall_lands_beside_it() {
    let mut game = hall("spawn ann archer 3 3; spawn bob ghost 3 3; teleport ann 20.6 5; teleport bob 20.6 5");
    game.tick(1);
    assert_eq!([game.place("ann"), game.place("bob")], [[19.0, 5.0], [20.6, 5.0]]);
}

#[test]
fn a_wide_walker_goes_round_by_a_door_that_it_fits() {
    let mut rows = ["..........#....."; 14];
    (rows[0], rows[2]) = ("@.........#.....", "................");
    rows[9..13].fill("................");
    let source = a_mod("m", "", &[("init.luau", RULES), ("world.toml", PREFABS)]);
    let source = source.with_asset("hall.tmx", Drawing::sketch(&rows).asset());
    let mut game = Game(World::new(content(vec![source]), callbacks(), "hall", 1).unwrap());
    game.run("spawn ann archer 1 1; spawn bo ox 13 5");
    game.with_it("it('bo'):go_to(27, 5)");
    game.tick(240);
    let [x, z] = game.place("bo");
    assert!((x - 27.0).hypot(z - 5.0) < 1.0, "{x} {z}");
}

#[test]
fn a_map_with_an_area_beyond_the_limits_does_not_load() {
    let mut map = Drawing::sketch(&HALL);
    let outline = [(0, 0), (200, 0), (0, 1)].map(|(x, z)| Position { x: x * Drawing::SQUARE, z: z * Drawing::SQUARE });
    map.objects.push(MapObject { id: 9, class: "gate".into(), outline: outline.into(), ..MapObject::default() });
    let source = a_mod("m", "", &[("init.luau", RULES), ("world.toml", PREFABS)]).with_asset("hall.tmx", map.asset());
    let error = World::new(content(vec![source]), callbacks(), "hall", 1).unwrap_err().to_string();
    assert!(error.contains("object 9") && error.contains("at most 256 units"), "{error}");
}

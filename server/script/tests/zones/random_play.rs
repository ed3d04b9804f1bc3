//! A mod does anything to anything, also from within listeners, while its content is edited and its world rolled back
//! or restored. Nothing may panic, a failed call leaves no trace, and a world that is opened from its saves goes on as
//! the live one.

use coldflame_protocol::{Position, Value};
use coldflame_sim::content::Drawing;
use coldflame_sim::{Command, Content, Random, RestorePlan, RestoreScope, World};

use crate::support::{callbacks, content};
use crate::{Design, Game, YARD, object};

const PREFABS: &str = "
[worlds.cave]
size = 32
empty_seconds = 1
line_of_sight = true
terrain.biomes = [{ name = 'floor', colour = '#888' }, { name = 'wall', colour = '#222', collides = true }]
[prefabs]
gate = { door = { to = 'cave', instance = true } }
exit = { door = {} }
arrow = { speed = 40, body = { radius = 0.1, life = 0.5 } }
ball = { speed = 20, body = { contact = 'bounce', layers = ['body'] } }
pad = { body = { radius = 2, contact = 'pass' } }
ox = { speed = 9, body = { radius = 0.9, pushes = true, blocks = true } }
";

const RULES: &str = r#"
local function pick(list) return list[math.random(#list)] end
local function any() return if math.random(3) == 1 and #game.players() > 0 then pick(game.players()) else pick(game.find()) end
local function zone() return pick(game.zones()) end
local function n() return if math.random(30) == 1 then pick({ 1e300, -1e300, 2147483.6, -2147483.6, 1e6, -1e6, 0 }) else math.random() * 16 end
local KINDS = { "crate", "gate", "exit", "arrow", "ball", "pad", "ox", "hound", "pigman", "rock" }
local DEEDS = {
	function(it) if #game.find() < 40 then zone():spawn(pick(KINDS), n(), n()) end end,
	function(it) if #game.find() < 40 then it.zone:spawn(pick(KINDS), it.x + 1, it.z) end end,
	function(it) if #game.zones() < 5 then game.create_zone(pick({ "yard", "cellar", "cave", "field" })) end end,
	function(it) if it.zone ~= game.world then it.zone:remove() end end,
	function(it) it:teleport(n(), n(), zone()) end,
	function(it) local to = any() it:teleport(to.x, to.z, to.zone) end,
	function(it) if not it.is_player then it:remove() end end,
	function(it) it:attach(any(), n() / 4, 0) end,
	function(it) it:detach() end,
	function(it) any():hold(it) end,
	function(it) it:copy() end,
	function(it) it:launch(pick({ "arrow", "ball", "ox" }), n(), n()) end,
	function(it) it:redirect(n(), n(), n()) end,
	function(it) it:dash(n(), n(), 15 * n(), 0.5) end,
	function(it) it:knock_back(n(), n(), n(), 0.3) end,
	function(it) it:go_to(n(), n()) end,
	function(it) it:walk(n() * 23) end,
	function(it) it:set_speed(pick({ 0, 5, 100 })) end,
	function(it) it:face(n(), n()) end,
	function(it) it:set_area(pick({ { radius = n() }, { width = n(), height = n() } })) end,
	function(it) it:set_team(pick({ "red", "blue" })) end,
	function(it) it:show_to({ "red" }) end,
	function(it) it:show("name", game.ui.label("x")) it.zone:show("news", game.ui.panel({ "y" })) end,
	function(it) it:spectate(if math.random(2) == 1 then any() else nil) end,
	function(it) it:stop_spectating() end,
	function(it) it:hurt(1000) end,
	function(it) it.zone:set_tile(pick(it.zone:layers()), it.x + n() / 8, it.z, pick({ "wall", "floor", "none" })) end,
	function(it) it.zone:paint(n() - 8, n() - 8, { "xxx", "x.x" }, { x = "wall", ["."] = "floor" }) end,
	function(it) it:ray(n(), n()) it:can_see(n(), n()) it:is_shown_to(any()) it.zone:is_clear(n(), n()) end,
	function(it) it.zone:has_way(n(), n(), n(), n()) it.zone:noise("a", n(), n(), 5) it.zone:biome(n(), n()) end,
	function(it) zone():after(math.random(), "later") end,
}
local function deed(it)
	pick(DEEDS)(if it and it.exists and not table.find(game.zones(), it) and math.random(2) == 1 then it else any())
end
game.command("deed", "Does something.", function() deed() end)
game.command("misdeed", "Fails.", function() for _ = 1, 4 do deed() end error("no") end)
game.timer("later", deed)
local LEAP = { cooldown = 0.2, launch = "arrow", dash = { speed = 30, seconds = 0.2 }, arguments = { { name = "at", type = "point" } } }
game.action("leap", LEAP, function(player) deed(player) return if math.random(3) == 1 then "no" else nil end)
for _, event in { "spawn", "remove", "hit", "enter", "exit", "enter_zone", "zone_created", "zone_emptied", "zone_removed",
	"path_arrived", "path_failed", "use", "death", "join", "leave", "sleep", "wake" } do
	game.on(event, function(it) if math.random(4) == 1 then deed(it) end end)
end
"#;

/// The first edition, and others in which maps, presets and prefabs have changed or gone.
fn edition(number: u64) -> Design {
    let mut design = Design::new(PREFABS, RULES);
    let mut edit = |old: &str, new: &str| design.toml = design.toml.replace(old, new);
    match number {
        0 => {}
        1 => edit("[worlds.cellar]", "[worlds.attic]"),
        2 => edit("map = 'yard.tmx'", "map = 'yard.tmx'\ntile_size = 1\nview_radius = 8\nline_of_sight = true"),
        3 => edit("map = 'yard.tmx'", "size = 100"),
        4 => edit("pad = { body = { radius = 2, contact = 'pass' } }", "pad = { radius = 1 }"),
        5 => edit("size = 32", "size = 20"),
        6 => edit("ball = {", "orb = {"),
        _ => design.yard = Drawing::sketch(&YARD.map(|row| row.replace("#....#", "#.##.#")).each_ref().map(|it| &**it)),
    }
    let door = [("door.to", Value::from("cellar"))];
    design.yard.objects.push(object(3, "exit", [9, 3 + 2 * (number as i32 % 2)], &door));
    design
}

fn line(random: &mut Random) -> String {
    let player = ["ann", "bob", "cy"][random.below(3) as usize];
    match random.below(40) {
        0..=2 => format!("join {player}"),
        3 => format!("leave {player}"),
        4..=6 => format!("walk {player} {}", random.below(360)),
        7 => format!("follow {} {player}", random.below(60)),
        8 if random.below(3) == 0 => "pause".into(),
        8..=10 => "resume".into(),
        11 => "mod m on".into(),
        12..=14 => "misdeed".into(),
        15 | 16 => format!("use {player} {}", 1 + random.below(30)),
        17 | 18 => format!("do {player} leap {} {}", random.below(20), random.below(20)),
        _ => "deed".into(),
    }
}

fn scope(random: &mut Random) -> RestoreScope {
    match random.below(2) {
        0 => RestoreScope::Character("ann".into()),
        _ => RestoreScope::Area(Position::from_units(8, 8), 6000, None),
    }
}

fn play(seed: u64) {
    let mut random = *World::new(Content::built_in(), callbacks(), "empty", seed).unwrap().random();
    let (mut live, mut twin) = (edition(0).play(), edition(0).play());
    let (mut past, mut callbacks) = (live.0.snapshot().encode(), callbacks().with_assets(live.0.catalog().assets()));
    let (mut deeds, mut plan) = (0, None::<RestorePlan>);
    for tick in 0..300 {
        let mut commands = Vec::from_iter((0..3).map(|_| live.0.parse(&line(&mut random)).unwrap()));
        match random.below(60) {
            0 | 1 => commands.push(Command::Reload { content: content(edition(random.below(8)).mods()) }),
            2 => commands.push(Command::Rollback { snapshot: past.clone().into() }),
            3 => past = live.0.snapshot().encode(),
            4..=7 => match plan.take() {
                Some(plan) => commands = Vec::from_iter(plan.finish(&mut live.0).map(|(command, _)| command)),
                None => plan = RestorePlan::new(&mut live.0, scope(&mut random)).ok(),
            },
            _ => {}
        }
        for command in &commands {
            let before = (command.to_string().contains("misdeed")).then(|| live.0.hash());
            let [one, other] = [&mut live, &mut twin].map(|game| format!("{:?}", game.0.apply(command)));
            assert_eq!(one, other, "seed {seed}, tick {tick}: {command}");
            deeds += usize::from(command.to_string().ends_with("deed") && one.contains("refusal: None"));
            assert!(before.is_none_or(|before| before == live.0.hash()), "seed {seed}, tick {tick}: {one}");
        }
        let [one, other] = [&mut live, &mut twin].map(|game| game.0.advance().faults);
        assert_eq!(one, other, "seed {seed}, tick {tick}");
        assert_eq!(live.0.hash(), twin.0.hash(), "seed {seed}, tick {tick}");
        for (id, zone) in live.0.zones() {
            assert!(zone.tiles() == twin.0.tiles(id), "seed {seed}, tick {tick}: the tiles of {}", zone.name());
        }
        callbacks = callbacks.with_assets(live.0.catalog().assets());
        if tick % 20 == 19 {
            let opened = World::load(&live.0.snapshot().encode(), callbacks.clone());
            twin = Game(opened.unwrap_or_else(|why| panic!("seed {seed}, tick {tick}: {why}")));
        }
    }
    assert!(deeds > 20, "seed {seed}: only {deeds} deeds were done");
}

/// `SEEDS=100` tries more.
#[test]
fn a_world_that_is_opened_from_a_save_goes_on_as_the_live_one() {
    (0..std::env::var("SEEDS").map_or(2, |count| count.parse().unwrap())).for_each(play);
}

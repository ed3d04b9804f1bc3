//! What faults and overloaded ticks cost a mod, and what they do not.

mod support;

use coldflame_sim::content::ModSource;
use coldflame_sim::door::Playback;
use coldflame_sim::{Command, World, corpses};
use rand::prelude::*;
use support::{Game, a_mod, callbacks, script};

const SECOND: u64 = 30;

/// Counters on the world, and a way to spend steps.
const TOOLS: &str = r#"
local function counter(name)
	local Counter = game.component(name, { server = { value = 0 } })
	game.command(name, "", function() return Counter:add(game.world).value end)
	return function() Counter:add(game.world).value += 1 end
end
local function spend(steps) for _ = 1, steps do end end
"#;

fn named(name: &str, source: &str) -> ModSource {
    a_mod(name, "", &[("init.luau", &format!("{TOOLS}{source}"))])
}

/// Gives the ticks, counted from now, in which a call failed.
fn faults_within(game: &mut Game, ticks: u64) -> Vec<u64> {
    (0..ticks).filter(|_| !game.0.advance().faults.is_empty()).collect()
}

#[test]
fn a_timer_that_fails_is_tried_again_ever_more_slowly_and_at_once_after_a_reload() {
    let with = |body: &str| {
        let start = "local beat = counter('beats') game.on('start', function() game.world:after(1, 'beat') end)";
        vec![named(
            "m",
            &format!("{start} game.timer('beat', function() game.world:after(1, 'beat') beat() {body} end)"),
        )]
    };
    let mut game = Game::of(with("error('oops')"));
    assert_eq!(faults_within(&mut game, 10 * SECOND), [30, 45, 75, 135, 255]);
    game.restore();
    assert_eq!((faults_within(&mut game, 10 * SECOND), game.0.mechanics().next().unwrap().retrying), (vec![195], 1));
    game.reload(with("")).unwrap();
    game.tick(2);
    assert_eq!(game.say("beats"), "1");
    game.tick(3 * SECOND);
    assert_eq!(game.say("beats"), "4");
}

#[test]
fn every_keeps_its_pace_over_a_restart_a_reload_and_a_fault() {
    let with = |seconds: u32, body: &str| {
        vec![named(
            "m",
            &format!("local beat = counter('beats') game.every({seconds}, 'beat', function() beat() {body} end)"),
        )]
    };
    let mut game = Game::of(with(1, ""));
    game.tick(SECOND + 10);
    game.restore();
    game.reload(with(1, "spend(1)")).unwrap();
    game.tick(2 * SECOND - 9);
    assert_eq!(game.say("beats"), "3");
    game.reload(with(100, "")).unwrap();
    game.tick(SECOND);
    game.reload(with(2, "assert(game.time() > 7)")).unwrap();
    assert_eq!(faults_within(&mut game, 6 * SECOND), [60, 75]);
    assert_eq!(game.say("beats"), "6");
}

#[test]
fn listeners_of_many_sleepers_are_put_off_and_heard_in_order() {
    let mut game = Game::of(vec![named(
        "m",
        "local wake, end_, State = counter('wakes'), counter('ends'), game.component('state', { server = { up = false } })
        game.on('wake', function(it) spend(1000) wake() State:add(it).up = true end)
        game.on('sleep', function(it) State:add(it).up = false end)
        game.on('remove', function(it) assert(State:of(it).up) end_() end)",
    )]);
    (0..400).for_each(|number| game.run(&format!("spawn post{number} post 500 {}", number % 20)));
    game.run("join ann");
    game.tick(2);
    game.run("teleport ann 500 0");
    game.tick(1);
    let heard: u32 = game.say("wakes").parse().unwrap();
    assert!((100..250).contains(&heard), "{heard}");
    game.restore();
    game.run("remove post399");
    game.tick(3);
    assert_eq!([game.say("wakes"), game.say("ends")], ["400", "1"]);
}

const WALL: &str =
    "game.on('action', function(_, name, target) if target and target:has_tag('wall') then return 'no' end end)
    game.action('strike', { tag = 'wall' }, function(wall) wall:remove() end)
    game.action('think', function() spend(90000) end)";

#[test]
fn a_veto_holds_in_a_tick_that_is_spent() {
    let mut game = Game::of(vec![named("m", WALL)]);
    game.run(
        "join a; join b; join c; join d; spawn wall hound 1 0; tag wall wall on; do a think; do b think; do c think",
    );
    assert_eq!([game.say("attack d wall"), game.say("do d think")], ["error: refused: no", "error: refused: too-fast"]);
}

#[test]
fn what_a_listener_could_not_be_asked_about_does_not_happen() {
    let mut game = Game::with(
        "game.on('damage', function(it) return it.nothing end) game.on('chat', function() error('oops') end)",
    );
    game.run("join ann; spawn pig pigman 1 0; attack ann pig");
    assert!(game.say("chat ann hello").contains("oops"));
    assert_eq!(game.eval("game.entity('pig').health == game.entity('pig').max_health"), "true");
    assert_eq!(game.0.advance().notices.len(), 0);
}

#[test]
fn a_player_who_repeats_a_fault_is_slowed_alone() {
    let mut game = Game::with(
        "game.action('buy', { arguments = { { name = 'n', type = 'number' } } }, function(_, n) assert(n > 0) end)",
    );
    game.run("join ann; join bob");
    let mut faults = 0;
    for _ in 0..10 * SECOND {
        (0..3).for_each(|_| _ = game.say("do ann buy 0"));
        game.run("do bob buy 1");
        faults += game.0.advance().faults.len();
    }
    assert_eq!((faults, game.say("do ann buy 0").as_str()), (28, "error: refused: too-fast"));
    game.tick(SECOND);
    game.run("do ann buy 1");
}

#[test]
fn neither_of_two_mods_fails_for_what_the_other_does() {
    let caller = named(
        "caller",
        "game.action('build', function(_) spend(90000) game.spawn('post', 0, 0) game.spawn('rock', 0, 0) end)",
    );
    let listener = named(
        "listener",
        "local seen = counter('seen') game.on('spawn', function(it) seen() spend(if it.prefab == 'rock' then 1e9 else 90000) end)",
    );
    let mut game = Game::of(vec![caller, listener]);
    game.run("spawn ann wilson 0 0; do ann build");
    let blamed = Vec::from_iter(game.0.advance().faults.into_iter().map(|fault| fault.mechanic));
    assert_eq!((blamed, game.say("seen"), game.0.entity_count()), (vec!["listener".into()], "2".into(), 3));
}

#[test]
fn a_call_that_sets_off_too_much_is_at_fault_itself() {
    let caller = named("caller", "game.action('build', function(_) for _ = 1, 20 do game.spawn('post', 0, 0) end end)");
    let mut game = Game::of(vec![caller, named("listener", "game.on('spawn', function() spend(90000) end)")]);
    game.run("join ann");
    assert!(game.say("do ann build").contains("used up the steps for the listeners that it sets off"));
    let blamed = Vec::from_iter(game.0.advance().faults.into_iter().map(|fault| fault.mechanic));
    assert_eq!((blamed, game.0.entity_count()), (vec!["caller".into()], 1));
}

#[test]
fn a_listener_that_runs_away_for_some_still_hears_of_the_others() {
    let source = "local died = counter('died') game.on('death', function(it) spend(if it.prefab == 'pigman' then 1e9 else 0) died() end)";
    let mut game = Game::of(vec![named("m", source)]);
    for _ in 0..20 {
        game.run("spawn it pigman 0 0; kill it; spawn it hound 0 0; kill it");
        game.0.advance();
    }
    assert_eq!(game.say("died"), "20");
    (0..50).for_each(|_| game.run("spawn it pigman 0 0; kill it"));
    let faults = game.0.advance().faults;
    assert_eq!(
        (faults.len(), faults.iter().filter(|fault| fault.message.contains("was not called")).count()),
        (50, 42)
    );
}

#[test]
fn timers_wait_for_the_listeners_that_they_set_off() {
    let start = "game.on('start', function() for _ = 1, 200 do game.world:after(0, 'ping') end end)";
    let caller = named("a", &format!("{start} game.timer('ping', function() game.emit('a.ping') end)"));
    let mut game = Game::of(vec![
        caller,
        named("b", "local pong = counter('pongs') game.on('a.ping', function() spend(5000) pong() end)"),
    ]);
    game.tick(2);
    assert_eq!(game.say("pongs"), "20");
    game.tick(9);
    assert_eq!(game.say("pongs"), "200");
}

#[test]
fn a_timer_that_has_failed_is_tried_as_its_player_comes_back() {
    let mut game = Game::with("game.timer('beat', function() error('oops') end)");
    game.run("join ann; eval game.entity('ann'):after(0, 'beat')");
    faults_within(&mut game, 20 * SECOND);
    game.run("leave ann; join ann");
    assert_eq!(faults_within(&mut game, 3), [1]);
}

#[test]
fn a_reload_leaves_off_what_the_operator_has_switched_off() {
    let mut game = Game::with("game.action('wave', function() end)");
    game.run("join ann; mod m off");
    game.reload(vec![script("game.action('wave', function() end) -- changed")]).unwrap();
    assert_eq!(game.say("do ann wave"), "error: refused: that is switched off for now");
}

#[test]
fn the_rules_can_raise_the_limits() {
    let source = "game.action('think', function() for _ = 1, 150000 do end end)";
    let mut game = Game::with(source);
    game.run("join ann");
    assert!(game.say("do ann think").contains("used up its 100000 steps"));
    game.reload(vec![a_mod("m", "", &[("init.luau", source), ("more.toml", "rules.mods.steps_per_call = 200000")])])
        .unwrap();
    game.run("do ann think");
}

/// Keeps thousands of timers behind, and fails in each kind of handler.
const HOG: &str = "
    game.timer('churn', function(it) spend(1500) it:after(0, 'churn') end)
    game.timer('hang', function() spend(1e9) end)
    game.on('start', function()
        for number = 1, 2000 do game.spawn('post', 300, number % 30):after(0, if number % 10 == 0 then 'hang' else 'churn') end
    end)
    game.on('wake', function() spend(if math.random(50) == 1 then 1e9 else 2000) end)
    game.on('spawn', function(it) spend(if it.prefab == 'pigman' then 1e9 else 0) end)
    game.on('death', function() error('oops') end)
    game.on('clerk.beat', function() error('oops') end)
    game.persist_source('all', function(it) return it.prefab == 'pigmancorpse' and error('oops') end)
    game.action('hang', function() spend(1e9) end)";

const CLERK: &str = "
    local beat, heard, born, woke, died = counter('beats'), counter('heard'), counter('born'), counter('woke'), counter('died')
    game.every(0.1, 'beat', function() beat() game.emit('clerk.beat') end)
    game.on('clerk.beat', heard)
    game.on('spawn', function(it) if it.prefab == 'pigman' then born() end end)
    game.on('wake', function(it) if it.prefab == 'post' then woke() end end)
    game.on('death', died)
    game.persist_source('pigs', function() return true end)";

#[test]
fn a_mod_loses_nothing_beside_one_that_overloads_every_tick_and_the_history_replays() {
    const TICKS: u64 = 90;
    for seed in 0..2 {
        let mut game = Game::of(vec![named("hog", HOG), named("clerk", &format!("{CLERK} {WALL}"))]);
        game.run("join ann; join bob; spawn wall post 1 0; tag wall wall on");
        game.0.advance();
        let (mut random, mut replayed) =
            (StdRng::seed_from_u64(seed), World::load(&game.0.snapshot().encode(), callbacks()).unwrap());
        replayed.set_playback(Playback::Replay);
        let (mut pigs, visit) = (0, random.random_range(5..30));
        for tick in 0..TICKS {
            let mut lines = vec!["do bob hang"; random.random_range(0..3)];
            lines.extend((tick == visit).then_some("teleport bob 300 0"));
            if random.random_bool(0.3) {
                lines.extend(["spawn pig pigman 5 5", "kill pig"]);
                pigs += 1;
            }
            let commands = Vec::from_iter(lines.into_iter().map(|line| game.0.parse(line).unwrap()));
            let done: Vec<Command> = commands.into_iter().filter(|command| game.0.apply(command).is_ok()).collect();
            assert_eq!(game.say("do ann strike wall"), "error: refused: no");
            for command in game.0.advance().stops.iter().chain(&done) {
                replayed.apply(command).unwrap();
            }
            replayed.advance();
            assert_eq!(replayed.hash(), game.0.hash(), "seed {seed}, tick {tick}");
        }
        let counted = ["beats", "heard", "born", "died", "woke"].map(|name| game.say(name).parse::<u64>().unwrap());
        assert_eq!(counted, [TICKS / 3, TICKS / 3, pigs, pigs, 2000], "seed {seed}");
        assert_eq!(corpses::count(&game.0) as u64, pigs);
        let hog = game.0.mechanics().find(|status| status.name == "hog").unwrap();
        assert!(hog.is_on && hog.backlog > 1000 && hog.backlog_ticks > 10 && hog.cost.faults > 20, "{hog:?}");
        assert!(game.0.costliest_handlers("hog")[..2].iter().any(|(handler, _)| *handler == "timer churn"), "{hog:?}");
    }
}

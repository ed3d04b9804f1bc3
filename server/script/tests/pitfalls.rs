//! Each way in which a script could differ after a restore, or hold up a tick.

mod support;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use coldflame_script::{Clocks, Luau};
use coldflame_sim::{Callbacks, Command, World};
use support::{Game, a_mod, content, load_error, script};

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "`{wanted}` is not in: {text}");
}

#[test]
fn state_in_upvalues_is_refused_as_the_mod_loads() {
    for (source, error) in [
        ("local n = 0\ngame.on('join', function()\n n += 1\nend)", "m/init.luau:3: `n` is changed here"),
        (
            "local function counter()\n local n = 0\n return function() n = n + 1 end\nend\nnext_id = counter()",
            "m/init.luau:3: `n`",
        ),
        ("local f\ngame.on('join', function\n() return function()\n function f() end end end)", "m/init.luau:4: `f`"),
        (
            "local n\nreturn setmetatable({}, { __call = function() for i = 1, 2 do n = i end end })",
            "m/init.luau:2: `n`",
        ),
        (
            "local words = string.gmatch('a b', '%a')\ngame.on('join', function() words() end)",
            "m/init.luau:2: `words` keeps an iterator",
        ),
        ("return { (pairs({ a = 1 })) }", "keeps an iterator"),
        ("cache = setmetatable({}, { __mode = 'v' })", "keeps a weak table"),
    ] {
        assert_has(&load_error(source), error);
        assert_has(&load_error(source), "Keep state in a component");
    }
}

#[test]
fn variables_that_only_change_within_a_call_or_while_loading_are_fine() {
    let mut game = Game::with(
        "local total = 0\nlocal function add(n) total += n end\nadd(2) add(3)\n\
         game.command('sum', '', function() local n = total local function up() n += 1 end up() \
         for total = 1, 2 do total = 0 end return n end)",
    );
    assert_eq!([game.say("sum"), game.say("sum")], ["6", "6"]);
}

#[test]
fn state_in_globals_and_tables_is_refused_at_the_write() {
    for write in [
        "count = 1",
        "seen.x = 1",
        "table.insert(seen, 1)",
        "rawset(seen, 1, 1)",
        "math.pi = 3",
        "game.x = 1",
        "getmetatable('').x = 1",
        "game.settings.x = 1",
        "setmetatable(seen, {})",
        "getmetatable(game.world).x = 1",
    ] {
        let answer =
            Game::with(&format!("local seen = {{}}\ngame.command('go', '', function()\n{write}\nend)")).say("go");
        assert_has(&answer, "m/init.luau:3: ");
        assert_has(&answer, "Keep state in a component");
    }
}

#[test]
fn a_mod_reaches_no_file_clock_or_thread() {
    let mut game = Game::with("");
    for name in [
        "os",
        "io",
        "debug",
        "coroutine",
        "buffer",
        "getfenv",
        "setfenv",
        "loadstring",
        "collectgarbage",
        "gcinfo",
        "_G",
    ] {
        assert_eq!(game.eval(name), "nil");
    }
    ["pcall(print)", "xpcall(print, print)"].into_iter().for_each(|call| assert_has(&game.eval(call), "mods have no"));
}

#[test]
fn endless_work_is_stopped_and_undone() {
    let mut game = Game::with("");
    for (work, error) in [
        ("while true do end", "eval.luau:1: it ran too long"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("table.move({}, 1, 2e8, 2)", "ran too long"),
        ("string.rep('', 2e9)", "ran too long"),
        ("local s = string.rep('a', 1e6) string.find(s, s:sub(5e5) .. 'b', 1, true)", "ran too long"),
        ("local s = string.rep('a', 1e6) s:split(s:sub(5e5) .. 'b')", "ran too long"),
        ("string.match(string.rep('a', 40), string.rep('a*', 40) .. 'b')", "ran too long"),
        ("local t = table.create(1e5, 1) while true do table.sort(t) end", "ran too long"),
        ("local t = table.create(1e5, '') while true do table.concat(t) end", "ran too long"),
        ("while true do game.spawn('rock', 0, 0) end", "ran too long"),
        ("for _ = 1, 300 do game.find({})[1]:after(1, 'none') end", "there is no timer"),
        ("local s = 'x' while true do s ..= s end", "too much memory"),
    ] {
        let hash = game.0.hash();
        assert_has(&game.eval(&format!("game.spawn('rock', math.random(), 0) {work}")), error);
        assert_eq!(game.0.hash(), hash, "{work}");
    }
    assert_eq!(game.eval("#string.rep('x', 1e6)"), "1000000");
}

#[test]
fn states_count_towards_the_memory_of_a_call() {
    let ask_for = |states: u32| {
        let mut game = Game::with(&format!(
            "local Mark = game.component('mark')
             game.action('go', function(player)
                 Mark:add(player)
                 local filler = 'x'
                 for _ = 1, 23 do filler ..= filler end
                 for _ = 1, {states} do Mark:of(player) end
                 error('it got through')
             end)"
        ));
        game.run("join ann");
        game.say("do ann go")
    };
    assert_has(&ask_for(10), "it got through");
    assert_has(&ask_for(30_000), "it used too much memory");
}

#[test]
fn the_clock_stops_what_steps_cannot_count() {
    static MILLISECONDS: AtomicU64 = AtomicU64::new(0);
    let racing = || Duration::from_millis(MILLISECONDS.fetch_add(1, Ordering::Relaxed));
    let compare = script("game.action('go', function() for _ = 1, 5000 do local _ = 'a' < 'b' end end)");
    for (processor, is_stopped) in [(racing as fn() -> Duration, true), (Duration::default, false)] {
        let callbacks = Callbacks::default().with_mod_loader(Luau::with_clocks(Clocks::new(racing, processor)));
        let mut game = Game(World::new(content(vec![compare.clone()]), callbacks, "empty", 1).unwrap());
        game.run("join ann");
        assert_eq!(game.say("do ann go").contains("ran too long"), is_stopped);
    }
}

#[test]
fn a_long_run_of_operators_is_stopped_without_a_loop() {
    static MILLISECONDS: AtomicU64 = AtomicU64::new(0);
    // The test's clock moves only when it is read, so only a call that keeps looking at it can run out of time.
    let racing = || Duration::from_millis(MILLISECONDS.fetch_add(10, Ordering::Relaxed));
    let skipped = "_ = a < b if not a then _ = a < b end ";
    for (opening, work, closing) in [
        ("", "_ = a < b ", ""),
        ("_ = {", "a >= b, ", "}"),
        ("", "_ = a .. b ", ""),
        ("", "_ = -a ", ""),
        ("", "a += b ", ""),
        ("", "for _ = b, a do end ", ""),
        ("", skipped, ""),
        ("", "_ = a < b or a < b ", ""),
        ("if not a then ", "elseif b < a then ", "end"),
    ] {
        let body = format!(
            "local a, b, _ = '1', '2' {opening}{}{closing}",
            work.repeat(if closing == "end" { 900 } else { 3000 })
        );
        let source = script(&format!("game.action('go', function() {body} end)"));
        let callbacks = Callbacks::default().with_mod_loader(Luau::with_clocks(Clocks::new(racing, racing)));
        let mut game = Game(World::new(content(vec![source]), callbacks, "empty", 1).unwrap());
        game.run("join ann");
        assert!(game.say("do ann go").contains("too long"), "{work}");
    }
}

#[test]
fn checkpoints_change_no_value() {
    let code =
        format!("local z, s, n = 0, '', 0 {} return 1 / z, #s, n", "z = -z s ..= 'x' n += 1 -- next\n".repeat(33));
    assert_eq!(Game::with(&format!("game.command('go', '', function() {code} end)")).say("go"), "-inf 33 33");
}

#[test]
fn a_listener_that_runs_away_is_undone_alone() {
    for runaway in ["while true do end", "local s = 'x' while true do s ..= s end"] {
        let bad = a_mod(
            "bad",
            "",
            &[("init.luau", &format!("game.on('spawn', function(it) it:add_tag('x') {runaway} end)"))],
        );
        let mut game = Game::of(vec![
            bad,
            script(
                "game.command('go', '', function() return game.spawn('rock', 0, 0):has_tag('x'), #string.rep('x', 1e5) end)",
            ),
        ]);
        assert_eq!(game.say("go"), "false 100000");
        assert_eq!(Vec::from_iter(game.0.advance().faults.into_iter().map(|fault| fault.mechanic)), ["bad"]);
    }
}

#[test]
fn a_tick_does_only_so_much_and_the_rest_waits_for_the_next() {
    let mut game = Game::with(
        "local Done = game.component('done')\n\
         game.timer('work', function(it) for _ = 1, 50000 do end Done:add(it) end)\n\
         game.command('start', '', function() for _ = 1, 10 do game.spawn('post', 0, 0):after(0, 'work') end end)",
    );
    game.run("start");
    let done = [(); 4].map(|()| (game.tick(1).stops.len(), game.eval("#game.component_named('done'):all()")));
    assert_eq!(done, [(0, "0"), (1, "4"), (1, "8"), (0, "10")].map(|(stops, count)| (stops, count.to_owned())));
}

#[test]
fn tables_are_visited_in_the_order_of_their_keys() {
    let mut game = Game::with("");
    let table = "{ b = 1, [2] = 1, a = 1, [true] = 1, [game.world] = 1, [-1] = 1, [false] = 1 }";
    for source in [table.to_owned(), format!("pairs({table})"), format!("{table}, nil --[[ do ]]")] {
        let keys = game.eval(&format!("local s = '' for k in {source} do s ..= `{{k}} ` end return s"));
        assert_eq!(keys, "-1 2 a b false true world ");
    }
    for key in ["{}", "print", "game.component_named('x')"] {
        assert_has(&game.eval(&format!("for _ in {{ [{key}] = 1 }} do end")), "has no fixed order");
    }
}

#[test]
fn no_address_reaches_text() {
    let mut game = Game::with("");
    let texts = game.eval("local t = {} return tostring(t), `{t} {print}`, string.format('%*', t), ('%*'):format(t), `{game.field({ default = 1 })}`");
    assert_eq!(texts, "table table function table table field");
    assert_has(&game.eval("error({})"), "eval.luau:1: table");
}

#[test]
fn mathematics_is_the_same_on_every_processor() {
    let mut game = Game::with("");
    let mut number = |code: &str| game.eval(&format!("local x = 1.234567 return {code}")).parse::<f64>().unwrap();
    assert_eq!(
        [number("math.sin(x)"), number("math.exp(x)"), number("-x^x ^ 2")],
        [libm::sin(1.234567), libm::exp(1.234567), -libm::pow(1.234567, libm::pow(1.234567, 2.0))]
    );
    // A fused multiply-add would keep the bits that this rounds away.
    assert_eq!(number("(x * 1e9) % 0.1"), 1.234567e0 * 1e9 - (1.234567e0 * 1e9 / 0.1_f64).floor() * 0.1);
    assert_has(&load_error("local x = 2\nx ^= 2"), "m/init.luau:2: `^=`");
    // The replacements are what is called, and no short cut of Luau's: only they draw from the world.
    game.run("random 0.5");
    assert_eq!(game.eval("math.random(), math.random(10), math.random(-3, 3)"), "0.5 6 0");
}

#[test]
fn ids_beyond_a_floats_precision_stay_apart() {
    let mut game = Game::with("");
    game.0.apply(&Command::Skip { tick: 0, last_id: 1 << 60 }).unwrap();
    let code = "local a, b = game.spawn('rock', 1, 0), game.spawn('rock', 2, 0) return a == b, a.x, b.x, b";
    assert_eq!(game.eval(code), "false 1 2 entity 1152921504606846978");
}

#[test]
fn deep_nesting_is_an_error_and_no_crash() {
    for depth in [400, 5000] {
        let source = format!("error(tostring({}1{}))", "(".repeat(depth), ")".repeat(depth));
        assert_has(&load_error(&source), "m/init.luau:1: ");
    }
}

#[test]
fn a_stray_character_is_named_with_its_line() {
    for (source, wanted) in [
        ("local function f(): { string }\n\u{b}return {} end", r"m/init.luau:2: unexpected character \u{b}"),
        ("\n\nlocal a: number\u{c}= 1", r"m/init.luau:3: unexpected character \u{c}"),
        ("\n-- Luau would stop reading here: \0\nerror('unread')", r"m/init.luau:2: unexpected character \0"),
    ] {
        assert_has(&load_error(source), wanted);
    }
}

#[test]
fn code_after_a_comment_is_checked_however_lines_end() {
    for line_end in ["\n", "\r\n", "\r"] {
        assert_has(&load_error(&format!("local a = 2 -- squared:{line_end}a ^= 2")), "m/init.luau:2: `^=`");
    }
}

#[test]
fn checkpoints_take_no_steps() {
    let mut game = Game::with(&format!(
        "game.action('go', function() local n = 0 for _ = 1, 90000 do {} end end)",
        "n += 1 ".repeat(16)
    ));
    game.run("join ann; do ann go");
}

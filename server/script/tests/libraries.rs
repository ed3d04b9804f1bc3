//! What libraries that were written for other hosts need, and what their users are told when it is missing.

mod support;

use support::{Game, a_mod, load_error};

#[test]
fn next_goes_in_the_order_of_pairs() {
    let mut game = Game::with("");
    let table = "local t, s = { b = 1, [2] = 1, a = 1, [true] = 1, [game.world] = 1, [-1.5] = 1, [false] = 1 }, ''";
    for walk in [
        "for k in next, t do s ..= `{k} ` end",
        "local k = next(t) while k ~= nil do s ..= `{k} ` t[k] = nil k = next(t, k) end",
    ] {
        assert_eq!(game.eval(&format!("{table} {walk} return s")), "-1.5 2 a b false true world ");
    }
    assert_eq!(game.eval("next({}), next({ 'x' })"), "nil 1 x");
    assert_eq!(game.eval("for k in next, { 1, 2, 3 }, 2 do return k end"), "3");
    assert_eq!(game.eval("local n = 0 for _ in next, table.create(5000, 1) do n += 1 end return n"), "5000");
    assert!(game.eval("next({ [{}] = 1 })").contains("has no fixed order"));
}

#[test]
fn modules_can_be_lua_files() {
    let init = "local a, b, c = require('@self/a'), require('./b'), require('./c.lua')
        game.command('go', '', function() return a, b.name, c end)
        game.command('fail', '', b.fail)";
    let files = [
        ("init.lua", init),
        ("a.lua", "return 'lua'"),
        ("a.luau", "return 'luau'"),
        ("b/init.lua", "return { name = require('@self/name'),\nfail = function() table.insert(math, 1) end }"),
        ("b/name.lua", "return 'b'"),
        ("name.lua", "return 'top'"),
        ("c.lua", "return 'c'"),
    ];
    let mut game = Game::of(vec![a_mod("m", "", &files)]);
    assert_eq!(game.say("go"), "luau b c");
    assert!(game.say("fail").contains("m/b/init.lua:2: this global"), "{}", game.say("fail"));
}

#[test]
fn a_missing_built_in_is_named() {
    for (source, wanted) in [
        ("\nos.time()", "m/init.luau:2: mods have no `os`"),
        ("local debug = debug\nlocal info = debug.info", "m/init.luau:2: mods have no `debug`"),
        ("local a = 1\nstring.pack('b', a)", "m/init.luau:2: mods have no `string.pack`"),
        ("warn('careful')", "m/init.luau:1: mods have no `warn`"),
    ] {
        assert!(load_error(source).contains(wanted), "{}", load_error(source));
    }
    // A library can still ask what there is.
    assert_eq!(Game::with("").eval("os and os.time(), string.pack"), "nil nil");
}

#[test]
fn a_memory_error_names_its_line() {
    for hog in ["s ..= s", "t = { t, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 }", "t = { t, s:rep(1e6) }"] {
        let error = load_error(&format!("local s, t = 'x', nil\nwhile true do\n{hog}\nend"));
        assert!(error.contains("m/init.luau:3: it used too much memory"), "{hog}: {error}");
    }
}

#[test]
fn a_memory_error_in_a_handler_names_its_line() {
    let mut game = Game::with("game.action('go', function()\nlocal s = 'x' while true do\ns ..= s\nend end)");
    game.run("join ann");
    let answer = game.say("do ann go");
    assert!(answer.contains("m/init.luau:3: it used too much memory"), "{answer}");
}

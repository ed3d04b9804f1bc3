//! Numbers that do not fit an integer give the same, sensible result on every processor.

mod support;

use support::Game;

#[test]
fn a_position_or_count_out_of_range_goes_as_far_as_it_can() {
    let mut game = Game::with("");
    for (code, wanted) in [
        ("('hello'):sub(1, math.huge)", "hello"),
        ("string.sub('hello', -math.huge, 2 ^ 31)", "hello"),
        ("string.sub('hello', 2, '1e30')", "ello"),
        ("#string.sub('hello', 1e10), #string.sub('hello', 1, 0 / 0)", "0 0"),
        ("string.byte('ab', 1, math.huge)", "97 98"),
        ("string.find('ab', 'b', math.huge), (string.find('a.b', '.', -1e30, true))", "nil 2"),
        ("string.gsub('aaa', 'a', 'b', math.huge)", "bbb 3"),
        ("select('#', select(math.huge, 1, 2)), select(-1, 1, 2)", "0 2"),
        ("table.find({ 7 }, 7, 1e30), (table.remove({ 7 }, 0 / 0))", "nil nil"),
        ("math.ldexp(1, 1e10), math.ldexp(1, -1e10)", "inf 0"),
        ("bit32.lshift(1, 1e10), bit32.rshift(1, 1e10), bit32.arshift(-1, math.huge)", "0 0 4294967295"),
    ] {
        assert_eq!(game.eval(code), wanted, "{code}");
    }
}

#[test]
fn bits_are_taken_modulo_their_width() {
    let mut game = Game::with("");
    let words = "bit32.bor(2 ^ 63 + 2 ^ 12), bit32.bor(-1.5), bit32.bor(math.huge), bit32.bnot(0 / 0)";
    assert_eq!(game.eval(words), "4096 4294967295 0 4294967295");
    assert_eq!(game.eval("bit32.lrotate(1, 2 ^ 40 + 3), bit32.rrotate(1, -1)"), "8 2");
}

#[test]
fn a_whole_number_of_any_size_is_written_in_full() {
    let mut game = Game::with("");
    let text =
        game.eval("string.format('%d|%% %s|%+.2i|%5d|%d|%03d|%x', 1e20, 1e20, 2 ^ 63, -math.huge, 0 / 0, 7.5, -1)");
    assert_eq!(
        text,
        "100000000000000000000|% 100000000000000000000|+9223372036854775808| -inf|nan|007|ffffffffffffffff"
    );
}

#[test]
fn what_has_no_sensible_result_is_an_error() {
    let mut game = Game::with("");
    for code in [
        "string.format('%x', 2 ^ 64)",
        "string.format('%c', 1e10)",
        "table.insert({}, math.huge, 1)",
        "table.unpack({}, 1, 0 / 0)",
        "table.move({}, 1, 1, 1e10)",
        "utf8.char(1e10)",
    ] {
        let answer = game.eval(code);
        assert!(answer.contains("eval.luau:1: ") && answer.contains("out of range"), "{code}: {answer}");
    }
}

#[test]
fn a_file_cannot_ask_the_compiler_to_work_out_built_ins() {
    let source = "--!optimize 2\ngame.command('go', '', function() return string.sub('hello', 1, 1e30) end)";
    assert_eq!(Game::with(source).say("go"), "hello");
}

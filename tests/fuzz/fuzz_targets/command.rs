//! Lines of the console, applied to a world.
#![no_main]

use coldflame_fuzz::{assert_plain, busy_world, exercise};
use coldflame_sim::{Command, encode_commands};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let grammar = coldflame_sim::mechanics().grammar();
    let commands: Vec<Command> =
        text.lines().filter_map(|line| grammar.parse(line).map_err(assert_plain).ok()).collect();
    if commands.is_empty() {
        return;
    }
    assert_eq!(
        coldflame_sim::mechanics().decode_commands(&encode_commands(&commands)).expect("what was encoded decodes"),
        commands
    );
    let mut world = busy_world();
    for command in &commands {
        assert_plain(command);
        world.apply(command).map_err(assert_plain).ok();
    }
    exercise(world);
});

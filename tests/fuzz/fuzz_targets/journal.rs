//! A tick's commands from a journal whose damage no checksum has caught, listed and replayed.
#![no_main]

use coldflame_fuzz::{assert_plain, busy_world, exercise};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(commands) = coldflame_sim::mechanics().decode_commands(bytes) else { return };
    let mut world = busy_world();
    for command in &commands {
        assert_plain(command);
        world.apply(command).ok();
    }
    exercise(world);
});

//! A saved world whose damage no checksum has caught.
#![no_main]

use coldflame_sim::{Callbacks, World};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(world) = World::load(bytes, Callbacks::default()) {
        coldflame_fuzz::exercise(world);
    }
});

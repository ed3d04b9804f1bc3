//! A content file, and a world with one of each of its prefabs.
#![no_main]

use coldflame_fuzz::{assert_plain, exercise};
use coldflame_sim::content::{ContentFile, Rules, parse_toml};
use coldflame_sim::{Callbacks, Content, World};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let rules: Rules = parse_toml("rules.toml", text).map_err(assert_plain).unwrap_or_default();
    let files = vec![ContentFile::new("base.toml", "[worlds.base]"), ContentFile::new("content.toml", text)];
    let Ok(content) = Content::new(&rules, files).map_err(assert_plain) else { return };
    let Ok(mut world) = World::new(content, Callbacks::default(), "base", 1) else { return };
    let prefabs = Vec::from_iter(world.catalog().prefab_names().map(str::to_owned));
    for (x, prefab) in prefabs.iter().enumerate() {
        world.apply(&format!("spawn _ {prefab} {x} 0").parse().expect("a prefab's name is a word")).ok();
    }
    exercise(world);
});

//! A mod's three files and some commands, with zero bytes between them. A mod that loads must keep no state that a save
//! would lose.
#![no_main]

use coldflame_fuzz::assert_plain;
use coldflame_script::Luau;
use coldflame_sim::content::{ContentFile, ModSource, Rules};
use coldflame_sim::door::Playback;
use coldflame_sim::{Callbacks, Command, Content, World};

/// Plays a tick, and gives what the journal would keep of it.
fn play(world: &mut World, lines: &str) -> Vec<Command> {
    let apply = |line| world.parse(line).ok().filter(|command| world.apply(command).is_ok());
    let applied = lines.lines().take(20).filter_map(apply).collect();
    [world.advance().stops, applied].concat()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((files, lines)) = text.rsplit_once('\0') else { return };
    let files = ["init.luau", "mod.toml", "prefabs.toml"].into_iter().zip(files.split('\0'));
    let mods = vec![ModSource::new("fuzzed", files.map(|(path, text)| ContentFile::new(path, text)).collect())];
    let content = Content::with_mods(&Rules::default(), Content::built_in_files(), mods);
    let Ok(content) = content.map_err(assert_plain) else { return };
    let callbacks = || Callbacks::default().with_mod_loader(Luau::default());
    let Ok(mut world) = World::new(content, callbacks(), "empty", 1) else { return };

    play(&mut world, lines);
    let mut restored = World::load(&world.snapshot().encode(), callbacks()).expect("what was saved loads");
    restored.set_playback(Playback::Replay);
    for command in play(&mut world, lines) {
        restored.apply(&command).expect("a journal replays");
    }
    restored.advance();
    assert_eq!(restored.hash(), world.hash());
});

//! Well- and ill-behaved mods play at random. Replays in fresh VMs, here and in another process, must reach the same world.

mod support;

use std::process::Command as Process;

use coldflame_sim::door::Playback;
use coldflame_sim::{Command, World, encode_commands};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use support::{Game, a_mod, callbacks, content};

const TICKS: usize = 400;

const TALLY: &str = r#"
local Tally = game.component("tally", { server = { spawns = 0, order = "" } })
game.on("spawn", function(entity)
	local tally, order = Tally:add(game.world), ""
	for key in { [entity] = 1, [entity.prefab] = 1, [tally.spawns] = 1, z = 1 } do order ..= tostring(key) end
	tally.spawns, tally.order = tally.spawns + 1, order
end)"#;

fn mods(version: u32) -> Vec<coldflame_sim::content::ModSource> {
    let unruly = a_mod("unruly", "", &[("init.luau", include_str!("unruly.luau"))]);
    vec![unruly, a_mod("tally", &format!("version = '{version}'"), &[("init.luau", TALLY)])]
}

/// The snapshot from before it, its journal entry, and the hash after it.
type Tick = (Vec<u8>, Vec<u8>, u64);

/// Gives each tick, and how many calls failed.
fn play(seed: u64) -> (Vec<Tick>, usize) {
    let (Game(mut world), mut random) = (Game::of(mods(1)), StdRng::seed_from_u64(seed));
    // A call that is undone gives its draws back, so something else has to move the generator on.
    world.apply(&"spawn _ jitterer 100 100".parse().unwrap()).unwrap();
    (0..seed).for_each(|_| _ = world.apply(&world.parse("eval math.random()").unwrap()));
    world.advance();
    let (mut history, mut faults) = (Vec::<Tick>::new(), 0);
    let lines =
        ["join ann", "join bob", "do ann act", "do ann act", "do bob act", "leave ann", "whistle bob", "mod unruly on"];
    let grammar = world.grammar().clone();
    for _ in 0..TICKS {
        let before = world.snapshot().encode();
        let commands =
            (0..random.random_range(0..3)).map(|_| match (random.random_range(0..60), history.choose(&mut random)) {
                (0, Some((past, ..))) => Command::Rollback { snapshot: past[..].into() },
                (1, _) => Command::Reload { content: content(mods(random.random_range(1..3))) },
                _ => grammar.parse(lines.choose(&mut random).unwrap()).unwrap(),
            });
        let applied = Vec::from_iter(commands.filter(|command| world.apply(command).is_ok()));
        let changes = world.advance();
        faults += changes.faults.len();
        history.push((before, encode_commands(&[changes.stops, applied].concat()), world.hash()));
    }
    (history, faults)
}

fn replay(history: &[Tick], playback: Playback, mut restores: impl FnMut() -> bool) {
    let mut world = World::load(&history[0].0, callbacks()).unwrap();
    for (tick, (_, commands, hash)) in history.iter().enumerate() {
        if restores() {
            world = World::load(&world.snapshot().encode(), callbacks()).unwrap();
        }
        world.set_playback(playback);
        coldflame_sim::mechanics()
            .decode_commands(commands)
            .unwrap()
            .iter()
            .for_each(|command| _ = world.apply(command).unwrap());
        world.advance();
        assert_eq!(world.hash(), *hash, "tick {tick}, {playback:?}");
    }
}

#[test]
fn replays_in_fresh_vms_reach_the_same_worlds() {
    for seed in 0..3 {
        let ((history, faults), mut random) = (play(seed), StdRng::seed_from_u64(seed));
        assert!(faults > 20, "only {faults} calls failed");
        replay(&history, Playback::Replay, || random.random_bool(0.1));
        replay(&history[random.random_range(TICKS / 2..TICKS)..], Playback::Explain, || false);
    }
}

#[test]
fn so_does_another_process() {
    const VARIABLE: &str = "HISTORY_TO_REPLAY";
    if let Some(file) = std::env::var_os(VARIABLE) {
        let history: Vec<_> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let mut random = StdRng::seed_from_u64(1);
        return replay(&history, Playback::Replay, || random.random_bool(0.05));
    }
    let (file, (mut history, _)) = (tempfile::NamedTempFile::new().unwrap(), play(7));
    history[1..].iter_mut().for_each(|(snapshot, ..)| snapshot.clear());
    std::fs::write(&file, serde_json::to_vec(&history).unwrap()).unwrap();
    let mut other = Process::new(std::env::current_exe().unwrap());
    let output = other.args(["--exact", "so_does_another_process"]).env(VARIABLE, file.path()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}");
}

//! One seed's run among maps and zones: players walk, dash and shoot over bad links, while tiles change, zones come and
//! go, and entities are hidden.

use coldflame_host::Input;
use coldflame_protocol::{Action, Heading};
use coldflame_sim::door::Playback;
use coldflame_sim::{Command, Entity};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use crate::arena::Arena;
use crate::{chaos, keep};

const TICKS: u64 = 400;

/// Gives how many frames were compared.
pub fn run(seed: u64) -> u64 {
    let mut random = StdRng::seed_from_u64(seed);
    let world = keep::world(&keep::ruins(110, 40, &mut random));
    let mut replayed = world.fork()();
    replayed.set_playback(Playback::Replay);
    let mut arena = Arena::new(world);
    arena.replayed = Some(replayed);
    arena.order(&["zone create cellar cellar", "zone create moor moor", "zone create keep annex"]);
    let mut past = arena.world().snapshot().encode();
    for _ in 0..TICKS {
        match random.random_range(0..300) {
            0 => past = arena.world().snapshot().encode(),
            1 => arena.roll_back(&past),
            2 if !arena.clients.is_empty() => arena.leave(random.random_range(0..arena.clients.len())),
            3 | 4 => arena.prepare(reload(&mut random)),
            5 => arena.command("pause"),
            6..=25 => arena.command("resume"),
            26..=65 => chaos::join(&mut arena, &[""], &mut random),
            66 | 67 => arena.config.bytes_per_client = *[0, 0, 1300, 4000].choose(&mut random).unwrap(),
            _ => {}
        }
        while random.random_bool(0.6) {
            arena.command(&meddle(&arena, &mut random));
        }
        (0..arena.clients.len()).for_each(|index| play(&mut arena, index, &mut random));
        arena.tick();
    }
    arena.catch_up();
    assert_eq!(
        arena.replayed.as_ref().map(|world| world.hash()),
        Some(arena.world().hash()),
        "the journal does not replay"
    );
    arena.frames_of_the_gone + arena.clients.iter().map(|client| client.frames).sum::<u64>()
}

fn play(arena: &mut Arena, index: usize, random: &mut StdRng) {
    let client = &arena.clients[index];
    let Some(other) = client.replica.entities().choose(random).map(|other| client.replica.position(other)) else {
        return;
    };
    let action = match random.random_range(0..400) {
        0 => return arena.input(Input::Resync { session: client.session, epoch: client.replica.epoch() }),
        1..=40 => Action::Walk(Heading(random.random())),
        41..=45 => Action::Stop,
        46..=80 => keep::aimed(["shoot", "shoot", "dash", "stumble"].choose(random).unwrap(), other),
        81..=85 => Action::Chat("hello".into()),
        _ => return,
    };
    arena.act(index, action);
}

/// Another map, at times of another size, in which walls may or may not hide.
fn reload(random: &mut StdRng) -> Command {
    let (drawing, sight) = (keep::ruins(*[110, 110, 60].choose(random).unwrap(), 40, random), random.random_bool(0.8));
    Command::Reload {
        content: keep::content(&drawing, |world| world.replace("sight = true", &format!("sight = {sight}"))),
    }
}

/// Many are refused, as they name what has gone or a zone with no map.
fn meddle(arena: &Arena, random: &mut StdRng) -> String {
    let world = arena.world();
    let Some(near) = world.players().choose(random) else { return "resume".into() };
    let (player, any) = (near.id(), world.entities().map(Entity::id).choose(random).unwrap());
    let other = world.players().choose(random).unwrap().id();
    let [x, z] = near.position().to_units().map(|at| (at as i32 + random.random_range(-12..=12)).max(0));
    let here = format!("{x} {z} {}", world.zone(near.zone()).unwrap().name());
    let zone = ["main", "main", "cellar", "moor", "annex"].choose(random).unwrap();
    let call = |id, method: &str| format!("eval game.entity({id}):{method}");
    match random.random_range(0..100) {
        0..=9 => format!("spawn _ {} {here}", ["rat", "barrel"].choose(random).unwrap()),
        10..=13 if !world.entity(any).unwrap().is_player() => format!("remove {any}"),
        10..=19 => format!("teleport {any} {here}"),
        20..=21 => format!("teleport {any} {} {} {zone}", random.random_range(0..100), random.random_range(0..40)),
        22..=39 => format!("tile Walls {x} {z} {}", ["wall", "none", "reset"].choose(random).unwrap()),
        40..=49 => format!("tile Ground {x} {z} {} {zone}", ["water", "mud", "floor", "none"].choose(random).unwrap()),
        50..=52 => format!(
            "eval for x = 0, 40 do game.world:set_tile('Ground', {x} + x, {z}, {}) end",
            random.random_range(1..=4)
        ),
        53..=54 => call(any, &format!("set_team({})", ["'red'", "'red'", "'blue'", "nil"].choose(random).unwrap())),
        55 => call(player, "set_team('red')"),
        56 => call(any, &format!("attach(game.entity({other}))")),
        57..=59 => call(any, &format!("show_to({{ game.entity({other}), 'red' }})")),
        60..=63 => call(any, "show_to(nil)"),
        64..=66 => format!("plan {any}"),
        67..=69 => call(any, &format!("show_through_walls({})", random.random_bool(0.5))),
        70 => call(player, "spectate()"),
        71..=72 => call(player, &format!("spectate(game.entity({any}))")),
        73..=78 => call(player, "stop_spectating()"),
        79..=86 => call(any, "sound('creak')"),
        87..=96 => call(any, &format!("go_to({x}, {z})")),
        97 => "zone remove annex".into(),
        _ => "zone create keep annex".into(),
    }
}

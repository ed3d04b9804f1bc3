//! One seed's run: bots play in a small, busy world over bad links, while an operator does everything at once.

use coldflame_host::Input;
use coldflame_protocol::{Action, Heading};
use coldflame_sim::content::{ContentFile, Rules, Source};
use coldflame_sim::door::Playback;
use coldflame_sim::{Command, Content, World};
use coldflame_stub::bot::{Bot, Mix};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use crate::arena::Arena;
use crate::link::Faults;
use crate::mechanic;

const TICKS: u64 = 500;
const NAMES: [&str; 5] = ["ann", "bob", "cy", "di", "ed"];

const WORLD: &str = r#"
[worlds.busy]
size = 240
spawn_spread = 20
sources = ["monster", "fresh_kills"]
scatter = [
    { prefab = "vault", count = 1 }, { prefab = "pig_village", count = 2 }, { prefab = "hound_den", count = 3 },
    { prefab = "pirate_cove", count = 2 }, { prefab = "rock", count = 60 }, { prefab = "walker", count = 30 },
    { prefab = "jitterer", count = 5 },
]
"#;

fn content(rules: &Rules, more: &str) -> std::sync::Arc<Source> {
    let files = [Content::built_in_files(), vec![ContentFile::new("busy", WORLD), ContentFile::new("more", more)]];
    Content::new(rules, files.concat()).unwrap()
}

/// Gives how many frames were compared.
pub fn run(seed: u64) -> u64 {
    let mut random = StdRng::seed_from_u64(seed);
    let mut world = World::new(content(&Rules::default(), ""), mechanic::callbacks(), "busy", seed).unwrap();
    let just_under =
        |random: &mut StdRng| [200, 1 << 16, 1 << 32].choose(random).unwrap() - random.random_range(0..200);
    world.apply(&Command::Skip { tick: just_under(&mut random), last_id: just_under(&mut random) }).unwrap();
    world.advance();
    let mut replayed = world.fork()();
    replayed.set_playback(Playback::Replay);
    let mut arena = Arena::new(world);
    (arena.replayed, arena.config.first_frame) = (Some(replayed), just_under(&mut random));
    arena.config.max_players = 4;
    let mut past = arena.world().snapshot().encode();
    let mut bots: Vec<Bot> = (0..5).map(|index| Bot::new(seed * 5 + index, Mix::default())).collect();
    for _ in 0..TICKS {
        match random.random_range(0..400) {
            0 => past = arena.world().snapshot().encode(),
            1 => arena.roll_back(&past),
            2..=4 if !arena.clients.is_empty() => arena.leave(random.random_range(0..arena.clients.len())),
            5 => arena.prepare(reload(&mut random)),
            6 => arena.command("pause"),
            7..=26 => arena.command("resume"),
            27..=70 => join(&mut arena, &["wilson", "wolfgang"], &mut random),
            71 => arena.config.pause_when_empty ^= true,
            72 => arena.config.send_rate = *[30, 15, 5].choose(&mut random).unwrap(),
            73 => arena.command(&format!("leave {}", NAMES.choose(&mut random).unwrap())),
            74 | 75 => arena.config.bytes_per_client = *[0, 0, 1300, 4000].choose(&mut random).unwrap(),
            _ => {}
        }
        while random.random_bool(0.6) {
            // Many are refused, as they name the wrong kind of thing; those must change nothing either.
            arena.command(&meddle(&arena, &mut random));
        }
        for (index, bot) in bots.iter_mut().enumerate().take(arena.clients.len()) {
            play(&mut arena, index, bot, &mut random);
        }
        arena.tick();
    }
    arena.catch_up();
    assert_eq!(arena.replayed.as_ref().map(World::hash), Some(arena.world().hash()), "the journal does not replay");
    arena.frames_of_the_gone + arena.clients.iter().map(|client| client.frames).sum::<u64>()
}

pub fn join(arena: &mut Arena, characters: &[&str], random: &mut StdRng) {
    let name = *NAMES.choose(random).unwrap();
    if arena.clients.iter().all(|client| client.name != name) || random.random_bool(0.05) {
        let faults = Faults {
            loss: *[0.0, 0.05, 0.2, 0.5].choose(random).unwrap(),
            repeat: 0.1,
            delay_ticks: random.random_range(0..4),
            jitter_ticks: random.random_range(0..6),
            stall: 0.02,
            bytes_per_second: *[0, 0, 3000, 6000].choose(random).unwrap(),
        };
        arena.join(name, characters.choose(random).unwrap(), faults);
        arena.clients.last_mut().unwrap().link.write_every_ticks = random.random_range(1..=3);
    }
}

fn play(arena: &mut Arena, index: usize, bot: &mut Bot, random: &mut StdRng) {
    let client = &arena.clients[index];
    let mut actions = bot.think(&client.replica, client.replica.tick());
    match random.random_range(0..300) {
        0 => arena.input(Input::Resync { session: client.session, epoch: client.replica.epoch() }),
        1..=10 => actions.push(Action::Walk(Heading(random.random()))),
        11..=13 => actions.push(Action::Whistle),
        14..=70 => {
            let name = mechanic::ACTIONS.choose(random).unwrap();
            let (newest, held) = (client.replica.entities().last(), client.replica.held().choose(random));
            let target = match *name {
                "take" => newest.map(|entity| entity.id),
                "polish" | "drop" => held.map(|held| held.id),
                _ => None,
            };
            actions.push(mechanic::order(name, target));
        }
        _ => {}
    }
    for action in actions {
        arena.act(index, action);
    }
}

fn reload(random: &mut StdRng) -> Command {
    let (number, speed) = (random.random_range(0..1000), random.random_range(1..20));
    let more = format!(
        "[prefabs.new{number}]\n[prefabs.rock]\nradius = 0.{speed}\n[prefabs.walker]\nspeed = {speed}\ndrift.seconds = 1"
    );
    // The reach of actions is part of the schema.
    let rules = toml::from_str(&format!("players.reach = {}", random.random_range(3..6))).unwrap();
    Command::Reload { content: content(&rules, &more) }
}

fn meddle(arena: &Arena, random: &mut StdRng) -> String {
    let all: Vec<_> = arena.world().entities().collect();
    let things: Vec<_> = all.iter().filter(|entity| entity.player_name().is_none()).collect();
    let (any, thing) = (all.choose(random).unwrap().id(), things.choose(random).unwrap().id());
    let (newest, player) =
        (things.last().unwrap().id(), arena.host.sessions().choose(random).map_or(any, |(_, player)| player));
    let place = format!("{} {}", random.random_range(-120..=120), random.random_range(-120..=120));
    let prefab =
        ["pigman", "hound", "vault_torch", "houndcorpse", "pirate_boat", "walker", "rock"].choose(random).unwrap();
    let switch = ["on", "off"].choose(random).unwrap();
    match random.random_range(0..40) {
        0..=7 => format!("spawn _ {prefab} {place}"),
        8..=11 => format!("remove {newest}"),
        12..=13 => format!("remove {thing}"),
        14..=17 => format!("kill {any}"),
        18..=21 => format!("teleport {} {place}", [any, newest].choose(random).unwrap()),
        22 => format!("teleport {player} {place}"),
        23..=26 => format!("tag {any} tag{} {switch}", random.random_range(0..20)),
        27..=34 => {
            format!("torch {thing} {}", ["on", "off", "toggle", "normal", "stuck-on", "broken"].choose(random).unwrap())
        }
        35..=36 => format!("follow {thing} {player}"),
        37 => format!("sanity {player} {}", random.random_range(0..=200)),
        38 => format!("vanish {thing} {switch}"),
        _ => {
            ["source add pack hound,pigman", "source remove pack", "announce hello"].choose(random).unwrap().to_string()
        }
    }
}

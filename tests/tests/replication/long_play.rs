//! Bots play the default world with no operator and no sockets, as fast as it goes.

use std::collections::BTreeSet;

use coldflame_protocol::component::{Buff, Light};
use coldflame_stub::bot::{Bot, Mix};

use crate::arena::Arena;
use crate::link::Faults;

const TICKS_PER_MINUTE: u64 = 1800;

struct Outcome {
    hash: u64,
    /// After each minute.
    entities: Vec<usize>,
    sights: BTreeSet<&'static str>,
}

fn play(bot_count: u64, minutes: u64, mut each_minute: impl FnMut()) -> Outcome {
    let mut arena = Arena::of_preset("default");
    arena.has_oracle = false;
    let mut bots: Vec<Bot> = (0..bot_count).map(|seed| Bot::new(seed, Mix::default())).collect();
    for (index, bot) in bots.iter().enumerate() {
        arena.join(&format!("bot-{index}"), bot.character(), Faults { delay_ticks: 1, ..Faults::default() });
    }
    let (mut entities, mut sights) = (Vec::new(), BTreeSet::new());
    for tick in 1..=minutes * TICKS_PER_MINUTE {
        for (index, bot) in bots.iter_mut().enumerate() {
            for action in bot.think(&arena.clients[index].replica, arena.world().tick()) {
                arena.act(index, action);
            }
        }
        arena.tick();
        let replica = &arena.clients[(tick % bot_count) as usize].replica;
        for entity in replica.entities().filter(|_| sights.len() < 6).collect::<Vec<_>>() {
            sights.extend(
                ["coaching", "corpse", "eroding", "solved"].into_iter().filter(|tag| replica.has_tag(entity, tag)),
            );
            sights.extend(entity.components.get::<Buff<'_>>().map(|_| "buff"));
            sights.extend(entity.components.get::<Light>().map(|_| "light"));
        }
        if tick.is_multiple_of(TICKS_PER_MINUTE) {
            entities.push(arena.world().entity_count());
            each_minute();
        }
    }
    Outcome { hash: arena.world().hash(), entities, sights }
}

#[test]
fn three_minutes_of_bots_bring_about_every_mechanic_and_the_same_world_twice() {
    let outcome = play(32, 3, || {});
    assert_eq!(outcome.sights, ["buff", "coaching", "corpse", "eroding", "light", "solved"].into());
    assert!(outcome.entities.iter().all(|entities| (9800..10_300).contains(entities)), "{:?}", outcome.entities);
    assert_eq!(outcome.hash, play(32, 3, || {}).hash);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "a minute in a release build; run it alone, as it reads the process's memory"]
fn two_hours_of_bots_leave_entities_and_memory_level_and_the_same_world_twice() {
    let mut resident_kib = Vec::new();
    let outcome = play(32, 120, || resident_kib.push(coldflame_tests::Memory::of(std::process::id()).resident_kib));
    println!("hash {:016x}; entities and KiB every 10 minutes:", outcome.hash);
    outcome.entities.iter().zip(&resident_kib).skip(9).step_by(10).for_each(|level| println!("{level:?}"));
    assert!(outcome.entities[119].abs_diff(outcome.entities[29]) * 100 <= outcome.entities[29]);
    assert!(resident_kib[119] * 10 <= resident_kib[29] * 11);
    assert_eq!(outcome.hash, play(32, 120, || {}).hash);
}

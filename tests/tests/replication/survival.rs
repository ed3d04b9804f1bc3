//! Bots play the survival mod. Every other one offers no features, and so plays beside them as a released client does.

use std::collections::BTreeSet;

use coldflame_protocol::{Action, Change};
use coldflame_sim::World;
use coldflame_stub::bot::{Bot, Mix};
use coldflame_tests::{survival_world, with_luau};

use crate::arena::Arena;
use crate::link::Faults;

/// Gives the names of the mod's actions that succeeded. The clients check their checksums as they go.
fn play(bot_count: u64, ticks: u64) -> BTreeSet<String> {
    let world = survival_world("default", 1);
    let replayed = World::load(&world.snapshot().encode(), with_luau()).unwrap();
    let mut arena = Arena::new(world);
    (arena.has_oracle, arena.replayed) = (false, Some(replayed));
    let mut bots: Vec<Bot> = (0..bot_count).map(|seed| Bot::new(seed, Mix::default())).collect();
    for (index, bot) in bots.iter().enumerate() {
        arena.join(&format!("bot-{index}"), bot.character(), Faults { delay_ticks: 1, ..Faults::default() });
    }
    let (mut asked, mut done) = (std::collections::BTreeMap::new(), BTreeSet::new());
    for _ in 0..ticks {
        for (index, bot) in bots.iter_mut().enumerate() {
            for action in bot.think(&arena.clients[index].replica, arena.world().tick()) {
                let number = arena.act(index, action.clone());
                if let Action::Do { name, .. } = action {
                    asked.insert((index, number), name);
                }
            }
        }
        arena.tick();
        for (index, client) in arena.clients.iter().enumerate() {
            for change in &client.changes {
                if let Change::Answer { number, outcome } = change {
                    done.extend(asked.remove(&(index, *number)).filter(|_| outcome.is_ok()));
                }
            }
        }
    }
    let status = arena.world().mechanics().next().unwrap();
    assert_eq!((&*status.name, status.is_on, status.cost.faults), ("survival", true, 0));
    assert_eq!(arena.replayed.as_ref().unwrap().hash(), arena.world().hash());
    done
}

#[test]
fn bots_gather_eat_and_craft_with_no_fault_and_the_journal_replays() {
    let done = play(24, 3600);
    assert!(["gather", "pick_up", "eat", "drop", "give"].iter().all(|name| done.contains(*name)), "{done:?}");
    assert!(done.iter().any(|name| name.starts_with("craft_")), "{done:?}");
}

#[test]
#[ignore = "400 bots for ten minutes of the world's time, which wants a release build"]
fn two_hundred_bots_play_the_mod_through_a_night() {
    assert!(play(400, 18_000).contains("craft_campfire"));
}

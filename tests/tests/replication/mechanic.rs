//! A mechanic with every kind of state that is replicated, and what clients of either kind are told of it.

use coldflame_protocol::{Action as Order, Change, EntityId, Refusal, Value};
use coldflame_sim::door::{Act, Action, Component, Failure, Field, Game, Mechanic, Playback, Visibility};
use coldflame_sim::{Callbacks, Content, World};

use crate::arena::Arena;
use crate::link::Faults;

pub const ACTIONS: [&str; 6] = ["conjure", "take", "polish", "drop", "fumble", "decline"];

pub fn callbacks() -> Callbacks {
    let gem = Component::new("gem").public("shine", 0).field(Field::new("worth", Visibility::Owner, 0));
    let on_a_gem = |name| Action::new(name).on_component("gem");
    let gems = Mechanic::new("gems")
        .component(gem.server("flaws", 0))
        .component(Component::new("hoard").public("gems", 0))
        .action(Action::new("conjure"), conjure)
        .action(on_a_gem("take"), |game, act| game.hold(act.player, act.target))
        .action(on_a_gem("polish").on_held(), |game, act| raise(game, act.target, "gem", "worth"))
        .action(on_a_gem("drop").on_held(), |game, act| {
            let position = game.world().entity(act.player).unwrap().position();
            game.apply(&coldflame_sim::Command::Teleport { target: act.target.into(), position, zone: None }).map(drop)
        })
        .action(Action::new("fumble"), fumble)
        .action(Action::new("decline"), |_, _| Err::<(), _>(Failure::refusal("not today")))
        .timer("glint", |game: &mut Game<'_>, gem, _: &[Value]| {
            raise(game, gem, "gem", "shine")?;
            raise(game, gem, "gem", "flaws")?;
            game.after(gem, 20, "glint")
        });
    Callbacks::default().with_mechanic(gems)
}

fn raise(game: &mut Game<'_>, id: EntityId, component: &str, field: &str) -> Result<(), Failure> {
    game.add(id, component)?;
    game.set(id, component, field, game.number(id, component, field)? + 1.0)
}

fn conjure(game: &mut Game<'_>, act: Act<'_>) -> Result<(), Failure> {
    let gem = game.spawn("post", game.world().entity(act.player).unwrap().position())?;
    raise(game, gem, "gem", "shine")?;
    raise(game, EntityId::WORLD, "hoard", "gems")?;
    game.tell(act.player, "A gem!")?;
    game.after(gem, 5, "glint")
}

/// Like a script that runs out of time, it would not fail again in a replay, so only the journal can say that it did.
fn fumble(game: &mut Game<'_>, act: Act<'_>) -> Result<(), Failure> {
    conjure(game, act)?;
    if game.playback() == Playback::Live { Err(Failure::Fault("a secret".into())) } else { Ok(()) }
}

pub fn order(name: &str, target: Option<EntityId>) -> Order {
    Order::Do { name: name.into(), target, arguments: Vec::new() }
}

/// Ann's client reads the schema, and Bob's does not.
fn ann_and_bob() -> Arena {
    let mut arena = Arena::new(World::new(Content::built_in(), callbacks(), "empty", 1).unwrap());
    ["ann", "bob"].into_iter().for_each(|name| arena.join(name, "", Faults::default()));
    arena.catch_up();
    arena
}

fn changes_after(arena: &mut Arena, index: usize, action: Order) -> [Vec<Change>; 2] {
    arena.act(index, action);
    arena.tick();
    [0, 1].map(|index| arena.clients[index].changes.clone())
}

#[test]
fn a_refusal_has_its_words_for_a_client_that_reads_them_and_a_fault_has_none() {
    let mut arena = ann_and_bob();
    let refused = |number, refusal| Change::Answer { number, outcome: Err(refusal) };
    let reason = Change::Reason { number: 1, text: "not today".into() };
    assert_eq!(changes_after(&mut arena, 0, order("decline", None))[0], [reason, refused(1, Refusal::Declined)]);
    assert_eq!(changes_after(&mut arena, 1, order("decline", None))[1], [refused(1, Refusal::Declined)]);
    assert_eq!(changes_after(&mut arena, 0, order("fumble", None))[0], [refused(2, Refusal::Fault)]);
}

#[test]
fn a_private_notice_and_what_a_player_holds_reach_that_player_alone() {
    let mut arena = ann_and_bob();
    let is_notice = |change: &Change| matches!(change, Change::Notice { .. });
    let told = changes_after(&mut arena, 0, order("conjure", None));
    assert_eq!(told.map(|changes| changes.iter().any(is_notice)), [true, false]);

    let gem = arena.clients[0].replica.entities().last().unwrap().id;
    changes_after(&mut arena, 0, order("take", Some(gem)));
    changes_after(&mut arena, 0, order("polish", Some(gem)));
    let [ann, bob] = [0, 1].map(|index| &arena.clients[index].replica);
    assert_eq!((ann.entity(gem), bob.entity(gem), bob.held().count()), (None, None, 0));
    assert_eq!(ann.component(gem, "gem"), Some([("shine".into(), 1.into()), ("worth".into(), 1.into())].into()));
    assert_eq!(ann.component(EntityId::WORLD, "hoard"), Some([("gems".into(), 1.into())].into()));

    changes_after(&mut arena, 0, order("drop", Some(gem)));
    assert!(arena.clients.iter().all(|client| client.replica.entity(gem).is_some()));
}

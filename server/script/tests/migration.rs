//! A mod's state on characters who are away or in other worlds: its version, and the entities that it holds.

mod support;

use coldflame_protocol::Components;
use coldflame_sim::content::ModSource;
use coldflame_sim::{Command, Crossing, RestorePlan, RestoreScope, TravelRequest, Way, travel};
use support::{Game, a_mod};

fn purses(version: &str, fields: &str, migrate: &str) -> ModSource {
    purses_called("m", version, fields, migrate)
}

fn purses_called(name: &str, version: &str, fields: &str, migrate: &str) -> ModSource {
    let source = format!(
        "local Purse = game.component('purse', {{ owner = {{ {fields} }} }})
        local Bank = game.store('bank')
        game.on('start', function() Purse:add(game.world) Bank:set('pot', 1) end)
        game.on('migrate', function(earlier) {migrate} end)"
    );
    let things = "prefabs.bag.components.purse = {}";
    a_mod(name, &format!("version = '{version}'"), &[("init.luau", &source), ("things.toml", things)])
}

fn first() -> ModSource {
    purses("1.9", "gold = 1", "")
}

/// It counts in cents.
fn second() -> ModSource {
    let migrate = "for _, each in Purse:all() do Purse:of(each).gold *= 100 end
        Purse:of(game.world).gold *= 100
        for _, entry in Bank:list() do Bank:set(entry.key, entry.value * 100) end";
    purses("1.10", "gold = 1", migrate)
}

fn world(name: &str, of: ModSource) -> Game {
    let mut game = Game::of(vec![of]);
    game.0.apply(&Command::Link { world: name.into(), run: name.len() as u64 }).unwrap();
    game
}

/// The player has 2, and holds a bag of 3.
fn join(game: &mut Game, name: &str) {
    game.run(&format!("join {name}"));
    let give = "Purse:add(it, { gold = 2 }) local bag = game.spawn('bag', 0, 0) it:hold(bag) Purse:of(bag).gold = 3";
    assert_eq!(about(game, name, give), "");
}

fn about(game: &mut Game, name: &str, code: &str) -> String {
    game.eval(&format!("local Purse, it = game.component_named('purse'), game.character('{name}') {code}"))
}

fn gold(game: &mut Game, name: &str) -> String {
    about(game, name, "return Purse:of(it).gold, Purse:of(it:held()[1]).gold")
}

fn send(name: &str, from: &mut Game, to: &mut Game) {
    from.say(&format!("leave {name}"));
    let request = TravelRequest { name: name.into(), to: to.0.linked_as().unwrap().into(), at: None };
    let payload = travel::payload(&from.0, &request).unwrap();
    for (game, way) in [(from, Way::Left), (to, Way::Came)] {
        let (world, name, payload) = (String::new(), name.into(), payload.clone());
        let crossing = Crossing { number: 1, run: 1, way, world, name, generation: 1, payload }.into();
        assert_eq!(game.0.apply(&Command::Cross { crossing, again: false }).unwrap().text, None);
        game.0.advance();
        game.restore();
    }
}

#[test]
fn a_migration_reaches_those_who_are_away_and_again_after_a_rollback() {
    let mut game = Game::of(vec![first()]);
    join(&mut game, "ann");
    join(&mut game, "bob");
    game.run("leave ann");
    game.tick(1);
    game.restore();
    let snapshot = game.0.snapshot().encode().into();
    game.reload(vec![second()]).unwrap();
    assert_eq!((game.0.account("ann"), game.tick(1).removed.len()), (None, 0));
    assert_eq!([gold(&mut game, "ann"), gold(&mut game, "bob")], ["200 300"; 2]);
    game.0.apply(&Command::Rollback { snapshot }).unwrap();
    game.run("join ann");
    assert_eq!(gold(&mut game, "ann"), "200 300");
}

#[test]
fn a_restore_does_not_go_back_past_a_migration() {
    let mut game = Game::of(vec![first()]);
    join(&mut game, "ann");
    let plan = RestorePlan::new(&mut game.0, RestoreScope::Character("ann".into())).unwrap();
    game.reload(vec![second()]).unwrap();
    assert!(plan.finish(&mut game.0).unwrap_err().contains("`m` has migrated from version 1.9"));
}

#[test]
fn a_restore_follows_things_through_visits_to_absent_characters() {
    let mut game = Game::of(vec![first()]);
    join(&mut game, "ann");
    game.run("join bob; leave bob");
    game.tick(1);
    let plan = RestorePlan::new(&mut game.0, RestoreScope::Character("ann".into())).unwrap();
    about(&mut game, "bob", "it:hold(game.character('ann'):held()[1])");
    assert!(about(&mut game, "bob", "it:held()[1]:remove() error('no')").starts_with("error"));
    game.0.advance();
    let (restore, _) = plan.finish(&mut game.0).unwrap();
    game.0.apply(&restore).unwrap();
    game.restore();
    assert_eq!([gold(&mut game, "ann"), about(&mut game, "bob", "return #it:held()")], ["2 3", "0"]);
}

#[test]
fn a_migration_reads_fields_that_have_been_renamed_or_retyped() {
    let mut game = Game::of(vec![first()]);
    join(&mut game, "ann");
    game.run("leave ann");
    let migrate = "for _, each in Purse:all() do
        local gold = Purse:stored(each).gold Purse:add(each, { coins = gold, gold = `{gold} coins` }) end";
    game.reload(vec![purses("2", "coins = 0, gold = ''", migrate)]).unwrap();
    assert_eq!(about(&mut game, "ann", "return Purse:of(it)"), r#"{"coins":2,"gold":"2 coins"}"#);
}

#[test]
fn a_traveller_is_migrated_on_arrival_and_the_world_not_again() {
    let (mut forest, mut caves) = (world("forest", first()), world("caves", first()));
    join(&mut forest, "ann");
    join(&mut caves, "bob");
    caves.reload(vec![second()]).unwrap();
    send("ann", &mut forest, &mut caves);
    caves.run("join ann");
    assert_eq!([gold(&mut caves, "ann"), gold(&mut caves, "bob")], ["200 300"; 2]);
    assert_eq!(about(&mut caves, "ann", "return Purse:of(game.world).gold, game.store('bank'):get('pot')"), "100 100");
}

#[test]
fn a_traveller_is_migrated_once_by_a_mod_that_has_been_renamed() {
    let (mut forest, mut caves) = (world("forest", first()), world("caves", first()));
    join(&mut forest, "ann");
    let migrate = "for _, each in Purse:all() do Purse:of(each).gold *= 100 end";
    caves.reload(vec![purses_called("renamed", "2", "gold = 1", migrate)]).unwrap();
    send("ann", &mut forest, &mut caves);
    assert_eq!(gold(&mut caves, "ann"), "200 300");
    send("ann", &mut caves, &mut forest);
    send("ann", &mut forest, &mut caves);
    assert_eq!(gold(&mut caves, "ann"), "200 300");
}

#[test]
fn a_traveller_who_is_ahead_of_a_world_is_not_migrated_twice() {
    let (mut forest, mut caves) = (world("forest", first()), world("caves", first()));
    for name in ["ann", "bob"] {
        join(&mut caves, name);
    }
    caves.reload(vec![second()]).unwrap();
    for name in ["ann", "bob"] {
        send(name, &mut caves, &mut forest);
    }
    // What he finds there is of that world's version.
    about(&mut forest, "bob", "it:hold(game.spawn('bag', 0, 0))");
    send("bob", &mut forest, &mut caves);
    forest.reload(vec![second()]).unwrap();
    assert_eq!([gold(&mut forest, "ann"), gold(&mut caves, "bob")], ["200 300"; 2]);
    assert_eq!(about(&mut caves, "bob", "return Purse:of(it:held()[2]).gold"), "100");
    forest.reload(vec![purses("2", "gold = 1", "for _, it in Purse:all() do Purse:of(it).gold += 1 end")]).unwrap();
    assert_eq!(gold(&mut forest, "ann"), "201 301");
}

#[test]
fn a_travellers_migration_can_replace_things_and_write_records_and_is_tried_again_if_it_fails() {
    let banking = |check: &str| {
        let migrate = format!(
            "for _, it in game.players() do {check}
                Bank:set(it.name, (Bank:get(it.name) or 0) + Purse:of(it).gold) Purse:of(it).gold = 0
                it:held()[1]:remove() it:hold(game.spawn('bag', 0, 0))
            end
            game.spawn('bag', 0, 0)"
        );
        purses("2", "gold = 1", &migrate)
    };
    let (mut forest, mut caves) = (world("forest", first()), world("caves", first()));
    join(&mut forest, "ann");
    caves.reload(vec![banking("error('no')")]).unwrap();
    caves.eval("game.store('bank'):set('ann', 10)");
    send("ann", &mut forest, &mut caves);
    assert_eq!(gold(&mut caves, "ann"), "2 3");
    caves.reload(vec![banking("")]).unwrap();
    caves.run("join ann; leave ann; join ann");
    caves.tick(1);
    caves.restore();
    assert_eq!(gold(&mut caves, "ann"), "0 1");
    assert_eq!(caves.eval("game.store('bank'):get('ann'), #game.find({ prefab = 'bag' })"), "12 2");
}

#[test]
fn fields_hold_again_what_was_left_behind() {
    let building = || purses("1", "built = {}, builder = game.field({ type = 'entity' })", "");
    let [mut forest, mut caves, mut isle] = ["forest", "caves", "isle"].map(|name| world(name, building()));
    let build = "local built = table.clone(Purse:add(it).built)
        for _ = 1, 60 do table.insert(built, game.spawn('bag', 0, 0)) Purse:of(built[#built]).builder = it end
        Purse:of(it).built = built";
    let count = "local here, own, elsewhere = 0, 0, 0
        for _, wall in Purse:of(it).built do
            here += if wall.exists then 1 else 0
            own += if wall.exists and Purse:of(wall).builder == it then 1 else 0
            elsewhere += if wall.is_elsewhere then 1 else 0
        end
        return here, own, elsewhere";
    forest.run("join ann");
    about(&mut forest, "ann", build);
    let [id, account] = ["id", "account"].map(|key| about(&mut forest, "ann", &format!("return it.{key}")));

    send("ann", &mut forest, &mut caves);
    about(&mut caves, "ann", build);
    assert_eq!(about(&mut caves, "ann", count), "60 60 60");
    assert_eq!(about(&mut caves, "ann", "return it.account"), account);
    // A browser ends its connection at a number beyond 53 bits, which would fill eight bytes.
    let mut sent = Components::default();
    caves.run("join ann");
    caves.0.private_components(caves.0.find(&"ann".into()).unwrap(), &mut sent);
    let unseen = ((1u64 << 53) - 1).to_le_bytes();
    assert_eq!(sent.as_bytes().windows(8).filter(|bytes| *bytes == unseen).count(), 60);

    send("ann", &mut caves, &mut isle);
    assert_eq!(about(&mut isle, "ann", count), "0 0 120");
    forest.eval("game.find({ prefab = 'bag' })[1]:remove()");
    forest.0.apply(&Command::Link { world: "forest".into(), run: 99 }).unwrap();
    send("ann", &mut isle, &mut forest);
    assert_eq!(about(&mut forest, "ann", count), "59 59 60");
    assert_eq!(about(&mut forest, "ann", "return it.id, it.account"), format!("{id} {account}"));
}

//! Stores, absent characters, and what mods know players and entities by.

mod support;

use coldflame_sim::Command;
use support::{Game, a_mod, callbacks, content, script};

const BANK: &str = r#"
local Gold = game.store("gold")

local function pay(name: string, amount: number)
	Gold:set(name, (Gold:get(name) or 0) + amount)
end

game.every(1, "wages", function()
	for _, player in game.players() do
		pay(player.name, 1)
	end
end)

game.command("pay", "Pays somebody, here or away.", function(name, amount)
	pay(name, tonumber(amount) or 0)
end)

game.command("richest", "Lists the three richest.", function()
	local lines = {}
	for _, entry in Gold:top(3) do
		table.insert(lines, `{entry.key} {entry.value}`)
	end
	return table.concat(lines, ", ")
end)"#;

fn bank() -> Game {
    let mut game = Game::with(BANK);
    game.run("pay ann 5; pay bob 9; pay cy 5; pay dee -1; pay ann 0.5");
    game
}

fn gold(game: &mut Game, code: &str) -> String {
    game.eval(&format!("local Gold = game.store('gold') {code}"))
}

fn keys(game: &mut Game, entries: &str) -> String {
    gold(game, &format!("local keys = '' for _, entry in Gold:{entries} do keys ..= entry.key .. ' ' end return keys"))
}

#[test]
fn a_bank_pays_wages_to_those_who_are_here() {
    let mut game = Game::with(BANK);
    game.run("join ann; join bob; leave bob; pay bob 2");
    game.tick(100);
    assert_eq!(game.say("richest"), "ann 3, bob 2");
}

#[test]
fn numbers_are_ranked_and_keys_are_listed_in_pages() {
    let mut game = bank();
    assert_eq!(game.say("richest"), "bob 9, ann 5.5, cy 5");
    gold(&mut game, "Gold:set('ann', 5) Gold:set('guild:a', { 1 }) Gold:set('guild:b', 'x') Gold:set('h', false)");
    let ranks = "return Gold:rank('ann'), Gold:rank('cy'), Gold:rank('guild:a'), Gold:rank('eve'), Gold:count()";
    assert_eq!(gold(&mut game, ranks), "2 3 nil nil 7");
    for (entries, wanted) in [
        ("top(9, 2)", "cy dee "),
        ("top(1, 4)", ""),
        ("list()", "ann bob cy dee guild:a guild:b h "),
        ("list({})", "ann bob cy dee guild:a guild:b h "),
        ("list({ after = 'ann', limit = 2 })", "bob cy "),
        ("list({ prefix = 'guild:', after = 'b' })", "guild:a guild:b "),
        ("list({ prefix = 'guild:', after = 'guild:a' })", "guild:b "),
    ] {
        assert_eq!(keys(&mut game, entries), wanted, "{entries}");
    }
    gold(&mut game, "Gold:delete('bob') Gold:set('ann', nil) Gold:set('cy', 'broke')");
    assert_eq!(game.say("richest"), "dee -1");
    assert_eq!(gold(&mut game, "return Gold:get('h'), Gold:get('bob')"), "false nil");
}

#[test]
fn a_call_that_fails_leaves_a_store_as_it_was() {
    let mut game = bank();
    let hash = game.0.hash();
    let writes = "Gold:set('ann', 99) Gold:delete('bob') Gold:clear() Gold:set('eve', 1) game.store('new'):set(1, 1)";
    assert!(gold(&mut game, &format!("{writes} error('no')")).starts_with("error"));
    assert_eq!((game.0.hash(), game.say("richest")), (hash, "bob 9, ann 5.5, cy 5".into()));
}

#[test]
fn a_store_is_saved_and_rolled_back_and_outlasts_its_mod_but_not_a_reset() {
    let mut game = bank();
    game.tick(1);
    let snapshot = game.0.snapshot();
    game.run("pay dee 100");
    game.reload(vec![]).unwrap();
    game.tick(1);
    game.restore();
    assert_eq!(game.eval("game.stores()"), r#"{"gold":4}"#);
    game.reload(vec![script(BANK)]).unwrap();
    assert_eq!(game.say("richest"), "dee 99, bob 9, ann 5.5");
    game.0.apply(&Command::Rollback { snapshot: snapshot.encode().into() }).unwrap();
    assert_eq!(game.say("richest"), "bob 9, ann 5.5, cy 5");
    assert_eq!(game.0.successor("empty".into(), 1)().unwrap().stores().count(), 0);
}

#[test]
fn what_a_store_cannot_hold_is_named() {
    let mut game = bank();
    for (code, error) in [
        ("Gold:set(string.rep('k', 600), 1)", "at most 512 bytes"),
        ("Gold:set('k', string.rep('v', 300000))", "a record can hold at most"),
        ("Gold:set('k', 0 / 0)", "finite"),
        ("Gold:set('k', print)", "a function cannot be kept"),
        ("Gold:set(nil, 1)", "nil"),
        ("Gold:list({ limt = 1 })", "limt"),
        ("game.store('two words')", "is not a name"),
    ] {
        let answer = gold(&mut game, code);
        assert!(answer.starts_with("error") && answer.contains(error), "{code}: {answer}");
    }
    let mods = ["a", "b"].map(|name| a_mod(name, "", &[("init.luau", "game.store('gold') game.store('gold')")]));
    let clash = coldflame_sim::World::new(content(mods.into()), callbacks(), "empty", 1).unwrap_err().to_string();
    assert!(clash.contains("b/init.luau") && clash.contains("another mod has the store `gold`"), "{clash}");
}

const PURSES: &str = "local Purse = game.component('purse', { owner = { gold = 0 } })
    game.on('join', function(player) Purse:add(player) print('join') end)
    game.on('leave', function() print('leave') end)
    game.timer('later', function() end)";

#[test]
fn an_absent_character_is_read_and_changed_unseen() {
    let mut game = Game::of(vec![a_mod("m", "", &[("init.luau", PURSES), ("things.toml", "[prefabs.coin]")])]);
    game.run("join ann; join bob; eval game.entity('ann'):after(5, 'later'); leave ann");
    game.tick(30);
    let visit = "local Purse, ann = game.component_named('purse'), game.character('ann')
        Purse:of(ann).gold += 7 ann:hold(game.spawn('coin', 0, 0))";
    let hash = game.0.hash();
    assert!(game.eval(&format!("{visit} error('no')")).starts_with("error"));
    assert_eq!(game.0.hash(), hash);
    game.0.advance();

    let found = "return #game.players(), #Purse:all(), #game.find({ prefab = 'coin' }), game.character('cy')";
    assert_eq!(game.eval(&format!("{visit} {found}")), "1 1 0 nil");
    assert_eq!(game.0.account("ann"), None);
    let changes = game.tick(1);
    assert!(changes.lines.is_empty() && changes.removed.iter().all(|removal| !removal.entity.is_player()));
    assert_eq!(game.eval("game.characters(), game.characters({ after = 'ann' })"), r#"["ann","bob"] ["bob"]"#);

    game.restore();
    game.run("join ann");
    let has = "return game.component_named('purse'):of(ann).gold, #ann:held(), ann:time_left('later')";
    assert_eq!(game.eval(&format!("local ann = game.character('ann') {has}")), "7 1 5");
}

#[test]
fn ids_outlast_absence_and_restarts_but_do_not_pass_on_with_a_name() {
    let (mut game, ids) = (Game::with(""), "game.character('ann').id, game.character('ann').account");
    game.run("join ann");
    let first = game.eval(ids);
    game.run("leave ann");
    game.tick(1);
    game.restore();
    assert_eq!(game.eval(ids), first);
    game.run("join ann");
    assert_eq!(game.eval("game.entity(game.entity('ann').id).name"), "ann");
    game.run("forget ann; join ann");
    let second = game.eval(ids);
    assert!(first.split(' ').zip(second.split(' ')).all(|(one, other)| one != other), "{first}, {second}");
}

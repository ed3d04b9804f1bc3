//! What a mod's manifest says: the settings that it allows, and its name.

mod support;

use coldflame_sim::Command;
use coldflame_sim::content::{ModSource, parse_toml};

use self::support::{Game, a_mod};

const SETTINGS: &str = "
[settings]
lives = 3
rate = 0.5
mode = 'easy'
motto = 'hi'
waves = [1, 2]
free = 1
[allowed]
lives = { type = 'integer', min = 1, max = 9 }
rate = { min = 0 }
mode = { choices = ['easy', 'hard'] }
motto = { max = 3 }
waves = { min = 1, each = { type = 'integer', max = 50 } }
";

fn configured(manifest: &str, settings: &str) -> Result<ModSource, String> {
    let script = "game.command('show', '', function(key) return tostring(game.settings[key]) end) return game.settings";
    a_mod("m", manifest, &[("init.luau", script)]).with_settings(parse_toml("settings", settings).unwrap())
}

#[test]
fn a_setting_is_taken_only_if_the_manifest_allows_it() {
    let good = "lives = '9'\nrate = 0\nmode = 'hard'\nmotto = 'été'\nwaves = [50]\nfree = -0.5";
    let mut game = Game::of(vec![configured(SETTINGS, good).unwrap()]);
    assert_eq!(["lives", "mode", "free"].map(|key| game.say(&format!("show {key}"))), ["9", "hard", "-0.5"]);
    for (bad, says) in [
        ("lives = 0", "`mods.m.lives` has to be a whole number from 1 to 9, by m/mod.toml; change it, or leave it out"),
        ("lives = 2.5", "a whole number"),
        ("lives = '10'", "to get 3"),
        ("rate = -1", "a number of at least 0"),
        ("mode = 'Hard'", r#"one of "easy", "hard""#),
        ("motto = 'four'", "text of at most 3 characters"),
        ("waves = []", "a list of at least 1 values"),
        ("waves = [1, 'x']", "each value a whole number of at most 50"),
        ("free = true", "has to be a number"),
    ] {
        let error = configured(SETTINGS, bad).unwrap_err();
        assert!(error.contains(says), "{bad}: {error}");
    }
}

#[test]
fn a_manifest_that_contradicts_itself_is_refused_with_its_line() {
    for (allowed, says) in [
        ("lives = { min = 4 }", "at least 4, but its default is 3"),
        ("lives = { type = 'text' }", "has to be text"),
        ("live = { min = 1 }", "did you mean `lives`?"),
        ("lives = { mni = 1 }", "did you mean `min`?"),
        ("lives = { type = 'integr' }", "did you mean `integer`?"),
    ] {
        let error = configured(&format!("settings.lives = 3\nallowed.{allowed}"), "").unwrap_err();
        assert!(error.starts_with("m/mod.toml, line 5: ") && error.contains(says), "{allowed}: {error}");
    }
}

#[test]
fn a_table_among_the_defaults_is_a_map_whatever_its_keys() {
    let mut game = Game::of(vec![configured("settings.loot = { type = 'gold', default = 9, max = 5 }", "").unwrap()]);
    assert_eq!(game.eval("require('@m').loot.default"), "9");
}

const QUARRY: &str = "
local Log = game.component('log', { public = { text = '' } })
for _, event in { 'start', 'migrate', 'join' } do
	game.on(event, function(subject)
		if event ~= 'migrate' or type(subject) == 'string' then Log:add(game.world).text ..= `{event} ` end
	end)
end
";

const LOG: &str = "game.component_named('log'):of(game.world).text";

fn named(name: &str, more: &str, script: &str) -> Vec<ModSource> {
    vec![a_mod(name, more, &[("init.luau", script)])]
}

#[test]
fn a_renamed_mod_goes_on_and_does_not_start_again() {
    let mut game = Game::of(named("a", "", QUARRY));
    game.run("join ann");
    game.tick(1);
    let before = game.0.snapshot().encode();
    game.reload(named("b", "", &format!("{QUARRY} game.command('new', '', function() return '' end)"))).unwrap();
    game.tick(1);
    game.0.apply(&Command::Rollback { snapshot: before.into() }).unwrap();
    assert_eq!(game.eval(LOG), "start join ");

    // Taken away under one name, and brought back under another after a restart.
    game.run("leave ann");
    game.reload(Vec::new()).unwrap();
    game.restore();
    game.reload(named("c", "version = '2'", QUARRY)).unwrap();
    assert_eq!(game.eval(LOG), "start join migrate ");
    game.reload(named("a", "version = '2'", QUARRY)).unwrap();
    assert_eq!(game.eval(LOG), "start join migrate ");
}

#[test]
fn a_mod_that_registers_nothing_is_known_by_its_code_and_another_mod_still_starts() {
    let (planting, rocks) =
        ("game.on('start', function() game.spawn('rock', 0, 0) end)", "#game.find({ prefab = 'rock' })");
    let mut game = Game::of(named("a", "", planting));
    game.tick(1);
    let before = game.0.snapshot().encode();
    game.reload(named("b", "", planting)).unwrap();
    assert_eq!(game.eval(rocks), "1");
    game.reload(named("b", "", &format!("{planting} -- edited"))).unwrap();
    game.0.apply(&Command::Rollback { snapshot: before.into() }).unwrap();
    assert_eq!(game.eval(rocks), "1");
    game.reload([named("b", "", planting), named("copy", "", planting)].concat()).unwrap();
    assert_eq!(game.eval(rocks), "2");

    game.reload(named("quarry", "", QUARRY)).unwrap();
    let namesake = format!("game.component('log', {{ public = {{ rings = 1 }} }}) {planting}");
    game.reload(named("forest", "", &namesake)).unwrap();
    assert_eq!(game.eval(rocks), "3");
}

//! Zones and tiles in a rollback and a restore.

use coldflame_protocol::Position;
use coldflame_sim::{Command, RestorePlan, RestoreScope, Restored};

use crate::{Design, Game};

/// A wall is dug for a crate, and built from one.
const MINING: &str = "
local AT = { arguments = { { name = 'at', type = 'point' } } }
game.action('dig', AT, function(player, at)
    player.zone:set_tile('Walls', at.x, at.z, nil)
    player:hold(game.spawn('crate', player.x, player.z))
end)
game.action('build', AT, function(player, at)
    player:held()[1]:remove()
    player.zone:set_tile('Walls', at.x, at.z, 'wall')
end)
local Purse = game.component('purse', { owner = { gold = 0 } })
game.action('sell', function(player)
    player:held()[1]:remove()
    Purse:add(player).gold += 1
end)
game.action('spend', function(player) Purse:of(player).gold -= 1 end)
";

/// Plays the lines, and then restores the scope to before them.
fn restore(game: &mut Game, scope: RestoreScope, lines: &str) -> Result<Restored, String> {
    restore_or_remake(game, scope, lines, false)
}

fn restore_or_remake(game: &mut Game, scope: RestoreScope, lines: &str, remake: bool) -> Result<Restored, String> {
    game.tick(1);
    let plan = RestorePlan::new(&mut game.0, scope)?.remake(remake);
    game.run(lines);
    game.tick(1);
    let (command, restored) = plan.finish(&mut game.0)?;
    game.0.apply(&command).unwrap();
    game.tick(1);
    game.reopen();
    Ok(restored)
}

fn area(zone: &str) -> RestoreScope {
    RestoreScope::Area(Position::from_units(13, 3), 2500, Some(zone.into()))
}

#[test]
fn a_rollback_brings_back_zones_and_tiles() {
    let mut game = Design::new("", MINING).play();
    game.run("zone create yard a; teleport ann 5 5 a; do ann dig 13 3");
    game.tick(1);
    let snapshot = game.0.snapshot().encode().into();
    game.run("zone remove a; zone create cellar b; do ann dig 13 5");
    game.tick(1);
    game.0.apply(&Command::Rollback { snapshot }).unwrap();
    assert_eq!(game.place("ann"), "a 5 5");
    assert_eq!(
        game.eval("game.zone('b'), game.zone('a'):is_solid(13, 3), game.world:is_solid(13, 5)"),
        "nil false true"
    );
}

#[test]
fn an_area_gets_its_tiles_back_and_nothing_is_doubled() {
    let mut game = Design::new("", MINING).play();
    game.run("zone create yard a; teleport ann 5 5 a; tile Walls 13 3 none; do ann dig 13 5");
    let restored = restore(&mut game, area("a"), "do ann dig 13 3; do ann dig 13 9; do ann build 11 3").unwrap();
    assert_eq!(restored.changed["tile"], 2);
    let solid =
        "local a = game.zone('a') return a:is_solid(13, 3), a:is_solid(11, 3), a:is_solid(13, 5), a:is_solid(13, 9)";
    assert_eq!(game.eval(solid), "true false false false");
    assert_eq!(game.eval("game.world:is_solid(13, 3), #game.entity('ann'):held()"), "false 2");
    assert!(restore(&mut game, area("a"), "zone remove a").unwrap_err().contains("has been removed since"));
}

#[test]
fn a_tile_whose_yield_is_out_of_reach_stays_dug_unless_it_is_remade() {
    let dig = "do ann dig 13 3; do ann sell; do ann spend; do ann dig 13 5";
    let regrow = format!("{dig}; tile Walls 13 3 reset");
    for (lines, remake) in [(dig, false), (&regrow, false), (dig, true)] {
        let mut game = Design::new("", MINING).play();
        let restored = restore_or_remake(&mut game, area("main"), lines, remake).unwrap();
        assert_eq!(if remake { &restored.remade } else { &restored.left_out }["tile"], 1);
        let state = game.eval("game.world:is_solid(13, 3), game.world:is_solid(13, 5), #game.entity('ann'):held()");
        assert_eq!(state, format!("{remake} true 0"), "{lines}");
    }
}

#[test]
fn what_was_built_in_and_dug_out_and_spent_is_not_given_back() {
    let mut game = Design::new("", MINING).play();
    game.run("do ann dig 13 9");
    restore(&mut game, area("main"), "do ann build 11 3; do ann dig 11 3; do ann sell; do ann spend").unwrap();
    assert_eq!(game.eval("game.world:is_solid(11, 3), #game.entity('ann'):held()"), "false 0");
}

#[test]
fn a_character_gets_back_what_it_built_with_only_as_the_wall_goes() {
    let mut game = Design::new("", MINING).play();
    game.run("do ann dig 13 3; do ann dig 13 5");
    let lines = "do ann build 7 7; do ann build 9 9; tile Walls 9 9 water";
    restore(&mut game, RestoreScope::Character("ann".into()), lines).unwrap();
    assert_eq!(
        game.eval("#game.entity('ann'):held(), game.world:is_solid(7, 7), game.world:is_solid(9, 9)"),
        "1 false true"
    );
}

#[test]
fn a_character_is_not_restored_into_a_zone_that_has_gone() {
    let mut game = Design::new("", MINING).play();
    game.run("teleport ann 7 7; zone create yard a; teleport ann 5 5 a");
    restore(&mut game, RestoreScope::Character("ann".into()), "zone remove a; teleport ann 3 3").unwrap();
    assert_eq!(game.place("ann"), "main 7 7");
}

//! Making and removing zones, and what keeps them apart.

use coldflame_protocol::{Components, Position};
use coldflame_sim::scenario::Run;
use coldflame_sim::{Cell, ZoneId};

use crate::support::{callbacks, content};
use crate::{Design, SECOND};

const PRACTISE: &str = "
game.action('practise', function(player) player:teleport(3, 3, game.create_zone('yard')) end)
game.action('finish', function(player) player.zone:remove() end)
game.action('drop', function(player) game.spawn('crate', player.x, player.z) end)
";

#[test]
fn nothing_in_one_zone_sees_finds_reaches_hunts_wakes_or_blocks_anything_in_another() {
    let mut game = Design::new("", "Crate:action('open', function() end)").try_in("field").unwrap();
    game.run("zone create field far; join ann; teleport ann 0 0");
    game.run("spawn box crate 1 0 far; spawn it hound 0 1 far; spawn _ rock 3 0 far; walk ann 0");
    game.tick(SECOND);
    assert_eq!(game.place("ann"), "main 6 0");
    game.run("stop ann; teleport ann 0 0");
    game.tick(1);
    let [ann, hound] = ["ann", "it"].map(|name| game.0.find(&name.into()).unwrap());
    assert!(hound.is_asleep() && !ann.view().unwrap().contains(Cell::of(hound.location())));
    assert_eq!(game.say("do ann open box"), "error: refused: unseen");
    assert_eq!(game.eval("#game.find({ near = game.entity('ann'), radius = 50 })"), "1");
    assert_eq!(game.eval("#game.zone('far'):find(), #game.zone('far'):find({ x = 0, z = 0, radius = 1 })"), "3 2");
    assert_eq!(game.eval("game.entity('ann'):distance(game.entity('box')) == math.huge"), "true");

    game.run("join bob; teleport bob 50 0 far");
    game.tick(6 * SECOND);
    assert_eq!(game.eval("game.entity('it').is_asleep, game.entity('ann').health"), "false 150");
}

#[test]
fn an_instance_has_its_own_entities_and_a_place_with_no_zone_is_in_the_callers() {
    let mut game = Design::new("", PRACTISE).play();
    assert_eq!(game.place("ann"), "main 3 3");
    game.run("do ann practise; do ann drop; teleport ann 5 5");
    assert_eq!(game.zone_of("ann"), "yard");
    let crates =
        "return #game.zone('main'):find({ prefab = 'crate' }), #game.entity('ann').zone:find({ prefab = 'crate' })";
    assert_eq!(game.eval(crates), "1 2");
    assert_eq!(
        game.eval("game.component_named('crate'):of(game.entity('ann').zone:objects('crate')[1].entity).gold"),
        "3"
    );
    game.tick(1);
    game.reopen();
    game.run("do ann finish");
    assert_eq!((game.place("ann"), game.zone_count(), game.0.entity_count()), ("main 3 3".into(), 1, 2));
    assert!(game.say("do ann finish").contains("the main zone cannot be removed"));
}

#[test]
fn followers_and_what_is_held_come_along_and_are_saved_from_a_zone_that_goes() {
    let mut game = Design::new("", PRACTISE).play();
    game.run(
        "spawn pig pigman 5 5; follow pig ann; spawn bag crate 3 3; eval game.entity('ann'):hold(game.entity('bag'))",
    );
    game.run("teleport ann 7 9; do ann practise");
    assert_eq!(["pig", "bag"].map(|name| game.zone_of(name)), ["yard", "yard"]);
    game.run("leave ann");
    game.tick(59 * SECOND);
    assert_eq!(game.zone_count(), 2);
    game.tick(2 * SECOND);
    assert_eq!((game.zone_count(), game.place("pig")), (1, "main 7 9".into()));
    game.reopen();
    game.run("join ann");
    assert_eq!(["ann", "bag"].map(|name| game.place(name)), ["main 7 9", "main 7 9"]);
    game.tick(1);
    assert!(!game.0.find(&"pig".into()).unwrap().is_asleep());
}

#[test]
fn what_is_attached_is_not_lost_with_the_zone_that_its_carrier_leaves() {
    let mut game = Design::new("", PRACTISE).play();
    game.run("do ann practise; eval local ann = game.entity('ann') ann.zone:find({ prefab = 'crate' })[1]:attach(ann)");
    game.run("do ann finish");
    assert_eq!(game.eval("#game.find({ prefab = 'crate' })"), "2");
}

#[test]
fn a_zone_goes_only_when_it_is_empty_and_does_not_last() {
    let mut game = Design::new("[worlds.brief]\nempty_seconds = 2", "").play();
    game.run("eval game.create_zone('brief', { name = 'kept' }) game.create_zone('brief'):set_lasts(true)");
    game.run("eval game.create_zone('brief') game.entity('ann'):teleport(0, 0, game.create_zone('brief'))");
    game.tick(5 * SECOND);
    assert_eq!(game.zone_count(), 4);
    game.run("teleport ann 3 3 main");
    game.tick(2 * SECOND - 1);
    assert_eq!(game.zone_count(), 4);
    game.tick(2);
    assert_eq!(game.zone_count(), 3);
    assert!(game.eval("game.create_zone('brief', { name = 'kept' })").contains("there is a zone `kept` already"));
    assert!(game.eval("game.create_zone('breif')").contains("there is no world preset"));
}

#[test]
fn a_failed_call_leaves_no_trace_of_what_it_did_to_zones() {
    let mut game = Design::new("", "game.timer('t', print)").play();
    game.run(
        "zone create yard old; teleport ann 5 5 old; tile Walls 13 3 none old; eval game.zone('old'):after(9, 't')",
    );
    game.tick(1);
    let before = game.0.hash();
    let answer = game.eval(
        "local zone = game.create_zone('yard') zone:set_tile('Walls', 13, 3, nil) zone:after(1, 't') \
         game.component_named('crate'):add(zone) game.entity('ann'):teleport(9, 9, zone) game.zone('old'):remove() \
         game.world:set_tile('Walls', 3, 3, 'wall') error('no')",
    );
    assert!(answer.contains("no"), "{answer}");
    assert_eq!(game.0.hash(), before);
    assert_eq!(
        game.eval("#game.zone('old'):players(), #game.zone('old'):find(), game.world:is_solid(3, 3)"),
        "1 2 false"
    );
    assert!(game.0.advance().tiles.is_empty());
}

#[test]
fn a_zone_has_fields_timers_and_events_and_its_players_are_sent_its_public_fields() {
    let mut game = Design::new(
        "",
        "local Match = game.component('match', { public = { goals = 0 } })
        game.on('zone_created', function(zone) Match:add(zone) zone:after(1, 'goal') end)
        Match:timer('goal', function(zone) Match:of(zone).goals += 1 end)
        Match:on('zone_emptied', function(zone) print('emptied', zone.name) end)
        Match:on('zone_removed', function(zone) print('removed', #zone:find()) end)
        game.on('remove', function(entity) if entity.prefab == 'crate' then game.spawn('rock', 3, 3) end end)
        game.on('enter_zone', function(entity, from) print(entity.name, from.name, entity.zone.name) end)",
    )
    .play();
    let private = |game: &crate::Game| {
        let mut components = Components::default();
        game.0.own_components(game.0.find(&"ann".into()).unwrap(), &mut components);
        components
    };
    game.run("zone create yard a; teleport ann 3 3 a");
    assert_eq!(game.tick(1).lines[0].text, "ann main a");
    game.reopen();
    let (before, ann) = (private(&game), game.0.account("ann").unwrap());
    assert!(game.tick(SECOND).touched.contains(&ann));
    assert_eq!(game.eval("game.component_named('match'):of(game.zone('a')).goals"), "1");
    assert_ne!(private(&game), before);
    game.run("teleport ann 3 3 main; zone remove a");
    let lines = Vec::from_iter(game.tick(1).lines.into_iter().map(|line| line.text));
    assert_eq!(lines, ["ann a main", "emptied a", "removed 1"]);
    assert_eq!(game.0.entity_count(), 2);
    game.reopen();
}

#[test]
fn a_preset_lists_zones_and_each_has_its_own_light_and_view() {
    let mut design = Design::new("", "");
    design.toml = design.toml.replace("size = 400", "size = 400\nzones = ['cellar']");
    let mut game = design.try_in("field").unwrap();
    assert_eq!(
        game.eval("game.zone('cellar').label, game.zone('cellar').light, game.zone('yard')"),
        "The cellar 0.2 nil"
    );
    design.toml = design.toml.replace("['cellar']", "['cellar', 'yard']");
    game.reload(design.mods()).unwrap();
    assert_eq!(game.zone_count(), 3);

    game.run("join ann; join bob; teleport ann 3 3 cellar");
    let cellar = game.0.zone_named("cellar").unwrap();
    let sees = |name: &str, zone: ZoneId| {
        game.0.find(&name.into()).unwrap().view().unwrap().contains(Cell::of(zone.at(Position::from_units(40, 3))))
    };
    assert!(!sees("ann", cellar) && sees("bob", ZoneId::MAIN));
    game.tick(20 * SECOND);
    assert_eq!(game.eval("game.entity('ann').sanity < game.entity('bob').sanity"), "true");
}

#[test]
fn traces_show_zones_and_tiles() {
    let scenario = "0 world yard\n0 join ann\n1 zone create cellar c\n1 teleport ann 3 3 c\n1 expect c create cellar\n\
                    1 expect ann zone c\n2 tile Walls 13 3 none\n2 expect main tile 13 3 Ground floor Walls none\n\
                    3 zone remove c\n3 expect c remove\n3 expect ann zone main";
    let mut run = Run::new(scenario, content(Design::new("", "").mods()), callbacks()).unwrap();
    while run.next_tick().unwrap().is_some() {}
}

#[test]
fn what_was_set_going_in_an_empty_zone_runs_to_its_end_and_then_nothing_happens_there() {
    let toml = "[prefabs.cart]\nspeed = 4\n[prefabs.rat]\nspeed = 4\nhealth = 9\nbrain = {}";
    let mut game = Design::new(toml, "game.timer('grow', function(it) it:add_tag('grown') end)").play();
    game.run("zone create yard farm; teleport ann 3 3 farm; spawn cart cart 5 5 farm; spawn rat rat 7 7 farm");
    game.run("eval game.entity('cart'):after(5, 'grow') game.entity('cart'):go_to(19, 5)");
    game.tick(SECOND);
    game.run("teleport ann 3 3 main");
    game.tick(20 * SECOND);
    assert_eq!(game.eval("game.entity('cart'):has_tag('grown'), game.entity('cart').x > 18"), "true true");
    for _ in 0..20 * SECOND {
        let touched = game.tick(1).touched;
        assert!(touched.iter().filter_map(|id| game.0.entity(*id)).all(|it| it.zone() == Default::default()));
    }
}

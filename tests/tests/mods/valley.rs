//! The example game `valley`, played by bots.

use coldflame_tests::{Process, Setup, Signal, eventually, repository_folder};

use crate::write_mod;

/// Starts each bot on the common with seeds, and logs how far they get.
const REFEREE: &str = "
game.on('join', function(player)
    local seeds = player.zone:spawn('turnip_seeds', 0, 0)
    game.component_named('stack'):of(seeds).count = 50
    player:hold(seeds)
    player:teleport(32, 40)
end)
game.on('remove', function(thing)
    if thing.prefab == 'turnip_crop' then game.log('a bot harvested') end
end)
game.every(1, 'watch', function()
    if game.component_named('trade'):count() > 0 then game.log('bots are trading') end
end)
";

#[test]
fn bots_farm_and_trade_with_no_fault() {
    let mods = [repository_folder("examples/games/valley"), "referee".into()];
    let config = format!("content.mods = {mods:?}\nworld.preset = 'valley'\nmods.valley.growth_speed = 100");
    let setup = Setup::default_world().config(&config);
    write_mod(&setup, "referee", 1, "", REFEREE);
    let server = setup.start();

    let mut swarm = Process::start(&mut server.stub("swarm --clients 12 --for 3m --json"));
    for news in ["a bot harvested", "bots are trading"] {
        eventually(news, || server.process.log().contains(news).then_some(()));
    }
    swarm.signal(Signal::TERM);
    let report: serde_json::Value = serde_json::from_str(swarm.finish().stdout.lines().last().unwrap()).unwrap();
    assert_eq!(report["divergences"], 0, "{report}");
    for each in server.ctl_json("mods").as_array().unwrap() {
        assert_eq!(each["faults"], 0, "{}", server.process.log());
    }
}

//! A mod's interface, as `coldflame-stub play` prints and answers it.

use coldflame_tests::run;

use crate::with_mod;

const TOLL: &str = r#"
local ui = game.ui
local Purse = game.component("purse", { owner = { coins = 5 } })
game.show("purse", ui.panel({ ui.text({ "Coins: ", ui.bind("purse.coins") }) }))
game.on("join", function(player)
	Purse:add(player)
	player:ask("Who goes there?", { { "A friend", "toll" }, "Nobody" })
end)
ui.on("toll", function(player)
	player:show("toll", ui.window({ ui.input({ key = "coins", type = "number" }), ui.button({ "Pay", on_press = "pay" }) }))
end)
ui.on("pay", function(player, press) Purse:of(player).coins -= press.inputs.coins end)"#;

#[test]
fn play_prints_windows_and_answers_them() {
    let server = with_mod(TOLL).start();
    let orders = "windows\npress question \"A friend\"\npress toll Pay coins -1\npress toll Pay coins 2\nclose toll\n";
    let said = run(&mut server.stub("play --name ann"), orders).stdout;
    for line in [
        "window question: Who goes there?; [A friend]; [Nobody]",
        "window toll: <coins>; [Pay]",
        "refused, coins has to be at least 0",
        "panel purse: Coins: 3",
        "window toll is gone",
    ] {
        assert!(said.contains(line), "{line} is not in:\n{said}");
    }
}

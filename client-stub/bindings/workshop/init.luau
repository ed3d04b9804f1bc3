--!strict
-- What the bindings' tests of tiles, assets, predicted actions and the interface play.

local ui = game.ui
local Purse = game.component("purse", { owner = { coins = 10 } })
local Anvil = game.component("anvil", { public = { nails = 0 } })
local AIM: Argument = { name = "at", type = "point" }

game.show(
	"purse",
	ui.panel({ at = "top-right", ui.text({ "Coins: ", ui.bind("purse.coins") }), ui.minimap({ range = 12 }) })
)
Anvil:show("nails", ui.label({ ui.text({ "Nails: ", ui.bind("anvil.nails") }) }))

game.action("dig", { arguments = { AIM } }, function(player, at)
	player.zone:set_tile("Walls", at.x, at.z, nil)
end)

game.action("throw", { key = "Mouse2", cooldown = 600, launch = "spark", arguments = { AIM } }, function() end)

game.action("leap", { key = "Space", dash = { speed = 15, seconds = 0.2 }, arguments = { AIM } }, function() end)

game.action("boast", { needs = { { field = "purse.coins", at_least = 99, why = "too poor" } } }, function() end)

game.action("descend", function(player)
	player:teleport(0, 0, game.create_zone("cellar", { name = "cellar" }))
end)

--- The first nail adds a row, which moves all that is below it.
local function show_forge(anvil: Entity, player: Entity)
	player:show(
		"forge",
		ui.window({
			title = "Forge",
			Anvil:of(anvil).nails > 0 and ui.row({ ui.picture("spark"), "It is hot" }),
			ui.row({ ui.input({ "How many", key = "amount", type = "number", value = 1, min = 1 }) }),
			ui.button({ "Forge", key = "forge", style = "primary", on_press = { "forge", anvil } }),
			ui.grid({ key = "rack", ui.item({ key = "ember", picture = "spark", value = 5 }) }),
			ui.grid({ key = "bucket", on_drop = "sell" }),
		})
	)
end

Anvil:action("work", show_forge)

ui.on("forge", function(player, anvil: Entity, press: Press)
	Purse:of(player).coins -= press.inputs.amount
	Anvil:of(anvil).nails += press.inputs.amount
	show_forge(anvil, player)
	player:set_look({ tint = "#ff0000" })
	player:play("bow")
	anvil:effect("sparks")
	anvil:float("Done", "#00ff00")
end)

ui.on("sell", function(player, press: Press)
	Purse:of(player).coins += press.item
end)

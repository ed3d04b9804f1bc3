local Tally = game.component("tally", { public = { hits = 0 } })
local Stone = game.component("stone")

local AT: Argument = { name = "at", type = "point" }

game.action("sling", { key = "Mouse1", cooldown = 0.25, launch = "stone", arguments = { AT } }, function() end)
game.action("roll", { key = "Space", cooldown = 1, dash = { speed = 24, seconds = 0.2 }, arguments = { AT } }, function() end)

Stone:on("hit", function(stone, other)
	if other and stone.launcher then
		Tally:of(stone.launcher).hits += 1
	end
	stone:remove()
end)

local ui = game.ui
ui.configure({ title = "The range", welcome = "Mind the mud." })
game.show("tally", ui.panel({ at = "top-right", ui.text({ "Hits: ", ui.bind("tally.hits") }), ui.button({ "Reset", on_press = "reset" }) }))
ui.on("reset", function(player)
	Tally:of(player).hits = 0
end)

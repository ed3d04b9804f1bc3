--!strict
-- Willow Valley. Each module adds one part of the game as it is required.
local goods = require("@self/goods")
require("@self/commands")
require("@self/farming")
require("@self/foraging")
require("@self/invitations")
require("@self/villagers")

local ui = game.ui

ui.configure({
	title = "Willow Valley",
	welcome = "Grow turnips, help the neighbours, and save up for a plot of your own.",
	colours = { panel = "#4a3030f0", text = "#fff3d8", accent = "#ffd24e" },
	hide = { "vitals", "fields", "day", "actions", "help" },
})

local LOOKS = { "farmer", "farmer_2", "farmer_3", "farmer_4" }

-- A farmer spawns once, however often its player comes and goes.
game.on("spawn", function(entity: Entity)
	if entity.is_player then
		entity:set_look({ like = LOOKS[math.random(#LOOKS)] })
		goods.give(entity, "coin", 10)
	end
end)

--!strict
-- What grows wild is anyone's, and comes back after a while.
local goods = require("./goods")

local Wild = game.component("wild", { server = { yields = "mushroom", is_picked = false } })

local REGROW_SECONDS = 60

Wild:action("pick", { label = "Pick" }, function(plant: Entity, player: Entity): string?
	local state = Wild:of(plant)
	if state.is_picked then
		return "it has not grown back yet"
	end
	state.is_picked = true
	goods.give(player, state.yields, 1)
	plant.zone:effect("harvest", plant.x, plant.z)
	plant:show_to({})
	plant:after(REGROW_SECONDS, "regrow")
	return nil
end)

Wild:timer("regrow", function(plant: Entity)
	Wild:of(plant).is_picked = false
	plant:show_to(nil)
end)

return nil

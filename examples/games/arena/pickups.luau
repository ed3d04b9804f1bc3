--!strict
-- Hearts heal, boots make one faster, and the star doubles damage. The map says where they lie.

local Fighter = require("./state").Fighter
local set_pace = require("./pace")
local Pickup = game.component("pickup")

local POWER_SECONDS = 10
local BACK_SECONDS: { [string]: number } = { heart = 12, boots = 20, star = 35 }

--- Says whether the fighter had a use for it.
local function give(kind: string, fighter: Entity): boolean
	if kind == "heart" then
		if fighter.health == fighter.max_health then
			return false
		end
		fighter:heal(60)
		fighter:float("Healed", "#9dffb0")
		return true
	end
	fighter:cancel(kind)
	fighter:after(POWER_SECONDS, kind)
	if kind == "boots" then
		set_pace(fighter)
		fighter:float("Swift!", "#9dffb0")
	else
		fighter:set_look({ scale = 1.25 })
		fighter:float("Double damage!", "#ffd25e")
	end
	return true
end

local function offer(pickup: Entity, other: Entity)
	if other.exists and Fighter:of(other) and not pickup:time_left("come_back") and give(pickup.prefab, other) then
		pickup:effect("pickup")
		pickup:set_look({ state = "taken" })
		pickup:after(BACK_SECONDS[pickup.prefab], "come_back")
	end
end

Pickup:on("enter", offer)

Pickup:on("spawn", function(pickup: Entity)
	pickup:show_through_walls()
end)

Pickup:timer("come_back", function(pickup: Entity)
	pickup:set_look({ state = false })
	for _, other in pickup:inside() do
		offer(pickup, other)
	end
end)

Fighter:timer("boots", set_pace)

Fighter:timer("star", function(fighter: Entity)
	fighter:set_look({ scale = false })
end)

return nil

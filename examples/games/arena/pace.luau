--!strict
-- How fast a fighter runs.

local Fighter = require("./state").Fighter

local SPEED = 7.5
local WITH_BOOTS, WITH_FLAG = 1.35, 0.88

--- Call it when either of the two has changed.
return function(fighter: Entity)
	local boots = if fighter:time_left("boots") then WITH_BOOTS else 1
	local load = if Fighter:of(fighter).flag then WITH_FLAG else 1
	fighter:set_speed(SPEED * boots * load)
end

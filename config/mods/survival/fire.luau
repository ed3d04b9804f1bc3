--!strict
-- Campfires, and cooking on them. A fire does nothing between one log and the next.

local Items = require("./items")

local LOGS_MAX = 8
local COOKING_REACH = 5

local Fire = game.component("fire", { public = { logs = game.field({ default = 1, label = "Logs", max = LOGS_MAX }) } })
local Raw = game.component("raw", { server = { cooks_to = "" } })

--- Brings its light and its timers into line with the logs that it has.
local function tend(fire: Entity)
	local logs = Fire:of(fire).logs
	if logs == 0 then
		fire:remove_tag("burning")
		fire:set_light(nil)
		fire:after(game.settings.ashes_seconds, "blow_away")
		return
	end
	fire:add_tag("burning")
	fire:set_light(math.min(6 + logs / 2, 12))
	fire:cancel("blow_away")
	if not fire:time_left("burn") then
		fire:after(game.settings.log_seconds, "burn")
	end
end

Fire:on("spawn", tend)

Fire:timer("burn", function(fire)
	Fire:of(fire).logs -= 1
	tend(fire)
end)

Fire:timer("blow_away", function(fire)
	fire:remove()
end)

Fire:action("feed", { label = "Add a log" }, function(fire, player): string?
	local state = Fire:of(fire)
	if state.logs >= LOGS_MAX then
		return "the fire has all the logs that it can take"
	elseif not Items.spend(player, "log", 1) then
		return "first gather a log from a tree"
	end
	state.logs += 1
	tend(fire)
	return nil
end)

Raw:action("cook", { held = true }, function(thing, player): string?
	if #game.find({ near = player, radius = COOKING_REACH, tag = "burning" }) == 0 then
		return "stand by a burning campfire to cook"
	end
	local cooked = Raw:of(thing).cooks_to
	Items.use_up(thing, 1)
	Items.grant(player, { [cooked] = 1 })
	return nil
end)

return nil

--!strict
-- Villagers and hens walk between their haunts: the map's points of the class `haunt` that have their prefab's name.
local Stroller = game.component("stroller")

local function rest(stroller: Entity)
	stroller:cancel("stroll")
	stroller:after(math.random(4, 12), "stroll")
end

local function has_company(stroller: Entity): boolean
	for _, player in game.find({ tag = "player", near = stroller, radius = 8 }) do
		if player:is_shown("question") or player:is_shown("shop") then
			return true
		end
	end
	return false
end

Stroller:timer("stroll", function(stroller: Entity)
	-- With nobody to see it, the walk is not worth its time. Waking starts it again.
	if stroller.is_asleep then
		return
	end
	local haunts = {}
	for _, haunt in stroller.zone:objects("haunt") do
		if haunt.name == stroller.prefab then
			table.insert(haunts, haunt)
		end
	end
	rest(stroller)
	if #haunts > 0 and not stroller.is_walking and not has_company(stroller) then
		local goal: MapObject = haunts[math.random(#haunts)]
		stroller:face()
		-- Not quite to the point, or two would stand on one spot.
		stroller:go_to(goal.x + math.random(-4, 4) / 10, goal.z + math.random(-4, 4) / 10)
	end
end)

Stroller:on("spawn", rest)
Stroller:on("wake", rest)

return nil

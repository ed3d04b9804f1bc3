--!strict
-- Putting things up and knocking them down. What has `structure` counts against the limits, and crumbles if abandoned.

local Items = require("./items")

local Structure = game.component("structure", {
	public = { strength = game.field({ default = 3, label = "Strength" }) },
	server = { salvage = game.field({ type = "map" }) },
})
local Builder = game.component("builder", { server = { built = {} } })

--- Buildings stand on a grid as wide as a wall, so that a row of walls has no gaps.
local GRID = 1.5
local SIDES = { { GRID, 0 }, { -GRID, 0 }, { 0, GRID }, { 0, -GRID } }

local Building = {}

local function is_free(x: number, z: number, player: Entity): boolean
	for _, other in game.find({ x = x, z = z, radius = 1.25 }) do
		if other ~= player and other.is_alive or Structure:of(other) or other.prefab == "campfire" then
			return false
		end
	end
	return game.is_clear(x, z, 0.6)
end

local function step_aside(player: Entity, x: number, z: number): boolean
	for _, side in SIDES do
		local to_x, to_z = x + side[1], z + side[2]
		if game.is_clear(to_x, to_z) and math.max(math.abs(to_x), math.abs(to_z)) < game.edge() then
			player:teleport(to_x, to_z)
			return true
		end
	end
	return false
end

--- What a traveller has built in linked worlds is remembered, and counts only there.
local function claim(structure: Entity, player: Entity): string?
	local builder, built, standing = Builder:add(player), { structure }, 1
	for _, earlier in builder.built do
		if earlier.exists then
			standing += 1
			table.insert(built, earlier)
		elseif earlier.is_elsewhere then
			table.insert(built, earlier)
		end
	end
	if standing > game.settings.structures_per_player then
		return "you have built all that one player may: knock something down first"
	elseif Structure:count() > game.settings.structures_per_world then
		return "the world has all the buildings that it may: knock something down first"
	end
	builder.built = built
	return nil
end

--- Builds where the player stands, who steps aside. An action that returns its refusal undoes all of that.
function Building.put_up(prefab: string, player: Entity): string?
	local x, z = math.round(player.x / GRID) * GRID, math.round(player.z / GRID) * GRID
	if not (is_free(x, z, player) and step_aside(player, x, z)) then
		return "there is no room here: walk to open ground"
	end
	local built = game.spawn(prefab, x, z)
	return if Structure:of(built) then claim(built, player) else nil
end

-- Only its builder takes a thing down quickly, so that others have time to defend it.
Structure:action("knock_down", { careful = true }, function(structure: Entity, player: Entity): string?
	local builder = Builder:of(player)
	if not (builder and table.find(builder.built, structure)) then
		if player:time_left("catch_breath") then
			return "what you did not build is slow to knock down: catch your breath first"
		end
		player:after(game.settings.knock_seconds, "catch_breath")
	end
	local state = Structure:of(structure)
	state.strength -= 1
	if state.strength <= 0 then
		Items.spill(structure)
		Items.grant(player, state.salvage)
		structure:remove()
	end
	return nil
end)

game.timer("catch_breath", function() end)

Structure:on("sleep", function(structure)
	structure:after(game.settings.abandoned_seconds, "crumble")
end)

Structure:on("wake", function(structure)
	structure:cancel("crumble")
end)

Structure:timer("crumble", function(structure)
	structure:remove()
end)

return Building

--!strict
-- One key does what a square needs next: till, sow, water, harvest. A bed is a tile, and a crop is an entity on it.
local bag = require("./bag")
local goods = require("./goods")
local land = require("./land")

local Crop = game.component("crop", {
	public = { is_watered = false, is_ripe = false, grower = game.field({ type = "entity" }) },
	server = { yields = "turnip", seconds = 10, stage = 0 },
})

local BEDS = "Beds" -- a layer of the map
local SQUARE = 2
local REACH = 4.5
local STAGES = { "sprout", "leafy", "ripe" }
-- So that nobody can fill the common, or leave it full.
local COMMON_CROPS_EACH = 6
local COMMON_SECONDS = 10 * 60

local function centre(coordinate: number): number
	return (coordinate // SQUARE + 0.5) * SQUARE
end

--- The square that the player points at, or if that is out of reach, the next one that way.
local function square_towards(player: Entity, at: { x: number, z: number }): (number, number)
	local dx, dz = at.x - player.x, at.z - player.z
	local distance = math.sqrt(dx * dx + dz * dz)
	local share = if distance > REACH then SQUARE / distance else 1
	return centre(player.x + dx * share), centre(player.z + dz * share)
end

local function crop_at(zone: Zone, x: number, z: number): Entity?
	return zone:find({ component = "crop", x = x, z = z, radius = SQUARE / 4 })[1]
end

local function crops_on_common(player: Entity): number
	local count = 0
	for _, crop in Crop:all() do
		if Crop:of(crop).grower == player and crop:time_left("wither") then
			count += 1
		end
	end
	return count
end

local function sow(player: Entity, x: number, z: number): string?
	local is_common = land.is_common(player.zone, x, z)
	if is_common and crops_on_common(player) >= COMMON_CROPS_EACH then
		return `the common has room for {COMMON_CROPS_EACH} crops each; claim a plot for more`
	end
	local prefab = bag.take_seed(player)
	if not prefab then
		return "you have no seeds; Tom sells them"
	end
	local crop = player.zone:spawn(prefab, x, z)
	Crop:of(crop).grower = player
	crop.zone:effect("sow", x, z)
	if is_common then
		crop:after(COMMON_SECONDS, "wither")
	end
	return nil
end

local function grow_on(crop: Entity)
	crop:after(Crop:of(crop).seconds / #STAGES / game.settings.growth_speed, "grow")
end

local function water(crop: Entity)
	Crop:of(crop).is_watered = true
	crop.zone:set_tile(BEDS, crop.x, crop.z, "watered")
	crop:effect("water")
	grow_on(crop)
end

local function harvest(crop: Entity, player: Entity)
	local yields = Crop:of(crop).yields
	goods.give(player, yields, 1)
	player:float(`+{goods.describe(yields, 1)}`, "#ffd24e")
	crop.zone:set_tile(BEDS, crop.x, crop.z, "tilled")
	crop.zone:effect("harvest", crop.x, crop.z)
	crop:remove()
end

local function clear(zone: Zone, x: number, z: number)
	local crop = crop_at(zone, x, z)
	if crop then
		crop:remove()
	end
	zone:reset_tile(BEDS, x, z)
end

local function tend(crop: Entity, player: Entity): string?
	local state = Crop:of(crop)
	if not state.is_watered then
		water(crop)
	elseif state.grower ~= player then
		return "somebody else sowed that"
	elseif state.is_ripe then
		harvest(crop, player)
	else
		return "it is still growing"
	end
	return nil
end

game.action("work", {
	label = "Work",
	key = "Space",
	cooldown = 0.3,
	arguments = { { name = "at", type = "point" } },
}, function(player: Entity, at: { x: number, z: number }): string?
	local x, z = square_towards(player, at)
	-- A refusal further down takes this back too.
	player:play("work")
	local crop = crop_at(player.zone, x, z)
	if crop then
		return tend(crop, player)
	end
	local refusal = land.refusal(player, x, z)
	if refusal then
		return refusal
	elseif player.zone:tile(BEDS, x, z) then
		return sow(player, x, z)
	end
	player.zone:set_tile(BEDS, x, z, "tilled")
	player.zone:effect("dig", x, z)
	return nil
end)

-- A click or a tap on a crop does the same. Anyone may water one.
Crop:action("water", { label = "Water", needs = { { field = "crop.is_watered", is = false } } }, water)
Crop:action("harvest", {
	label = "Harvest",
	needs = {
		{ field = "crop.grower", is_player = true, why = "somebody else sowed that" },
		{ field = "crop.is_ripe", why = "it is still growing" },
	},
}, harvest)

Crop:timer("grow", function(crop: Entity)
	local state = Crop:of(crop)
	state.stage += 1
	state.is_ripe = state.stage == #STAGES
	crop:set_look({ state = STAGES[state.stage] })
	if not state.is_ripe then
		grow_on(crop)
	end
end)

Crop:timer("wither", function(crop: Entity)
	clear(crop.zone, crop.x, crop.z)
end)

game.on("plot.released", function(plot: Entity, width: number, height: number)
	for x = centre(plot.x - width / 2), plot.x + width / 2, SQUARE do
		for z = centre(plot.z - height / 2), plot.z + height / 2, SQUARE do
			clear(plot.zone, x, z)
		end
	end
end)

return nil

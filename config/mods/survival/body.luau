--!strict
-- A player's life: hunger, the dark, fighting and death. One slow timer on each player does all the waiting.

local Items = require("./items")

local FULL = 100
local HUNGRY = 25
local PULSE_SECONDS = 5

local Body = game.component("body", {
	owner = { food = game.field({ default = 75, label = "Food", max = FULL }) },
	server = { glow = 0, is_in_the_dark = false, warned_on_day = 0 },
})
local Food = game.component("food", {
	owner = {
		feeds = game.field({ default = 0, label = "Feeds" }),
		heals = game.field({ default = 0, label = "Heals" }),
	},
})
local Fallen = game.component("fallen", { server = { x = 0, z = 0, rots_at = 0 } })
local Lamp = game.component("lamp", { server = { radius = 6 } })
local Weapon = game.component("weapon", { server = { multiplier = 1 } })

local function hunger(player: Entity)
	local body = Body:of(player)
	local before = body.food
	body.food = math.max(0, before - FULL * PULSE_SECONDS / game.settings.hunger_seconds)
	if before > HUNGRY and body.food <= HUNGRY then
		player:tell("You are hungry. Gather berries from a bush, and eat them from your bag.")
	elseif before > 0 and body.food == 0 then
		player:tell("You are starving, and will weaken until you eat.")
	elseif before == 0 then
		local spare = (player.health or 0) - (player.max_health or 0) / 4
		if spare > 0 then
			player:hurt(math.min(spare, game.settings.starving_damage))
		end
	end
end

local function shine(player: Entity, phase: string)
	local body, lamp = Body:of(player), if phase ~= "day" then Items.first(player, Lamp) else nil
	local glow = if lamp then Lamp:of(lamp).radius else 0
	if glow ~= body.glow then
		body.glow = glow
		player:set_light(if lamp then glow else nil)
	end
	if lamp and phase == "night" then
		Items.wear(lamp, player)
	end
end

--- Quitting is no way out of a fight: the server keeps a character with this tag in the world.
local function linger(entity: Entity?)
	if entity and entity.exists and Body:of(entity) and game.settings.linger_seconds > 0 then
		entity:add_tag("lingers")
		entity:cancel("calm_down")
		entity:after(game.settings.linger_seconds, "calm_down")
	end
end

Body:timer("calm_down", function(player)
	player:remove_tag("lingers")
end)

--- The first pulse in the dark is only a warning. It holds for that night, however often the player leaves and joins.
local function brave_the_dark(player: Entity, phase: string)
	local body = Body:of(player)
	local was_in_the_dark = body.is_in_the_dark and body.warned_on_day == game.day()
	body.is_in_the_dark = phase == "night" and not game.is_lit(player.x, player.z)
	if body.is_in_the_dark and was_in_the_dark then
		player:say("Something bit me!")
		if player.health then -- a world without fighting has none
			linger(player)
			player:hurt(game.settings.dark_damage)
		end
	elseif body.is_in_the_dark then
		body.warned_on_day = game.day()
		player:tell("Something stirs in the dark. Get to a light, or craft a campfire!")
	end
end

--- The map of where a player fell goes once they are back there, or their things have rotted.
local function find_the_way(player: Entity)
	local fallen = Fallen:of(player)
	if fallen and (game.time() > fallen.rots_at or (player.x - fallen.x) ^ 2 + (player.z - fallen.z) ^ 2 < 36) then
		Fallen:remove(player)
		player:hide("fell")
	end
end

Body:timer("pulse", function(player)
	player:after(PULSE_SECONDS, "pulse")
	local phase = game.phase()
	shine(player, phase)
	if player.is_alive then
		hunger(player)
		brave_the_dark(player, phase)
		find_the_way(player)
	end
end)

local function embody(player: Entity)
	Body:add(player)
	if not player:time_left("pulse") then
		player:after(PULSE_SECONDS, "pulse")
	end
end

game.on("join", embody)

game.on("start", function()
	for _, player in game.players() do
		embody(player)
	end
end)

Food:action("eat", { held = true }, function(thing, player): string?
	local body, food, prefab = Body:add(player), Food:of(thing), thing.prefab
	if body.food > FULL - 1 and player.health == player.max_health then
		return "you are full"
	end
	body.food = math.min(FULL, body.food + food.feeds)
	if player.health then
		player:heal(food.heals)
	end
	Items.use_up(thing, 1)
	return player:emit("survival.eat", prefab)
end)

game.on("damage", function(victim: Entity, amount: number, attacker: Entity?): number?
	if attacker then
		linger(victim)
		linger(attacker)
	end
	local weapon = if attacker and attacker.exists then Items.first(attacker, Weapon) else nil
	if not (attacker and weapon) then
		return nil
	end
	local multiplier = Weapon:of(weapon).multiplier
	Items.wear(weapon, attacker)
	return amount * multiplier
end)

Body:on("death", function(player: Entity)
	if #player:held() > 0 then
		player:tell("What you carried lies where you fell, for a while.")
		Items.spill(player)
		local ui = game.ui
		player:show(
			"fell",
			ui.panel({
				at = "top-right",
				ui.text({ "Where you fell", style = "small" }),
				ui.minimap({ size = 110, ui.mark({ "Your things", x = player.x, z = player.z, colour = "#ff6b5c" }) }),
			})
		)
		Fallen:add(player, { x = player.x, z = player.z, rots_at = game.time() + game.settings.rot_seconds })
	end
end)

-- Nobody comes back starving, or is bitten without a new warning.
Body:on("respawn", function(player)
	Body:add(player, { food = math.max(Body:of(player).food, FULL / 2), is_in_the_dark = false })
end)

return nil

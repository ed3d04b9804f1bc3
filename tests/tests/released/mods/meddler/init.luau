local note = require("./notes")

local Box = game.component("box", {
	public = { weight = game.field({ default = 1, label = "Weight", max = 9 }) },
	server = { packed_by = game.field({ type = "entity" }) },
})
local Purse = game.component("purse", { public = { is_open = false, motto = "" }, owner = { coins = 0, finds = {} } })
local Turn = game.component("turn", { server = { count = 0 } })

-- Each step is a call of its own, on a timer of its name.
local steps, names = require("./steps"), {}
for name, step in steps do
	table.insert(names, name)
	game.timer(name, function(player)
		if player.is_alive then
			step(player)
			note(name)
		end
	end)
end

game.on("start", function()
	game.world:after(0, "next")
end)

game.timer("next", function(world)
	local players, turn = game.players(), Turn:add(world)
	if #players > 0 then
		turn.count += 1
		players[math.random(#players)]:after(0, names[turn.count % #names + 1])
	end
	world:after(game.settings.seconds, "next")
end)

local LATER = {
	ring = function() end,
	never = function()
		error("it was cancelled")
	end,
	halt = function(entity)
		entity:stop()
		entity:set_speed(nil)
	end,
	discard = function(entity)
		entity:remove()
	end,
	slay = function(entity)
		if entity.is_alive then
			entity:kill()
		end
	end,
	jam = function(torch)
		torch:set_mode(({ "stuck-on", "stuck-off", "broken" })[math.random(3)])
	end,
}
for name, run in LATER do
	game.timer(name, function(entity)
		note(name, entity)
		run(entity)
	end)
end

Box:timer("rattle", function(box)
	note("rattle", box.holder, Box:of(box).packed_by)
end)

Box:on("wake", function(box)
	Box:of(box).weight += 1
end)

-- It refuses only after it has changed the world, and drawn from its generator.
local BY = { name = "by", type = "number", optional = true }
Box:action("weigh", { reach = 64, group = "Boxes", description = "", arguments = { BY } }, function(box, player, by)
	Box:of(box).weight += (by or 1) * math.random()
	Purse:add(player).coins += 1
	note("weigh")
	return if by and by < 0 then "it cannot get lighter" else nil
end)

local WISH = { name = "for", type = "text", choices = { "rock", "post" } }
game.action("wish", { arguments = { WISH } }, function(player, prefab)
	game.spawn(prefab, player.x + 2, player.z):after(2, "discard")
	note("wish")
end)

game.command("supply", "Gives a player materials.", function(name)
	steps.supply(game.entity(name))
end)

game.persist_source("heroes", function(entity)
	return entity:has_tag("hero") or entity.prefab == "pigmancorpse" and entity.x > 0
end)

game.vanish_hook("flotsam", function(entity)
	note("flotsam", entity.prefab)
	game.spawn("log", entity.x, entity.z)
end)

local EVENTS = "start migrate spawn remove sleep wake join leave damage death respawn action use inspect chat coach"
for _, event in string.split(`{EVENTS} solved phase meddler.asked meddler.hailed survival.gather survival.craft`, " ") do
	game.on(event, function(...)
		note(event, ...)
	end)
end

game.on("damage", function(entity, amount)
	local luck = math.random(6)
	return if luck == 1 then false elseif luck == 2 and entity.is_player then amount / 3 else nil
end)

for _, event in { "action", "use", "chat", "meddler.asked" } do
	game.on(event, function()
		return if math.floor(game.time() * 30) % 7 == 0 then "not now" else nil
	end)
end

game.on("inspect", function(entity)
	return if Box:of(entity) then "HEAVY" else nil
end)

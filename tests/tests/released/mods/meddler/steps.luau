-- What the mod does to a living player, in turn.

local note = require("./notes")
local survival = require("@survival")

local Box = game.component_named("box")
local Purse = game.component_named("purse")

local function beside(player: Entity, prefab: string): Entity
	return game.spawn(prefab, player.x + math.random(-3, 3), player.z + math.random(-3, 3))
end

local function other_world(): string
	return if game.linked_as() == "caves" then "forest" else "caves"
end

local steps = {}

function steps.look(player: Entity)
	for _, it in game.find({ near = player, radius = 6 }) do
		note("read", it.exists, it.x, it.z, it.prefab, it.name, it.is_player, it.is_alive, it.is_asleep, it.health)
		note("read", it.max_health, it.sanity, it.max_sanity, it.speed, it.is_walking, it.target, it.leader, it.holder)
		note("read", it.parent, it.is_on, it.mode, it.status, it.is_coaching, it.is_buffed, it.vanishes_in)
		note("read", it:distance(player), it:has_tag("hostile"))
		if math.random() < 0.2 then
			break
		end
	end
end

function steps.survey(player: Entity)
	note("read", game.time(), game.phase(), game.day(), game.preset(), game.edge(), game.players(), game.entity("ann"))
	note("read", game.is_lit(player.x, player.z), game.is_clear(player.x + 1, player.z, 1), math.sin(game.time()) ^ 2)
	note("read", game.find({ prefab = "hound" }), game.find({ tag = "corpse" }), #game.find({ component = "box" }))
	note("read", game.find({ x = 0, z = 0, radius = 20, tag = "creature" }), #Box:all())
end

function steps.hold(player: Entity)
	for _, thing in player:held() do
		if thing.prefab == "crate" then
			note("read", thing.holder, thing.x, thing:held())
			thing:teleport(player.x + 1, player.z)
		end
	end
	local crate = beside(player, "crate")
	crate:hold(beside(player, "crate"))
	player:hold(crate)
	Box:of(crate).packed_by = player
	crate:after(3, "rattle")
end

function steps.supply(player: Entity)
	survival.Items.grant(player, { log = 6, stone = 3, meat = 1 })
	local purse = Purse:add(player, { is_open = true })
	local finds = table.clone(purse.finds)
	table.insert(finds, { at = game.time() })
	purse.coins, purse.finds, purse.motto = purse.coins + 0.25, finds, `día {game.day()}`
end

function steps.time(player: Entity)
	player:after(0.5, "ring")
	player:after(2, "ring")
	player:after(1, "never")
	note("read", player:time_left("ring"), player:time_left("never"))
	player:cancel("never")
end

function steps.steer(player: Entity)
	local post = beside(player, "walker")
	post:set_speed(9)
	post:walk(math.random(360))
	post:after(1, "halt")
	post:after(4, "discard")
	beside(player, "pigman"):go_to(player.x + 9, player.z - 9)
end

function steps.fight(player: Entity)
	local hound, pirate = beside(player, "hound"), beside(player, "pirate")
	hound:hurt(120, player)
	hound:heal(10)
	hound:set_target(pirate)
	pirate:hurt(150)
	pirate:after(2, "slay")
	Box:remove(hound)
	player:set_sanity(math.random(200))
end

function steps.lead(player: Entity)
	local followers = player:followers()
	if #followers > 1 then
		followers[1]:follow(nil)
	end
	local pig = beside(player, "pigman")
	pig:follow(player)
	pig:buff()
	pig:after(8, "slay")
end

function steps.cheer()
	for _, coach in game.find({ tag = "coach" }) do
		if coach.is_alive then
			coach:set_coaching(true)
			coach:coach_now()
		end
	end
end

function steps.show(player: Entity)
	player:say("Hello")
	player:play("wave")
	player:sound("hum")
	player:tell("Psst")
	player:record("greet", "all")
	if player:has_tag("shining") then
		player:remove_tag("shining")
		player:set_light(nil)
	else
		player:add_tag("shining")
		player:set_light(4, { colour = { 10, 200, 30 }, intensity = 0.5, falloff = 0.25 })
	end
	game.announce("Hear ye")
	game.record("omen")
	game.log("shown to", player.name)
end

function steps.turn(player: Entity)
	local torch = beside(player, "vault_torch")
	torch:turn_on()
	torch:turn_off()
	torch:toggle()
	torch:after(1, "jam")
	torch:after(3, "discard")
end

function steps.solve()
	for _, torch in game.find({ prefab = "vault_torch" }) do
		if torch.parent and not torch.is_on then
			torch:turn_on()
		end
	end
end

function steps.abandon(player: Entity)
	game.spawn("raft", -190, 190)
	local crate = beside(player, "crate")
	crate:set_vanish(true, "flotsam")
	crate:teleport(190, -190)
	local sleeper = game.spawn("crate", -190, -190)
	sleeper:teleport(player.x, player.z)
	sleeper:after(1, "discard")
end

function steps.bury(player: Entity)
	local corpses, pig = game.corpses, beside(player, "pigman")
	pig:add_tag("hero")
	note("read", corpses.all(), corpses.count(), corpses.limit(), corpses.is_full(), corpses.would_retain(pig))
	pig:kill()
	if table.find(corpses.sources(), "pirates") then
		corpses.remove_source("pirates")
		corpses.remove_source("heroes")
	else
		corpses.add_source("pirates", { "pirate" }, 2)
		corpses.add_source("heroes")
	end
end

function steps.raise(player: Entity)
	note("read", player:emit("meddler.asked", math.random(4)), game.emit("meddler.asked", 1))
	note("read", game.send(other_world(), "meddler.hailed", player.name, { game.time() }))
end

function steps.roam(player: Entity)
	if player.name ~= "ann" and player.name ~= "bob" then
		note("read", player:travel(other_world(), 4, 4))
	end
end

return steps

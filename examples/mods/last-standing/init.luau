--!strict
-- Once two players are there, a round starts. The ring closes on them, and the last one alive wins.

local Round = game.component("round", {
	public = { status = game.field({ default = "waiting for two players", label = "Round" }) },
	server = { radius = 0 },
})
local Rival = game.component("rival")

local function count_down()
	local is_idle = not (game.world:time_left("begin") or game.world:time_left("close_in"))
	if is_idle then
		local has_enough = #game.players() >= 2
		Round:add(game.world).status = if has_enough then "about to start" else "waiting for two players"
		if has_enough then
			game.world:after(game.settings.countdown_seconds, "begin")
		end
	end
end

game.on("start", count_down)
game.on("join", count_down)

Round:timer("begin", function(world)
	local players = game.players()
	if #players < 2 then
		count_down()
		return
	end
	for place, player in players do
		if player.is_alive then
			local angle, distance = place / #players * 2 * math.pi, game.settings.radius / 2
			player:teleport(distance * math.cos(angle), distance * math.sin(angle))
			player:heal(player.max_health or 0)
			Rival:add(player)
		end
	end
	Round:add(world, { radius = game.settings.radius, status = "begun" })
	game.announce("The round has begun. Stay near the spawn point, and strike your rivals!")
	world:after(1, "close_in")
end)

Round:timer("close_in", function(world)
	local round = Round:of(world)
	round.radius = math.max(0, round.radius - 1)
	for _, rival in Rival:all() do
		if math.sqrt(rival.x ^ 2 + rival.z ^ 2) >= round.radius then
			rival:hurt(game.settings.damage)
		end
	end
	local rivals = Rival:all()
	if #rivals > 1 then
		round.status = `{#rivals} left, safe within {round.radius} of the spawn point`
		world:after(1, "close_in")
		return
	end
	local winner = rivals[1]
	game.announce(if winner then `{winner.name} is the last one standing!` else "Nobody is left standing.")
	if winner then
		Rival:remove(winner)
	end
	count_down()
end)

-- The built-in attack never hurts a player, so rivals get an action of their own.
Rival:action("strike", { reach = 2 }, function(rival, player): string?
	if rival == player or not Rival:of(player) then
		return "only its rivals can strike a player"
	elseif player:time_left("recover") then
		return "catch your breath"
	end
	player:after(1, "recover")
	rival:hurt(game.settings.damage, player)
	return nil
end)

game.timer("recover", function() end)

for _, event in { "death", "leave" } do
	Rival:on(event, function(rival)
		Rival:remove(rival)
	end)
end

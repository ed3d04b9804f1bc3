--!strict
-- The queue, and every way into a match and out of one.

local fighters = require("./fighters")
local leaderboard = require("./leaderboard")
local match = require("./match")
local spectators = require("./spectators")
local state = require("./state")
local Fighter, Match, Member = state.Fighter, state.Match, state.Member
local Queued = game.component("queued")

local ui = game.ui

--- Nobody is put into a match that has less than this left.
local WORTH_JOINING_SECONDS = 60

local function count_queue()
	local waiting, left = Queued:all(), game.world:time_left("queue")
	for _, player in waiting do
		Member:add(player, { place = "queue", waiting = #waiting, starts_at = game.time() + (left or 0) })
	end
	if #waiting == 0 then
		game.world:cancel("queue")
	end
end

local function take_queue(): { Entity }
	local waiting = Queued:all()
	for _, player in waiting do
		Queued:remove(player)
	end
	game.world:cancel("queue")
	return waiting
end

local function send_to_lobby(player: Entity)
	if Fighter:of(player) then
		player:cancel("get_up")
		Fighter:remove(player)
	end
	if player.is_spectator then
		player:stop_spectating()
	end
	local lobby = assert(game.zone("main"))
	local x, z = lobby:spawn_point()
	player:teleport(x, z, lobby)
	if player.is_alive then
		player:heal(assert(player.max_health))
	else
		player:revive()
	end
	-- All in the lobby are allies, so their spells do each other no harm.
	player:set_team("lobby")
	player:set_look(nil)
	Member:of(player).place = "lobby"
	leaderboard.show_rank(player)
end

--- Gives up the player's place in the queue or in a match.
local function step_aside(player: Entity)
	if Fighter:of(player) then
		fighters.relieve(player)
	elseif Queued:of(player) then
		Queued:remove(player)
		Member:of(player).place = "lobby"
		count_queue()
	end
end

local function has_people(zone: Zone): boolean
	for _, player in zone:players() do
		if Fighter:of(player) then
			return true
		end
	end
	return false
end

--- A match in which people play beside computers, so that friends who come a little late still meet.
local function find_open_match(): Zone?
	for _, zone in game.zones() do
		local is_young = (zone:time_left("whistle") or 0) > WORTH_JOINING_SECONDS
		if is_young and #zone:players() < 2 * game.settings.team_size and has_people(zone) then
			return zone
		end
	end
	return nil
end

game.timer("queue", function()
	local rest = {}
	for _, player in take_queue() do
		local zone = #rest == 0 and find_open_match()
		if zone then
			local is_red_short = #fighters.computers(zone, "red") >= #fighters.computers(zone, "blue")
			fighters.add_player(player, zone, if is_red_short then "red" else "blue")
		else
			table.insert(rest, player)
		end
	end
	if #rest > 0 then
		match.start(rest)
	end
end)

ui.on("play", function(player)
	if Member:of(player).place ~= "lobby" then
		step_aside(player)
		send_to_lobby(player)
	end
	Queued:add(player)
	if Queued:count() >= 2 * game.settings.team_size then
		match.start(take_queue())
		return
	end
	if not game.world:time_left("queue") then
		game.world:after(game.settings.queue_seconds, "queue")
	end
	count_queue()
end)

ui.on("watch", function(player)
	local zones = game.zones()
	for index = #zones, 1, -1 do
		if match.is_on(zones[index]) and has_people(zones[index]) then
			spectators.next(player, zones[index])
			return nil
		end
	end
	return "nobody is playing just now"
end)

ui.on("leave", function(player)
	local was_queued = Queued:of(player)
	step_aside(player)
	if not was_queued then
		send_to_lobby(player)
	end
end)

Match:on("zone_removed", function(zone: Zone)
	for _, player in zone:players() do
		step_aside(player)
		send_to_lobby(player)
	end
end)

game.on("leave", step_aside)

-- Whoever has lost the connection gets its place back, as long as a computer player has it.
game.on("join", function(player: Entity)
	local zone, team = player.zone, player.team
	if team and Fighter:of(player) and match.is_on(zone) and #fighters.computers(zone, team) > 0 then
		fighters.add_player(player, zone, team)
	else
		send_to_lobby(player)
	end
end)

return nil

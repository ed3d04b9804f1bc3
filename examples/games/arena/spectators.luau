--!strict
-- Watching a match through the eyes of one of its fighters.

local state = require("./state")

local spectators = {}

local function follow(player: Entity, fighter: Entity)
	player:set_team(fighter.team)
	player:spectate(fighter)
end

--- Has the player follow the zone's next fighter.
function spectators.next(player: Entity, zone: Zone)
	local fighters = zone:find({ component = "fighter" })
	local now = player.watching and table.find(fighters, player.watching) or 0
	follow(player, fighters[now % #fighters + 1])
	state.Member:of(player).place = "watching"
end

--- Has those who follow one fighter follow the one that takes its place.
function spectators.pass_on(from: Entity, to: Entity)
	for _, player in from.zone:players() do
		if player.watching == from then
			follow(player, to)
		end
	end
end

game.ui.on("next", function(player)
	spectators.next(player, player.zone)
end)

return spectators

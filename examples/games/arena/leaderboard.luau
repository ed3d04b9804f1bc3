--!strict
-- The points of all matches ever, by name. They are in a store, and the best few in a field that the lobby shows.

local Member = require("./state").Member
local Points = game.store("points")
local Board = game.component("board", { public = { best = game.field({ type = "map" }) } })

local SHOWN = 5

local leaderboard = {}

function leaderboard.credit(player: Entity, points: number)
	local name = assert(player.name)
	Points:set(name, (Points:get(name) or 0) + points)
	if assert(Points:rank(name)) <= SHOWN then
		local best = {}
		for _, entry in Points:top(SHOWN) do
			best[entry.key] = entry.value
		end
		Board:add(game.world, { best = best })
	end
end

--- Brings the player's own line up to date.
function leaderboard.show_rank(player: Entity)
	local member, name = Member:of(player), assert(player.name)
	member.points, member.rank = Points:get(name) or 0, Points:rank(name) or 0
end

return leaderboard

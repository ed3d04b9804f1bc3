--!strict
-- A kill scores a point for each 50 of the creature's health. A follower scores for its leader.

local Score = game.component("score", { owner = { points = game.field({ default = 0, label = "Score" }) } })
-- The board is the world's, so it keeps the names of players who have left.
local Board = game.component("board", { public = { best = game.field({ type = "map", label = "Best" }) } })

local function ranked(best: { [string]: number }): { string }
	local names = {}
	for name in best do
		table.insert(names, name)
	end
	table.sort(names, function(one, other)
		return if best[one] == best[other] then one < other else best[one] > best[other]
	end)
	return names
end

game.on("death", function(victim: Entity, killer: Entity?)
	local player = if killer and killer.exists then killer.leader or killer else nil
	if victim.is_player or not (player and player.exists and player.is_player) then
		return
	end
	local score, board = Score:add(player), Board:add(game.world)
	score.points += math.ceil((victim.max_health or 0) / 50)

	local best = table.clone(board.best) -- a map field reads as a read-only copy
	best[player.name] = score.points
	for place, name in ranked(best) do
		if place > game.settings.places then
			best[name] = nil
		end
	end
	board.best = best
end)

game.command("scores", "Lists the best players.", function()
	local best, lines = Board:add(game.world).best, {}
	for place, name in ranked(best) do
		table.insert(lines, `{place}. {name} {best[name]}`)
	end
	return if #lines > 0 then table.concat(lines, ", ") else "nobody has scored"
end)

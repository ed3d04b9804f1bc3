--!strict
-- For the operator's console, and for the scenarios in tests/.
local goods = require("./goods")

game.command("give", "give PLAYER PREFAB COUNT: puts goods in a player's bag", function(name, kind, count)
	local player = game.character(name or "")
	local number = math.floor(tonumber(count) or 0)
	if not player or number < 1 then
		return "write: give PLAYER PREFAB COUNT"
	end
	goods.give(player, kind, number)
	return `{name} has {goods.describe(kind, goods.count(player, kind))}`
end)

game.command("bag", "bag PLAYER: lists what a player has", function(name)
	local player = game.character(name or "")
	if not player then
		return "there is no such player"
	end
	local lines: { string } = {}
	for _, stack in player:held() do
		local line: string = goods.describe(stack.prefab, goods.count(player, stack.prefab))
		table.insert(lines, line)
	end
	table.sort(lines)
	return table.concat(lines, ", ")
end)

return nil

--!strict
-- Things changing hands: picking up, dropping, giving, and chests.

local Items = require("./items")

local Item = game.component_named("item")
-- Clients are not told what a chest holds, so `contents` sums it up for them.
local Chest = game.component("chest", { public = { contents = game.field({ type = "map", label = "Holds" }) } })

local THING: Argument = { name = "thing", type = "entity", held = true }
local COUNT: Argument = { name = "count", type = "number", optional = true }

Item:action("pick_up", function(thing: Entity, player: Entity)
	return Items.move(thing, player, nil, player)
end)

Item:action("drop", { held = true }, function(thing, player)
	Items.drop(thing, player)
end)

local function give(other: Entity, player: Entity, thing: Entity, count: number?): string?
	if other == player or not other.is_alive then
		return "give it to another player, who is alive"
	end
	local prefab = thing.prefab
	local refusal, moved = Items.transfer({ thing }, other, count, player)
	if not refusal then
		other:tell(`{player.name} gives you {Items.amount(prefab, moved)}.`)
	end
	return refusal
end

game.action("give", { tag = "player", arguments = { THING, COUNT } }, give)

Chest:action("store", { arguments = { THING, COUNT } }, function(chest, player, thing, count)
	local refusal = Items.move(thing, chest, count, player)
	Chest:of(chest).contents = Items.counts(chest)
	return refusal
end)

Chest:on("coldflame.recount", function(chest)
	Chest:of(chest).contents = Items.counts(chest)
end)

local KIND: Argument = { name = "thing", type = "text", keys_of = "contents" }

-- Without a count, it takes one stack.
Chest:action("take", { arguments = { KIND, COUNT } }, function(chest, player, prefab, count): string?
	local stacks = {}
	for _, thing in chest:held() do
		if thing.prefab == prefab and (count or #stacks == 0) then
			table.insert(stacks, thing)
		end
	end
	if #stacks == 0 then
		return "the chest holds none of that"
	end
	local refusal = Items.transfer(stacks, player, count, player)
	Chest:of(chest).contents = Items.counts(chest)
	return refusal
end)

return nil

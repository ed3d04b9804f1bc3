--!strict
-- Things changing hands: picking up, dropping, giving, and chests.

local Items = require("./items")

local ui = game.ui
local Item = game.component_named("item")
-- Clients are not told what a chest holds, so `contents` sums it up for them.
local Chest = game.component("chest", { public = { contents = game.field({ type = "map", label = "Holds" }) } })

local THING: Argument = { name = "thing", type = "entity", held = true }
local COUNT: Argument = { name = "count", type = "number", optional = true }

Item:action("pick_up", function(thing: Entity, player: Entity)
	return Items.move(thing, player, nil, player)
end)

Item:action("drop", { held = true, careful = true }, function(thing, player)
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

local function store(chest: Entity, player: Entity, thing: Entity, count: number?): string?
	local refusal = Items.move(thing, chest, count, player)
	Chest:of(chest).contents = Items.counts(chest)
	return refusal
end

Chest:action("store", { arguments = { THING, COUNT } }, store)

Chest:on("coldflame.recount", function(chest)
	Chest:of(chest).contents = Items.counts(chest)
end)

local KIND: Argument = { name = "thing", type = "text", keys_of = "contents" }

--- Without a count, it takes one stack.
local function take(chest: Entity, player: Entity, prefab: string, count: number?): string?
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
end

Chest:action("take", { arguments = { KIND, COUNT } }, take)

-- Both grids are bound, so the window keeps up with whoever else uses the chest.
Chest:action("open", function(chest: Entity, player: Entity)
	player:show(
		"chest",
		ui.window({
			title = "Chest",
			near = chest,
			range = 5,
			ui.grid({
				key = "chest",
				text = "In the chest. Pick a thing, or drag it, to move a stack.",
				items = ui.bind("chest.contents", chest),
				on_press = { "survival.take", chest },
				on_drop = { "survival.store", chest },
			}),
			ui.grid({
				key = "carried",
				text = "In your bag",
				items = ui.held(),
				on_press = { "survival.store", chest },
				on_drop = { "survival.take", chest },
			}),
		})
	)
end)

-- An item of the bag is an entity, and one of the chest is a prefab's name. One that is dropped where it was stays.
ui.on("survival.store", function(player, chest: Entity, press: Press): string?
	return if type(press.item) == "string" then nil else store(chest, player, press.item)
end)

ui.on("survival.take", function(player, chest: Entity, press: Press): string?
	return if type(press.item) == "string" then take(chest, player, press.item) else nil
end)

return nil

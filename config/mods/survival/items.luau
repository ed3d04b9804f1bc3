--!strict
-- Stacks, and the bags that hold them. A stack is an entity, so it is only ever in one place.

local Item = game.component("item", { public = { count = 1 }, server = { stack = 20 } })
local Wear = game.component("wear", { owner = { uses = game.field({ default = 1, label = "Uses left" }) } })

--- How many of each prefab.
export type Counts = { [string]: number }

local Items = {}

--- What a sentence calls a prefab.
function Items.noun(prefab: string): string
	return (string.gsub(prefab, "_", " "))
end

--- All that a player or a chest holds.
function Items.counts(holder: Entity): Counts
	local counts: Counts = {}
	for _, thing in holder:held() do
		local item = Item:of(thing)
		if item then
			counts[thing.prefab] = (counts[thing.prefab] or 0) + item.count
		end
	end
	return counts
end

--- The first thing held that has the component.
function Items.first(holder: Entity, component: Component): Entity?
	for _, thing in holder:held() do
		if component:of(thing) then
			return thing
		end
	end
	return nil
end

local function has_room(holder: Entity): boolean
	return #holder:held() < (if holder.is_player then game.settings.bag_slots else game.settings.chest_slots)
end

--- Adds to the stacks that are held already, and gives how many did not fit.
local function top_up(holder: Entity, prefab: string, count: number): number
	for _, thing in holder:held() do
		if count > 0 and thing.prefab == prefab then
			local item = Item:of(thing)
			local added = math.clamp(item.stack - item.count, 0, count)
			item.count += added
			count -= added
		end
	end
	return count
end

--- Makes one stack of at most `count`, and gives how many did not fit in it.
local function new_stack(prefab: string, count: number, place: Entity): (Entity, number)
	local thing = game.spawn(prefab, place.x, place.z)
	local item = Item:of(thing)
	item.count = math.min(count, item.stack)
	return thing, count - item.count
end

--- Makes new items in a bag or a chest, and gives how many there was no room for.
function Items.add(holder: Entity, prefab: string, count: number): number
	count = top_up(holder, prefab, count)
	while count > 0 and has_room(holder) do
		local thing, rest = new_stack(prefab, count, holder)
		holder:hold(thing)
		count = rest
	end
	return count
end

--- Lays a stack on the ground beside something, where it rots unless it is picked up.
function Items.drop(thing: Entity, beside: Entity)
	local angle = math.random() * 2 * math.pi
	thing:teleport(beside.x + math.cos(angle), beside.z + math.sin(angle))
	thing:after(game.settings.rot_seconds, "rot")
end

--- Drops all that a player or a chest holds.
function Items.spill(holder: Entity)
	for _, thing in holder:held() do
		if Item:of(thing) then
			Items.drop(thing, holder)
		end
	end
end

--- Makes new items on the ground.
function Items.scatter(counts: Counts, beside: Entity)
	for prefab, count in counts do
		while count > 0 do
			local thing, rest = new_stack(prefab, count, beside)
			Items.drop(thing, beside)
			count = rest
		end
	end
end

--- Makes new items in a player's bag, or at their feet once that is full.
function Items.grant(player: Entity, counts: Counts)
	for prefab, count in counts do
		Items.scatter({ [prefab] = Items.add(player, prefab, count) }, player)
	end
end

--- Uses up some of a stack, which is removed with its last.
function Items.use_up(thing: Entity, count: number)
	local item = Item:of(thing)
	if count < item.count then
		item.count -= count
	else
		thing:remove()
	end
end

--- Uses up so many of what is held. If there are too few it takes none, and gives false.
function Items.spend(holder: Entity, prefab: string, count: number): boolean
	if (Items.counts(holder)[prefab] or 0) < count then
		return false
	end
	for _, thing in holder:held() do
		if count > 0 and thing.prefab == prefab then
			local taken = math.min(count, Item:of(thing).count)
			Items.use_up(thing, taken)
			count -= taken
		end
	end
	return true
end

--- Moves as much as fits of a stack, or of `count` from it. Gives a refusal if nothing moved.
function Items.move(thing: Entity, holder: Entity, count: number?): string?
	local item = Item:of(thing)
	if not item then
		return "that cannot change hands"
	elseif count and (count < 1 or count ~= math.floor(count)) then
		return "the count has to be a whole number, from 1"
	end
	local wanted = math.min(count or item.count, item.count)
	if wanted == item.count and has_room(holder) then
		-- The entity itself moves, with whatever else it has, such as its wear.
		item.count = top_up(holder, thing.prefab, wanted)
		if item.count == 0 then
			thing:remove()
		else
			thing:cancel("rot")
			holder:hold(thing)
		end
		return nil
	end
	local moved = wanted - Items.add(holder, thing.prefab, wanted)
	if moved == 0 then
		return if holder.is_player then `{holder.name}'s bag is full` else `the {Items.noun(holder.prefab)} is full`
	end
	Items.use_up(thing, moved)
	return nil
end

--- Takes one use from a tool in a player's bag. One without `wear` lasts for ever.
function Items.wear(tool: Entity, player: Entity)
	local wear = Wear:of(tool)
	if wear and wear.uses > 1 then
		wear.uses -= 1
	elseif wear then
		player:tell(`Your {Items.noun(tool.prefab)} has worn out.`)
		tool:remove()
	end
end

Item:timer("rot", function(thing)
	if not thing.holder then
		thing:remove()
	end
end)

return Items

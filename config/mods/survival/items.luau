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

--- As in "3 logs".
function Items.amount(prefab: string, count: number): string
	local noun = Items.noun(prefab)
	return `{count} {noun}{if count > 1 and string.sub(noun, -1) ~= "s" then "s" else ""}`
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

--- Moves a stack into those like it that are held already, and the rest into a free slot. Gives how many did not fit,
--- which stay in `thing`. Stacks that differ stay apart, as other mods may keep something on them.
local function put(thing: Entity, holder: Entity): number
	local prefab, left = thing.prefab, Item:of(thing).count
	for _, held in holder:held() do
		if left > 0 and held ~= thing and held.prefab == prefab and held:is_like(thing) then
			local item = Item:of(held)
			local added = math.clamp(item.stack - item.count, 0, left)
			item.count += added
			left -= added
		end
	end
	if left == 0 then
		thing:remove()
		return 0
	end
	Item:of(thing).count = left
	if not has_room(holder) then
		return left
	end
	holder:hold(thing)
	return 0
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
	while count > 0 do
		local thing, rest = new_stack(prefab, count, holder)
		local left = put(thing, holder)
		if left > 0 then
			thing:remove()
			return left + rest
		end
		count = rest
	end
	return 0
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

--- Lays new items at the feet of a player who has no room for them, and says so.
function Items.overflow(player: Entity, prefab: string, count: number)
	if count > 0 then
		Items.scatter({ [prefab] = count }, player)
		player:tell(`Your bag is full, so you leave {Items.amount(prefab, count)} at your feet.`)
	end
end

--- Makes new items in a player's bag, or at their feet once that is full.
function Items.grant(player: Entity, counts: Counts)
	for prefab, count in counts do
		Items.overflow(player, prefab, Items.add(player, prefab, count))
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

--- Moves as many as fit of `count` from a stack, and gives how many that was.
local function move_some(thing: Entity, holder: Entity, count: number): number
	local rots_in = thing:time_left("rot")
	thing:cancel("rot")
	local part = thing
	if count < Item:of(thing).count then
		part = thing:copy()
		Item:of(part).count = count
	end
	local left = put(part, holder)
	if part ~= thing then
		Item:of(thing).count -= count - left
		if left > 0 then
			part:remove()
		end
	end
	if rots_in and thing.exists and not thing.holder then
		thing:after(rots_in, "rot")
	end
	return count - left
end

--- Moves `count` from these stacks in turn, or else all of them, as far as they fit. Gives a refusal if nothing moved,
--- and otherwise nil and how many did. If some did not fit, `mover` is told.
function Items.transfer(things: { Entity }, holder: Entity, count: number?, mover: Entity?): (string?, number)
	if count and (count < 1 or count ~= math.floor(count)) then
		return "the count has to be a whole number, from 1", 0
	end
	local prefab, moved, available = things[1].prefab, 0, 0
	for _, thing in things do
		local item = Item:of(thing)
		if not item then
			return "that cannot change hands", 0
		end
		local wanted = math.min(item.count, (count or math.huge) - moved)
		available += item.count
		if wanted > 0 then
			moved += move_some(thing, holder, wanted)
		end
	end
	local full = if holder.is_player then `{holder.name}'s bag is full` else `the {Items.noun(holder.prefab)} is full`
	if moved == 0 then
		return full, 0
	elseif mover and moved < math.min(count or available, available) then
		mover:tell(`There was room for only {Items.amount(prefab, moved)}: {full}.`)
	end
	return nil, moved
end

--- Moves as much as fits of a stack, or of `count` from it. Gives a refusal if nothing moved.
function Items.move(thing: Entity, holder: Entity, count: number?, mover: Entity?): string?
	return (Items.transfer({ thing }, holder, count, mover))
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

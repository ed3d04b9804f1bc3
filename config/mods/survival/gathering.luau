--!strict
-- Where items come from: trees, rocks and bushes, creatures and their corpses, and vaults.

local Items = require("./items")

local Resource = game.component("resource", {
	-- It gives `count` of `item`, `left` more times. Holding something with the component `tool` doubles that.
	server = { item = "", count = 1, left = 1, tool = "", spent = "", regrow_seconds = 60 },
})
local Spent = game.component("spent", { server = { was = "" } })
local Loot = game.component("loot", { server = { items = game.field({ type = "map" }) } })
local Carcass = game.component("carcass", { server = { items = game.field({ type = "map" }) } })
game.component("axe")

local VAULT_RADIUS = 15

local function replace(old: Entity, prefab: string): Entity
	local x, z = old.x, old.z
	old:remove()
	return game.spawn(prefab, x, z)
end

Resource:action("gather", function(source: Entity, player: Entity): string?
	local resource = Resource:of(source)
	local kind: string = resource.tool
	local tool = if kind ~= "" then Items.first(player, game.component_named(kind)) else nil
	local item, count = resource.item, resource.count * (if tool then 2 else 1)
	local rest = Items.add(player, item, count)
	if rest == count then
		return "your bag is full: drop something, or build a chest"
	end
	Items.overflow(player, item, rest)
	if tool then
		Items.wear(tool, player)
	end
	resource.left -= 1
	if resource.left <= 0 then
		local was, seconds = source.prefab, resource.regrow_seconds
		local remains = replace(source, resource.spent)
		Spent:add(remains, { was = was })
		remains:after(seconds, "regrow")
	end
	return player:emit("survival.gather", item, count)
end)

Spent:timer("regrow", function(remains)
	replace(remains, Spent:of(remains).was)
end)

Loot:on("death", function(creature)
	Items.scatter(Loot:of(creature).items, creature)
end)

Carcass:action("butcher", function(corpse: Entity, player: Entity)
	Items.grant(player, Carcass:of(corpse).items)
	corpse:remove()
end)

game.on("solved", function(vault: Entity)
	for _, player in game.find({ near = vault, radius = VAULT_RADIUS, tag = "player" }) do
		if player.is_alive and not Items.counts(player).lantern then
			Items.grant(player, { lantern = 1 })
			player:tell("The vault gives you a lantern. While it is in your bag, the dark cannot touch you.")
		end
	end
end)

local BARREN = { "shallows", "sand", "road", "bridge", "pool" }

--- Nothing is planted on barren ground, an obstacle or a vault's floor, or where a player or a creature stands.
local function plant(prefab: string, x: number, z: number)
	if table.find(BARREN, assert(game.zone("main")):biome(x, z) or "") then
		return
	end
	local is_free = game.is_clear(x, z, 2) and #game.find({ x = x, z = z, radius = 2 }) == 0
	if is_free and #game.find({ x = x, z = z, radius = 10, tag = "vault" }) == 0 then
		game.spawn(prefab, x, z)
	end
end

game.on("start", function()
	if game.preset() == "empty" then
		return
	end
	-- A ring of everything, in sight of the spawn point.
	local grove = { "tree", "bramble", "rock", "tree", "bramble" }
	for step = 0, 14 do
		local angle, distance = (step + 0.5) / 15 * 2 * math.pi, 8 + step % 2 * 3
		plant(grove[step % #grove + 1], distance * math.cos(angle), distance * math.sin(angle))
	end
	local reach = math.min(game.edge(), 1024)
	for _ = 1, (2 * reach // math.max(game.settings.bush_spacing, 10)) ^ 2 do
		plant("bramble", (math.random() * 2 - 1) * reach, (math.random() * 2 - 1) * reach)
	end
end)

return nil

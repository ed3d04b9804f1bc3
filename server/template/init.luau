--!strict
-- All that a mod remembers is in components. They are saved, and sent to those whom their fields name.
local Crystal = game.component("crystal", { public = { shards = game.field({ default = 1, label = "Shards" }) } })
local Pouch = game.component("pouch", { owner = { shards = game.field({ default = 0, label = "Shards" }) } })

game.on("join", function(player: Entity)
	Pouch:add(player)
end)

-- The server has checked that the target is a crystal, and within reach.
Crystal:action("chip", { label = "Chip" }, function(crystal: Entity, player: Entity): string?
	local state = Crystal:of(crystal)
	if state.shards == 0 then
		return "nothing is left to chip off" -- a refusal, in words for the player
	end
	state.shards -= 1
	Pouch:add(player).shards += 1
	crystal:after(game.settings.regrow_seconds, "regrow")
	crystal:emit("crystal.chipped", player) -- for whoever listens, in this mod or another
	return nil
end)

Crystal:timer("regrow", function(crystal: Entity)
	Crystal:of(crystal).shards += 1
end)

game.command("shards", "count the shards in all pouches", function()
	local total = 0
	for _, player in Pouch:all() do
		total += Pouch:of(player).shards
	end
	return `{total} shards`
end)

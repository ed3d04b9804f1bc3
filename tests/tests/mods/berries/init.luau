local Bush = game.component("bush", { public = { berries = 3 }, server = { picks = 0 } })
local Belly = game.component("belly", { owner = { food = 50 } })

game.on("join", function(player)
	Belly:add(player) -- one that is already there stays as it is
end)

Bush:action("pick", function(bush, player)
	local state = Bush:of(bush)
	if state.berries == 0 then
		return "the bush is bare" -- a refusal, in words for the player
	end
	state.berries -= 1
	state.picks += 1
	Belly:of(player).food += 10
	bush:after(60, "regrow")
	return nil
end)

Bush:timer("regrow", function(bush)
	Bush:of(bush).berries += 1
end)

game.persist_source("giants", function(entity)
	return entity:has_tag("epic") or entity.prefab == "beargercorpse"
end)

game.vanish_hook("leave-a-rock", function(entity)
	game.spawn("rock", entity.x, entity.z)
end)

game.command("harvest", "Says how often bushes were picked.", function()
	local picks = 0
	for _, bush in Bush:all() do
		picks += Bush:of(bush).picks
	end
	return `{picks} picks`
end)

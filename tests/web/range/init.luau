local Tally = game.component("tally", { public = { hits = 0 } })
local Stone = game.component("stone")

local AT: Argument = { name = "at", type = "point" }

game.action("sling", { key = "Mouse1", cooldown = 0.25, launch = "stone", arguments = { AT } }, function() end)
game.action("roll", { key = "Space", cooldown = 1, dash = { speed = 24, seconds = 0.2 }, arguments = { AT } }, function() end)

Stone:on("hit", function(stone, other)
	if other and stone.launcher then
		Tally:of(stone.launcher).hits += 1
	end
	stone:remove()
end)

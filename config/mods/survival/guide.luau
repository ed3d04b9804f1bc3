--!strict
-- A line at the top of a newcomer's screen that says what to do next. It hears only events that any mod could listen to.

local Guide = game.component("guide", { owner = { hint = game.field({ default = "", label = "Next" }) } })
local Learned = game.component("learned", { server = { deeds = game.field({ type = "map" }) } })

game.show("guide", game.ui.panel({ at = "top", game.ui.text({ "Next: ", game.ui.bind("guide.hint") }) }))

local LESSONS = {
	{ deed = "gather log", hint = "Click or tap a tree to gather logs." },
	{ deed = "gather stone", hint = "Gather a stone from a rock." },
	{ deed = "craft spear", hint = "Open Craft, and make a spear from 2 logs and a stone." },
	{ deed = "gather berries", hint = "Gather berries from a bush." },
	{ deed = "eat berries", hint = "Pick the berries in your bag, and eat one." },
	{ deed = "craft campfire", hint = "The dark bites. Craft a campfire from 3 logs at dusk." },
}

local function advise(player: Entity)
	local deeds = Learned:add(player).deeds
	for _, lesson in LESSONS do
		if not deeds[lesson.deed] then
			Guide:add(player, { hint = lesson.hint })
			return
		end
	end
	if Guide:of(player) then
		Guide:remove(player)
		player:tell("Keep logs for your fire, and stay in its light at night. A vault's puzzle earns a lantern.")
		player:tell(
			"Keep away from hound dens until you have followers: hounds hunt in packs. Pigmen can be recruited."
		)
	end
end

for _, verb in { "gather", "craft", "eat" } do
	Guide:on(`survival.{verb}`, function(player, prefab: string)
		local learned = Learned:of(player)
		local deeds = table.clone(learned.deeds)
		deeds[`{verb} {prefab}`] = true
		learned.deeds = deeds
		advise(player)
	end)
end

game.on("join", advise)

game.on("phase", function(phase: string)
	if phase == "dusk" then
		game.announce("Dusk is falling. Have a campfire burning by night, and logs to feed it.")
	end
end)

return nil

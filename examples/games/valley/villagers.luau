--!strict
-- Dialogue. Each line is one question, and each choice names the handler that says the next.
local goods = require("./goods")
local quests = require("./quests")
local shop = require("./shop")
local story = require("./story")
require("./strolling")

local ui = game.ui
local Villager = game.component("villager", { public = { name = "" } })

Villager:show("name", ui.label({ ui.bind("villager.name") }))

local function say(villager: Entity, player: Entity, text: string, choices: { any })
	local title = Villager:of(villager).name
	player:ask(text, choices, { title = title, picture = villager.prefab, near = villager, width = 440 })
	villager:sound("hello")
end

local function greet(villager: Entity, player: Entity)
	local person, quest = story.people[villager.prefab], story.quests[villager.prefab]
	local status = quests.status(player, villager.prefab)
	local choices: { any } = {}
	if villager.prefab == shop.KEEPER then
		table.insert(choices, { "Show me your wares", "open_shop", villager } :: { any })
	end
	if status == "open" then
		table.insert(choices, { "Can I help?", "hear_quest", villager } :: { any })
	elseif status == "taken" and goods.count(player, quest.wants) >= quest.count then
		table.insert(
			choices,
			{ `Here are {goods.describe(quest.wants, quest.count)}`, "finish_quest", villager } :: { any }
		)
	end
	for _, topic in person.topics do
		table.insert(choices, { topic.question, "answer", villager, topic.answer } :: { any })
	end
	table.insert(choices, "Goodbye")
	say(villager, player, person.greeting, choices)
end

Villager:action("talk", { label = "Talk" }, function(villager: Entity, player: Entity)
	villager:stop()
	villager:face(player.x, player.z)
	greet(villager, player)
end)

ui.on("greet", function(player: Entity, villager: Entity)
	greet(villager, player)
end)

ui.on("answer", function(player: Entity, villager: Entity, answer: string)
	say(villager, player, answer, { { "One more thing", "greet", villager }, "Thanks" })
end)

ui.on("hear_quest", function(player: Entity, villager: Entity)
	say(
		villager,
		player,
		story.quests[villager.prefab].request,
		{ { "I'll do it", "take_quest", villager }, "Not now" }
	)
end)

-- A player has one question at a time, and a choice closes it. So neither of these can be done twice.
ui.on("take_quest", function(player: Entity, villager: Entity)
	quests.take(player, villager.prefab)
end)

ui.on("finish_quest", function(player: Entity, villager: Entity): string?
	if not quests.finish(player, villager.prefab) then
		return "you no longer have them"
	end
	say(villager, player, story.quests[villager.prefab].thanks, { "You're welcome" })
	return nil
end)

return nil

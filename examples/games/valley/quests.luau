--!strict
-- How far each player is with each villager's quest, and the panel and the marks that show it.
local goods = require("./goods")
local story = require("./story")

local ui = game.ui
local Journal = game.component("journal", { server = { quests = game.field({ type = "map" }) } })

export type Status = "locked" | "open" | "taken" | "done"

local quests = {}

function quests.status(player: Entity, giver: string): Status
	local quest, noted = story.quests[giver], Journal:add(player).quests
	local is_open = quest and (not quest.after or noted[quest.after] == "done")
	return noted[giver] or (if is_open then "open" else "locked")
end

local function entry(giver: string): Node
	local quest = story.quests[giver]
	local missing = { { holds = quest.wants, at_most = quest.count - 1 } }
	local enough = { { holds = quest.wants, at_least = quest.count } }
	-- The binding and the needs follow the bag, so this is not shown again for each turnip.
	return ui.column({
		key = giver,
		tip = quest.title,
		ui.row({
			ui.picture({ quest.wants, size = 24 }),
			ui.text({
				ui.held(quest.wants),
				` of {goods.describe(quest.wants, quest.count)}`,
				style = "strong",
				grow = true,
			}),
		}),
		ui.text({ quest.hint, style = "small", needs = missing }),
		ui.text({ `Take them to {story.people[giver].name}`, style = "small", colour = "#ffd24e", needs = enough }),
	})
end

local function show(player: Entity)
	local entries = {}
	for giver in story.quests do
		local status = quests.status(player, giver)
		if status == "taken" then
			table.insert(entries, entry(giver))
		elseif status == "open" then
			local person = story.people[giver]
			table.insert(entries, ui.text({ `Talk to {person.name}, {person.found}`, key = giver }))
		end
		local villager = player.zone:find({ prefab = giver })[1]
		if villager and status == "open" then
			player:show(
				`quest_{giver}`,
				ui.label({ over = villager, ui.picture({ "quest_mark", text = "Has a quest", size = 28 }) })
			)
		else
			player:hide(`quest_{giver}`)
		end
	end
	player:show("quests", ui.panel({ at = "top-left", entries }))
end

local function advance(player: Entity, giver: string, status: Status, gifts: { [string]: number })
	local journal = Journal:add(player)
	local noted = table.clone(journal.quests)
	noted[giver] = status
	journal.quests = noted
	for kind, count in gifts do
		goods.give(player, kind, count)
		player:tell(`{story.people[giver].name} gives you {goods.describe(kind, count)}.`)
	end
	show(player)
end

function quests.take(player: Entity, giver: string)
	advance(player, giver, "taken", story.quests[giver].gift or {})
end

--- Says whether the player had what it takes.
function quests.finish(player: Entity, giver: string): boolean
	local quest = story.quests[giver]
	if not goods.take(player, quest.wants, quest.count) then
		return false
	end
	advance(player, giver, "done", quest.reward)
	player:effect("cheer")
	player:record("quest", quest.title)
	return true
end

game.on("join", show)
game.on("enter_zone", function(entity: Entity)
	if entity.is_player then
		show(entity)
	end
end)

return quests

--!strict
-- Who has earned the most at the shop. A store ranks everyone, here or away.
local ui = game.ui
local Farmer = game.component("farmer", { owner = { earned = 0 } })
local Earnings = game.store("earnings")

local PLACES = 10

local function show()
	local rows = {}
	for place, entry in Earnings:top(PLACES) do
		table.insert(rows, ui.row({ key = `rank:{entry.key}`, `{place}`, entry.key, `{entry.value}` }))
	end
	game.show(
		"leaderboard",
		ui.window({
			title = "Best farmers",
			button = "Ranks",
			hotkey = "L",
			if #rows > 0
				then ui.table({ headings = { "Place", "Farmer", "Earned" }, rows })
				else "Nobody has sold a crop yet.",
			ui.text({ "You have earned ", ui.bind("farmer.earned"), " coins at the shop.", style = "small" }),
		})
	)
end

-- The character has the true number. So a newcomer who takes a forgotten player's name does not take their rank.
local function rank(player: Entity)
	local earned = Farmer:of(player).earned
	Earnings:set(player.name :: string, if earned > 0 then earned else nil)
	show()
end

game.on("join", rank)

local leaderboard = {}

function leaderboard.credit(player: Entity, coins: number)
	Farmer:of(player).earned += coins
	rank(player)
end

return leaderboard

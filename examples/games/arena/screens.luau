--!strict
-- All that is on the screen. Nearly all of it is bound to fields, so play changes it with no call.

local state = require("./state")
local ui = game.ui
local COLOURS, GOLD = state.COLOURS, "#ffd25e"

ui.configure({
	title = "Arena",
	welcome = "Two teams of wizards, three bridges and two flags. Computer players fill the empty places.",
	colours = { panel = "#231c38e6", text = "#fbf4e2", accent = GOLD },
	hide = { "vitals", "fields", "day", "bag", "actions", "help", "hint" },
})

local function while_in(place: string): { Need }
	return { { field = "member.place", is = place } }
end

game.show(
	"lobby",
	ui.panel({
		width = 250,
		needs = while_in("lobby"),
		ui.text({ "Capture the flag", style = "heading", colour = GOLD }),
		ui.text({ `First to {game.settings.captures_to_win} flags wins.`, style = "small" }),
		ui.row({
			ui.button({ "Play", style = "primary", grow = true, hotkey = "P", on_press = "play" }),
			ui.button({ "Watch", on_press = "watch" }),
		}),
	})
)

game.show(
	"queue",
	ui.panel({
		width = 250,
		needs = while_in("queue"),
		ui.text({ "Starting in ", ui.countdown(ui.bind("member.starts_at")), style = "heading", colour = GOLD }),
		ui.text({
			ui.bind("member.waiting"),
			` of {2 * game.settings.team_size} here. Computers fill the rest.`,
			style = "small",
		}),
		ui.button({ "Cancel", style = "danger", on_press = "leave" }),
	})
)

game.show(
	"leaderboard",
	ui.panel({
		at = "top-right",
		title = "Leaderboard",
		width = 190,
		needs = { { field = "member.place", is_not = "match" }, { field = "member.place", is_not = "watching" } },
		ui.table({ rows = ui.bind("board.best", game.world), sort = "value" }),
		ui.text({
			"You: no. ",
			ui.bind("member.rank"),
			" with ",
			ui.bind("member.points"),
			colour = GOLD,
			needs = { { field = "member.rank" } },
		}),
		ui.text({ "Finish a match to be on it.", style = "small", needs = { { field = "member.rank", is = 0 } } }),
	})
)

game.show(
	"health",
	ui.panel({
		width = 170,
		needs = while_in("match"),
		ui.row({
			ui.picture({ "heart", text = "Health", size = 28 }),
			ui.meter({
				value = ui.bind("health.current"),
				max = ui.bind("health.max"),
				colour = "#7be08c",
				grow = true,
			}),
		}),
		ui.text({ "Run home with the flag!", colour = GOLD, needs = { { field = "fighter.flag" } } }),
		ui.text({
			"Back in ",
			ui.countdown(ui.bind("fighter.back_at")),
			colour = GOLD,
			needs = { { field = "fighter.back_at" } },
		}),
	})
)

game.show(
	"quit",
	ui.window({
		title = "Leave the match?",
		button = "Leave",
		needs = while_in("match"),
		"A computer player takes your place, and your points are lost.",
		ui.button({ "Leave the match", style = "danger", on_press = "leave" }),
	})
)

game.show(
	"watching",
	ui.panel({
		title = "Watching",
		needs = while_in("watching"),
		ui.row({ ui.button({ "Next", hotkey = "N", on_press = "next" }), ui.button({ "Lobby", on_press = "leave" }) }),
	})
)

state.Computer:show("name", ui.label({ ui.text({ ui.bind("fighter.name") }) }))

local screens = {}

function screens.show_score(zone: Zone, red_flag: Entity, blue_flag: Entity)
	local function field(name: string): any
		return ui.bind(`match.{name}`, zone)
	end
	local function side(team: string): Node
		return ui.text({ field(team), style = "heading", colour = COLOURS[team] })
	end
	zone:show(
		"score",
		ui.panel({
			at = "top",
			ui.row({
				align = "centre",
				ui.picture({ "red_flag", text = "Red", size = 26 }),
				side("red"),
				ui.text({ ui.countdown(field("ends_at")), key = "clock" }),
				side("blue"),
				ui.picture({ "blue_flag", text = "Blue", size = 26 }),
			}),
		})
	)
	zone:show(
		"news",
		ui.panel({
			at = "top",
			needs = { { field = "match.news", of = zone } },
			ui.text({ field("news"), style = "strong", colour = field("news_colour") }),
		})
	)
	zone:show(
		"map",
		ui.panel({
			at = "top-right",
			ui.minimap({
				range = 36,
				size = 110,
				ui.mark({ over = red_flag, colour = COLOURS.red }),
				ui.mark({ over = blue_flag, colour = COLOURS.blue }),
			}),
		})
	)
end

function screens.show_result(zone: Zone, winner: string?, fighters: { Entity })
	local Fighter, score = state.Fighter, state.Match:of(zone)
	table.sort(fighters, function(one, other)
		return Fighter:of(one).points > Fighter:of(other).points
	end)
	local rows = {}
	for place, each in fighters do
		local fighter = Fighter:of(each)
		local name = ui.text({ fighter.name, colour = COLOURS[assert(each.team)] })
		rows[place] = ui.row({ name, `{fighter.captures}`, `{fighter.knockouts}`, `{fighter.points}` })
	end
	local outcome = if winner then `{state.NAMES[winner]} wins` else "A draw"
	zone:hide("score")
	zone:hide("news")
	zone:show(
		"result",
		ui.window({
			title = `{outcome}, {math.max(score.red, score.blue)} to {math.min(score.red, score.blue)}`,
			closable = false,
			width = 380,
			ui.row({
				ui.button({ "Play again", style = "primary", grow = true, on_press = "play" }),
				ui.button({ "Lobby", on_press = "leave" }),
			}),
			ui.table({ headings = { "Wizard", "Flags", "Knockouts", "Points" }, rows }),
		})
	)
end

return screens

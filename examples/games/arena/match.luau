--!strict
-- A match from its start to its result, in a zone of its own.

local fighters = require("./fighters")
local flags = require("./flags")
local leaderboard = require("./leaderboard")
local report = require("./news")
local screens = require("./screens")
local state = require("./state")
local Fighter, Match = state.Fighter, state.Match

local WIN_POINTS = 10
local RESULT_SECONDS = 20

local match = {}

function match.start(players: { Entity })
	local zone, settings = game.create_zone("river"), game.settings
	Match:add(zone, { ends_at = game.time() + settings.match_seconds })
	zone:after(settings.match_seconds, "whistle")
	flags.raise(zone)
	for place = 1, 2 * settings.team_size do
		local team = if place % 2 == 1 then "red" else "blue"
		if players[place] then
			fighters.add_player(players[place], zone, team)
		else
			fighters.add_computer(zone, team)
		end
	end
	screens.show_score(zone, flags.of(zone, "red"), flags.of(zone, "blue"))
	report(zone, "Bring their flag to yours!")
end

function match.is_on(zone: Zone): boolean
	return Match:of(zone) ~= nil and not Match:of(zone).is_over
end

local function finish(zone: Zone)
	local score = Match:of(zone)
	local winner = if score.red > score.blue then "red" elseif score.blue > score.red then "blue" else nil
	score.is_over = true
	zone:cancel("whistle")
	zone:after(RESULT_SECONDS, "close")
	zone:record("match", `red {score.red}, blue {score.blue}`)
	local all = zone:find({ component = "fighter" })
	for _, each in all do
		local fighter = Fighter:of(each)
		fighter.points += if each.team == winner then WIN_POINTS else 0
		if each.is_player and fighter.points > 0 then
			leaderboard.credit(each, fighter.points)
		end
	end
	screens.show_result(zone, winner, all)
end

Match:on("arena.captured", function(zone: Zone, team: string)
	local score = Match:of(zone)
	score[team] += 1
	if score[team] >= game.settings.captures_to_win then
		finish(zone)
	end
end)

Match:timer("whistle", finish)

Match:timer("close", function(zone: Zone)
	zone:remove()
end)

return match

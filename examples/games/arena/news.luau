--!strict
-- The line under the score, which says what has just happened.

local state = require("./state")
local Match = state.Match

local SECONDS = 4

Match:timer("forget_news", function(zone: Zone)
	Match:of(zone).news = ""
end)

return function(zone: Zone, text: string, team: string?)
	local match = Match:of(zone)
	match.news, match.news_colour = text, if team then state.COLOURS[team] else "#ffffff"
	zone:cancel("forget_news")
	zone:after(SECONDS, "forget_news")
end

--!strict
-- Taking, dropping, returning and capturing flags. A capture raises `arena.captured` on the zone.

local report = require("./news")
local set_pace = require("./pace")
local state = require("./state")
local Fighter, Match = state.Fighter, state.Match

local Flag = game.component("flag", { server = { stand = game.field({ type = "entity" }), is_home = true } })
local Stand = game.component("stand", { server = { team = "" } })

local LIES_SECONDS = 12
local CAPTURE_POINTS, RETURN_POINTS = 5, 2

local flags = {}

function flags.of(zone: Zone, team: string): Entity
	return Match:of(zone).flags[team]
end

function flags.is_home(flag: Entity): boolean
	return Flag:of(flag).is_home
end

function flags.stand(flag: Entity): Entity
	return Flag:of(flag).stand
end

--- Puts a flag on each of the stands that the map has.
function flags.raise(zone: Zone)
	local by_team = {}
	for _, stand in zone:find({ prefab = "stand" }) do
		local team, flag = Stand:of(stand).team, zone:spawn("flag", stand.x, stand.z)
		Flag:of(flag).stand = stand
		flag:set_team(team)
		flag:set_look({ like = `{team}_flag` })
		flag:show_through_walls()
		stand:set_look({ tint = state.COLOURS[team] })
		stand:show_through_walls()
		by_team[team] = flag
	end
	Match:of(zone).flags = by_team
end

local function let_go(carrier: Entity): Entity
	local flag = Fighter:of(carrier).flag
	Fighter:of(carrier).flag = nil
	set_pace(carrier)
	flag:detach()
	return flag
end

local function put_home(flag: Entity)
	local stand = flags.stand(flag)
	Flag:of(flag).is_home = true
	flag:cancel("go_home")
	flag:teleport(stand.x, stand.z)
end

local function can_play(other: Entity): boolean
	return other.exists and other.is_alive and Fighter:of(other) ~= nil and not Match:of(other.zone).is_over
end

--- A team scores only while its own flag is at home.
local function try_capture(stand: Entity, other: Entity)
	local team = Stand:of(stand).team
	if not (can_play(other) and other.team == team and Fighter:of(other).flag) then
		return
	end
	if not flags.is_home(flags.of(stand.zone, team)) then
		other:float("Get your own flag back first")
		return
	end
	local fighter = Fighter:of(other)
	fighter.captures += 1
	fighter.points += CAPTURE_POINTS
	put_home(let_go(other))
	stand:effect("confetti")
	stand:sound("captured")
	report(stand.zone, `{fighter.name} scores for {state.NAMES[team]}!`, team)
	stand.zone:emit("arena.captured", team)
end

local function give_back(flag: Entity)
	local stand = flags.stand(flag)
	put_home(flag)
	flag:sound("returned")
	report(flag.zone, `The {flag.team} flag is back`, flag.team)
	for _, other in stand:inside() do
		try_capture(stand, other)
	end
end

local function touch(flag: Entity, other: Entity)
	if flag.attached_to or not can_play(other) then
		return
	end
	local fighter = Fighter:of(other)
	if not other:is_ally(flag) then
		Flag:of(flag).is_home, fighter.flag = false, flag
		flag:cancel("go_home")
		flag:attach(other, 0.3, -0.4)
		flag:sound("taken")
		set_pace(other)
		report(flag.zone, `{fighter.name} has the {flag.team} flag!`, other.team)
	elseif not flags.is_home(flag) then
		fighter.points += RETURN_POINTS
		give_back(flag)
	end
end

--- Has a fighter drop the flag that it carries, if any.
function flags.drop(fighter: Entity)
	if Fighter:of(fighter).flag then
		local flag = let_go(fighter)
		flag:after(LIES_SECONDS, "go_home")
		flag:after(0.3, "settle")
		report(flag.zone, `The {flag.team} flag is down`, flag.team)
	end
end

-- Those who were beside the carrier are in the flag's area already, so they raise no `enter`.
Flag:timer("settle", function(flag: Entity)
	for _, other in flag:inside() do
		touch(flag, other)
	end
end)

Flag:on("enter", touch)
Flag:timer("go_home", give_back)
Stand:on("enter", try_capture)

return flags

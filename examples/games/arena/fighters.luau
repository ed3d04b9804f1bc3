--!strict
-- The places in a match: who has each, and being knocked out and coming back.

local flags = require("./flags")
local spectators = require("./spectators")
local state = require("./state")
local Fighter, Computer = state.Fighter, state.Computer

local NAMES = ("Ash Birch Clove Dill Elder Fern Gorse Hazel Ivy Juniper Kelp Larch Moss Nettle Oak Poppy"):split(" ")

local fighters = {}

--- One of the map's objects of the class `red_camp` or `blue_camp`.
local function camp(zone: Zone, team: string): (number, number)
	local places = zone:objects(`{team}_camp`)
	local place = places[math.random(#places)]
	return place.x + math.random() * 2 - 1, place.z + math.random() * 2 - 1
end

local function enrol(fighter: Entity, team: string, fields: { [string]: any })
	Fighter:add(fighter, fields)
	fighter:set_team(team)
	fighter:set_look({ like = team })
end

local function lose_powers(fighter: Entity)
	flags.drop(fighter)
	fighter:cancel("boots")
	fighter:cancel("star")
	fighter:set_speed(nil)
	fighter:set_look({ scale = false })
end

--- Those of a team that the server plays, standing or knocked out.
function fighters.computers(zone: Zone, team: string): { Entity }
	return zone:find({ component = "computer", team = team })
end

function fighters.add_computer(zone: Zone, team: string): Entity
	local free, guards = table.clone(NAMES), 0
	for _, other in zone:find({ component = "computer" }) do
		table.remove(free, table.find(free, Fighter:of(other).name :: string))
		guards += if other.team == team and Computer:of(other).guards then 1 else 0
	end
	local computer = zone:spawn("computer", camp(zone, team))
	enrol(computer, team, { name = free[math.random(#free)] })
	-- One in each four stays at home.
	Computer:of(computer).guards = guards < (game.settings.team_size + 1) // 4
	return computer
end

--- Brings a player to a team's camp, in place of a computer player if there is one.
function fighters.add_player(player: Entity, zone: Zone, team: string)
	local x, z = camp(zone, team)
	player:teleport(x, z, zone)
	enrol(player, team, { name = player.name })
	state.Member:of(player).place = "match"
	local computers = fighters.computers(zone, team)
	local spare = computers[#computers]
	if spare then
		flags.drop(spare)
		spectators.pass_on(spare, player)
		spare:remove()
	end
end

--- Gives a player's place to a computer player. The player keeps its score, in case it comes back.
function fighters.relieve(player: Entity)
	-- One who is knocked out has none left, and no speed to set.
	if player.is_alive then
		lose_powers(player)
	end
	spectators.pass_on(player, fighters.add_computer(player.zone, assert(player.team)))
end

--- A creature is removed when it dies, so a computer player goes on as its hat, and then as a new creature.
local function pass_to(prefab: string, from: Entity, x: number, z: number): Entity
	local to = from.zone:spawn(prefab, x, z)
	enrol(to, assert(from.team), Fighter:stored(from))
	Computer:of(to).guards = Computer:of(from).guards
	spectators.pass_on(from, to)
	return to
end

Fighter:on("death", function(victim: Entity, killer: Entity?)
	local victor = Fighter:of(killer)
	if killer and victor then
		victor.knockouts += 1
		victor.points += 1
		killer:float("+1", "#ffd25e")
	end
	lose_powers(victim)
	victim.zone:effect("knockout", victim.x, victim.z)
	local fallen = victim
	if not victim.is_player then
		fallen = pass_to("hat", victim, victim.x, victim.z)
		fallen:set_look({ state = "dead" })
	end
	Fighter:of(fallen).back_at = game.time() + game.settings.respawn_seconds
	fallen:after(game.settings.respawn_seconds, "get_up")
end)

Fighter:timer("get_up", function(fallen: Entity)
	if fallen.is_player then
		fallen:revive()
	else
		pass_to("computer", fallen, camp(fallen.zone, assert(fallen.team)))
		fallen:remove()
	end
end)

Fighter:on("respawn", function(player: Entity)
	Fighter:of(player).back_at = 0
	player:teleport(camp(player.zone, assert(player.team)))
end)

Fighter:on("damage", function(fighter: Entity)
	return not state.Match:of(fighter.zone).is_over
end)

return fighters

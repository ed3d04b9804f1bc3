--!strict
-- The spark, the comet and the dash. Their cooldowns and launches are data, so clients show them at once.

local state = require("./state")
local Spark, Comet, Dummy = game.component("spark"), game.component("comet"), game.component("dummy")

local SPARK = { cooldown = 0.3, damage = 17 }
local COMET = { cooldown = 4, damage = 45, radius = 3.5, nearest = 6, farthest = 18 }
local DASH = { cooldown = 2.5, speed = 27, seconds = 0.2 }
local AIM: { Argument } = { { name = "at", type = "point" } }

type Point = { x: number, z: number }

local function set_off(caster: Entity, shot: Entity)
	local colour = state.COLOURS[caster.team or ""]
	if colour then
		shot:set_look({ tint = colour })
	end
	caster:sound(shot.prefab)
end

--- A comet bursts where it was aimed, unless it meets something first.
local function set_off_comet(caster: Entity, at: Point, comet: Entity)
	local distance = math.sqrt((at.x - caster.x) ^ 2 + (at.z - caster.z) ^ 2)
	comet:after(math.clamp(distance, COMET.nearest, COMET.farthest) / comet.speed, "burst")
	set_off(caster, comet)
end

local function strike(shot: Entity, victim: Entity, damage: number)
	local launcher, before = shot.launcher, victim.health
	local caster = if launcher and launcher.exists then launcher else nil
	-- The star's timer is all that there is of its power.
	local amount = if caster and caster:time_left("star") then 2 * damage else damage
	victim:hurt(amount, caster or shot)
	if victim.exists and victim.health ~= before then
		victim:play("hurt")
	end
end

local function burst(comet: Entity)
	comet.zone:effect("burst", comet.x, comet.z)
	for _, other in game.find({ near = comet, radius = COMET.radius }) do
		if other.exists and other.is_alive and not other:is_ally(comet) and comet:can_see(other) then
			if other.speed > 0 then
				other:knock_back(comet.x, comet.z, 18, 0.2)
			end
			strike(comet, other, COMET.damage)
		end
	end
	comet:remove()
end

game.action(
	"spark",
	{ key = "Mouse1", repeats = true, cooldown = SPARK.cooldown, launch = "spark", arguments = AIM },
	function(player, _: Point, spark: Entity)
		set_off(player, spark)
	end
)

game.action(
	"comet",
	{ key = { "Mouse2", "E" }, cooldown = COMET.cooldown, launch = "comet", arguments = AIM },
	set_off_comet
)

game.action("dash", {
	key = "Space",
	cooldown = DASH.cooldown,
	dash = { speed = DASH.speed, seconds = DASH.seconds },
	arguments = AIM,
}, function(player)
	player:effect("dust")
end)

Spark:on("hit", function(spark: Entity, other: Entity?)
	if other and other:is_ally(spark) then
		return false
	end
	if other then
		other:effect("sting")
		strike(spark, other, SPARK.damage)
	end
	spark:remove()
	return true
end)

Comet:on("hit", function(comet: Entity, other: Entity?)
	if other and other:is_ally(comet) then
		return false
	end
	burst(comet)
	return true
end)

Comet:timer("burst", burst)

Dummy:on("damage", function(dummy: Entity, amount: number)
	dummy:float(amount, "#ffe9a3")
	dummy:play("hurt")
	return 0
end)

-- The same three for computer players, who have no client to do an action.
local weapons = {}

function weapons.spark(caster: Entity, at: Point)
	set_off(caster, caster:launch("spark", at.x, at.z))
end

function weapons.comet(caster: Entity, at: Point)
	caster:set_cooldown("comet", COMET.cooldown)
	set_off_comet(caster, at, caster:launch("comet", at.x, at.z))
end

function weapons.dash(caster: Entity, at: Point)
	caster:set_cooldown("dash", DASH.cooldown)
	caster:dash(at.x, at.z, DASH.speed, DASH.seconds)
	caster:effect("dust")
end

return weapons

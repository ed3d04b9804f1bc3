--!strict
-- The computer players' minds. They go by what a person in their place would know: the flags, and what they can see.

local flags = require("./flags")
local state = require("./state")
local weapons = require("./weapons")
local Computer, Fighter = state.Computer, state.Fighter

--- As long as a spark's cooldown, so that one for each thought is fair.
local THOUGHT_SECONDS = 0.3
local SIGHT = 14
local SPARK_SPEED = 33
local SKILL: number = game.settings.skill

type Point = { x: number, z: number }

local function place_of(entity: Entity): Point
	return { x = entity.x, z = entity.z }
end

local function scatter(at: Point, by: number): Point
	return { x = at.x + (math.random() * 2 - 1) * by, z = at.z + (math.random() * 2 - 1) * by }
end

--- The nearest enemy in sight, but a flag's carrier before any other.
local function find_foe(me: Entity, enemies: string): Entity?
	local foe = nil
	for _, other in game.find({ near = me, radius = SIGHT, component = "fighter", team = enemies }) do
		if other.is_alive and (not foe or Fighter:of(other).flag) and me:can_see(other) then
			foe = other
		end
	end
	return foe
end

local function attack(me: Entity, foe: Entity)
	local distance, at = me:distance(foe), place_of(foe)
	if foe.is_walking then
		local x, z = foe:facing()
		local lead = foe.speed * distance / SPARK_SPEED * (SKILL + math.random() * (1 - SKILL))
		at = { x = at.x + x * lead, z = at.z + z * lead }
	end
	at = scatter(at, distance * 0.3 * (1.1 - SKILL))
	if distance > 6 and me:cooldown("comet") == 0 and math.random() < 0.2 * SKILL then
		weapons.comet(me, at)
	elseif math.random() < 0.4 + 0.6 * SKILL then
		weapons.spark(me, at)
	end
end

--- A pickup that is worth a few steps out of the way.
local function find_pickup(me: Entity): Entity?
	local is_hurt = assert(me.health) < 55
	for _, pickup in game.find({ near = me, radius = if is_hurt then 14 else 8, component = "pickup" }) do
		if not pickup:time_left("come_back") and (pickup.prefab == "heart") == is_hurt then
			return pickup
		end
	end
	return nil
end

--- Attackers spread over the map's objects of the class `lane`, and head for the flag once they are across.
local function find_lane(me: Entity, theirs: Entity): Point?
	local mind = Computer:of(me)
	if mind.lane < 0 then
		return nil
	end
	local lanes = me.zone:objects("lane")
	if not lanes[mind.lane] then
		mind.lane = math.random(#lanes)
	end
	local lane = lanes[mind.lane]
	if math.abs(theirs.x - me.x) < math.abs(theirs.x - lane.x) + 3 then
		mind.lane = -1
	end
	return { x = lane.x, z = lane.z }
end

--- Where to go, if anywhere new, and whether that matters more than a fight.
local function choose_goal(me: Entity, ours: Entity, theirs: Entity): (Point?, boolean)
	local guards = Computer:of(me).guards
	if theirs.attached_to == me then
		return place_of(flags.stand(ours)), true
	elseif not theirs.attached_to and me:distance(theirs) < 10 then
		return place_of(theirs), true
	elseif not flags.is_home(ours) and (guards or theirs.attached_to or me:distance(ours) < me:distance(theirs)) then
		return place_of(ours), not ours.attached_to or me:distance(ours) > 7
	end
	local pickup = find_pickup(me)
	if pickup then
		return place_of(pickup), true
	elseif guards then
		return if me.is_walking then nil else scatter(place_of(ours), 4.5), false
	end
	return flags.is_home(theirs) and find_lane(me, theirs) or place_of(theirs), false
end

--- A place to one side of the line of fire, and somewhat nearer if the foe is far.
local function sidestep(me: Entity, foe: Entity): Point
	local distance = math.max(me:distance(foe), 0.1)
	local x, z = (foe.x - me.x) / distance, (foe.z - me.z) / distance
	local aside, ahead = if math.random() < 0.5 then 4 else -4, math.clamp(distance - 8, -2, 3)
	return { x = me.x + x * ahead - z * aside, z = me.z + z * ahead + x * aside }
end

--- Finding a way is the dear part, so a walker keeps to its goal until that has moved.
local function head_for(me: Entity, goal: Point)
	local mind = Computer:of(me)
	local has_moved = math.abs(goal.x - mind.x) + math.abs(goal.z - mind.z) > 1.5
	if (has_moved or not me.is_walking) and not me.zone:is_solid(goal.x, goal.z) then
		mind.x, mind.z = goal.x, goal.z
		me:go_to(goal.x, goal.z)
	end
end

Computer:timer("think", function(me: Entity)
	if state.Match:of(me.zone).is_over then
		me:stop()
		return
	end
	me:after(if me.is_asleep then 2 else THOUGHT_SECONDS, "think")
	local team, mind = assert(me.team), Computer:of(me)
	local foe = find_foe(me, state.OTHER[team])
	-- It takes a thought to react to someone new.
	if foe and mind.foe then
		attack(me, foe)
	end
	mind.foe = foe

	local goal, is_urgent = choose_goal(me, flags.of(me.zone, team), flags.of(me.zone, state.OTHER[team]))
	if foe and not is_urgent and me:distance(foe) < 11 then
		goal = if me.is_walking and math.random() < 0.5 then nil else sidestep(me, foe)
	elseif is_urgent and me.is_walking and me:cooldown("dash") == 0 and math.random() < 0.3 * SKILL then
		local x, z = me:facing()
		weapons.dash(me, { x = me.x + x, z = me.z + z })
	end
	if goal then
		head_for(me, goal)
	end
end)

Computer:on("spawn", function(computer: Entity)
	if computer.is_alive then
		-- At random, so that they do not all think in one tick.
		computer:after(THOUGHT_SECONDS * (1 + math.random()), "think")
	end
end)

return nil

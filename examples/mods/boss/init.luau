--!strict
-- At two thirds of its health the boss hides behind a guard of hounds. At one third it rages, and stamps.

local Boss = game.component("boss", { public = { phase = game.field({ default = 1, label = "Phase" }) } })
local Guard = game.component("guard", { server = { boss = game.field({ type = "entity" }) } })

local function is_guarded(boss: Entity): boolean
	for _, guard in Guard:all() do
		if Guard:of(guard).boss == boss then
			return true
		end
	end
	return false
end

local function call_the_guard(boss: Entity)
	boss:say("To me, my hounds!")
	for _, side in { -2, 2 } do
		Guard:add(game.spawn("hound", boss.x + side, boss.z), { boss = boss })
	end
end

local function rage(boss: Entity)
	boss:say("Enough!")
	boss:set_speed(7)
	boss:after(3, "stamp")
end

local PHASES = { [2] = call_the_guard, [3] = rage }

Boss:on("damage", function(boss: Entity, amount: number): string?
	if is_guarded(boss) then
		return "its hounds shield it" -- text cancels the damage
	end
	local state, share_left = Boss:of(boss), ((boss.health or 0) - amount) / (boss.max_health or 1)
	if share_left > 0 and share_left <= 1 - state.phase / 3 then
		state.phase += 1
		PHASES[state.phase](boss)
	end
	return nil
end)

Boss:timer("stamp", function(boss)
	boss:after(3, "stamp")
	for _, player in game.find({ near = boss, radius = 5, tag = "player" }) do
		player:hurt(20, boss)
	end
end)

Boss:on("death", function(_, killer: Entity?)
	game.announce(`The warden has fallen to {killer and killer.name or "fate"}.`)
end)

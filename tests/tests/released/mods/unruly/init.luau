local Tally = game.component("tally", { public = { count = 0 } })

local FAULTS = {
	none = function() end,
	error = function()
		error("oops")
	end,
	loop = function()
		while true do
		end
	end,
	memory = function()
		local text = "x"
		while true do
			text ..= text
		end
	end,
	recursion = function()
		local function deeper()
			return 1 + deeper()
		end
		deeper()
	end,
	state = function()
		game.hidden = true
	end,
	-- Few steps, so only the clock stops it.
	clock = function()
		local text = string.rep("x", 1e6)
		local one, other = text .. "a", text .. "b"
		while one < other do
		end
	end,
}

local function meddle()
	Tally:add(game.world).count += math.random(9)
	local post = game.spawn("post", math.random(9), 0)
	post:after(1, "tidy")
	for _, player in game.players() do
		player:hurt(1)
	end
end

game.timer("tidy", function(post)
	post:remove()
end)

for name, fault in FAULTS do
	local function run()
		meddle()
		fault()
	end
	game.action(`fail_{name}`, run)
	game.timer(`fail_{name}`, run)
	game.on(`unruly.{name}`, run)
end

game.command("fail", "Fails in that way in a listener, and later in timers.", function(name, times)
	for _ = 1, tonumber(times) or 1 do
		game.world:after(0.1, `fail_{name}`)
	end
	game.emit(`unruly.{name}`)
end)

game.on("death", function(entity)
	if entity.prefab == "pirate" then
		meddle()
		FAULTS.error()
	end
end)

game.persist_source("writer", function(entity)
	return entity.prefab == "pirate" and meddle()
end)

game.vanish_hook("sink", function()
	meddle()
	FAULTS.error()
end)

--!nocheck
-- Does a little of everything at random, and now and then fails in one of the ways that a mod can.

local Notes = game.component("notes", { public = { count = 0, seen = game.field({ type = "map" }) } })

local SINS = {
	function()
		error({})
	end,
	function()
		while true do
		end
	end,
	function()
		local text = "x"
		while true do
			text ..= text
		end
	end,
	function()
		game.hidden = true
	end,
}

local function meddle(entity)
	local other = game.spawn(({ "post", "pigman", "vault_torch", "rock" })[math.random(4)], math.random(-9, 9), 0)
	local notes = Notes:add(if entity.exists then entity else game.world)
	local seen = table.clone(notes.seen)
	seen[`{other.prefab} {SINS}`] = math.sin(notes.count) ^ 2
	notes.count, notes.seen = notes.count + 1, seen
	other:after(math.random(), "act")
	other:add_tag(`tag{math.random(30)}`)
	local choice, player = math.random(6), game.players()[1]
	if choice == 1 and other.prefab == "post" and player and #player:held() < 20 then
		player:hold(other)
	elseif choice == 2 and other.health then
		other:hurt(300, player)
	elseif choice == 3 and other.mode then
		other:toggle()
	elseif choice == 4 then
		game.corpses.add_source(`key{math.random(2)}`, { "pigman" }, 1)
	end
	for _, crowd in game.find({ x = 0, z = 0, radius = 20 }) do
		if not crowd.is_player and crowd.exists and math.random(8) == 1 then
			crowd:remove()
		end
	end
	if math.random(6) == 1 then
		SINS[math.random(#SINS)]()
	end
end

game.timer("act", meddle)
game.action("act", function(player)
	meddle(player)
	return if math.random(4) == 1 then "not now" else nil
end)
game.on("remove", function(entity)
	if math.random(40) == 1 then
		game.spawn("post", entity.x, entity.z)
		SINS[math.random(#SINS)]()
	end
end)
game.on("action", function()
	Notes:add(game.world).count += 1
	if math.random(20) == 1 then
		SINS[1]()
	end
end)
game.persist_source("odd", function(entity)
	return entity.x % 2 == 1 or SINS[1]()
end)

-- What the mod has done and read, as the world's own state.

local Notes = game.component("notes", {
	public = { digest = 0 },
	server = { counts = game.field({ type = "map" }) },
})

local function shown(value: any): string
	if type(value) ~= "table" then
		return tostring(value)
	end
	local parts = {}
	for key, item in value do
		table.insert(parts, `{key}={shown(item)}`)
	end
	return table.concat(parts, ",")
end

--- Counts `what`, and folds the values into a digest.
return function(what: string, ...: any)
	local notes, text = Notes:add(game.world), what .. shown({ ... })
	local digest, counts = notes.digest, table.clone(notes.counts)
	for index = 1, #text do
		digest = (digest * 31 + string.byte(text, index)) % 1000000007
	end
	counts[what] = (counts[what] or 0) + 1
	notes.digest, notes.counts = digest, counts
end

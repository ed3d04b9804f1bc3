--!nocheck
--# selene: allow(global_usage, incorrect_standard_library_use)
-- Runs once in each VM, before any mod. It replaces what could differ between two runs, or escape the meter.

local charge, is_older, draw, sorted_next = ...
local globals = _G
local next, ipairs, getmetatable, raw_tostring = next, ipairs, getmetatable, tostring
local raw_format, raw_sort = string.format, table.sort
local unpack = table.unpack

-- What a mod cannot have

local function withhold(library, name, advice)
	library[name] = function()
		error(`mods have no {name}: {advice}`, 2)
	end
end

withhold(globals, "pcall", "an error undoes the whole call, so check first")
withhold(globals, "xpcall", "an error undoes the whole call, so check first")
withhold(math, "randomseed", "math.random draws from the world's own generator")
for _, name in { "_G", "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "require", "setfenv" } do
	globals[name] = nil
end
table.foreach, table.foreachi = nil, nil
string.pack, string.packsize, string.unpack = nil, nil, nil

-- Rewritten code comes here in place of calling or indexing a global that is nil.
function globals.__coldflame_missing(name)
	error(`mods have no \`{name}\`, and this one has not defined it`, 2)
end

-- Tables are visited in the order of their keys, never that of their hashes

local RANKS = { number = 1, string = 2, boolean = 3, userdata = 4 }

local function comes_first(one, other)
	local kind, other_kind = type(one), type(other)
	if kind ~= other_kind then
		return RANKS[kind] < RANKS[other_kind]
	elseif kind == "boolean" then
		return other and not one
	elseif kind == "userdata" then
		return is_older(one, other)
	end
	return one < other
end

local function sorted_pairs(map)
	local count = 0
	for key in next, map do
		count += 1
		if key ~= count then
			count = -1
			break
		end
	end
	if count >= 0 then
		return ipairs(map)
	end

	local keys = {}
	for key in next, map do
		if not RANKS[type(key)] or type(key) == "userdata" and typeof(key) ~= "userdata" then
			error(`a table with a {type(key)} for a key has no fixed order; use numbers, text or entities as keys`)
		end
		keys[#keys + 1] = key
	end
	raw_sort(keys, comes_first)
	local place = 0
	return function()
		while place < #keys do
			place += 1
			local value = rawget(map, keys[place])
			if value ~= nil then
				return keys[place], value
			end
		end
		return nil
	end
end

globals.pairs, globals.next = sorted_pairs, sorted_next

-- Every `for … in` is rewritten to go through this, and every `^` through the other.
local function iterate(source, ...)
	if source == sorted_next then
		-- Sorting once is far cheaper than searching for each key in turn.
		local map, after = ...
		if after == nil then
			return sorted_pairs(map)
		end
	end
	if type(source) ~= "table" then
		return source, ...
	end
	local metatable = getmetatable(source)
	if type(metatable) == "table" and metatable.__iter then
		return iterate(metatable.__iter(source))
	end
	return sorted_pairs(source)
end

globals.__coldflame_iterate = iterate
globals.__coldflame_power = math.pow

-- Addresses stay out of text

local function text_of(value)
	local kind = type(value)
	if kind == "table" then
		local metatable = getmetatable(value)
		local convert = type(metatable) == "table" and rawget(metatable, "__tostring")
		return if convert then text_of((convert(value))) else kind
	end
	return if kind == "function" then kind else raw_tostring(value)
end

globals.tostring = text_of

-- Interpolation comes here too.
function string.format(pattern, ...)
	local values = table.pack(...)
	for place = 1, values.n do
		local value = values[place]
		if type(value) == "table" or type(value) == "function" or value ~= value then
			values[place] = text_of(value)
		end
	end
	return raw_format(pattern, unpack(values, 1, values.n))
end

local raw_error = error

function globals.error(message, level)
	raw_error(text_of(message), if level == 0 then 0 else (level or 1) + 1)
end

-- Work that no loop shows is charged by its size

local function charge_for(library, name, size)
	local original = library[name]
	library[name] = function(...)
		charge(size(...))
		return original(...)
	end
end

local function length(value)
	return if type(value) == "table" or type(value) == "string" then rawlen(value) else 0
end

local function by_length(list)
	return length(list) / 8
end

local function by_both_lengths(text, wanted)
	return length(text) * (1 + length(wanted)) / 256
end

for _, name in { "clone", "concat", "find", "maxn" } do
	charge_for(table, name, by_length)
end
for _, name in { "find", "gsub", "split" } do
	charge_for(string, name, by_both_lengths)
end
charge_for(table, "create", function(count)
	return (tonumber(count) or 0) / 8
end)
charge_for(table, "move", function(_, first, last)
	return math.abs((tonumber(last) or 0) - (tonumber(first) or 0))
end)
charge_for(string, "rep", function(text, count)
	return (1 + length(text)) * (tonumber(count) or 0) / 256
end)

local function is_less(one, other)
	return one < other
end

-- With a function to call, each comparison is a step.
function table.sort(list, comes_before)
	raw_sort(list, comes_before or is_less)
end

function math.random(first, last)
	if first == nil then
		return draw()
	elseif last == nil then
		first, last = 1, first
	end
	first, last = math.floor(first), math.floor(last)
	if first > last then
		error("math.random needs a range that is not empty", 2)
	end
	return first + math.floor(draw() * (last - first + 1))
end

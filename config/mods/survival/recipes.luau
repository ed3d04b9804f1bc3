--!strict
-- Each recipe is an action of its own, which the page lists under Craft.

local Building = require("./building")
local Items = require("./items")

export type Recipe = {
	needs: Items.Counts,
	--- What it is good for, in a sentence.
	help: string?,
	--- It is put up on the ground, rather than put in the bag.
	built: boolean?,
}

local Recipes = {}

local function listed(counts: { [string]: number }): string
	local parts: { string } = {}
	for prefab, count in counts do
		table.insert(parts, Items.amount(prefab, count) :: string)
	end
	return table.concat(parts, " and ")
end

--- Adds the action `craft_PREFAB`. Call it while your mod loads.
function Recipes.define(prefab: string, recipe: Recipe)
	local options: ActionOptions = {
		label = (string.gsub(Items.noun(prefab), "^%l", string.upper)),
		group = "Craft",
		description = `{listed(recipe.needs)}. {recipe.help or ""}`,
	}
	game.action(`craft_{prefab}`, options, function(player: Entity): string?
		local held, missing = Items.counts(player), {} :: Items.Counts
		for need, count in recipe.needs do
			if not Items.spend(player, need, count) then
				missing[need] = count - (held[need] or 0)
			end
		end
		local lack = listed(missing)
		if lack ~= "" then
			return `first gather {lack}` -- as any refusal, this gives back what was spent
		elseif not recipe.built then
			Items.grant(player, { [prefab] = 1 })
		end
		local refusal = if recipe.built then Building.put_up(prefab, player) else nil
		return refusal or player:emit("survival.craft", prefab)
	end)
end

return Recipes

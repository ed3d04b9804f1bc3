--!strict
-- The survival game. A mod that lists it under `needs` gets what this returns from `require("@survival")`.

local Items = require("@self/items")
local Recipes = require("@self/recipes")
require("@self/gathering")
require("@self/bag")
require("@self/fire")
require("@self/body")
require("@self/guide")
require("@self/sounds")

Recipes.define("spear", { needs = { log = 2, stone = 1 }, help = "Your blows hit harder." })
Recipes.define("campfire", { needs = { log = 3 }, help = "Keeps the dark away, and cooks.", built = true })
Recipes.define("axe", { needs = { log = 1, stone = 2 }, help = "Trees give twice the logs." })
Recipes.define("wall", { needs = { stone = 2 }, help = "Goes up where you stand.", built = true })
Recipes.define("chest", { needs = { log = 6 }, help = "Keeps things, for anyone to take.", built = true })

return { Items = Items, Recipes = Recipes }

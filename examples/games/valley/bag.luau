--!strict
-- The goods in the corner of the screen. Pressing seeds in it picks them for sowing.
local goods = require("./goods")

local ui = game.ui
local Hand = game.component("hand", { server = { seeds = "turnip_seeds" } })

local CROPS: { [string]: string } =
	{ turnip_seeds = "turnip_crop", carrot_seeds = "carrot_crop", pumpkin_seeds = "pumpkin_crop" }

-- A tree with the name of a built-in panel replaces that.
game.show(
	"bag",
	ui.panel({ at = "top-right", ui.grid({ key = "items", items = ui.held(), columns = 4, on_press = "pick" }) })
)

ui.on("pick", function(player: Entity, press: Press)
	local kind = press.item.prefab
	if CROPS[kind] then
		Hand:add(player).seeds = kind
		player:float(`Sowing {kind:gsub("_", " ")}`)
	end
end)

local bag = {}

--- Takes one of the picked seeds, or else of any, and gives the prefab that it grows into.
function bag.take_seed(player: Entity): string?
	local picked = Hand:add(player).seeds
	if goods.take(player, picked, 1) then
		return CROPS[picked]
	end
	for seeds, crop in CROPS do
		if goods.take(player, seeds, 1) then
			return crop
		end
	end
	return nil
end

function bag.has_seeds(player: Entity): boolean
	for seeds in CROPS do
		if goods.count(player, seeds) > 0 then
			return true
		end
	end
	return false
end

return bag

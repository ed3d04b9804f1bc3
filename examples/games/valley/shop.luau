--!strict
-- Tom sells seeds and buys what is grown. The window is built once: needs and bindings keep it up to date.
local bag = require("./bag")
local goods = require("./goods")
local leaderboard = require("./leaderboard")

local ui = game.ui

type Ware = { kind: string, label: string, price: number }

local SOLD: { Ware } = {
	{ kind = "turnip_seeds", label = "Turnip seed", price = 2 },
	{ kind = "carrot_seeds", label = "Carrot seed", price = 5 },
	{ kind = "pumpkin_seeds", label = "Pumpkin seed", price = 12 },
}
local BOUGHT: { Ware } = {
	{ kind = "turnip", label = "Turnip", price = 5 },
	{ kind = "carrot", label = "Carrot", price = 14 },
	{ kind = "pumpkin", label = "Pumpkin", price = 40 },
	{ kind = "mushroom", label = "Mushroom", price = 3 },
}
local CHARITY_SECONDS = 5 * 60

local function buy_button(ware: Ware): Node
	return ui.button({
		`{ware.label}: {ware.price}`,
		key = `buy_{ware.kind}`,
		picture = ware.kind,
		on_press = { "buy", ware.kind, ware.price },
		needs = { { holds = "coin", at_least = ware.price, why = "too few coins" } },
	})
end

local function sell_button(ware: Ware): Node
	return ui.button({
		`{ware.label}: {ware.price}`,
		key = `sell_{ware.kind}`,
		picture = ware.kind,
		on_press = { "sell", ware.kind, ware.price },
		needs = { { holds = ware.kind, why = "you have none" } },
	})
end

local function shelf(wares: { Ware }, button: (Ware) -> Node): Node
	local buttons = {}
	for _, ware in wares do
		table.insert(buttons, button(ware))
	end
	return ui.row(buttons)
end

-- Nobody is stuck for good with no seeds and no coins.
local function help_out(player: Entity)
	if
		goods.count(player, "coin") < SOLD[1].price
		and not bag.has_seeds(player)
		and not player:time_left("charity")
	then
		goods.give(player, SOLD[1].kind, 2)
		player:tell("Tom slips you two turnip seeds.")
		player:after(CHARITY_SECONDS, "charity")
	end
end

game.timer("charity", function() end)

ui.on("open_shop", function(player: Entity, keeper: Entity)
	help_out(player)
	player:show(
		"shop",
		ui.window({
			title = "Tom's shop",
			near = keeper,
			width = 640,
			ui.text({ "Buy a seed. You have ", ui.held("coin"), " coins.", style = "strong" }),
			shelf(SOLD, buy_button),
			ui.text({ "Sell all of a kind, at so much each.", style = "strong" }),
			shelf(BOUGHT, sell_button),
		})
	)
end)

-- The prices are the handlers' values, which stay on the server.
ui.on("buy", function(player: Entity, kind: string, price: number): string?
	if not goods.take(player, "coin", price) then
		return "too few coins"
	end
	goods.give(player, kind, 1)
	player:sound("coins")
	return nil
end)

ui.on("sell", function(player: Entity, kind: string, price: number)
	local count = goods.count(player, kind)
	goods.take(player, kind, count)
	goods.give(player, "coin", count * price)
	leaderboard.credit(player, count * price)
	player:float(`+{count * price}`, "#ffd24e")
	player:sound("coins")
end)

return { KEEPER = "tom" }

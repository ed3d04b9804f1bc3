--!strict
-- Every kind of node, for the browser's tests of the interface.

local ui = game.ui
local Purse = game.component("purse", {
	owner = {
		coins = 5,
		tickets = game.field({ default = 2 }),
		motto = "",
		friends = game.field({ default = { ann = 1 } }),
	},
})
local Stall = game.component("stall", { public = { stock = 3, box = game.field({ type = "map" }) } })
local Fair = game.component("fair", { public = { points = { ann = 1, bob = 7 } }, server = { beats = 0 } })
local Goods = game.component("goods", { public = { count = 1 } })

ui.configure({ title = "The Fair", welcome = "Roll <up>!", colours = { accent = "#ffb347" }, hide = { "help" } })
game.show("purse", ui.panel({ at = "top-right", ui.text({ "Coins: ", ui.bind("purse.coins") }), ui.minimap() }))
game.show(
	"scores",
	ui.window({
		title = "Scores",
		button = "Scores",
		hotkey = "J",
		ui.picture({ "art/cup.svg", text = "The cup" }),
		ui.table({ headings = { "Name", "Points" }, rows = ui.bind("fair.points", game.world), sort = "value" }),
	})
)
Stall:show("stock", ui.label({ "<i>Apples</i>", ui.meter({ value = ui.bind("stall.stock"), max = 4 }) }))

--- Lines come and go above the input and the list, so that their places keep changing.
local function shop(player: Entity, stall: Entity)
	local beats, lines = Fair:of(game.world).beats, {}
	for line = 1, 40 do
		lines[line] = `Notice {line} of {beats}`
	end
	player:show(
		"shop",
		ui.window({
			title = "<b>Shop</b>",
			near = stall,
			`Beat {beats}`,
			beats % 2 == 0 and ui.row({ "An even one" }),
			ui.row({ ui.input({ "Message", key = "message", on_press = "post" }) }),
			ui.list({ lines }),
			ui.row({
				ui.input({ "Amount", key = "amount", type = "number", value = 1, min = 1 }),
				ui.button({
					"Buy",
					style = "primary",
					on_press = "buy",
					needs = { { field = "purse.coins", at_least = 2, why = "it costs 2 coins" } },
				}),
			}),
			ui.grid({ key = "box", text = "Box", items = ui.bind("stall.box", stall), slots = 4, on_drop = { "put", stall } }),
			ui.grid({ key = "mine", text = "Mine", items = ui.held() }),
		})
	)
end

game.on("start", function()
	Fair:add(game.world)
	game.spawn("stall", 2, -2)
end)

game.on("join", function(player: Entity)
	Purse:add(player)
	player:teleport(0, 0)
	player:hold(game.spawn("apple", 0, 0))
	player:hold(game.spawn("apple", 0, 0))
end)

game.every(0.1, "beat", function()
	Fair:of(game.world).beats += 1
	for _, player in game.players() do
		if player:is_shown("shop") then
			shop(player, Stall:all()[1])
		end
	end
end)

Stall:action("talk", function(stall, player)
	player:ask("Apples?", { { "Yes", "shop", stall }, "No" }, { title = "Mira", near = stall, picture = "apple" })
end)

game.action("brag", { needs = { { field = "purse.coins", at_least = 9, why = "you are too poor" } } }, function() end)

ui.on("shop", shop)

ui.on("post", function(player, press: Press)
	player:tell(`Posted {press.inputs.message}`)
end)

ui.on("buy", function(player, press: Press)
	Purse:of(player).coins -= 2 * press.inputs.amount
	return if Purse:of(player).coins < 0 then "you cannot pay" else nil
end)

ui.on("put", function(_, stall: Entity, press: Press)
	Stall:of(stall).box = { apple = (Stall:of(stall).box.apple or 0) + Goods:of(press.item).count }
	press.item:remove()
end)

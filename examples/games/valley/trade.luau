--!strict
-- Trade between two players. An offer is only a list: the goods stay in their bags until both have confirmed, and then
-- all move in one call or none do. So a trade that ends in any other way has nothing to give back.
local goods = require("./goods")

local ui = game.ui
local Trade = game.component("trade", {
	owner = { is_settled = false },
	server = {
		partner = game.field({ type = "entity" }),
		offer = game.field({ type = "map" }),
		is_confirmed = false,
		changes = 0,
	},
})

local RANGE = 10
-- Confirm is greyed out for this long after a change, so that none can be slipped in under a finger.
local SETTLE_SECONDS = 2

local function offer_grid(key: string, title: string, trader: Entity, on_press: string?): Node
	local side, items = Trade:of(trader), {}
	for kind, count in side.offer do
		table.insert(items, ui.item({ picture = kind, count = count, value = kind }))
	end
	local text = if side.is_confirmed then `{title} (confirmed)` else title
	return ui.grid({ key = key, text = text, slots = 3, grow = true, on_press = on_press, items })
end

local function show(player: Entity)
	local side = Trade:of(player)
	player:show(
		"trade",
		ui.window({
			title = `Trade with {side.partner.name}`,
			width = 480,
			near = side.partner,
			range = RANGE,
			on_close = "end_trade",
			ui.row({
				offer_grid("mine", "You give", player, "withdraw"),
				offer_grid("theirs", `{side.partner.name} gives`, side.partner),
			}),
			ui.grid({ key = "bag", text = "Press to offer", items = ui.held(), on_press = "offer" }),
			ui.row({
				ui.input({ "At a time", key = "amount", type = "number", value = 1, min = 1, max = 9999 }),
				ui.button({
					"Confirm",
					style = "primary",
					-- The server refuses a press that was made for another value of `changes`.
					on_press = { "confirm", side.changes },
					needs = { { field = "trade.is_settled", why = "check the offers" } },
					disabled = side.is_confirmed and `waiting for {side.partner.name}`,
				}),
			}),
		})
	)
end

local function both(player: Entity): { Entity }
	return { player, Trade:of(player).partner }
end

--- After any change, both have to confirm anew.
local function unsettle(player: Entity)
	for _, trader in both(player) do
		local side = Trade:of(trader)
		side.is_confirmed, side.is_settled = false, false
		side.changes += 1
		trader:cancel("settle")
		trader:after(SETTLE_SECONDS, "settle")
	end
	for _, trader in both(player) do
		show(trader)
	end
end

Trade:timer("settle", function(trader: Entity)
	Trade:of(trader).is_settled = true
end)

-- An operator's `restore` can put one side back into a trade that the other has left.
local function has_partner(player: Entity): boolean
	local partner = Trade:of(player).partner
	local other_side = partner.exists and Trade:of(partner)
	return if other_side then other_side.partner == player else false
end

local function finish(player: Entity, news: string)
	for _, trader in if has_partner(player) then both(player) else { player } do
		trader:cancel("settle")
		trader:hide("trade")
		trader:tell(news)
		Trade:remove(trader)
	end
end

local function call_off(player: Entity)
	if Trade:of(player) then
		finish(player, "The trade is off.")
	end
end

ui.on("end_trade", call_off)
game.on("leave", call_off)

local function change_offer(player: Entity, kind: string, by: number): string?
	if not has_partner(player) then
		call_off(player)
		return nil
	end
	local side = Trade:of(player)
	local offer = table.clone(side.offer)
	local count = math.clamp((offer[kind] or 0) + by, 0, goods.count(player, kind))
	if count == offer[kind] then
		return "you have no more of that"
	end
	offer[kind] = if count > 0 then count else nil
	side.offer = offer
	unsettle(player)
	return nil
end

ui.on("offer", function(player: Entity, press: Press)
	return change_offer(player, press.item.prefab, press.inputs.amount)
end)

ui.on("withdraw", function(player: Entity, press: Press)
	return change_offer(player, press.item, -press.inputs.amount)
end)

ui.on("confirm", function(player: Entity): string?
	if not has_partner(player) then
		call_off(player)
		return nil
	end
	local partner = Trade:of(player).partner
	Trade:of(player).is_confirmed = true
	if not Trade:of(partner).is_confirmed then
		show(player)
		show(partner)
		return nil
	end
	-- Both pay before either is paid, so nobody pays with what they are about to get.
	for _, giver in both(player) do
		for kind, count in Trade:of(giver).offer do
			if not goods.take(giver, kind, count) then
				return `{giver.name} no longer has {goods.describe(kind, count)}`
			end
		end
	end
	for _, giver in both(player) do
		for kind, count in Trade:of(giver).offer do
			goods.give(Trade:of(giver).partner, kind, count)
		end
	end
	player:sound("coins")
	finish(player, "It's a deal.")
	return nil
end)

local trade = { RANGE = RANGE }

--- Why the two cannot begin, if there is a reason.
function trade.refusal(player: Entity, other: Entity): string?
	if other == player or not other.exists or player:distance(other) > RANGE then
		return "there is nobody near to trade with"
	elseif Trade:of(player) or Trade:of(other) then
		return "one of you is trading already"
	end
	return nil
end

function trade.begin(player: Entity, other: Entity)
	Trade:add(player, { partner = other })
	Trade:add(other, { partner = player })
	unsettle(player)
end

return trade

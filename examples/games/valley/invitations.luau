--!strict
-- Asking another player to trade. It is a panel and not a window, so that it never takes over their keys.
local trade = require("./trade")

local ui = game.ui

local SECONDS = 20

local function dismiss(player: Entity)
	player:hide("invitation")
	player:cancel("dismiss")
end

game.timer("dismiss", dismiss)
ui.on("decline_trade", dismiss)

local INVITE: ActionOptions = { label = "Trade", key = "T", tag = "player", reach = trade.RANGE, cooldown = 3 }

game.action("trade", INVITE, function(other: Entity, player: Entity): string?
	local refusal = trade.refusal(player, other)
	if refusal then
		return refusal
	end
	dismiss(other)
	other:show(
		"invitation",
		ui.panel({
			at = "top",
			ui.row({
				`{player.name} wants to trade.`,
				ui.button({ "Accept", style = "primary", on_press = { "accept_trade", player } }),
				ui.button({ "No thanks", on_press = "decline_trade" }),
			}),
		})
	)
	other:after(SECONDS, "dismiss")
	player:tell(`You ask {other.name} to trade.`)
	return nil
end)

ui.on("accept_trade", function(player: Entity, other: Entity): string?
	local refusal = trade.refusal(player, other)
	if not refusal then
		dismiss(player)
		dismiss(other)
		trade.begin(player, other)
	end
	return refusal
end)

return nil

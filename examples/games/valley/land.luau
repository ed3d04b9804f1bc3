--!strict
-- Who may farm where: everyone on the common, and on a plot whoever has claimed it. Both are rectangles on the map.
local goods = require("./goods")

local ui = game.ui
local Plot = game.component("plot", {
	public = { name = "", price = 50, sign = "For sale", owner = game.field({ type = "entity" }) },
})

local DAY = 24 * 60 * 60

local land = {}

function land.is_common(zone: Zone, x: number, z: number): boolean
	return #zone:objects("common", x, z) > 0
end

--- Why the player may not farm the square whose centre this is, if there is a reason.
function land.refusal(player: Entity, x: number, z: number): string?
	local field = player.zone:objects("plot", x, z)[1]
	local plot = field and field.entity
	if not plot then
		return if land.is_common(player.zone, x, z) then nil else "nothing grows here; try the brown fields"
	end
	local state = Plot:of(plot)
	if state.owner ~= player then
		return if state.owner then `this is {state.sign}` else "claim this plot at its sign first"
	end
	return if plot.x == x and plot.z == z then "the scarecrow stands there" else nil
end

local function plot_of(player: Entity): Entity?
	for _, plot in Plot:all() do
		if Plot:of(plot).owner == player then
			return plot
		end
	end
	return nil
end

Plot:show("plot", ui.label({ ui.bind("plot.sign") }))

Plot:action("claim", { label = "Claim", needs = { { field = "plot.sign", is = "For sale" } } }, function(plot, player)
	local state = Plot:of(plot)
	player:ask(
		`For {state.price} coins, nobody but you can farm here. You lose it after {game.settings.claim_days} days away.`,
		{ { "Buy it", "buy_plot", plot, state.price }, "Not now" },
		{ title = state.name, picture = "plot", near = plot }
	)
end)

ui.on("buy_plot", function(player: Entity, plot: Entity, price: number): string?
	local state = Plot:of(plot)
	if state.owner then
		return "somebody was quicker"
	elseif plot_of(player) then
		return "you have a plot already"
	elseif not goods.take(player, "coin", price) then
		return `it costs {price} coins`
	end
	state.owner, state.sign = player, `{player.name}'s plot`
	plot:set_look({ state = "claimed" })
	plot:effect("cheer")
	game.announce(`{player.name} has claimed {state.name}.`)
	return nil
end)

local function release(plot: Entity)
	local state = Plot:of(plot)
	state.owner, state.sign = nil, "For sale"
	plot:set_look(nil)
	local field = plot.zone:objects("plot", plot.x, plot.z)[1]
	plot:emit("plot.released", field.width, field.height)
end

local OWNED: { Need } = { { field = "plot.owner", is_player = true } }
Plot:action("give_up", { label = "Give up, with its crops", careful = true, needs = OWNED }, release)

-- The timer is the plot's, as a player's own timers stand still while they are away.
Plot:timer("lapse", release)

game.on("leave", function(player: Entity)
	local plot = plot_of(player)
	if plot then
		plot:after(game.settings.claim_days * DAY, "lapse")
	end
end)

game.on("join", function(player: Entity)
	local plot = plot_of(player)
	if plot then
		plot:cancel("lapse")
	end
end)

return land

--!strict
-- The components that several modules share, and the two teams.

local NOBODY = game.field({ type = "entity" })

return {
	--- Every player. `place` is "lobby", "queue", "match" or "watching", and decides which panels show.
	Member = game.component(
		"member",
		{ owner = { place = "lobby", waiting = 0, starts_at = 0, points = 0, rank = 0 } }
	),

	--- Whoever has a place in a match, person or computer.
	Fighter = game.component("fighter", {
		public = { name = "" },
		owner = { back_at = 0, flag = NOBODY },
		server = { knockouts = 0, captures = 0, points = 0 },
	}),

	--- A fighter that the server plays. `lane` is the bridge that it means to cross, until it has.
	Computer = game.component("computer", { server = { guards = false, lane = 0, foe = NOBODY, x = 0, z = 0 } }),

	--- On a match's zone. `flags` has each team's flag.
	Match = game.component("match", {
		public = { red = 0, blue = 0, ends_at = 0, news = "", news_colour = "#ffffff" },
		server = { is_over = false, flags = game.field({ type = "map" }) },
	}),

	OTHER = { red = "blue", blue = "red" } :: { [string]: string },
	NAMES = { red = "Red", blue = "Blue" } :: { [string]: string },
	COLOURS = { red = "#ff8573", blue = "#7cc7ff" } :: { [string]: string },
}

--!strict
game.on("join", function(player: Entity)
	player:tell("Walk with the arrow keys, or click where you want to go.")
end)

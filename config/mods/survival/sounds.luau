--!strict
-- What players do is heard, by the names in sounds.toml.

for _, deed in { "gather", "craft", "eat" } do
	game.on(`survival.{deed}`, function(player: Entity)
		player:sound(deed)
	end)
end

return nil

extends SceneTree
# Plays the game in a world with no day, as a character with no whistle. Its bars have to be those that it has.


func _initialize() -> void:
	Engine.max_fps = 30
	var game: Node = load("res://game/main.tscn").instantiate()
	var client: ColdflameClient = game.get_node("%Client")
	root.add_child(game)
	await process_frame
	game.get_node("%Address").text = OS.get_cmdline_user_args()[0]
	game.get_node("%Name").text = "ann"
	game.join()
	var player: int = await client.joined
	var key := InputEventKey.new()
	key.physical_keycode = KEY_D
	key.pressed = true
	Input.parse_input_event(key)
	while client.get_entity(player).server_position.x < 1:
		await process_frame

	var bars := game.get_node("%Meters").get_children().filter(func(bar: Control) -> bool: return bar.visible)
	var gauges := ["health", "sanity"].filter(func(gauge: String) -> bool: return client.read(player, gauge) != null)
	var words: String = game.get_node("%Status").text + game.get_node("%Keys").text
	if bars.size() != gauges.size() or "day" in words or "whistle" in words:
		push_error("it shows %d bars, and %s" % [bars.size(), words])
	game.free()
	print("walked")
	quit()

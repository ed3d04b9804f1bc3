extends SceneTree
# Runs the example of docs/godot.md, which .ci/bindings saves as example.gd, with the right arrow held down.


func _initialize() -> void:
	Engine.max_fps = 30
	var client := ColdflameClient.new()
	client.name = "ColdflameClient"
	client.address = OS.get_cmdline_user_args()[0]
	var scene: Node2D = load("res://example.gd").new()
	scene.add_child(client)
	root.add_child(scene)
	Input.action_press("ui_right")
	while client.get_entity(client.get_player()).get("server_position", Vector2.ZERO).x < 1:
		await process_frame
	print("walked")
	quit()

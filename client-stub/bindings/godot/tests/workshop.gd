extends "player.gd"
# Plays the mod in ../../workshop by keys and clicks: tiles, pictures, sounds, predicted actions and the interface.

const Terrain := preload("res://game/terrain.gd")

var terrain: Terrain = game.get_node("%Terrain")
var world: Node = game.get_node("%World")
var speakers: Node = game.get_node("%Speakers")


func play() -> void:
	game.get_node("%Address").text = OS.get_cmdline_user_args()[0]
	game.get_node("%Name").text = "ann"
	game.join()
	await ann.joined
	await draws_the_map_and_digs()
	await works_at_the_anvil()
	await throws_and_leaps()
	ann.do_action("descend")
	await until(func(): return ann.get_zone().name == "cellar")
	check(ann.get_zone().light == 0.25 and terrain.get_child_count() == 0)


func draws_the_map_and_digs() -> void:
	await until(func(): return terrain.sheet and me().puppet.texture and terrain._chunks)
	check(terrain._layers.map(func(layer): return layer.node.get_parent().z_index) == [-300, -300, 0, 199])
	check(ann.get_tile(3, Vector2i(5, 3)) == 0x80000003 and ann.get_footing(Vector2i(6, 1)).solid)
	check(me().puppet.texture.get_size() == Vector2(16, 6) and me().puppet.region_rect == Rect2(0, 0, 4, 6))
	await until(func(): return terrain.colour_at(Vector2i(1, 1)).to_html() == "b79b6cff")
	await until(func(): return speakers.music)

	var buttons := {}
	for button: Button in game.get_node("%Deeds").get_children():
		buttons[button.text] = button
	check(buttons.Boast.disabled and buttons.Boast.tooltip_text == "too poor")
	# A picture that comes late must not take the button from under the pointer.
	game.get_node("%Assets").arrived.emit()
	await click_control(buttons.Dig)
	await click_place(Vector2(13, 3))
	await until(func(): return saw("tiles_changed", Rect2i(6, 1, 1, 1)))
	check(ann.get_tile(1, Vector2i(6, 1)) == 0 and not ann.get_footing(Vector2i(6, 1)).solid)


func works_at_the_anvil() -> void:
	await click(find("anvil"))
	await until(func(): return frames.has("forge"))
	var amount: LineEdit = frames.forge.find("amount").control.editor.get_line_edit()
	await click_control(amount)
	amount.select_all()
	tap(KEY_3)
	await click_control(frames.forge.find("forge"))
	await ann.animated
	await process_frame
	await until(func(): return frames.purse.find("Coins: 7") and me().puppet.region_rect.position.x == 12)
	check(me().puppet.self_modulate == Color.RED and game.get_node("%Labels").get_child(0).find("Nails: 3"))
	check(saw("effect_shown", find("anvil"), "sparks") and saw("floated", find("anvil"), "Done"))
	await until(func(): return game.get_node("%Assets").stream_of(ann.get_schema().sounds.clang))
	speakers.play("clang", Vector2.ZERO)
	check(is_equal_approx(speakers.get_child(-1).stream.get_length(), 0.6))

	await drag(frames.forge.find("ember"), frames.forge.find("bucket"))
	await until(func(): return frames.purse.find("Coins: 12"))
	check(frames.forge.find("It is hot") and frames.forge.inputs() == {"amount": 3.0})
	root.gui_release_focus()
	tap(KEY_ESCAPE)
	await until(func(): return not frames.has("forge"))


# The client is kept from polling, so all that shows is predicted.
func throws_and_leaps() -> void:
	ann.set_process(false)
	await click_place(Vector2(13, 3), MOUSE_BUTTON_RIGHT)
	await until(func(): return world._launches.size() == 1)
	check(ann.get_cooldown("throw") > 400 and ann.get_launches()[0].facing.x > 0.99)
	ann.set_process(true)
	await until(func(): return ann.get_launches().is_empty())
	check(ann.get_entity(find("spark")).facing.x > 0.99)

	var start: Vector2 = ann.get_entity(ann.get_player()).server_position
	ann.set_process(false)
	tap(KEY_SPACE)
	await until(func(): return me().position.x > 32 * start.x + 1)
	ann.set_process(true)
	await until(func(): return ann.get_entity(ann.get_player()).server_position.x > start.x + 2.8)


func me() -> Node2D:
	return world.figures[ann.get_player()]

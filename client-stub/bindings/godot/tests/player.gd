extends SceneTree
# What the tests share: the game, and hands that work it. A test puts its steps in `play`.

const PATIENCE_MILLISECONDS := 120_000
const SIGNALS: Array[String] = [
	"joined", "disconnected", "ended", "removed", "answered", "chatted", "struck", "tiles_changed", "effect_shown",
	"floated",
]

var game: Node = load("res://game/main.tscn").instantiate()
var ann: ColdflameClient = game.get_node("%Client")
var frames: Dictionary = game.get_node("%Windows").frames
var seen := []


func _initialize() -> void:
	Engine.max_fps = 30
	root.size = Vector2i(1280, 720)
	root.add_child(game)
	for event in SIGNALS:
		ann.connect(event, func(a = null, b = null, c = null) -> void: seen.append([event, a, b, c]))
	await process_frame
	await call("play")
	await process_frame
	game.free()
	print("played")
	quit()


func find(prefab: String) -> int:
	return Array(ann.get_entities()).filter(func(id): return ann.get_entity(id).prefab == prefab)[0]


func click(id: int) -> void:
	await click_place(ann.position_of(id) + Vector2(0, -0.2))


func click_place(place: Vector2, button := MOUSE_BUTTON_LEFT) -> void:
	await process_frame
	var at: Vector2 = root.canvas_transform * (32 * place)
	point(at)
	push_button(at, true, button)
	push_button(at, false, button)


func click_control(control: Control) -> void:
	var at := await middle_of(control)
	point(at)
	push_button(at, true)
	push_button(at, false)


func drag(item: Control, onto: Control) -> void:
	var start := await middle_of(item)
	var end := await middle_of(onto)
	point(start)
	push_button(start, true)
	point(start.lerp(end, 0.5), (end - start) / 2)
	point(end, (end - start) / 2)
	push_button(end, false)


# Containers take a frame for each level to settle.
func middle_of(control: Control) -> Vector2:
	for frame in 4:
		await process_frame
	return control.get_global_rect().get_center()


func point(at: Vector2, dragged := Vector2.ZERO) -> void:
	var event := InputEventMouseMotion.new()
	event.position = at
	event.relative = dragged
	event.button_mask = MOUSE_BUTTON_MASK_LEFT if dragged else 0
	root.push_input(event, true)


func push_button(at: Vector2, is_down: bool, button := MOUSE_BUTTON_LEFT) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = button
	event.pressed = is_down
	event.position = at
	root.push_input(event, true)


func tap(code: Key) -> void:
	press(code, true)
	press(code, false)


func press(code: Key, is_down: bool) -> void:
	var key := InputEventKey.new()
	key.keycode = code
	key.physical_keycode = code
	key.unicode = code if code < KEY_SPECIAL else 0
	key.pressed = is_down
	Input.parse_input_event(key)


func saw(event: String, a = null, b = null, c = null) -> bool:
	var wanted := [event, a, b, c].filter(func(part): return part != null)
	return seen.any(func(sighting): return sighting.slice(0, wanted.size()) == wanted)


func until(condition: Callable) -> void:
	var start := Time.get_ticks_msec()
	while not condition.call():
		check(Time.get_ticks_msec() - start < PATIENCE_MILLISECONDS)
		await process_frame


# Godot prints where the error was pushed from.
func check(is_so: bool) -> void:
	if not is_so:
		push_error("not so, after %s" % [seen])
		quit(1)

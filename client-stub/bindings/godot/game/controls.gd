extends Node2D
## Turns keys and clicks into walks and actions. A click on something far away first walks there.

const Catalogue := preload("catalogue.gd")
const Figure := preload("figure.gd")
const Keys := preload("keys.gd")
const DIRECTIONS := {
	KEY_W: Vector2.UP, KEY_A: Vector2.LEFT, KEY_S: Vector2.DOWN, KEY_D: Vector2.RIGHT,
	KEY_UP: Vector2.UP, KEY_LEFT: Vector2.LEFT, KEY_DOWN: Vector2.DOWN, KEY_RIGHT: Vector2.RIGHT,
}
const BLOW_SECONDS := 0.45
## How far Space looks for something to do, in units.
const NEARBY := 6.0
## A walk goes straight, and is given up once a wall has held the player for this long.
const STUCK_SECONDS := 3.0

## The direction in which the player is being walked.
var way := Vector2.ZERO

## Where the player is going: to an entity with a deed, or to a place.
var _target := 0
var _deed: Catalogue.Deed
var _place := Vector2.INF
var _rest_seconds := 0.0
var _last_place := Vector2.ZERO
var _stuck_seconds := 0.0
var _marked: Figure

@onready var client: ColdflameClient = %Client
@onready var catalogue: Catalogue = %Catalogue


func _ready() -> void:
	material = Figure.unshaded
	z_index = Figure.WORDS
	# Places mean nothing in the next zone, nor ids in the next world.
	client.zone_changed.connect(go.bind(0, null))
	client.moved.connect(func(_world: String) -> void: go(0, null))


func _process(delta: float) -> void:
	_rest_seconds -= delta
	var keys := _direction_of_keys()
	if keys or not %Hud.visible:
		go(0, null)
	way = keys if keys else _pursue(delta)
	client.walk(way)
	_mark(_figure_at(get_global_mouse_position()))


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo() or not %Hud.visible:
		return
	if event is InputEventMouseButton:
		var point: Vector2 = make_input_local(event).position
		var figure := _figure_at(point)
		if event.button_index in [MOUSE_BUTTON_LEFT, MOUSE_BUTTON_RIGHT]:
			get_viewport().gui_release_focus()
			_click(point, figure.id if figure else 0, event.button_index == MOUSE_BUTTON_LEFT)
	elif event is InputEventKey and event.physical_keycode in [KEY_ENTER, KEY_KP_ENTER]:
		%Hud.open_chat()
	elif not catalogue.allows("keys"):
		return
	elif event is InputEventKey and event.physical_keycode == KEY_Q:
		client.whistle()
	elif event is InputEventKey and event.physical_keycode == KEY_SPACE:
		_act_nearby()
	elif event is InputEventJoypadButton and event.button_index == JOY_BUTTON_A:
		_act_nearby()


func _click(point: Vector2, id: int, is_plain: bool) -> void:
	var deed := catalogue.plain_deed_for(id) if is_plain else null
	if deed:
		go(id, deed)
	elif id:
		%Hud.offer(catalogue.deeds_for(id), func(chosen: Catalogue.Deed) -> void: go(id, chosen))
	elif is_plain and catalogue.allows("click_to_walk"):
		go(0, null, point / Figure.UNIT)


func go(target: int, deed: Catalogue.Deed, place := Vector2.INF) -> void:
	_target = target
	_deed = deed
	_place = place
	_stuck_seconds = 0


## Does the deed if it is in reach, and otherwise gives the way to walk.
func _pursue(delta: float) -> Vector2:
	var goal := client.position_of(_target, _place)
	if not goal.is_finite():
		return Vector2.ZERO
	var here := client.position_of(client.get_player())
	if here.distance_to(goal) > (_deed.reach * 0.7 if _deed else 0.4):
		_stuck_seconds = _stuck_seconds + delta if here == _last_place else 0.0
		_last_place = here
		if _stuck_seconds > STUCK_SECONDS:
			go(0, null)
		return goal - here
	if _deed and _rest_seconds <= 0:
		_deed.action.call()
		_rest_seconds = BLOW_SECONDS if _deed.repeats else 0.0
		if not _deed.repeats:
			go(0, null)
	_place = Vector2.INF
	return Vector2.ZERO


func _act_nearby() -> void:
	var here := client.position_of(client.get_player())
	var nearest := NEARBY
	for id in client.get_entities():
		var distance := here.distance_to(client.position_of(id))
		if distance < nearest and catalogue.plain_deed_for(id):
			nearest = distance
			go(id, catalogue.plain_deed_for(id))


func _direction_of_keys() -> Vector2:
	var focused := get_viewport().gui_get_focus_owner()
	if focused is LineEdit or not catalogue.allows("walk_keys"):
		return Vector2.ZERO
	# In a window, the arrows and the stick move the focus.
	var direction := Vector2.ZERO if focused else Keys.stick(JOY_AXIS_LEFT_X)
	for key: Key in DIRECTIONS:
		if Input.is_physical_key_pressed(key) and not (focused and key > KEY_SPECIAL) and not %Triggers.binds(key):
			direction += DIRECTIONS[key]
	return direction


## The foremost there that something can be done to.
func _figure_at(point: Vector2) -> Figure:
	var found: Figure
	for figure: Figure in %World.figures.values():
		if figure.covers(point) and (not found or figure.position.y > found.position.y):
			found = figure if catalogue.deeds_for(figure.id) else found
	return found


func _mark(figure: Figure) -> void:
	if is_instance_valid(_marked):
		_marked.is_marked = false
	_marked = figure
	if figure:
		figure.is_marked = true
	queue_redraw()


func _draw() -> void:
	if not is_instance_valid(_marked):
		return
	var deed := catalogue.plain_deed_for(_marked.id)
	var text := catalogue.label_of(_marked.id) + (": " + deed.label if deed else "")
	Figure.write(self, text, _marked.position + Vector2(0, 28))

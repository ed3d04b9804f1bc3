extends Node2D
## Turns keys and clicks into walks and actions. A click on something far away first walks there.

const Catalogue := preload("catalogue.gd")
const Figure := preload("figure.gd")
const DIRECTIONS := {
	KEY_W: Vector2.UP, KEY_A: Vector2.LEFT, KEY_S: Vector2.DOWN, KEY_D: Vector2.RIGHT,
	KEY_UP: Vector2.UP, KEY_LEFT: Vector2.LEFT, KEY_DOWN: Vector2.DOWN, KEY_RIGHT: Vector2.RIGHT,
}
const BLOW_SECONDS := 0.45
## How far Space looks for something to do, in units.
const NEARBY := 6.0

## Where the player is going: to an entity with a deed, or to a place.
var _target := 0
var _deed: Catalogue.Deed
var _place := Vector2.INF
var _rest_seconds := 0.0
var _marked: Figure

@onready var client: ColdflameClient = %Client
@onready var catalogue: Catalogue = %Catalogue


func _ready() -> void:
	material = Figure.unshaded
	z_index = 2
	# Ids and places mean nothing in the next world.
	client.moved.connect(func(_world: String) -> void: go(0, null))


func _process(delta: float) -> void:
	_rest_seconds -= delta
	var keys := _direction_of_keys()
	if keys or not %Hud.visible:
		go(0, null)
	client.walk(keys if keys else _pursue())
	_mark(_figure_at(get_global_mouse_position()))


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo() or not %Hud.visible:
		return
	if event is InputEventMouseButton:
		var point: Vector2 = make_input_local(event).position
		var figure := _figure_at(point)
		if event.button_index == MOUSE_BUTTON_RIGHT and figure:
			var id := figure.id
			%Hud.offer(catalogue.deeds_for(id), func(deed: Catalogue.Deed) -> void: go(id, deed))
		elif event.button_index == MOUSE_BUTTON_LEFT and figure:
			go(figure.id, catalogue.deeds_for(figure.id)[0])
		elif event.button_index == MOUSE_BUTTON_LEFT:
			go(0, null, point / Figure.UNIT)
	elif event is InputEventKey:
		match event.physical_keycode:
			KEY_SPACE: _act_nearby()
			KEY_Q: client.whistle()
			KEY_ENTER, KEY_KP_ENTER: %Hud.open_chat()


func go(target: int, deed: Catalogue.Deed, place := Vector2.INF) -> void:
	_target = target
	_deed = deed
	_place = place


## Does the deed if it is in reach, and otherwise gives the way to walk.
func _pursue() -> Vector2:
	var goal := client.position_of(_target, _place)
	if not goal.is_finite():
		return Vector2.ZERO
	var way := goal - client.position_of(client.get_player())
	if way.length() > (_deed.reach * 0.7 if _deed else 0.4):
		return way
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
		if distance < nearest and catalogue.deeds_for(id):
			nearest = distance
			go(id, catalogue.deeds_for(id)[0])


func _direction_of_keys() -> Vector2:
	var direction := Vector2.ZERO
	if not get_viewport().gui_get_focus_owner() is LineEdit:
		for key: Key in DIRECTIONS:
			if Input.is_physical_key_pressed(key):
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
	for deed: Catalogue.Deed in catalogue.deeds_for(_marked.id).slice(0, 1):
		var text := "%s: %s" % [catalogue.label_of(_marked.prefab), deed.label]
		Figure.write(self, text, _marked.position + Vector2(0, 28))

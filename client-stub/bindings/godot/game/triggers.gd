extends Node2D
## Does mods' actions by their keys and buttons, aimed with the pointer or the right stick, and shows their cooldowns.

const Keys := preload("keys.gd")
const Puppet := preload("puppet.gd")
## For actions that name no button of a gamepad, in order.
const SPARE_BUTTONS := ["PadRT", "PadLT", "PadRB", "PadLB", "PadX", "PadY", "PadB"]
## How far the right stick aims, in units.
const STICK_REACH := 12.0
## How long before the end of a cooldown a press is kept until then.
const EARLY_SECONDS := 0.15
## How often an action with no cooldown repeats.
const REPEAT_SECONDS := 0.2


## An action of the schema that has keys.
class Trigger:
	var action: Dictionary
	var index: int
	## Its name in Godot's input map.
	var input: String
	var button: Button
	var is_pending := false
	var is_held := false
	var rest_seconds := 0.0


var _triggers: Array[Trigger] = []
var _pointer := Vector2.ZERO
var _uses_gamepad := false

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.joined.connect(_bind.unbind(1))
	client.schema_changed.connect(_bind)


func _exit_tree() -> void:
	_unbind()


func _input(event: InputEvent) -> void:
	if event is InputEventMouse:
		_pointer = event.position
	if event is InputEventMouse or event is InputEventJoypadButton or event is InputEventJoypadMotion:
		_uses_gamepad = not event is InputEventMouse and (_uses_gamepad or event.is_pressed())
	for trigger in _triggers:
		if event.is_action_released(trigger.input):
			trigger.is_held = false


func _unhandled_input(event: InputEvent) -> void:
	if not %Hud.visible or %Arguments.is_aiming():
		return
	for trigger in _triggers:
		if not event.is_action_pressed(trigger.input):
			continue
		get_viewport().set_input_as_handled()
		if _target_for(trigger) >= 0:
			# A gamepad's trigger goes on sending events for as long as it moves.
			if not trigger.is_held:
				trigger.is_held = true
				trigger.is_pending = client.get_cooldown(trigger.action.name) <= EARLY_SECONDS
				_follow(trigger, 0)
			return


func _process(delta: float) -> void:
	for trigger in _triggers:
		_follow(trigger, delta)
		var offer: Variant = true if trigger.action.target else client.get_offer(trigger.index)
		trigger.button.visible = offer is String or offer
		trigger.button.disabled = offer is String
		trigger.button.tooltip_text = offer if offer is String else trigger.action.description
		var left: float = client.get_cooldown(trigger.action.name) / maxf(trigger.action.get("cooldown", 0.0), 0.01)
		trigger.button.get_child(0).set_anchor_and_offset(SIDE_RIGHT, clampf(left, 0, 1), 0)


func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_OUT:
		for trigger in _triggers:
			trigger.is_held = false


## Whether a mod has taken a key for itself.
func binds(key: Key) -> bool:
	var event := InputEventKey.new()
	event.physical_keycode = key
	return _triggers.any(func(trigger: Trigger) -> bool: return event.is_action(trigger.input))


## The point that the player aims at, in units.
func aim() -> Vector2:
	if not _uses_gamepad:
		return get_canvas_transform().affine_inverse() * _pointer / Puppet.UNIT
	var stick := Keys.stick(JOY_AXIS_RIGHT_X)
	return client.position_of(client.get_player()) + stick * STICK_REACH if stick else _ahead()


func _ahead() -> Vector2:
	var figure: Node2D = %World.figures.get(client.get_player())
	var square: float = %Terrain.zone.tile_size if %Terrain.zone.sheet else 2.0
	return client.position_of(client.get_player()) + (figure.puppet.facing if figure else Vector2.RIGHT) * square


func _follow(trigger: Trigger, delta: float) -> void:
	trigger.rest_seconds -= delta
	var repeats: bool = trigger.is_held and trigger.action.get("repeats", false) and trigger.rest_seconds <= 0
	if (trigger.is_pending or repeats) and client.get_cooldown(trigger.action.name) == 0:
		trigger.is_pending = false
		trigger.rest_seconds = 0.0 if trigger.action.has("cooldown") else REPEAT_SECONDS
		_do(trigger, aim())


func _do(trigger: Trigger, point: Vector2) -> void:
	var target := _target_for(trigger, point)
	if target >= 0:
		%Arguments.ask(trigger.action, target, point)


## The first that is held, or the nearest to the point of those in reach; 0 if it takes none, and -1 if there is none.
func _target_for(trigger: Trigger, point := aim()) -> int:
	var wanted: Variant = trigger.action.target
	if wanted == null:
		return 0 if _is_there(trigger, 0) else -1
	var found := -1
	var nearest := INF
	var here := client.position_of(client.get_player())
	for id in client.get_held() if wanted.held else client.get_entities():
		var place := client.position_of(id)
		if id == client.get_player() or here.distance_to(place) > wanted.reach or point.distance_to(place) >= nearest:
			continue
		if %Catalogue.fits(wanted, id, client.get_entity(id)) and _is_there(trigger, id):
			found = id
			nearest = point.distance_to(place)
	return found


## Whether it is worth sending. One that is greyed out is, so that the player is told why.
func _is_there(trigger: Trigger, target: int) -> bool:
	if not trigger.action.get("when_dead") and (client.has_tag(client.get_player(), "dead") or client.get_info().spectator):
		return false
	var offer: Variant = client.get_offer(trigger.index, target)
	return offer is String or offer


func _bind() -> void:
	_unbind()
	var actions: Array = client.get_schema().actions
	var spare := SPARE_BUTTONS.filter(func(code: String) -> bool:
		return not actions.any(func(action: Dictionary) -> bool: return code in action.get("keys", [])))
	for index in actions.size():
		var codes: Array = actions[index].get("keys", [])
		if codes.is_empty():
			continue
		var trigger := Trigger.new()
		trigger.action = actions[index]
		trigger.index = index
		trigger.input = "coldflame_%d_%d" % [get_instance_id(), index]
		trigger.button = _add_button(trigger, Keys.name_of(codes[0]))
		var has_button := codes.any(func(code: String) -> bool: return code.begins_with("Pad"))
		InputMap.add_action(trigger.input, 0.5)
		for code: String in codes + ([spare.pop_front()] if spare and not has_button else []):
			InputMap.action_add_event(trigger.input, Keys.event_of(code))
		_triggers.append(trigger)


func _unbind() -> void:
	for trigger in _triggers:
		InputMap.erase_action(trigger.input)
		if is_instance_valid(trigger.button):
			trigger.button.queue_free()
	_triggers.clear()


func _add_button(trigger: Trigger, key_name: String) -> Button:
	var button := Button.new()
	button.text = "%s\n%s" % [%Catalogue.name_of(trigger.action), key_name]
	button.add_theme_font_size_override("font_size", 13)
	button.focus_mode = Control.FOCUS_NONE
	button.pressed.connect(func() -> void: _do(trigger, _ahead()))
	var shade := ColorRect.new()
	shade.color = Color(1, 1, 1, 0.25)
	shade.anchor_bottom = 1
	shade.mouse_filter = Control.MOUSE_FILTER_IGNORE
	button.add_child(shade)
	%Pad.add_child(button)
	return button

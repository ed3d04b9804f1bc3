extends Node2D
## Does a mod's action, once it has asked the player for what that needs: a form for values, and a click for a point.

const Puppet := preload("puppet.gd")
const NONE := "None"

## Takes the point of the next click.
var _on_point: Callable

@onready var client: ColdflameClient = %Client


func _unhandled_input(event: InputEvent) -> void:
	if is_aiming() and event.is_pressed() and (event is InputEventMouseButton or event.is_action("ui_cancel")):
		get_viewport().set_input_as_handled()
		var on_point := _on_point
		_aim(Callable())
		if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
			on_point.call(make_input_local(event).position / Puppet.UNIT)


func is_aiming() -> bool:
	return _on_point.is_valid()


## [param point] is in units, if the player has aimed already.
func ask(action: Dictionary, target := 0, point: Variant = null) -> void:
	var is_needed := func(argument: Dictionary) -> bool: return argument.kind != "point" and not argument.optional
	if not action.arguments.any(is_needed):
		_finish({}, action, target, point)
		return
	var nodes := []
	var meanings := {}
	for argument: Dictionary in action.arguments:
		if argument.kind != "point":
			meanings[argument.name] = _choices(argument, action, target)
			nodes.append(_input_for(argument, meanings[argument.name].keys()))
	var title: String = %Catalogue.name_of(action)
	nodes.append({"kind": "button", "key": "(do)", "text": title, "style": "primary", "children": []})
	%Windows.show_form(title, nodes, func(inputs: Dictionary) -> void:
		for key: String in inputs:
			inputs[key] = meanings[key].get(inputs[key], inputs[key])
		_finish(inputs, action, target, point))


func _finish(values: Dictionary, action: Dictionary, target: int, point: Variant) -> void:
	var arguments := []
	for argument: Dictionary in action.arguments:
		if argument.kind == "point" and point == null and not argument.optional:
			_aim(func(clicked: Vector2) -> void: _finish(values, action, target, clicked))
			return
		arguments.append(point if argument.kind == "point" else values.get(argument.name))
	client.do_action(action.name, target, arguments)


func _aim(on_point: Callable) -> void:
	_on_point = on_point
	Input.set_default_cursor_shape(Input.CURSOR_CROSS if is_aiming() else Input.CURSOR_ARROW)


## What can be chosen, by the words that are shown for it. It is empty for what is typed.
func _choices(argument: Dictionary, action: Dictionary, target: int) -> Dictionary:
	var choices := {}
	var words: Array = argument.choices
	if argument.keys_of and action.target and action.target.component:
		var map: Variant = client.read(target, action.target.component, argument.keys_of)
		words = map.keys() if map is Dictionary else []
	for word: String in words:
		choices[word] = word
	if argument.kind == "entity":
		for id in client.get_held() if argument.held else client.get_entities():
			choices["%s (%d)" % [%Catalogue.label_of(id), id]] = id
	if (argument.kind == "entity" and choices.is_empty()) or (argument.optional and choices):
		choices[NONE] = null
	return choices


func _input_for(argument: Dictionary, choices: Array) -> Dictionary:
	var node := {"kind": "input", "key": argument.name, "text": argument.name.capitalize(), "children": []}
	if choices:
		node.choices = choices
	elif argument.kind == "number":
		node.merge({"type": "number", "value": 1.0, "min": -1e9, "step": 0.01})
	elif argument.kind == "boolean":
		node.type = "boolean"
	return node

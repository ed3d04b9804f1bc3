extends Node
## Keeps a frame on the screen for each window and panel that the server shows, and for each label over a figure.

const Frame := preload("frame.gd")
const FORM := "(form)"
const LABELS_MAX := 120

var frames := {}
var _labels := {}
var _has_new_labels := false

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.windows_changed.connect(refresh)
	client.labels_changed.connect(func() -> void: _has_new_labels = true)
	%Catalogue.changed.connect(func() -> void: %Hud.propagate_call("show_pictures"))


func _process(_delta: float) -> void:
	if _has_new_labels:
		_has_new_labels = false
		_show_labels()
	var heights := {}
	for label: Frame in _labels.values():
		var figure: Node2D = %World.figures.get(label.tree.over)
		label.visible = figure != null and figure.visible
		if label.visible:
			label.reset_size()
			heights[figure] = heights.get(figure, 0.0) + label.size.y
			var top: Vector2 = figure.get_global_transform_with_canvas() * Vector2(0, figure.badge_top())
			label.position = top - Vector2(label.size.x / 2, heights[figure])


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var cancels := event.is_action("ui_cancel")
	var newest_first := frames.values()
	newest_first.reverse()
	for frame: Frame in newest_first:
		if frame.close() if cancels else frame.take_hotkey(event):
			get_viewport().set_input_as_handled()
			return
	if cancels:
		get_viewport().gui_release_focus()


## Whether a built-in panel is to be shown: a mod has neither hidden nor replaced it.
func leaves(panel: String) -> bool:
	return not frames.has(panel) and panel not in %Catalogue.schema.get("interface", {}).get("hide", [])


func refresh() -> void:
	var shown := {FORM: true}
	for tree: Dictionary in client.get_windows():
		shown[tree.key] = true
		_show(tree)
	_drop(frames, shown)


func clear() -> void:
	_drop(frames, {})
	_drop(_labels, {})


## Shows a window of the game's own. [param on_submit] takes its inputs.
func show_form(title: String, nodes: Array, on_submit: Callable) -> void:
	_close_form()
	var frame := _show({"kind": "window", "key": FORM, "title": title, "children": nodes})
	frame.on_close = _close_form
	frame.on_press = func(_node: Dictionary) -> void:
		on_submit.call(frame.inputs())
		_close_form()


func _close_form() -> void:
	if frames.has(FORM):
		frames[FORM].queue_free()
		frames.erase(FORM)


func _show(tree: Dictionary) -> Frame:
	var place := %Hud.get_node_or_null(tree.get("at", "centre" if tree.kind == "window" else "top-left"))
	if not frames.has(tree.key):
		frames[tree.key] = Frame.new(self)
	var frame: Frame = frames[tree.key]
	if not frame.get_parent():
		(place if place else %Hud/centre).add_child(frame)
		# At the bottom it goes on top, so that what is there already stays put.
		if frame.get_parent().anchor_top == 1:
			frame.get_parent().move_child(frame, 0)
	elif place and frame.get_parent() != place:
		frame.reparent(place)
	frame.size_flags_horizontal = [Control.SIZE_SHRINK_BEGIN, Control.SIZE_SHRINK_CENTER, Control.SIZE_SHRINK_END][
		roundi(2 * frame.get_parent().anchor_left)]
	frame.show_tree(tree)
	return frame


func _show_labels() -> void:
	var trees := client.get_labels()
	var here := client.position_of(client.get_player())
	if trees.size() > LABELS_MAX:
		for tree: Dictionary in trees:
			tree.distance = here.distance_to(client.position_of(tree.over))
		trees.sort_custom(func(one: Dictionary, other: Dictionary) -> bool: return one.distance < other.distance)
	var shown := {}
	for tree: Dictionary in trees.slice(0, LABELS_MAX):
		var key := [tree.over, tree.key]
		shown[key] = true
		if not _labels.has(key):
			_labels[key] = Frame.new(self)
			%Labels.add_child(_labels[key])
		_labels[key].show_tree(tree)
	_drop(_labels, shown)


func _drop(all: Dictionary, kept: Dictionary) -> void:
	for key: Variant in all.keys():
		if not kept.has(key):
			all[key].hide()
			all[key].queue_free()
			all.erase(key)

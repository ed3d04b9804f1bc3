extends VBoxContainer
## One tree on the screen: a window with its title and cross, a panel, or a label. It answers for the widgets in it.

const Keys := preload("../keys.gd")
const Widget := preload("widget.gd")
## How wide a text grows before it wraps, unless the tree has a width.
const TEXT_WIDTH := 340.0
const HEIGHT_MAX := 500.0

var tree := {}
## The node that keeps all frames, which knows the rest of the game.
var windows: Node
var client: ColdflameClient
var catalogue: Node
## Takes the node that was pressed.
var on_press := _send_press
var on_close := func() -> void: client.close_window(tree.key)
## Whether the control that had the focus has just gone.
var has_lost_focus := false

## The button by which the player opens it, which is among the other such buttons.
var _opener: Button
var _panel := PanelContainer.new()
var _title := Label.new()
var _cross := Button.new()
var _body: Widget


func _init(its_windows: Node) -> void:
	windows = its_windows
	client = windows.client
	catalogue = windows.get_node("%Catalogue")
	mouse_filter = MOUSE_FILTER_IGNORE
	_title.theme_type_variation = "Heading"
	_title.size_flags_horizontal = SIZE_EXPAND_FILL
	_cross.text = "×"
	_cross.flat = true
	_cross.focus_mode = FOCUS_NONE
	_cross.pressed.connect(close)
	_body = Widget.new(self, "column")
	var head := HBoxContainer.new()
	head.add_child(_title)
	head.add_child(_cross)
	var rows := VBoxContainer.new()
	rows.add_child(head)
	rows.add_child(Widget.scroller(_body, HEIGHT_MAX))
	_panel.add_child(rows)
	add_child(_panel)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and is_instance_valid(_opener):
		_opener.queue_free()


func show_tree(its_tree: Dictionary) -> void:
	if its_tree == tree:
		return
	var is_new := tree.is_empty() or _is_the_players() != (its_tree.has("button") or its_tree.has("hotkey"))
	tree = its_tree
	_show_opener()
	_title.text = tree.get("title", "")
	_cross.visible = tree.kind == "window" and (tree.get("closable", true) or _is_the_players())
	_title.get_parent().visible = _cross.visible or _title.text != ""
	_panel.custom_minimum_size.x = tree.get("width", 0.0)
	_body.show_node({"kind": "column", "key": "", "children": tree.children, "colour": tree.get("colour", "")})
	if tree.kind == "label":
		_panel.add_theme_stylebox_override("panel", StyleBoxEmpty.new())
		propagate_call("set_mouse_filter", [MOUSE_FILTER_IGNORE])
	if is_new:
		_open(not _is_the_players())
	elif tree.kind == "window" and _panel.visible and has_lost_focus:
		_focus()
	has_lost_focus = false
	visible = tree.kind == "window" or _title.text != "" or not tree.children.is_empty()


func text_width() -> float:
	return maxf(tree.get("width", TEXT_WIDTH + 24) - 24, 60)


## The value of each input, by its key.
func inputs() -> Dictionary:
	var values := {}
	for widget in _body.all():
		if widget.node.kind == "input" and not widget.node.has("disabled"):
			values[widget.node.key] = widget.control.read()
	return values


## The widget of the node that has this key or text, or null.
func find(word: String) -> Widget:
	for widget in _body.all():
		if word in [widget.node.key, widget.node.get("text")]:
			return widget
	return null


## Enter in an input presses that, or else the primary button.
func submit(input: Dictionary) -> void:
	for node: Dictionary in [input] + _body.all().map(func(widget: Widget) -> Dictionary: return widget.node):
		if (node.get("on_press") if node == input else node.get("style") == "primary") and not node.has("disabled"):
			on_press.call(node)
			return


## [param dragged] has the keys of a window and of an item in it.
func drop(dragged: Dictionary, onto: Dictionary) -> void:
	client.drag(dragged.window, dragged.item, tree.key, onto.key, inputs())


## It says whether there was anything to close.
func close() -> bool:
	if not _cross.is_visible_in_tree():
		return false
	if _is_the_players():
		_open(false)
	else:
		on_close.call()
	return true


## It says whether the event was one of its hotkeys.
func take_hotkey(event: InputEvent) -> bool:
	if tree.has("hotkey") and Keys.event_of(tree.hotkey).is_match(event, false):
		_open(not _panel.visible)
		return true
	for widget in _body.all():
		var node := widget.node
		if node.has("hotkey") and _panel.visible and Keys.event_of(node.hotkey).is_match(event, false):
			if not node.has("disabled"):
				on_press.call(node)
			return true
	return false


## Whether the player opens and shuts it, with no call to the server.
func _is_the_players() -> bool:
	return tree.has("button") or tree.has("hotkey")


func _show_opener() -> void:
	if tree.has("button") and not _opener:
		_opener = Button.new()
		_opener.focus_mode = FOCUS_NONE
		_opener.pressed.connect(func() -> void: _open(not _panel.visible))
		windows.get_node("%Openers").add_child(_opener)
	if _opener:
		_opener.visible = tree.has("button")
		_opener.text = tree.get("button", "") + (" (%s)" % Keys.name_of(tree.hotkey) if tree.has("hotkey") else "")


func _open(is_open: bool) -> void:
	_panel.visible = is_open
	if is_open and tree.kind == "window":
		_focus()


## Keys then work the window. It leaves alone a player who is typing.
func _focus() -> void:
	if get_viewport().gui_get_focus_owner() is LineEdit:
		return
	for widget in _body.all():
		if widget.control is Button and widget.control.is_visible_in_tree() and not widget.control.disabled:
			widget.control.grab_focus()
			return


func _send_press(node: Dictionary) -> void:
	if node.get("closes") and _is_the_players():
		_open(false)
		if not node.get("on_press") and not node.get("action"):
			return
	client.press(tree.key, node.key, inputs())

extends MarginContainer
## One node of a tree, as Godot's controls. They are kept from one showing to the next, by the nodes' keys, so that the
## focus, the scroll and what is being typed stay.

const Widget := preload("widget.gd")
const Field := preload("field.gd")
const Minimap := preload("minimap.gd")
const Puppet := preload("../puppet.gd")
const ITEM_SIDE := 52
const GRID_COLUMNS := 6
const LIST_HEIGHT := 260.0
const STYLES := {"heading": "Heading", "strong": "Strong", "small": "Small", "primary": "Primary", "danger": "Danger"}
const ALIGNMENTS := {"start": SIZE_SHRINK_BEGIN, "centre": SIZE_SHRINK_CENTER, "end": SIZE_SHRINK_END}

var node := {}
var control: Control

var _frame: Control
var _kind: String
## Where the children go, if it has any.
var _box: Container
var _caption: Label
var _children := {}


func _init(frame: Control, kind: String) -> void:
	_frame = frame
	_kind = kind
	match kind:
		"text": control = Label.new()
		"picture": control = _make_picture()
		"meter": control = _make_meter()
		"button", "item": control = _make_button()
		"input": control = Field.new()
		"minimap": control = Minimap.new(frame.windows)
		"grid": control = _make_grid()
		"(slot)": control = _make_slot()
		_: control = _make_box()
	if kind == "input":
		control.submitted.connect(func() -> void: _frame.submit(node))
	add_child(control)


## Wraps what is to scroll once it is higher than the limit.
static func scroller(content: Control, limit: float) -> ScrollContainer:
	var scroll := ScrollContainer.new()
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	scroll.follow_focus = true
	content.size_flags_horizontal = SIZE_EXPAND_FILL
	var fit := func() -> void: scroll.custom_minimum_size.y = minf(content.get_combined_minimum_size().y, limit)
	content.minimum_size_changed.connect(fit)
	content.resized.connect(fit)
	scroll.add_child(content)
	return scroll


func show_node(its_node: Dictionary) -> void:
	if its_node == node:
		return
	node = its_node
	var text: String = node.get("text", "")
	control.tooltip_text = "\n".join([text if _kind == "item" else "", node.get("tip", ""), node.get("disabled", "")]
			.filter(func(line: String) -> bool: return line != ""))
	control.theme_type_variation = STYLES.get(node.get("style"), "Item" if _kind == "item" else "")
	if node.has("align") or node.has("grow"):
		size_flags_horizontal = ALIGNMENTS.get(node.get("align"), SIZE_FILL) | (SIZE_EXPAND if node.get("grow") else 0)
	match _kind:
		"text": _write(control, text)
		"picture": control.custom_minimum_size = Vector2.ONE * node.get("size", 32.0)
		"meter": _show_meter(text)
		"button", "item": _show_button(text)
		"input", "minimap": control.show_node(node)
		"grid": _show_grid(text)
		"table": _show_table()
		"(slot)": control.custom_minimum_size = Vector2.ONE * node.side
		_: _show_children(node.children)
	_colour(Color.from_string(str(node.get("colour", "")), Color.TRANSPARENT))
	show_pictures()


## It is called again when more pictures have come.
func show_pictures() -> void:
	if _kind not in ["picture", "button", "item"]:
		return
	var catalogue: Node = _frame.catalogue
	var look: Dictionary = catalogue.look_of_node(node)
	var icon: Texture2D = catalogue.icon_of(look)
	control.set("texture" if _kind == "picture" else "icon", icon)
	control.texture_filter = Puppet.filter_of(look)
	if _kind == "button":
		control.add_theme_constant_override("icon_max_width", 24)
	elif _kind == "item":
		control.text = "" if icon else node.get("text", "")


## It and all that are in it, parents first.
func all() -> Array[Widget]:
	var widgets: Array[Widget] = [self]
	for child: Widget in _children.values():
		widgets.append_array(child.all())
	return widgets


func _show_children(nodes: Array) -> void:
	var before := _children
	_children = {}
	var counts := {}
	for child: Dictionary in nodes:
		var key := [child.kind, _own_key(child)]
		if key[1] == null:
			counts[child.kind] = counts.get(child.kind, 0) + 1
			key.append(counts[child.kind])
		if not before.has(key):
			before[key] = Widget.new(_frame, child.kind)
			_box.add_child(before[key])
		_children[key] = before[key]
		before.erase(key)
		_box.move_child(_children[key], _children.size() - 1)
		if _box is HBoxContainer or _kind == "table":
			_children[key].size_flags_vertical = SIZE_SHRINK_CENTER
		_children[key].show_node(child)
	var focused := get_viewport().gui_get_focus_owner()
	for gone: Widget in before.values():
		if focused and gone.is_ancestor_of(focused):
			_frame.has_lost_focus = true
		_box.remove_child(gone)
		gone.queue_free()


## The first key that the mod gave to the node or to one in it, or null. The others go by place, and so shift whenever
## a node comes or goes above.
func _own_key(its_node: Dictionary) -> Variant:
	if "~" not in str(its_node.key):
		return its_node.key
	for child: Dictionary in its_node.children:
		var key: Variant = _own_key(child)
		if key != null:
			return key
	return null


func _write(label: Label, text: String) -> void:
	label.text = text
	label.mouse_filter = MOUSE_FILTER_PASS if label.tooltip_text else MOUSE_FILTER_IGNORE
	if _frame.tree.kind == "label":
		label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	# A label that wraps asks for no width at all, so only one that is too wide does.
	var font_size := label.get_theme_font_size("font_size")
	var width := label.get_theme_font("font").get_multiline_string_size(text, 0, -1, font_size).x
	var limit: float = _frame.text_width() * (0.7 if get_parent() is HBoxContainer else 1.0)
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART if width > limit else TextServer.AUTOWRAP_OFF
	label.custom_minimum_size.x = limit if width > limit else 0.0


func _colour(colour: Color) -> void:
	if _kind == "meter":
		control.remove_theme_stylebox_override("fill")
		if colour.a > 0:
			var fill: StyleBoxFlat = control.get_theme_stylebox("fill").duplicate()
			fill.bg_color = colour
			control.add_theme_stylebox_override("fill", fill)
	elif _kind != "minimap":
		# A theme reaches the texts within, too.
		theme = Theme.new() if colour.a > 0 else null
		for type: String in ["Label", "Heading", "Button"] if theme else []:
			theme.set_color("font_color", type, colour)


func _show_meter(text: String) -> void:
	var is_small: bool = _frame.tree.kind == "label"
	control.max_value = node.max if node.get("max") is float else 1.0
	control.value = node.value if node.get("value") is float else 0.0
	_caption.text = "" if is_small else ("%s  %s" % [text, Field.in_words(control.value)]).strip_edges()
	control.custom_minimum_size = Vector2(44, 7) if is_small else Vector2(maxf(_caption.get_minimum_size().x + 16, 140), 22)


func _show_button(text: String) -> void:
	control.disabled = node.has("disabled")
	control.focus_mode = FOCUS_ALL if _frame.tree.kind == "window" else FOCUS_NONE
	if _kind == "button":
		control.text = text + (" (%s)" % node.hotkey.trim_prefix("Key") if node.has("hotkey") else "")
	else:
		_caption.text = Field.in_words(node.count) if node.get("count") is float and node.count != 1 else ""


func _show_grid(text: String) -> void:
	_caption.visible = text != ""
	_write(_caption, text)
	_box.columns = maxi(node.get("columns", GRID_COLUMNS), 1)
	var cells: Array = node.children.duplicate()
	while cells.size() < node.get("slots", (floori(node.children.size() / float(_box.columns)) + 1) * _box.columns):
		cells.append({"kind": "(slot)", "key": cells.size(), "side": ITEM_SIDE, "children": []})
	_show_children(cells)


## Its rows' cells all go into one grid, so that they line up.
func _show_table() -> void:
	var rows := [[]]
	for heading: Variant in node.get("headings", []):
		rows[0].append({"kind": "text", "key": rows[0].size(), "text": str(heading), "style": "small", "children": []})
	for row: Dictionary in node.children:
		rows.append(row.children if row.kind == "row" else [row])
	_box.columns = maxi(rows.map(func(row: Array) -> int: return row.size()).max(), 1)
	var cells := []
	for row: Array in rows:
		cells.append_array(row)
		while cells.size() % _box.columns != 0:
			cells.append({"kind": "column", "key": cells.size(), "children": []})
	_show_children(cells)


func _make_box() -> Control:
	match _kind:
		"row": _box = HBoxContainer.new()
		"table": _box = GridContainer.new()
		_: _box = VBoxContainer.new()
	_box.add_theme_constant_override("h_separation", 16)
	_box.add_theme_constant_override("separation", 0 if _frame.tree.get("kind") == "label" else 6)
	return scroller(_box, LIST_HEIGHT) if _kind in ["list", "table"] else _box


func _make_picture() -> Control:
	var picture := TextureRect.new()
	picture.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	picture.stretch_mode = TextureRect.STRETCH_KEEP_ASPECT_CENTERED
	return picture


func _make_meter() -> Control:
	var bar := ProgressBar.new()
	bar.show_percentage = false
	bar.step = 0
	_add_caption(bar, HORIZONTAL_ALIGNMENT_CENTER, VERTICAL_ALIGNMENT_CENTER)
	return bar


func _make_button() -> Control:
	var button := Button.new()
	button.pressed.connect(func() -> void:
		if _kind == "button" or node.get("on_press") or node.get("closes"):
			_frame.on_press.call(node))
	if _kind == "item":
		button.custom_minimum_size = Vector2.ONE * ITEM_SIDE
		button.expand_icon = true
		button.clip_text = true
		button.icon_alignment = HORIZONTAL_ALIGNMENT_CENTER
		button.set_drag_forwarding(_pick_up, _takes_drop, _take_drop)
		_add_caption(button, HORIZONTAL_ALIGNMENT_RIGHT, VERTICAL_ALIGNMENT_BOTTOM)
	return button


func _make_grid() -> Control:
	var column := VBoxContainer.new()
	_caption = Label.new()
	_caption.theme_type_variation = "Small"
	_box = GridContainer.new()
	column.add_child(_caption)
	column.add_child(_box)
	column.set_drag_forwarding(Callable(), _takes_drop, _take_drop)
	return column


## An empty place in a grid. What is dropped on it goes on to the grid.
func _make_slot() -> Control:
	var slot := Panel.new()
	slot.mouse_filter = MOUSE_FILTER_PASS
	return slot


func _add_caption(parent: Control, horizontal: HorizontalAlignment, vertical: VerticalAlignment) -> void:
	_caption = Label.new()
	_caption.theme_type_variation = "Small"
	_caption.horizontal_alignment = horizontal
	_caption.vertical_alignment = vertical
	_caption.set_anchors_and_offsets_preset(PRESET_FULL_RECT)
	_caption.offset_right = -3
	parent.add_child(_caption)


func _pick_up(_at: Vector2) -> Variant:
	if node.has("disabled"):
		return null
	control.set_drag_preview(ghost_of(control.icon))
	return {"window": _frame.tree.key, "item": node.key}


## What follows the pointer while an item is dragged.
static func ghost_of(icon: Texture2D) -> Control:
	var ghost := TextureRect.new()
	ghost.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	ghost.stretch_mode = TextureRect.STRETCH_KEEP_ASPECT_CENTERED
	ghost.texture = icon
	ghost.size = Vector2(40, 40)
	return ghost


func _takes_drop(_at: Vector2, dragged: Variant) -> bool:
	if not dragged is Dictionary or not node.get("on_drop") or node.has("disabled"):
		return false
	return dragged.window != _frame.tree.key or dragged.item != node.key


func _take_drop(_at: Vector2, dragged: Variant) -> void:
	_frame.drop(dragged, node)

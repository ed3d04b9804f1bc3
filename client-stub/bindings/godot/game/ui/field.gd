extends HBoxContainer
## An input of a window: a line of text, a number, a tick box or a choice, with its label.

signal submitted

const TEXT_LENGTH_MAX := 200

var editor: Control

var _label := Label.new()
var _node := {}


func _init() -> void:
	add_child(_label)


static func in_words(value: Variant) -> String:
	return String.num(value, 2).trim_suffix(".0") if value is float else str(value)


## What the player has entered stays, unless the server has given the input another value.
func show_node(node: Dictionary) -> void:
	var is_new: bool = not editor or _node.get("type") != node.get("type") or _node.get("choices") != node.get("choices")
	var has_new_value := is_new or not is_same(_node.get("value"), node.get("value"))
	_node = node
	if is_new:
		_replace_editor()
	_label.text = node.get("text", "")
	_label.visible = _label.text != ""
	editor.set("disabled" if editor is Button else "editable", not node.has("disabled"))
	if editor is LineEdit:
		editor.placeholder_text = node.get("placeholder", "")
	elif editor is SpinBox:
		editor.step = node.get("step", 1.0)
		editor.min_value = node.get("min", 0.0)
		editor.max_value = node.get("max", 1e9)
	var is_typed_in: bool = (editor.get_line_edit() if editor is SpinBox else editor).has_focus() and not editor is Button
	if has_new_value and not is_typed_in:
		_write(node.get("value"))


func read() -> Variant:
	if editor is OptionButton:
		return _node.choices[editor.selected]
	if editor is SpinBox:
		return editor.value
	return editor.button_pressed if editor is CheckBox else editor.text


func _write(value: Variant) -> void:
	if editor is OptionButton:
		editor.selected = maxi(_node.choices.find(value), 0)
	elif editor is SpinBox:
		editor.value = value if value is float else editor.min_value
	elif editor is CheckBox:
		editor.button_pressed = value is bool and value
	else:
		editor.text = "" if value == null else in_words(value)


func _replace_editor() -> void:
	if editor:
		editor.queue_free()
	if _node.get("choices"):
		editor = OptionButton.new()
		for choice: Variant in _node.choices:
			editor.add_item(in_words(choice))
	elif _node.get("type") == "boolean":
		editor = CheckBox.new()
	elif _node.get("type") == "number":
		editor = SpinBox.new()
		editor.update_on_text_changed = true
		editor.get_line_edit().text_submitted.connect(submitted.emit.unbind(1))
	else:
		editor = LineEdit.new()
		editor.max_length = TEXT_LENGTH_MAX
		editor.custom_minimum_size.x = 160
		editor.text_submitted.connect(submitted.emit.unbind(1))
	editor.size_flags_horizontal = SIZE_EXPAND_FILL
	add_child(editor)

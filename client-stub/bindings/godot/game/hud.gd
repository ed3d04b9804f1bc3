extends Control
## The built-in panels: the player's meters, bag, actions and chat. A mod can hide or replace each.

const Catalogue := preload("catalogue.gd")
const Field := preload("ui/field.gd")
const Palette := preload("ui/palette.gd")
const Puppet := preload("puppet.gd")
const Widget := preload("ui/widget.gd")
const LINES_MAX := 6
const LINE_SECONDS := 12.0
const METER_COLOURS: Array[Color] = [Color("d9534f"), Color("7a6fd0"), Color("d08a2e"), Color("3f8fb5")]
const REFUSALS := {
	"too-far": "Too far.", "broken": "It's broken.", "not-a-coach": "I have no whistle.", "taken": "It has a leader.",
	"too-many-followers": "I can lead no more.", "blocked": "A wall is in the way.", "too-fast": "Not so fast.",
	"stale": "The world changed first.", "too-long": "That's too long to say.", "bad-text": "I can't say that.",
	"outcome-unknown": "The link dropped. I don't know if that was done.",
}

var _on_choice: Callable
var _interruption := ""
## Buttons are kept for as long as what they stand for, since making one anew would lose a press or a drag under way.
var _stacks := {}
var _actions := []
## The text of the trees that are always shown, in which to look for the fields that they bind.
var _standing := ""

@onready var client: ColdflameClient = %Client
@onready var catalogue: Catalogue = %Catalogue


func _ready() -> void:
	theme = Palette.theme_of({})
	%Door.theme = theme
	client.joined.connect(_show_face.unbind(1))
	client.schema_changed.connect(_show_face)
	catalogue.changed.connect(_show_actions)
	catalogue.changed.connect(func() -> void: (%Bag.get_children() + %Deeds.get_children()).map(_dress))
	%Volume.value_changed.connect(func(volume: float) -> void: AudioServer.set_bus_volume_db(0, linear_to_db(volume)))
	client.chatted.connect(func(_id: int, speaker: String, text: String) -> void: _add_line(speaker + ": " + text))
	client.announced.connect(_add_line.bind(Color("ffd45e")))
	client.answered.connect(_on_answered)
	client.joined.connect(func(_player: int) -> void: _interruption = "Reconnecting…")
	client.moved.connect(func(world: String) -> void:
		_interruption = "Travelling to %s…" % world if world else "Returning…")
	%Chat.text_submitted.connect(_on_chat_submitted)
	%Chat.gui_input.connect(_on_chat_input)
	%Menu.index_pressed.connect(func(index: int) -> void: _on_choice.call(%Menu.get_item_metadata(index)))


func _process(_delta: float) -> void:
	var info := client.get_info()
	var is_connected: bool = info.status == ColdflameClient.Status.CONNECTED
	var summary := PackedStringArray([info.server_name, "%d ms" % (info.round_trip_seconds * 1000)])
	if info.phase and %Windows.leaves("day"):
		summary.insert(1, info.phase)
	if %Terrain.zone.get("label"):
		summary.insert(1, %Terrain.zone.label)
	%Status.text = "  ·  ".join(summary) if is_connected else _interruption
	%Keys.text = _help(info.player)
	var panels := {"bag": %Bag, "actions": %Deeds, "chat": %Talk, "help": %Keys}
	for panel: String in panels:
		panels[panel].visible = %Windows.leaves(panel)
	for button: Button in %Deeds.get_children():
		var offered: Variant = client.get_offer(button.get_meta("index"))
		button.visible = offered is String or offered
		button.disabled = offered is String
		button.tooltip_text = offered if offered is String else button.get_meta("help")
	if client.get_entity(info.player):
		_show_meters(client.read(info.player))
	_show_bag()


func open_chat() -> void:
	if %Talk.visible:
		%Chat.show()
		%Chat.grab_focus()


## Opens a menu at the pointer.
func offer(deeds: Array[Catalogue.Deed], on_choice: Callable) -> void:
	_on_choice = on_choice
	%Menu.clear()
	for deed in deeds:
		%Menu.add_item("%s (%s)" % [deed.label, deed.obstacle] if deed.obstacle else deed.label)
		%Menu.set_item_disabled(-1, deed.obstacle != null)
		%Menu.set_item_metadata(-1, deed)
	if deeds:
		%Menu.popup(Rect2i(get_global_mouse_position(), Vector2i.ZERO))


func _help(player: int) -> String:
	var lines := PackedStringArray()
	if catalogue.allows("walk_keys"):
		lines.append("WASD  walk")
	if catalogue.allows("keys") and not %Triggers.binds(KEY_SPACE):
		lines.append("Space  act")
	if catalogue.allows("keys") and client.has_tag(player, "coach"):
		lines.append("Q  whistle")
	if %Talk.visible:
		lines.append("Enter  chat")
	return "      ".join(lines)


func _show_face() -> void:
	var face: Dictionary = client.get_schema().get("interface", {})
	theme = Palette.theme_of(face.get("colours", {}))
	_standing = JSON.stringify(face.get("windows", []))
	if face.get("title"):
		get_window().title = face.title


## Health, sanity, and those of the player's fields that a mod wants shown.
func _show_meters(own: Dictionary) -> void:
	var meters := []
	var notes := PackedStringArray()
	for built_in: String in ["health", "sanity"]:
		if own.has(built_in) and %Windows.leaves("vitals"):
			meters.append([built_in.capitalize(), own[built_in].current, own[built_in].max])
	for component: Dictionary in catalogue.schema.components:
		for field: Dictionary in component.fields:
			var value: Variant = own.get(component.name, {}).get(field.name)
			if not %Windows.leaves("fields") or '"%s.%s"' % [component.name, field.name] in _standing:
				continue
			if value is float and field.max != null:
				meters.append([field.label, value, field.max])
			elif (value is float or (value is String and value)) and field.label:
				notes.append("%s: %s" % [field.label, Field.in_words(value)])
	%Notes.text = "\n".join(notes)
	%Notes.visible = not notes.is_empty()
	while %Meters.get_child_count() < meters.size():
		%Meters.add_child(_make_meter(METER_COLOURS[%Meters.get_child_count() % METER_COLOURS.size()]))
	for bar: ProgressBar in %Meters.get_children():
		bar.visible = bar.get_index() < meters.size()
		if bar.visible:
			var meter: Array = meters[bar.get_index()]
			bar.max_value = meter[2]
			bar.value = meter[1]
			bar.get_child(0).text = "  %s  %d" % [meter[0], ceili(meter[1])]


func _make_meter(colour: Color) -> ProgressBar:
	var bar := ProgressBar.new()
	var fill := StyleBoxFlat.new()
	fill.bg_color = colour
	fill.set_corner_radius_all(5)
	bar.add_theme_stylebox_override("fill", fill)
	bar.show_percentage = false
	bar.custom_minimum_size.y = 22
	bar.add_child(Label.new())
	return bar


func _show_bag() -> void:
	var held := client.get_held()
	for id: int in _stacks.keys():
		if id not in held:
			_remove(_stacks[id])
			_stacks.erase(id)
	for index in held.size():
		var id := held[index]
		if not _stacks.has(id):
			_stacks[id] = _add_stack(id)
		var button: Button = _stacks[id]
		var count := Field.in_words(catalogue.count_of(id)) if catalogue.count_of(id) != 1 else ""
		if count != button.get_meta("text"):
			button.set_meta("text", count)
			_dress(button)
		button.custom_minimum_size = Vector2(72 if count else 56, 52)
		%Bag.move_child(button, index)


func _add_stack(id: int) -> Button:
	var button := _add_button(%Bag, "", catalogue.label_of(id), client.get_entity(id).prefab)
	button.pressed.connect(func() -> void:
		offer(catalogue.deeds_for(id), func(deed: Catalogue.Deed) -> void: deed.action.call()))
	var pick_up := func(_at: Vector2) -> Dictionary:
		button.set_drag_preview(Widget.ghost_of(button.icon))
		return {"window": "bag", "item": "items/%d" % id}
	button.set_drag_forwarding(pick_up, Callable(), Callable())
	return button


## Those that have no target or key, such as recipes. One has the picture of a look that its name ends with.
func _show_actions() -> void:
	if catalogue.schema.actions == _actions:
		return
	_actions = catalogue.schema.actions
	%Deeds.get_children().map(_remove)
	for index in _actions.size():
		var action: Dictionary = _actions[index]
		if action.target != null or action.has("keys"):
			continue
		var look: String = action.name.substr(action.name.find("_") + 1)
		var button := _add_button(%Deeds, catalogue.name_of(action), action.description, look)
		button.alignment = HORIZONTAL_ALIGNMENT_RIGHT
		button.custom_minimum_size = Vector2(maxf(button.get_minimum_size().x + 30, 130), 40)
		button.set_meta("index", index)
		button.pressed.connect(%Arguments.ask.bind(action))


func _add_button(row: Container, text: String, help: String, look_name: String) -> Button:
	var button := Button.new()
	button.set_meta("text", text)
	button.set_meta("help", help)
	button.set_meta("look", look_name)
	button.tooltip_text = help
	button.expand_icon = true
	button.focus_mode = Control.FOCUS_NONE
	row.add_child(button)
	_dress(button)
	return button


## It is called again when more pictures have come.
func _dress(button: Button) -> void:
	var look := catalogue.look_named(button.get_meta("look"))
	button.icon = catalogue.icon_of(look)
	button.texture_filter = Puppet.filter_of(look)
	var needs_a_name: bool = not button.icon and button.get_parent() == %Bag
	button.text = (button.get_meta("help") + " " if needs_a_name else "") + button.get_meta("text")


func _remove(button: Button) -> void:
	button.get_parent().remove_child(button)
	button.queue_free()


func _add_line(text: String, colour := Color.WHITE) -> void:
	var line := Label.new()
	line.text = text
	line.self_modulate = colour
	line.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	%Lines.add_child(line)
	line.create_tween().tween_property(line, "modulate:a", 0.0, 1).set_delay(LINE_SECONDS)
	if %Lines.get_child_count() > LINES_MAX:
		%Lines.get_child(0).free()


func _on_answered(_action: int, refusal: String, text: String) -> void:
	var words: String = text.left(1).to_upper() + text.substr(1) if text else REFUSALS.get(refusal, "")
	if words:
		%World.speak(client.get_player(), words)


func _on_chat_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		%Chat.hide()


func _on_chat_submitted(text: String) -> void:
	if text.strip_edges():
		client.say(text)
	%Chat.clear()
	%Chat.hide()

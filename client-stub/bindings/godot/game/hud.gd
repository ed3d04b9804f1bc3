extends Control
## The player's meters, bag, recipes and chat.

const Catalogue := preload("catalogue.gd")
const KEYS := "WASD  walk      Click or Space  act      Right click  more      %sEnter  chat"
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
## The ids and counts that the bag shows, so that its buttons stay while nothing in it changes.
var _bag := []

@onready var client: ColdflameClient = %Client
@onready var catalogue: Catalogue = %Catalogue


func _ready() -> void:
	client.joined.connect(_show_recipes.unbind(1))
	client.schema_changed.connect(_show_recipes)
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
	if info.day_seconds > 0:
		summary.insert(1, info.phase)
	%Status.text = "  ·  ".join(summary) if is_connected else _interruption
	%Keys.text = KEYS % ("Q  whistle      " if client.has_tag(info.player, "coach") else "")
	if client.get_entity(info.player):
		_show_meters(client.read(info.player))
	_show_bag()


func open_chat() -> void:
	%Chat.show()
	%Chat.grab_focus()


## Opens a menu at the pointer.
func offer(deeds: Array[Catalogue.Deed], on_choice: Callable) -> void:
	_on_choice = on_choice
	%Menu.clear()
	for deed in deeds:
		%Menu.add_item(deed.label)
		%Menu.set_item_metadata(-1, deed)
	%Menu.popup(Rect2i(get_global_mouse_position(), Vector2i.ZERO))


## Health, sanity, and those of the player's fields that a mod wants shown.
func _show_meters(own: Dictionary) -> void:
	var meters := []
	var notes := PackedStringArray()
	for built_in: String in ["health", "sanity"]:
		if own.has(built_in):
			meters.append([built_in.capitalize(), own[built_in].current, own[built_in].max])
	for component: Dictionary in catalogue.schema.components:
		for field: Dictionary in component.fields:
			var value: Variant = own.get(component.name, {}).get(field.name)
			if value is float and field.max != null:
				meters.append([field.label, value, field.max])
			elif value is String and value and field.label:
				notes.append("%s: %s" % [field.label, value])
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
	var bag := Array(client.get_held()).map(func(id: int) -> Array: return [id, client.read(id, "item", "count")])
	if bag == _bag:
		return
	_bag = bag
	_empty(%Bag)
	for stack: Array in bag:
		var prefab: String = client.get_entity(stack[0]).prefab
		var count := str(int(stack[1])) if stack[1] is float and stack[1] > 1 else ""
		var button := _add_button(%Bag, count, catalogue.label_of(prefab), catalogue.picture_of(prefab))
		button.custom_minimum_size = Vector2(60, 56)
		button.pressed.connect(func() -> void:
			offer(catalogue.deeds_for(stack[0]), func(deed: Catalogue.Deed) -> void: deed.action.call()))


func _show_recipes() -> void:
	_empty(%Deeds)
	for action: Dictionary in catalogue.free_actions():
		var picture := catalogue.picture_of(action.name.trim_prefix("craft_"))
		var button := _add_button(%Deeds, catalogue.name_of(action), action.description, picture)
		button.alignment = HORIZONTAL_ALIGNMENT_RIGHT
		button.add_theme_constant_override("icon_max_width", 24)
		button.custom_minimum_size = Vector2(130, 44)
		button.expand_icon = true
		button.pressed.connect(client.do_action.bind(action.name))


func _add_button(row: Container, text: String, help: String, picture: Texture2D) -> Button:
	var button := Button.new()
	button.text = text if picture or text else help
	button.tooltip_text = help
	button.icon = picture
	button.add_theme_constant_override("icon_max_width", 32)
	button.focus_mode = Control.FOCUS_NONE
	row.add_child(button)
	return button


func _empty(row: Container) -> void:
	for child in row.get_children():
		child.queue_free()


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

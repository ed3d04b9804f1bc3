extends Node2D
## Keeps a figure for each entity in view, and shows what happens to them.

const Figure := preload("figure.gd")
const DAYLIGHT := {"dusk": Color(0.72, 0.62, 0.74), "night": Color(0.17, 0.2, 0.36)}
const LINES := {"STUCK": "It's stuck.", "ANNOUNCE_WOLFGANG_NOTEAM": "Nobody here to coach."}

var figures := {}
## What this frame has removed, as a killing blow comes after the removal.
var _fallen := {}

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.entered.connect(_add)
	client.left.connect(_remove)
	client.removed.connect(_remove.unbind(1))
	client.changed.connect(_with_figure.bind(func(figure: Figure) -> void: figure.refresh()))
	client.struck.connect(_on_struck)
	client.animated.connect(_with_figure.bind(func(figure: Figure) -> void: figure.jolt(Vector2(2, 0))).unbind(1))
	client.cheered.connect(_with_figure.bind(func(figure: Figure) -> void: figure.jolt(Vector2(0, -16))))
	client.cheered.connect(speak.bind("Hurrah!", Figure.GOLD))
	client.coached.connect(speak.bind("Go, team!", Figure.GOLD))
	client.spoke.connect(func(id: int, text: String) -> void: speak(id, LINES.get(text, text)))
	client.chatted.connect(func(id: int, _name: String, text: String) -> void: speak(id, text))


func _process(delta: float) -> void:
	_fallen.clear()
	for figure: Figure in figures.values():
		figure.position = client.position_of(figure.id) * Figure.UNIT
	var info := client.get_info()
	$Camera.position = client.position_of(info.player) * Figure.UNIT + Vector2(0, -20)
	$Daylight.color = $Daylight.color.lerp(DAYLIGHT.get(info.phase, Color.WHITE), minf(delta, 1))
	get_tree().set_group("lights", "energy", 1.6 * (1 - $Daylight.color.g))
	get_tree().set_group("lights", "enabled", $Daylight.color.g < 0.99)


func clear() -> void:
	for id: int in figures.keys():
		_remove(id)


## Puts words above an entity's head, in place of its last.
func speak(id: int, text: String, colour := Color.WHITE) -> void:
	if figures.has(id):
		var figure: Figure = figures[id]
		if is_instance_valid(figure.speech):
			figure.speech.queue_free()
		figure.speech = _float_text(figure, Vector2(0, -figure.height() - 42), text, colour)


## It rises, and stays long enough to be read.
func _float_text(parent: Node2D, middle: Vector2, text: String, colour: Color) -> Label:
	var label := Label.new()
	label.text = text
	label.label_settings = LabelSettings.new()
	label.label_settings.font_size = 14
	label.label_settings.font_color = colour
	label.label_settings.outline_size = 5
	label.label_settings.outline_color = Figure.INK
	label.material = Figure.unshaded
	label.z_index = 2
	parent.add_child(label)
	label.position = middle - Vector2(label.get_minimum_size().x / 2, 0)
	var tween := label.create_tween()
	tween.tween_property(label, "position:y", label.position.y - 16, minf(0.6 + 0.08 * text.length(), 5))
	tween.tween_property(label, "modulate:a", 0.0, 0.3).finished.connect(label.queue_free)
	return label


func _add(id: int, prefab: String) -> void:
	var picture: Texture2D = %Catalogue.picture_of(prefab.trim_suffix("corpse"))
	for tag: String in ["player", "portal"]:
		if not picture and client.has_tag(id, tag):
			picture = %Catalogue.picture_of(tag)
	if not picture:
		picture = %Catalogue.picture_of("unknown")
	figures[id] = Figure.new(client, id, prefab, picture)
	add_child(figures[id])


func _remove(id: int) -> void:
	if figures.has(id):
		_fallen[id] = figures[id]
		figures[id].fade_away()
		figures.erase(id)


func _with_figure(id: int, show_it: Callable) -> void:
	if figures.has(id):
		show_it.call(figures[id])


func _on_struck(attacker: int, target: int, damage: float) -> void:
	var victim: Figure = figures.get(target, _fallen.get(target))
	if not victim:
		return
	victim.flash(Color(2, 0.5, 0.5))
	var place := victim.position + Vector2(randf_range(-24, 24), -victim.height())
	_float_text(self, place, str(roundi(damage)), Color("ff9a8a"))
	if figures.has(attacker):
		figures[attacker].jolt(figures[attacker].position.direction_to(victim.position) * 14)

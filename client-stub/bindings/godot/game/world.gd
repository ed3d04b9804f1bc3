extends Node2D
## Keeps a figure for each entity in view, and shows what happens to them.

const Burst := preload("burst.gd")
const Figure := preload("figure.gd")
const Puppet := preload("puppet.gd")
const DAYLIGHT := {"dusk": Color(0.72, 0.62, 0.74), "night": Color(0.17, 0.2, 0.36)}
const LINES := {"STUCK": "It's stuck.", "ANNOUNCE_WOLFGANG_NOTEAM": "Nobody here to coach."}

var figures := {}
## What this frame has removed, as a killing blow comes after the removal.
var _fallen := {}
## The puppets of the projectiles that are only predicted so far, by their action.
var _launches := {}

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.entered.connect(_add.unbind(1))
	client.left.connect(_remove)
	client.removed.connect(_remove.unbind(1))
	client.changed.connect(_with_figure.bind(func(figure: Figure) -> void: figure.refresh()))
	client.struck.connect(_on_struck)
	client.animated.connect(_on_animated)
	client.effect_shown.connect(_on_effect_shown)
	client.floated.connect(_on_floated)
	%Catalogue.changed.connect(func() -> void:
		for figure: Figure in figures.values():
			figure.refresh())
	client.cheered.connect(_with_figure.bind(func(figure: Figure) -> void: figure.jolt(Vector2(0, -16))))
	client.cheered.connect(speak.bind("Hurrah!", Figure.GOLD))
	client.coached.connect(speak.bind("Go, team!", Figure.GOLD))
	client.spoke.connect(func(id: int, text: String) -> void: speak(id, LINES.get(text, text)))
	client.chatted.connect(func(id: int, _name: String, text: String) -> void: speak(id, text))


func _process(delta: float) -> void:
	_fallen.clear()
	var info := client.get_info()
	for figure: Figure in figures.values():
		figure.move_to(client.position_of(figure.id), delta, %Controls.way if figure.id == info.player else Vector2.ZERO)
	_show_launches(delta)
	if figures.has(info.player):
		figures[info.player].visible = not info.spectator
	var fixed: Variant = %Terrain.zone.get("light")
	var light: Color = DAYLIGHT.get(info.phase, Color.WHITE) if fixed == null else DAYLIGHT.night.lerp(Color.WHITE, fixed)
	$Daylight.color = $Daylight.color.lerp(light, minf(2 * delta, 1))
	get_tree().set_group("lights", "energy", 1.6 * (1 - $Daylight.color.g))
	get_tree().set_group("lights", "enabled", $Daylight.color.g < 0.99)


func clear() -> void:
	for id: int in figures.keys():
		_remove(id)
	%Terrain.rebuild()


## Where an entity is or has just been, in units. For any other, it is the player's place.
func place_of(id: int) -> Vector2:
	var figure: Figure = figures.get(id, _fallen.get(id))
	return figure.position / Figure.UNIT if figure else client.position_of(client.get_player())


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
	label.z_index = Figure.WORDS
	label.z_as_relative = false
	parent.add_child(label)
	label.scale = Vector2.ONE / %Camera.zoom
	label.position = middle - Vector2(label.get_minimum_size().x * label.scale.x / 2, 0)
	var tween := label.create_tween()
	tween.tween_property(label, "position:y", label.position.y - 16, minf(0.6 + 0.08 * text.length(), 5))
	tween.tween_property(label, "modulate:a", 0.0, 0.3).finished.connect(label.queue_free)
	return label


func _show_launches(delta: float) -> void:
	var before := _launches
	_launches = {}
	for launch: Dictionary in client.get_launches():
		var puppet: Puppet = before.get(launch.action)
		if not before.erase(launch.action):
			puppet = Puppet.new()
			puppet.wear(%Catalogue.look_named(launch.prefab, "unknown"))
			puppet.z_index = puppet.depth()
			add_child(puppet)
		_launches[launch.action] = puppet
		puppet.position = launch.position * Figure.UNIT
		puppet.facing = launch.facing
		puppet.pose(delta)
	for puppet: Puppet in before.values():
		puppet.free()


func _add(id: int) -> void:
	figures[id] = Figure.new(%Catalogue, id)
	add_child(figures[id])


func _remove(id: int) -> void:
	if figures.has(id):
		_fallen[id] = figures[id]
		figures[id].fade_away()
		figures.erase(id)


func _with_figure(id: int, show_it: Callable) -> void:
	if figures.has(id):
		show_it.call(figures[id])


func _on_animated(id: int, animation: String) -> void:
	if figures.has(id) and not figures[id].puppet.play(animation):
		figures[id].jolt(Vector2(2, 0))


func _on_effect_shown(_id: int, effect_name: String, place: Vector2) -> void:
	var effect: Dictionary = %Catalogue.schema.get("effects", {}).get(effect_name, {})
	%Speakers.play(effect.get("sound", ""), place)
	%Camera.shake(effect.get("shake", 0.0), place)
	if effect.has("particles"):
		var look: Dictionary = %Catalogue.look_named(effect.particles.get("look", ""))
		var burst := Burst.new(effect.particles, %Catalogue.icon_of(look), Puppet.height_of(look))
		burst.position = place * Figure.UNIT
		burst.texture_filter = Puppet.filter_of(look)
		burst.z_index = 1
		add_child(burst)


func _on_floated(id: int, text: String, colour: String) -> void:
	var figure: Figure = figures.get(id, _fallen.get(id))
	if figure:
		_float_text(self, figure.position + Vector2(0, figure.badge_top() - 16), text, Color.from_string(colour, Color.WHITE))


func _on_struck(attacker: int, target: int, damage: float) -> void:
	var victim: Figure = figures.get(target, _fallen.get(target))
	if not victim:
		return
	victim.puppet.play("hurt")
	victim.flash(Color(2, 0.5, 0.5))
	var place := victim.position + Vector2(randf_range(-24, 24), -victim.height())
	_float_text(self, place, str(roundi(damage)), Color("ff9a8a"))
	if figures.has(attacker) and not figures[attacker].puppet.play("attack"):
		figures[attacker].jolt(figures[attacker].position.direction_to(victim.position) * 14)

extends Node2D
## One entity on the screen: its picture, its shadow, its light, and the name and health above it.

const Puppet := preload("puppet.gd")
const UNIT := Puppet.UNIT
## The depth of words, which are over all else in the world.
const WORDS := 300
const INK := Color("2a2233")
const GOLD := Color("ffd45e")
const FLAME := preload("art/flame.svg")

static var _halo := _make_halo()
static var unshaded := _make_unshaded()

var id: int
var client: ColdflameClient
var puppet := Puppet.new()
var speech: Label
var is_marked := false:
	set(value):
		is_marked = value
		queue_redraw()

var _catalogue: Node
var _tags := []
var _components := {}
var _is_mine := false
var _age := randf() * 10.0
## Frames can come unevenly, so it counts as walking for a moment after each step.
var _walk_seconds := 0.0
var _body := Node2D.new()
var _badge := Node2D.new()
var _flame: Sprite2D
var _light: PointLight2D


func _init(catalogue: Node, entity: int) -> void:
	_catalogue = catalogue
	client = catalogue.client
	id = entity
	_body.add_child(puppet)
	add_child(_body)
	_badge.material = unshaded
	_badge.z_index = WORDS
	_badge.z_as_relative = false
	_badge.draw.connect(_draw_badge)
	add_child(_badge)
	position = client.position_of(id) * UNIT


func _ready() -> void:
	refresh()


func _process(delta: float) -> void:
	_age += delta
	_walk_seconds -= delta
	puppet.is_walking = _walk_seconds > 0 and not puppet.is_dead
	puppet.pose(delta)
	if _flame:
		_flame.scale = Vector2(0.42 + 0.03 * sin(_age * 11), 0.44 + 0.05 * sin(_age * 7.3))
	if "coaching" in _tags:
		queue_redraw()
	var hops: bool = puppet.is_walking and puppet.stands() and not puppet.look.has("animations")
	puppet.position.y = -3 * absf(sin(_age * 11)) if hops else 0.0
	set_process(puppet.is_walking or _flame != null or puppet.look.has("animations") or "coaching" in _tags)


## [param place] is in units. [param steered] is the way that the player is walking it, if any.
func move_to(place: Vector2, delta: float, steered: Vector2) -> void:
	var step := place - position / UNIT
	position = place * UNIT
	if step.length() <= 0.5 * delta:
		return
	_walk_seconds = 0.08
	set_process(true)
	var entity := client.get_entity(id)
	# Unless a mod has turned the player, the keys are newer than the server's word.
	var is_turned: bool = entity.facing.distance_to(entity.velocity.normalized()) > 0.05
	if steered and not is_turned:
		puppet.facing = steered.normalized()
	elif entity.facing:
		puppet.facing = entity.facing


## Takes in the entity's tags, components and look.
func refresh() -> void:
	var entity := client.get_entity(id)
	if entity.is_empty():
		return
	_tags = entity.tags
	_components = client.read(id)
	_is_mine = _components.get("leader", {}).get("leader") == client.get_player()
	if entity.facing:
		puppet.facing = entity.facing
	puppet.is_dead = "corpse" in _tags or "dead" in _tags
	puppet.wear(_catalogue.look_of(id))
	puppet.visible = "FX" not in _tags and puppet.texture != null
	z_index = puppet.depth()
	var lies := puppet.is_dead and not puppet.has_animation("dead")
	puppet.modulate = Color(0.7, 0.7, 0.75, 0.5 if "eroding" in _tags else 1.0) if lies else Color.WHITE
	var torch: Dictionary = _components.get("torch", {})
	_body.rotation = -PI / 2 if lies else 0.16 if torch.get("mode") == "broken" else 0.0
	_show_flame(torch.get("flame", 0) > 0 or "burning" in _tags)
	_show_light(_components.get("light", {}))
	set_process(true)
	queue_redraw()
	_badge.queue_redraw()


## How far its picture reaches above its place.
func height() -> float:
	return -puppet.offset.y * puppet.scale.y


## Where its name and health end, above its place.
func badge_top() -> float:
	return -height() - (26 if _components.has("name") else 10)


## Whether a point of the world is on its picture, or near its place if it has none.
func covers(point: Vector2) -> bool:
	if not puppet.texture:
		return position.distance_to(point) < UNIT
	return visible and puppet.visible and puppet.get_rect().grow(4 / puppet.scale.y).has_point(puppet.to_local(point))


## Moves its body out and back, for a blow, a cheer or a nudge.
func jolt(offset: Vector2) -> void:
	var tween := create_tween()
	tween.tween_property(_body, "position", offset, 0.07)
	tween.tween_property(_body, "position", Vector2.ZERO, 0.16)


func flash(colour: Color) -> void:
	create_tween().tween_property(_body, "modulate", Color.WHITE, 0.3).from(colour)


func fade_away() -> void:
	create_tween().tween_property(self, "modulate:a", 0.0, 0.25).finished.connect(queue_free)


func _show_flame(is_burning: bool) -> void:
	if is_burning and not _flame:
		_flame = Sprite2D.new()
		_flame.texture = FLAME
		_flame.material = unshaded
		_flame.offset.y = -38
		_flame.position.y = 5 - height() if _components.has("torch") else -4.0
		_body.add_child(_flame)
	elif _flame and not is_burning:
		_flame.queue_free()
		_flame = null


func _show_light(light: Dictionary) -> void:
	if light and not _light:
		_light = PointLight2D.new()
		_light.texture = _halo
		_light.range_z_min = RenderingServer.CANVAS_ITEM_Z_MIN
		_light.add_to_group("lights")
		add_child(_light)
	if _light:
		_light.visible = not light.is_empty()
	if light:
		_light.texture_scale = 3 * light.radius * UNIT / _halo.width
		_light.color = Color8(light.colour[0], light.colour[1], light.colour[2]).lerp(Color("ff8a48"), 0.85)


func _draw() -> void:
	if not puppet.visible:
		return
	var radius := 0.36 * puppet.size().x
	draw_set_transform(Vector2(0, 2), 0, Vector2(1, 0.42))
	if puppet.look.get("shadow", puppet.stands()):
		draw_circle(Vector2.ZERO, radius, Color(INK, 0.22 * puppet.self_modulate.a))
	if is_marked or _is_mine:
		draw_arc(Vector2.ZERO, radius + 5, 0, TAU, 32, Color.WHITE if is_marked else Color("8fe0ff"), 2.5, true)
	if "coaching" in _tags:
		for ring in 2:
			var spread := fmod(_age * 0.6 + ring * 0.5, 1.0)
			draw_arc(Vector2.ZERO, radius + 90 * spread, 0, TAU, 48, Color(GOLD, 1 - spread), 3, true)


func _draw_badge() -> void:
	var top := -height() - 8
	var health: Dictionary = _components.get("health", {})
	if health and health.current < health.max:
		_badge.draw_rect(Rect2(-18, top, 36, 6), INK)
		_badge.draw_rect(Rect2(-17, top + 1, 34 * health.current / health.max, 4), Color("ef6461"))
		top -= 5
	if _components.has("name"):
		write(_badge, _components.name.name, Vector2(0, top))
	elif _components.has("buff"):
		write(_badge, "×" + str(_components.buff.damage_multiplier).trim_suffix(".0"), Vector2(0, top), GOLD)


## Draws a line of text with its middle at a point, at the same size whatever the zoom.
static func write(canvas: CanvasItem, text: String, middle: Vector2, colour := Color.WHITE) -> void:
	var font := ThemeDB.fallback_font
	canvas.add_to_group("words")
	canvas.draw_set_transform(middle, 0, Vector2.ONE / canvas.get_viewport().get_camera_2d().zoom)
	canvas.draw_string_outline(font, Vector2(-150, 0), text, HORIZONTAL_ALIGNMENT_CENTER, 300, 13, 4, INK)
	canvas.draw_string(font, Vector2(-150, 0), text, HORIZONTAL_ALIGNMENT_CENTER, 300, 13, colour)


static func _make_halo() -> GradientTexture2D:
	var halo := GradientTexture2D.new()
	halo.gradient = Gradient.new()
	halo.gradient.colors = PackedColorArray([Color.WHITE, Color.TRANSPARENT])
	halo.gradient.interpolation_mode = Gradient.GRADIENT_INTERPOLATE_CUBIC
	halo.fill = GradientTexture2D.FILL_RADIAL
	halo.fill_from = Vector2(0.5, 0.5)
	halo.fill_to = Vector2(1, 0.5)
	return halo


static func _make_unshaded() -> CanvasItemMaterial:
	var material := CanvasItemMaterial.new()
	material.light_mode = CanvasItemMaterial.LIGHT_MODE_UNSHADED
	return material

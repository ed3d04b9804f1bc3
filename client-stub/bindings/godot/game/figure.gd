extends Node2D
## One entity on the screen: its picture, its shadow, its light, and the name and health above it.

## How many of the world's pixels make a unit.
const UNIT := 32.0
const INK := Color("2a2233")
const GOLD := Color("ffd45e")
const FLAME := preload("art/flame.svg")

static var _halo := _make_halo()
static var unshaded := _make_unshaded()

var id: int
var prefab: String
var client: ColdflameClient
var speech: Label
var is_marked := false:
	set(value):
		is_marked = value
		queue_redraw()

var _tags := []
var _components := {}
var _is_mine := false
var _age := randf() * 10.0
var _body := Node2D.new()
var _sprite := Sprite2D.new()
var _badge := Node2D.new()
var _flame: Sprite2D
var _light: PointLight2D


func _init(its_client: ColdflameClient, entity: int, its_prefab: String, picture: Texture2D) -> void:
	client = its_client
	id = entity
	prefab = its_prefab
	_sprite.texture = picture
	_sprite.offset.y = 10 - picture.get_height() / 2.0
	_sprite.scale = Vector2.ONE * (0.5 if prefab != "tree" else 0.44 + 0.03 * (id % 5))
	_body.add_child(_sprite)
	add_child(_body)
	_badge.material = unshaded
	_badge.z_index = 1
	_badge.draw.connect(_draw_badge)
	add_child(_badge)
	position = client.position_of(id) * UNIT


func _ready() -> void:
	refresh()


func _process(delta: float) -> void:
	_age += delta
	if _flame:
		_flame.scale = Vector2(0.42 + 0.03 * sin(_age * 11), 0.44 + 0.05 * sin(_age * 7.3))
	if "coaching" in _tags:
		queue_redraw()
	if "corpse" in _tags or "dead" in _tags:
		return
	var pace: Vector2 = client.get_entity(id).get("velocity", Vector2.ZERO)
	if absf(pace.x) > 0.5:
		_sprite.flip_h = pace.x < 0
	_sprite.position.y = -3 * absf(sin(_age * 11)) if pace else 0.0
	_sprite.rotation = 0.07 * sin(_age * 11) if pace else 0.0


## Takes in the entity's tags and components.
func refresh() -> void:
	if client.get_entity(id).is_empty():
		return
	_tags = client.get_entity(id).tags
	_components = client.read(id)
	_is_mine = _components.get("leader", {}).get("leader") == client.get_player()
	var is_down := "corpse" in _tags or "dead" in _tags
	if is_down or _sprite.rotation < -1:
		_sprite.rotation = -PI / 2 if is_down else 0.0
	_sprite.self_modulate = Color(0.7, 0.7, 0.75, 0.5 if "eroding" in _tags else 1.0) if is_down else Color.WHITE
	_sprite.visible = "FX" not in _tags
	var torch: Dictionary = _components.get("torch", {})
	_body.rotation = 0.16 if torch.get("mode") == "broken" else 0.0
	_show_flame(torch.get("flame", 0) > 0 or "burning" in _tags)
	_show_light(_components.get("light", {}))
	set_process(_flame != null or _components.has("health") or "player" in _tags)
	queue_redraw()
	_badge.queue_redraw()


func height() -> float:
	return _sprite.texture.get_height() * _sprite.scale.y - 4


## Whether a point of the world is on its picture.
func covers(point: Vector2) -> bool:
	return _sprite.visible and _sprite.get_rect().grow(8).has_point(_sprite.to_local(point))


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
		_light.add_to_group("lights")
		add_child(_light)
	if _light:
		_light.visible = not light.is_empty()
	if light:
		_light.texture_scale = 3 * light.radius * UNIT / _halo.width
		_light.color = Color8(light.colour[0], light.colour[1], light.colour[2]).lerp(Color("ff8a48"), 0.85)


func _draw() -> void:
	if not _sprite.visible:
		return
	var radius := 0.42 * _sprite.texture.get_width() * _sprite.scale.x
	draw_set_transform(Vector2(0, 2), 0, Vector2(1, 0.42))
	draw_circle(Vector2.ZERO, radius, Color(INK, 0.22))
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


## Draws a line of text with its middle at a point.
static func write(canvas: CanvasItem, text: String, middle: Vector2, colour := Color.WHITE) -> void:
	var font := ThemeDB.fallback_font
	canvas.draw_string_outline(font, middle - Vector2(150, 0), text, HORIZONTAL_ALIGNMENT_CENTER, 300, 13, 4, INK)
	canvas.draw_string(font, middle - Vector2(150, 0), text, HORIZONTAL_ALIGNMENT_CENTER, 300, 13, colour)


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

extends Control
## The ground and the players around the player, north up, with the tree's marks.

const MEADOW := Color(0.43, 0.62, 0.37)
const SQUARES_MAX := 96
## The ground is read anew this often.
const GROUND_SECONDS := 1.0

var _client: ColdflameClient
var _terrain: Node2D
var _node := {}
var _ground: Texture2D
## What that shows, in units.
var _area: Rect2
var _age := INF


func _init(windows: Node) -> void:
	_client = windows.client
	_terrain = windows.get_node("%Terrain")
	clip_contents = true
	texture_filter = TEXTURE_FILTER_NEAREST
	size_flags_horizontal = SIZE_SHRINK_CENTER


func show_node(node: Dictionary) -> void:
	_node = node
	custom_minimum_size = Vector2.ONE * node.get("size", 140.0)


func _process(delta: float) -> void:
	_age += delta
	if _age > GROUND_SECONDS and is_visible_in_tree():
		_age = 0
		_read_ground()
	queue_redraw()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Color(0, 0, 0, 0.6) if _terrain.sheet else MEADOW)
	if _ground:
		draw_texture_rect(_ground, Rect2(_to_map(_area.position), _to_map(_area.end) - _to_map(_area.position)), false)
	for id in _client.get_entities():
		if _client.has_tag(id, "player"):
			_dot(_to_map(_client.position_of(id)), Color.WHITE if id == _client.get_player() else Color.SKY_BLUE)
	for mark: Dictionary in _node.children:
		var place := _client.position_of(mark.get("over", 0), Vector2(mark.get("x", INF), mark.get("z", INF)))
		if place.is_finite():
			var colour := Color.from_string(str(mark.get("colour", "")), Color.GOLD)
			_dot(_to_map(place).clamp(Vector2(4, 4), size - Vector2(4, 4)), colour)


func _dot(at: Vector2, colour: Color) -> void:
	draw_circle(at, 4, Color.BLACK)
	draw_circle(at, 3, colour)


func _to_map(place: Vector2) -> Vector2:
	return size / 2 + (place - _client.position_of(_client.get_player())) * size.x / (2 * _node.get("range", 48.0))


func _read_ground() -> void:
	_ground = null
	if not _terrain.sheet:
		return
	var zone: Dictionary = _terrain.zone
	var reach: float = _node.get("range", 48.0) + 8
	var across := ceili(2 * reach / zone.tile_size)
	var stride := ceili(across / float(SQUARES_MAX))
	var first := Vector2i((_client.position_of(_client.get_player()) - Vector2.ONE * reach - zone.origin) / zone.tile_size)
	var image := Image.create(ceili(across / float(stride)), ceili(across / float(stride)), false, Image.FORMAT_RGBA8)
	for row in image.get_height():
		for column in image.get_width():
			image.set_pixel(column, row, _terrain.colour_at(first + Vector2i(column, row) * stride))
	_ground = ImageTexture.create_from_image(image)
	_area = Rect2(zone.origin + first * zone.tile_size, image.get_size() * stride * zone.tile_size)

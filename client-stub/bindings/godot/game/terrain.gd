extends Node2D
## Draws the zone's map under, between and over the figures. Within it, lengths are the map's pixels.

const Puppet := preload("puppet.gd")
const Sheet := preload("sheet.gd")
const SIDE := ColdflameClient.CHUNK_SIDE
const UNDER := -300
const OVER := 199
## How far a repeating picture goes on beyond the map, in squares.
const BEYOND := 128

var sheet: Sheet
var zone := {"sheet": ""}

## Each of the sheet's layers, with the `node` that holds what is drawn of it.
var _layers: Array[Dictionary] = []
## The nodes that draw each chunk, by its top left square.
var _chunks := {}
var _stale := {}

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.zone_changed.connect(rebuild)
	client.tiles_changed.connect(func(squares: Rect2i) -> void: _stale[squares.position / SIDE * SIDE] = true)
	%Assets.arrived.connect(func() -> void: propagate_call("queue_redraw") if sheet else rebuild())


func _process(_delta: float) -> void:
	if _stale:
		var held := client.get_chunks()
		for corner: Vector2i in _stale:
			_lay_chunk(corner, corner in held)
		_stale.clear()
	var middle := to_local(%Camera.get_screen_center_position())
	for layer in _layers:
		layer.node.position = _vector(layer.offset) + middle * (Vector2.ONE - _vector(layer.parallax))


func rebuild() -> void:
	for child in get_children():
		child.free()
	_layers.clear()
	_chunks.clear()
	zone = client.get_zone()
	var bytes := client.get_asset(zone.sheet)
	sheet = Sheet.new(JSON.parse_string(bytes.get_string_from_utf8()), %Assets) if bytes else null
	if not sheet:
		return
	position = zone.origin * Puppet.UNIT
	scale = Vector2.ONE * zone.tile_size * Puppet.UNIT / sheet.square
	texture_filter = TEXTURE_FILTER_LINEAR if sheet.json.get("smooth") else TEXTURE_FILTER_NEAREST
	# What is directly in this node is sorted with the figures. These two keep their layers in order.
	var holders := {"under": _add(self, Vector2.ZERO), "between": self, "over": _add(self, Vector2.ZERO)}
	holders.under.z_index = UNDER
	holders.over.z_index = OVER
	if sheet.json.has("background"):
		var whole := Rect2(Vector2.ZERO, Vector2(zone.size) * sheet.square)
		holders.under.draw.connect(holders.under.draw_rect.bind(whole, Color(sheet.json.background)))
	for layer: Dictionary in sheet.json.layers:
		_add_layer(layer, holders[layer.depth])
	for corner in client.get_chunks():
		_stale[corner] = true


## The map's place and size in units, which is empty if there is none.
func bounds() -> Rect2:
	return Rect2(zone.origin, zone.size * zone.tile_size) if zone.sheet else Rect2()


## What a square looks like from far away.
func colour_at(square: Vector2i) -> Color:
	var colour := Color.TRANSPARENT
	for layer in _layers:
		if layer.kind == "tiles" and layer.depth != "over" and not _vector(layer.offset):
			colour = colour.blend(sheet.colour_of(client.get_tile(layer.index, square)))
	return colour


func _add_layer(layer: Dictionary, holder: Node2D) -> void:
	var node := _add(holder, Vector2.ZERO)
	node.y_sort_enabled = layer.kind == "tiles" or layer.depth == "between"
	node.modulate = Color(layer.get("tint", "#fff")) * Color(1, 1, 1, layer.opacity)
	layer.node = node
	_layers.append(layer)
	if layer.kind == "image":
		node.draw.connect(_draw_picture.bind(node, layer))
	for object: Dictionary in layer.get("objects", []):
		# It is sorted by its lower edge.
		var below: float = object.height * (1 - object.anchor[1])
		var canvas := _add(_add(node, Vector2(object.x, object.y + below)), Vector2(0, -below))
		canvas.rotation_degrees = object.rotation
		canvas.draw.connect(sheet.draw_object.bind(canvas, object))


func _lay_chunk(corner: Vector2i, is_held: bool) -> void:
	for node: Node in _chunks.get(corner, []):
		node.free()
	_chunks.erase(corner)
	if not is_held:
		return
	_chunks[corner] = []
	for layer in _layers:
		if layer.kind != "tiles":
			continue
		# Among the figures, each row is sorted by itself.
		var rows := 1 if layer.depth == "between" else SIDE
		for row in range(0, SIDE, rows):
			var tiles := _read(layer.index, Rect2i(corner.x, corner.y + row, SIDE, rows))
			if tiles:
				var canvas := _add(layer.node, Vector2(corner.x, corner.y + row + 1) * sheet.square)
				canvas.draw.connect(_draw_tiles.bind(canvas, tiles))
				_chunks[corner].append(canvas)


## A block's tiles by their place in it, in the order that they are drawn.
func _read(layer: int, block: Rect2i) -> Dictionary:
	var tiles := {}
	var order: String = sheet.json.render_order
	for row: int in range(block.size.y - 1, -1, -1) if order.ends_with("up") else range(block.size.y):
		for column: int in range(SIDE - 1, -1, -1) if order.begins_with("left") else range(SIDE):
			var tile := client.get_tile(layer, block.position + Vector2i(column, row))
			if tile:
				tiles[Vector2(column, row)] = tile
	return tiles


func _draw_tiles(canvas: Node2D, tiles: Dictionary) -> void:
	for square: Vector2 in tiles:
		sheet.draw_tile(canvas, tiles[square], square * sheet.square)


func _draw_picture(canvas: Node2D, layer: Dictionary) -> void:
	var texture: Texture2D = %Assets.texture_of(layer.picture)
	if not texture:
		return
	var area := Rect2(Vector2.ZERO, texture.get_size())
	for axis in 2:
		if layer.repeat[axis]:
			area.position[axis] = -snappedf(BEYOND * sheet.square[axis], area.size[axis])
			area.size[axis] = (zone.size[axis] + 2 * BEYOND) * sheet.square[axis]
	canvas.texture_repeat = TEXTURE_REPEAT_ENABLED
	canvas.draw_texture_rect(texture, area, true)


func _add(parent: Node2D, place: Vector2) -> Node2D:
	var node := Node2D.new()
	node.position = place
	parent.add_child(node)
	return node


func _vector(pair: Array) -> Vector2:
	return Vector2(pair[0], pair[1])

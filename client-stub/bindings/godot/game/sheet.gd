extends RefCounted
## A map's sheet, which says what each tile looks like. Lengths are the map's pixels.

const ID_BITS := 0x0fff_ffff
const FLIP_X := 1 << 31
const FLIP_Y := 1 << 30
const FLIP_DIAGONAL := 1 << 29

var json: Dictionary
var square: Vector2

var _assets: Node
var _tiles := {}
var _colours := {}


func _init(its_json: Dictionary, assets: Node) -> void:
	json = its_json
	square = Vector2(json.tile_width, json.tile_height)
	_assets = assets


## Draws a layer's tile on the square whose bottom left corner is given.
func draw_tile(canvas: CanvasItem, tile: int, corner: Vector2) -> void:
	var found := _find(tile & ID_BITS)
	if found.is_empty():
		return
	var size: Vector2 = found.region.size
	if tile & FLIP_DIAGONAL:
		size = Vector2(size.y, size.x)
	var room := square if found.fit else size
	if found.fit:
		size = square if found.fit == "stretch" else size * minf(square.x / size.x, square.y / size.y)
	_draw(canvas, tile, Transform2D(0, size, 0, corner + found.offset + Vector2(room.x, -room.y) / 2))


## Draws a tile object, with its anchor at the canvas's origin.
func draw_object(canvas: CanvasItem, object: Dictionary) -> void:
	var found := _find(int(object.tile) & ID_BITS)
	if found:
		var size := Vector2(object.width, object.height)
		var centre := size * (Vector2(0.5, 0.5) - Vector2(object.anchor[0], object.anchor[1]))
		_draw(canvas, object.tile, Transform2D(0, size, 0, centre + found.offset * size / found.region.size))


## A tile's mean colour, for a minimap.
func colour_of(tile: int) -> Color:
	var found := _find(tile & ID_BITS)
	if found and not _colours.has(tile):
		var image: Image = found.texture.get_meta("image")
		var zoom: Vector2 = Vector2(image.get_size()) / found.texture.get_size()
		image = image.get_region(Rect2i(found.region.position * zoom, found.region.size * zoom))
		if image.is_empty():
			return Color.TRANSPARENT
		image.resize(1, 1, Image.INTERPOLATE_LANCZOS)
		_colours[tile] = image.get_pixel(0, 0)
	return _colours[tile] if found else Color.TRANSPARENT


## [param place] takes a square of side 1 about the origin to where the tile is.
func _draw(canvas: CanvasItem, tile: int, place: Transform2D) -> void:
	var flips := Transform2D(Vector2.DOWN, Vector2.RIGHT, Vector2.ZERO) if tile & FLIP_DIAGONAL else Transform2D()
	flips = flips.scaled(Vector2(-1 if tile & FLIP_X else 1, -1 if tile & FLIP_Y else 1))
	canvas.draw_set_transform_matrix(place * flips)
	var found := _find(tile & ID_BITS)
	if found.animation.is_empty():
		canvas.draw_texture_rect_region(found.texture, Rect2(-0.5, -0.5, 1, 1), found.region)
		return
	var length: float = found.animation.reduce(func(sum: float, frame: Array) -> float: return sum + frame[1], 0.0)
	var start := 0.0
	for frame: Array in found.animation:
		var shown := _find(found.first + int(frame[0]))
		if shown:
			canvas.draw_animation_slice(maxf(length, 1) / 1000, start / 1000, (start + frame[1]) / 1000)
			canvas.draw_texture_rect_region(shown.texture, Rect2(-0.5, -0.5, 1, 1), shown.region)
		start += frame[1]
	canvas.draw_end_animation()


## It is empty if there is no such tile, or its picture is not here yet.
func _find(id: int) -> Dictionary:
	if _tiles.has(id):
		return _tiles[id]
	var tileset := {}
	for candidate: Dictionary in json.tilesets:
		if candidate.first <= id:
			tileset = candidate
	if tileset.is_empty():
		return {}
	var local := id - int(tileset.first)
	var own: Dictionary = tileset.tiles.get(str(local), {})
	var texture: Texture2D = _assets.texture_of(own.get("picture", tileset.get("picture", {})))
	if not texture:
		return {}
	var region := Rect2(Vector2.ZERO, texture.get_size())
	if own.has("rect"):
		region = Rect2(own.rect[0], own.rect[1], own.rect[2], own.rect[3])
	elif not own.has("picture"):
		var size := Vector2(tileset.tile_width, tileset.tile_height)
		var columns := maxi(tileset.columns, 1)
		var cell := Vector2(local % columns, floorf(local / float(columns)))
		region = Rect2(Vector2.ONE * tileset.margin + cell * (size + Vector2.ONE * tileset.spacing), size)
	_tiles[id] = {
		"texture": texture, "region": region, "first": int(tileset.first), "fit": tileset.get("fit", ""),
		"offset": Vector2(tileset.offset[0], tileset.offset[1]), "animation": own.get("animation", []),
	}
	return _tiles[id]

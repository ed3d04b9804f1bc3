extends Sprite2D
## Draws a look: a picture or the right cell of a sprite sheet, with its size, tint and turn.

## How many of the world's pixels make a unit.
const UNIT := 32.0
const SHARP_PIXELS_MAX := 64

var look := {}
var facing := Vector2.DOWN:
	set(value):
		facing = value
		if absf(value.x) > 0.1:
			_faces_west = value.x < 0
var is_walking := false
var is_dead := false

var _frame := Vector2.ONE
var _faces_west := false
var _animation := ""
var _played := ""
var _seconds := 0.0


func _init() -> void:
	centered = false
	region_enabled = true
	region_filter_clip_enabled = true


## Takes a look of the catalogue's, which has its `texture` once that is here.
func wear(its_look: Dictionary) -> void:
	look = its_look
	texture = look.texture
	if not texture:
		return
	_frame = cell_of(look, 0).size
	var anchor: Array = look.get("anchor", [0.5, 1.0 if stands() else 0.5])
	offset = -_frame * Vector2(anchor[0], anchor[1])
	texture_filter = filter_of(look)
	self_modulate = Color(Color.from_string(look.get("tint", ""), Color.WHITE), look.get("opacity", 1.0))
	pose(0)


func stands() -> bool:
	return not look.get("flat", false) and not look.get("turns", false)


## Layers take the even numbers, so that a map's roofs fit between 99 and 100.
func depth() -> int:
	return 2 * int(look.get("layer", -1 if look.get("flat") else 0))


## In the world's pixels.
func size() -> Vector2:
	return _frame * scale.abs()


func has_animation(animation: String) -> bool:
	return look.get("animations", {}).has(animation)


## Runs an animation once. It says whether the look has one of that name.
func play(animation: String) -> bool:
	if has_animation(animation):
		_played = animation
		_animation = ""
	return has_animation(animation)


func pose(delta: float) -> void:
	if not texture:
		return
	_seconds += delta
	var chosen := _choose()
	if chosen != _animation:
		_animation = chosen
		_seconds = 0
	var animation: Dictionary = look.get("animations", {}).get(chosen, {})
	var side := _side_of(animation)
	var cells: Array = animation.get(side) if animation.get(side) else [0]
	var step := int(_seconds * animation.get("fps", 8.0))
	if _played and step >= cells.size():
		_played = ""
		pose(0)
		return
	region_rect = cell_of(look, cells[mini(step, cells.size() - 1) if animation.get("once") else step % cells.size()])

	var turns: bool = look.get("turns", false)
	var is_mirrored := not turns and side not in ["up", "down"] and _faces_west != (side == "left")
	var height: float = height_of(look) * look.get("scale", 1.0) * UNIT
	scale = Vector2(-1 if is_mirrored else 1, 1) * height / _frame.y
	rotation = deg_to_rad(look.get("rotation", 0.0)) + (facing.angle() if turns else 0.0)


## Where a cell is in a look's texture.
static func cell_of(its_look: Dictionary, cell: int) -> Rect2:
	var whole: Vector2 = its_look.texture.get_size()
	var side := Vector2(its_look.frame[0], its_look.frame[1]) if its_look.has("frame") else whole
	var columns := maxi(int(whole.x / side.x), 1)
	return Rect2(Vector2(cell % columns, floorf(cell / float(columns))) * side, side)


## In units.
static func height_of(its_look: Dictionary) -> float:
	return its_look.height if its_look.get("height") else 1.5


static func filter_of(its_look: Dictionary) -> TextureFilter:
	if not its_look.texture:
		return TEXTURE_FILTER_LINEAR
	var is_pixel_art: bool = not its_look.texture.has_meta("is_vector") and cell_of(its_look, 0).size.y <= SHARP_PIXELS_MAX
	return TEXTURE_FILTER_NEAREST if its_look.get("sharp", is_pixel_art) else TEXTURE_FILTER_LINEAR_WITH_MIPMAPS


func _choose() -> String:
	var state: String = look.get("state", "")
	var walk := "walk" if is_walking else ""
	for animation: String in [_played, "dead" if is_dead else "", state + "_" + walk, state, walk, "idle"]:
		if has_animation(animation):
			return animation
	return ""


## The key of the cells that best suit the way that it faces.
func _side_of(animation: Dictionary) -> String:
	var sides := ["left", "right"] if _faces_west else ["right", "left"]
	var upright := "up" if facing.y < 0 else "down"
	var is_upright := absf(facing.y) > absf(facing.x) + 0.1
	for side: String in ([upright, "frames"] if is_upright else []) + sides + ["frames", upright, "down", "up"]:
		if animation.has(side):
			return side
	return "frames"

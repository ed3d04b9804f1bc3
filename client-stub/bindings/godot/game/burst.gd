extends Node2D
## The particles of one effect. It frees itself when they are over.

const Puppet := preload("puppet.gd")

var _recipe: Dictionary
var _picture: Texture2D
var _size: Vector2
## Each one's speed over the ground as x and y, and upwards as z.
var _speeds: Array[Vector3] = []
var _age := 0.0


## Takes an effect's `particles`, and the picture and its height if they have a look.
func _init(recipe: Dictionary, picture: Texture2D, height: float) -> void:
	_recipe = recipe
	_picture = picture
	var shape := picture.get_size() / picture.get_width() if picture else Vector2.ONE
	_size = shape * recipe.get("size", height / shape.y if picture else 0.25) * Puppet.UNIT
	for particle: int in recipe.get("count", 12):
		var spread: Vector2 = Vector2.from_angle(randf() * TAU) * randf_range(0.3, 1) * recipe.get("speed", 4.0)
		_speeds.append(Vector3(spread.x, spread.y, randf_range(0.3, 1) * recipe.get("rise", 4.0)))


func _process(delta: float) -> void:
	_age += delta
	var left: float = 1 - _age / _recipe.get("seconds", 0.6)
	modulate.a = minf(3 * left, 1)
	queue_redraw()
	if left <= 0:
		queue_free()


func _draw() -> void:
	var colours: Array = _recipe.colours if _recipe.get("colours") else ["#fff"]
	var start: float = _recipe.get("height", 0.8) - _recipe.get("gravity", 10.0) * _age * _age / 2
	for index in _speeds.size():
		var moved := _speeds[index] * _age
		var place := Vector2(moved.x, moved.y - maxf(start + moved.z, 0)) * Puppet.UNIT
		if _picture:
			draw_texture_rect(_picture, Rect2(place - _size / 2, _size), false)
		else:
			draw_circle(place, _size.x / 2, Color.from_string(colours[index % colours.size()], Color.WHITE))

extends Camera2D
## Follows the player, shows as much as the game asks for, and keeps to the map.

const Puppet := preload("puppet.gd")
const SPAN := 34.0
## How far beyond a map's sides it shows, in units.
const MARGIN := 3.0
## The distance from which a shake is no longer felt.
const SHAKE_RANGE := 24.0

var _closeness := 1.0
var _shake := 0.0

@onready var client: ColdflameClient = %Client


func _process(delta: float) -> void:
	var wanted: Dictionary = %Catalogue.staging.get("camera", {})
	var window := get_viewport_rect().size
	var span: float = wanted.get("span", SPAN) / (1.0 if wanted.get("fixed") else _closeness)
	var before := zoom
	zoom = Vector2.ONE * sqrt(window.x * window.y) / (span * Puppet.UNIT)
	if zoom != before:
		get_tree().call_group("words", "queue_redraw")

	var middle := client.position_of(client.get_player())
	var map: Rect2 = %Terrain.bounds()
	if map.has_area():
		var play := (map.size / 2 + Vector2.ONE * MARGIN - window / zoom / Puppet.UNIT / 2).clamp(Vector2.ZERO, Vector2.INF)
		middle = middle.clamp(map.get_center() - play, map.get_center() + play)
	position = middle * Puppet.UNIT
	_shake *= exp(-8 * delta)
	offset = Vector2.from_angle(randf() * TAU) * _shake * Puppet.UNIT if _shake > 0.01 else Vector2.ZERO
	$Meadow.visible = not map.has_area()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed:
		var turn: int = {MOUSE_BUTTON_WHEEL_UP: 1, MOUSE_BUTTON_WHEEL_DOWN: -1}.get(event.button_index, 0)
		_closeness = clampf(_closeness * pow(1.1, turn), 0.6, 1.7)


## Both are in units.
func shake(amount: float, place: Vector2) -> void:
	var distance := place.distance_to(client.position_of(client.get_player()))
	_shake = maxf(_shake, amount * (1 - distance / SHAKE_RANGE))

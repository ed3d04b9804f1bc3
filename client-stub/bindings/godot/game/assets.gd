extends Node
## Turns the server's assets into textures and sounds, once each. What is not here yet is null until [signal arrived].

signal arrived

const Synth := preload("synth.gd")
## An SVG is drawn at this many times its size, or more if its longer side would be under the least.
const SVG_ZOOM := 3.0
const SVG_PIXELS_MIN := 384.0
const SVG_PIXELS_MAX := 4096.0

var _textures := {}
var _streams := {}
## The worker's task and the synth of each sound that is being made, by its voices.
var _synths := {}
var _has_news := false

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.asset_fetched.connect(func(_id: String, _problem: String) -> void: _has_news = true)


func _process(_delta: float) -> void:
	for voices: Array in _synths.keys():
		if WorkerThreadPool.is_task_completed(_synths[voices].task):
			WorkerThreadPool.wait_for_task_completion(_synths[voices].task)
			_streams[voices] = _synths[voices].synth.stream
			_synths.erase(voices)
			_has_news = true
	if _has_news:
		_has_news = false
		arrived.emit()


func _exit_tree() -> void:
	for job: Dictionary in _synths.values():
		job.synth.is_cancelled = true
		WorkerThreadPool.wait_for_task_completion(job.task)
	_synths.clear()


## Takes a look, or a picture of a map's sheet. An SVG's texture has the SVG's own size, however finely it is drawn.
func texture_of(picture: Dictionary) -> Texture2D:
	var key := [picture.get("asset", picture.get("picture", "")), picture.get("transparent")]
	if not _textures.has(key):
		var bytes: PackedByteArray = client.get_asset(key[0]) if picture.has("asset") else key[0].to_utf8_buffer()
		if bytes.is_empty():
			return null
		_textures[key] = _decode_picture(bytes, picture)
	return _textures[key]


## Takes one of the schema's sounds.
func stream_of(sound: Dictionary) -> AudioStream:
	var key: Variant = sound.get("asset", sound.get("voices", []))
	if _streams.has(key) or _synths.has(key):
		return _streams.get(key)
	if key is Array:
		var synth := Synth.new()
		_synths[key] = {"synth": synth, "task": WorkerThreadPool.add_task(synth.render.bind(key))}
	elif client.get_asset(key):
		_streams[key] = _decode_sound(client.get_asset(key))
	return _streams.get(key)


func _decode_picture(bytes: PackedByteArray, picture: Dictionary) -> Texture2D:
	var image := Image.new()
	var size := Vector2i.ZERO
	match bytes.slice(0, 2).hex_encode():
		"8950": image.load_png_from_buffer(bytes)
		"ffd8": image.load_jpg_from_buffer(bytes)
		"5249": image.load_webp_from_buffer(bytes)
		"424d": image.load_bmp_from_buffer(bytes)
		_: size = _draw_svg(image, bytes)
	if image.is_empty():
		return null
	image.convert(Image.FORMAT_RGBA8)
	if picture.has("transparent"):
		_clear_colour(image, Color.from_string(picture.transparent, Color.TRANSPARENT))
	image.fix_alpha_edges()
	image.generate_mipmaps()
	var texture := ImageTexture.create_from_image(image)
	texture.set_meta("image", image)
	if size:
		texture.set_size_override(size)
		texture.set_meta("is_vector", true)
	return texture


func _draw_svg(image: Image, bytes: PackedByteArray) -> Vector2i:
	if image.load_svg_from_buffer(bytes) != OK:
		return Vector2i.ZERO
	var size := image.get_size()
	var side := maxi(size.x, size.y)
	image.load_svg_from_buffer(bytes, minf(maxf(SVG_ZOOM, SVG_PIXELS_MIN / side), SVG_PIXELS_MAX / side))
	return size


func _clear_colour(image: Image, colour: Color) -> void:
	var pixels := image.get_data().to_int32_array()
	var cleared := PackedInt32Array([colour.to_abgr32()])[0]
	for index in pixels.size():
		if pixels[index] == cleared:
			pixels[index] = 0
	image.set_data(image.get_width(), image.get_height(), false, Image.FORMAT_RGBA8, pixels.to_byte_array())


func _decode_sound(bytes: PackedByteArray) -> AudioStream:
	match bytes.slice(0, 4).hex_encode():
		"4f676753":
			return AudioStreamOggVorbis.load_from_buffer(bytes)
		"52494646":
			# It is in Godot from 4.4.
			var wav := AudioStreamWAV.new()
			return wav.call("load_from_buffer", bytes) if wav.has_method("load_from_buffer") else null
	var mp3 := AudioStreamMP3.new()
	mp3.data = bytes
	return mp3

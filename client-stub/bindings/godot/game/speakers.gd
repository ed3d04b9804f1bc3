extends Node2D
## Plays sounds at their places in the world, and the music.

const Puppet := preload("puppet.gd")
const SOUNDS_MAX := 24
## How late a sound that had to be fetched or made is still played.
const PATIENCE_MILLISECONDS := 500
const FADE_SECONDS := 1.0

var music: AudioStreamPlayer
var _music_source: AudioStream
## Sounds that are not here yet, each with its place and the time at which it was asked for.
var _waiting := {}

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.sounded.connect(func(id: int, sound: String) -> void: play(sound, %World.place_of(id)))
	client.coached.connect(func(id: int) -> void: play("coach", %World.place_of(id)))
	client.struck.connect(func(_attacker: int, id: int, _damage: float) -> void: play("blow", %World.place_of(id)))
	%Assets.arrived.connect(_play_waiting)


func _process(_delta: float) -> void:
	var sound := _find(%Catalogue.staging.get("music", ""))
	var stream: AudioStream = %Assets.stream_of(sound) if sound else null
	if stream != _music_source:
		_music_source = stream
		_fade_to(stream, sound.get("volume", 1.0))


## [param place] is in units.
func play(sound_name: String, place: Vector2) -> void:
	var sound := _find(sound_name)
	if sound.is_empty() or get_child_count() >= SOUNDS_MAX:
		return
	var stream: AudioStream = %Assets.stream_of(sound)
	if not stream:
		_waiting[sound_name] = [place, Time.get_ticks_msec()]
		return
	var player := AudioStreamPlayer2D.new()
	player.stream = stream
	player.position = place * Puppet.UNIT
	player.max_distance = maxf(sound.get("range", 30.0) * Puppet.UNIT, 1)
	player.volume_db = linear_to_db(sound.get("volume", 1.0))
	player.pitch_scale = maxf(1 + sound.get("vary", 0.0) * randf_range(-1, 1), 0.05)
	player.finished.connect(player.queue_free)
	add_child(player)
	player.play()


func _find(sound_name: String) -> Dictionary:
	return %Catalogue.schema.get("sounds", {}).get(sound_name, {})


func _play_waiting() -> void:
	var waiting := _waiting
	_waiting = {}
	for sound_name: String in waiting:
		if Time.get_ticks_msec() - waiting[sound_name][1] < PATIENCE_MILLISECONDS:
			play(sound_name, waiting[sound_name][0])
			if _waiting.has(sound_name):
				_waiting[sound_name] = waiting[sound_name]


func _fade_to(stream: AudioStream, volume: float) -> void:
	if music:
		music.create_tween().tween_property(music, "volume_db", -60, FADE_SECONDS).finished.connect(music.queue_free)
		music = null
	if not stream:
		return
	music = AudioStreamPlayer.new()
	music.stream = stream.get_meta("music") if stream.has_meta("music") else stream.duplicate()
	if "loop" in music.stream:
		music.stream.loop = true
	music.finished.connect(music.play)
	add_child(music)
	music.volume_db = -40
	music.create_tween().tween_property(music, "volume_db", linear_to_db(0.5 * volume + 0.001), FADE_SECONDS)
	music.play()

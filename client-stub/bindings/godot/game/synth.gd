extends RefCounted
## Makes a sound out of its voices' notes. That can take seconds, so it is done on a worker's thread.

const RATE := 22050
const LEVEL := 0.22
## The samples over which a note starts and ends, so that it does not click.
const RAMP := 110.0
const SEMITONES := {"C": -9, "D": -7, "E": -5, "F": -4, "G": -2, "A": 0, "B": 2}

var stream: AudioStreamWAV
var is_cancelled := false


## A shorter voice repeats only in music, so the stream has the sound as it loops in its meta `music`.
func render(voices: Array) -> void:
	var lines := voices.map(_play)
	stream = _mix(lines, false)
	stream.set_meta("music", _mix(lines, true))


## The frequency of a note such as F#3.
static func pitch_of(note: String) -> float:
	var semitones: int = SEMITONES.get(note.left(1), 0) + int(note.substr(1, 1) == "#") - int(note.substr(1, 1) == "b")
	return 440.0 * pow(2.0, note.right(1).to_int() - 4 + semitones / 12.0)


func _play(voice: Dictionary) -> PackedFloat32Array:
	var words: PackedStringArray = voice.get("notes", "").replace("\n", " ").replace("\t", " ").split(" ", false)
	var beat: float = voice.get("beat", 0.2) * RATE
	var samples := PackedFloat32Array()
	samples.resize(roundi(words.size() * beat))
	for first in words.size():
		if words[first] in ["-", "."] or is_cancelled:
			continue
		var end := first + 1
		while end < words.size() and words[end] == "-":
			end += 1
		_sound_note(samples, roundi(first * beat), roundi(end * beat), words[first].split(">"), voice)
	return samples


func _sound_note(samples: PackedFloat32Array, start: int, end: int, notes: Array, voice: Dictionary) -> void:
	var length := maxi(end - start, 1)
	var step := pitch_of(notes[0]) / RATE
	var slide := pow(pitch_of(notes[-1]) / pitch_of(notes[0]), 1.0 / length)
	var level: float = LEVEL * voice.get("volume", 1.0)
	var decay := pow(0.03, 1.0 / length) if voice.get("fade", true) else 1.0
	var wave := ["sine", "square", "saw", "noise"].find(voice.get("wave"))
	var phase := 0.0
	var value := 0.0
	for index in range(start, end):
		phase = fmod(phase + step, 1.0)
		match wave:
			0: value = sin(TAU * phase)
			1: value = 0.5 if phase < 0.5 else -0.5
			2: value = 1.2 * phase - 0.6
			3: value = lerpf(value, randf_range(-2, 2), minf(TAU * step, 0.7))
			_: value = 4 * absf(phase - 0.5) - 1
		samples[index] = value * level * minf(mini(index - start, end - index) / RAMP, 1)
		step *= slide
		level *= decay


func _mix(lines: Array, repeats: bool) -> AudioStreamWAV:
	var sum := PackedFloat32Array()
	for line: PackedFloat32Array in lines:
		sum.resize(maxi(sum.size(), line.size()))
	for line: PackedFloat32Array in lines:
		if line and not is_cancelled:
			for index in sum.size() if repeats else line.size():
				sum[index] += line[index % line.size()]
	var bytes := PackedByteArray()
	bytes.resize(2 * sum.size())
	for index in sum.size():
		bytes.encode_s16(2 * index, int(32767 * clampf(sum[index], -1, 1)))
	var wav := AudioStreamWAV.new()
	wav.format = AudioStreamWAV.FORMAT_16_BITS
	wav.mix_rate = RATE
	wav.data = bytes
	if repeats:
		wav.loop_mode = AudioStreamWAV.LOOP_FORWARD
		wav.loop_end = sum.size() - 1
	return wav

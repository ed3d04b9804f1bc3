## Mods name keys as browsers do, such as `KeyR`, `Mouse1` and `PadA`. This turns those into Godot's events.

const MOUSE := {
	"Mouse1": MOUSE_BUTTON_LEFT, "Mouse2": MOUSE_BUTTON_RIGHT, "Mouse3": MOUSE_BUTTON_MIDDLE,
	"Mouse4": MOUSE_BUTTON_XBUTTON1, "Mouse5": MOUSE_BUTTON_XBUTTON2,
}
const PAD := {
	"PadA": JOY_BUTTON_A, "PadB": JOY_BUTTON_B, "PadX": JOY_BUTTON_X, "PadY": JOY_BUTTON_Y,
	"PadLB": JOY_BUTTON_LEFT_SHOULDER, "PadRB": JOY_BUTTON_RIGHT_SHOULDER, "PadSelect": JOY_BUTTON_BACK,
	"PadStart": JOY_BUTTON_START, "PadL3": JOY_BUTTON_LEFT_STICK, "PadR3": JOY_BUTTON_RIGHT_STICK,
	"PadUp": JOY_BUTTON_DPAD_UP, "PadDown": JOY_BUTTON_DPAD_DOWN, "PadLeft": JOY_BUTTON_DPAD_LEFT,
	"PadRight": JOY_BUTTON_DPAD_RIGHT,
}
const AXES := {"PadLT": JOY_AXIS_TRIGGER_LEFT, "PadRT": JOY_AXIS_TRIGGER_RIGHT}
## Those that Godot calls by another word.
const RENAMED := {"Control": "Ctrl", "Backquote": "QuoteLeft", "Quote": "Apostrophe", "Kp Decimal": "Kp Period"}
const WORDS := {"Mouse1": "Click", "Mouse2": "Right click", "Mouse3": "Middle click"}
const DEAD_ZONE := 0.25
const ANY_DEVICE := -1


static func event_of(code: String) -> InputEvent:
	var event: InputEvent
	if MOUSE.has(code):
		event = InputEventMouseButton.new()
		event.button_index = MOUSE[code]
	elif PAD.has(code):
		event = InputEventJoypadButton.new()
		event.button_index = PAD[code]
	elif AXES.has(code):
		event = InputEventJoypadMotion.new()
		event.axis = AXES[code]
		event.axis_value = 1
	else:
		event = InputEventKey.new()
		event.physical_keycode = OS.find_keycode_from_string(name_of(code))
	event.device = ANY_DEVICE
	return event


static func name_of(code: String) -> String:
	var word := code.trim_prefix("Key").trim_prefix("Digit").trim_prefix("Arrow").replace("Numpad", "Kp ")
	for modifier: String in ["Shift", "Control", "Alt", "Meta"]:
		if word.begins_with(modifier):
			word = modifier
	return WORDS.get(code, RENAMED.get(word, word))


## The stick whose first axis is given, of the first gamepad on which it is pushed.
static func stick(axis: int) -> Vector2:
	for device in Input.get_connected_joypads():
		var push := Vector2(Input.get_joy_axis(device, axis), Input.get_joy_axis(device, axis + 1))
		if push.length() > DEAD_ZONE:
			return push.limit_length()
	return Vector2.ZERO

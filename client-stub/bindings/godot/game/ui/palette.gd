## Makes the theme of the whole interface out of a game's three colours.

const PANEL := Color(0.13, 0.11, 0.18, 0.88)
const ACCENT := Color("ffd45e")
const DANGER := Color("c8453f")


static func theme_of(colours: Dictionary) -> Theme:
	var panel := Color.from_string(colours.get("panel", ""), PANEL)
	var text := Color.from_string(colours.get("text", ""), Color.WHITE)
	var accent := Color.from_string(colours.get("accent", ""), ACCENT)
	var theme := Theme.new()
	theme.default_font_size = 15
	theme.set_stylebox("panel", "PanelContainer", _box(panel, 10, 12))
	theme.set_stylebox("panel", "PopupMenu", _box(Color(panel, 1), 0, 10))
	theme.set_color("font_color", "PopupMenu", text)
	theme.set_stylebox("panel", "Panel", _box(Color(text, 0.07), 6, 0))
	theme.set_stylebox("background", "ProgressBar", _box(Color(0, 0, 0, 0.45), 3, 0))
	theme.set_stylebox("fill", "ProgressBar", _box(accent.darkened(0.25), 3, 0))
	theme.set_color("font_color", "Label", text)
	theme.set_color("font_outline_color", "Label", Color(panel, 1))
	theme.set_constant("outline_size", "Label", 4)
	for style: Array in [["Heading", 18], ["Strong", 16], ["Small", 13]]:
		theme.set_type_variation(style[0], "Label")
		theme.set_font_size("font_size", style[0], style[1])
	theme.set_color("font_color", "Heading", accent)

	var plain := panel.lerp(text, 0.14)
	_add_button(theme, "Button", plain, text, 10)
	_add_button(theme, "Item", plain, text, 5)
	_add_button(theme, "Primary", accent, Color.BLACK if accent.get_luminance() > 0.45 else Color.WHITE, 10)
	_add_button(theme, "Danger", DANGER, Color.WHITE, 10)
	var ring := _box(Color.TRANSPARENT, 6, 0)
	ring.border_color = text
	ring.set_border_width_all(2)
	theme.set_stylebox("focus", "Button", ring)
	return theme


static func _add_button(theme: Theme, type: String, face: Color, ink: Color, margin: float) -> void:
	if type != "Button":
		theme.set_type_variation(type, "Button")
	var faces := {"normal": face, "hover": face.lightened(0.15), "pressed": face.darkened(0.2)}
	faces.disabled = Color(face, 0.4)
	for state: String in faces:
		theme.set_stylebox(state, type, _box(faces[state], 6, margin))
	for state: String in ["font_color", "font_hover_color", "font_pressed_color", "font_focus_color"]:
		theme.set_color(state, type, ink)
	theme.set_color("font_disabled_color", type, Color(ink, 0.5))


static func _box(colour: Color, radius: int, margin: float) -> StyleBoxFlat:
	var box := StyleBoxFlat.new()
	box.bg_color = colour
	box.set_corner_radius_all(radius)
	box.set_content_margin_all(margin)
	box.content_margin_top = 0.7 * margin
	box.content_margin_bottom = 0.7 * margin
	return box

extends Node
## The form by which a player joins, and comes back to when the server says goodbye.

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	%Join.pressed.connect(join)
	for field: LineEdit in [%Address, %Name, %Password]:
		field.text_submitted.connect(join.unbind(1))
	%Name.grab_focus()
	client.joined.connect(_show_game.bind(true).unbind(1))
	client.ended.connect(_on_ended)


func join() -> void:
	client.address = %Address.text
	client.player_name = %Name.text
	client.password = %Password.text
	client.character = "wolfgang" if %Coach.button_pressed else ""
	%Problem.text = "Joining…"
	client.join()


func _on_ended(reason: String, message: String) -> void:
	# Not every world has a coach.
	if reason == "unknown-character" and %Coach.button_pressed:
		%Coach.button_pressed = false
		join()
		return
	client.leave()
	%World.clear()
	%Problem.text = message
	_show_game(false)


func _show_game(is_playing: bool) -> void:
	%Door.visible = not is_playing
	%Hud.visible = is_playing

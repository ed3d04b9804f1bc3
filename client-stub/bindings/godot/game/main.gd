extends Node
## The form by which a player joins, and comes back to when the server says goodbye.

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	%Join.pressed.connect(join)
	for field: LineEdit in [%Address, %Name, %Character, %Password]:
		field.text_submitted.connect(join.unbind(1))
	%Name.grab_focus()
	client.joined.connect(_show_game.bind(true).unbind(1))
	client.ended.connect(_on_ended)


func join() -> void:
	client.address = %Address.text
	client.player_name = %Name.text
	client.password = %Password.text
	client.character = %Character.text.strip_edges()
	%Problem.text = "Joining…"
	client.join()


func _on_ended(_reason: String, message: String) -> void:
	client.leave()
	%World.clear()
	%Windows.clear()
	%Catalogue.forget()
	%Problem.text = message
	_show_game(false)


func _show_game(is_playing: bool) -> void:
	%Door.visible = not is_playing
	%Hud.visible = is_playing

extends Node
## What things look like and what can be done to them. It knows the built-in rules, and learns the rest from the schema.

## How many pixels of a picture make a unit.
const PICTURE_SCALE := 64.0
const PICTURE_PIXELS_MAX := 512.0


## Something that the player can do.
class Deed:
	var label: String
	var action: Callable
	var reach: float
	## Whether it is done again until its target has gone.
	var repeats := false

	func _init(its_label: String, its_action: Callable, its_reach: float) -> void:
		label = its_label
		action = its_action
		reach = its_reach


var schema := {"actions": [], "components": [], "looks": {}}
var _pictures := {}

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.joined.connect(_learn.unbind(1))
	client.schema_changed.connect(_learn)


func label_of(prefab: String) -> String:
	var label: String = schema.looks.get(prefab, {}).get("label", "")
	return label if label else prefab.capitalize()


## The game's own picture, or else the one that a mod has sent, or else null.
func picture_of(prefab: String) -> Texture2D:
	if not _pictures.has(prefab):
		var path := "res://game/art/%s.svg" % prefab
		var is_own := prefab.is_valid_identifier() and ResourceLoader.exists(path)
		_pictures[prefab] = load(path) if is_own else _draw_look(schema.looks.get(prefab, {}))
	return _pictures[prefab]


## What can be done to an entity, the likeliest first. Actions that need arguments are left out.
func deeds_for(id: int) -> Array[Deed]:
	var deeds: Array[Deed] = []
	var entity := client.get_entity(id)
	if entity.is_empty():
		return deeds
	var info := client.get_info()
	if client.read(id, "torch") != null:
		var label := "Put out" if client.read(id, "torch", "on") else "Light"
		deeds.append(Deed.new(label, client.use.bind(id), info.use_reach))
	if "portal" in entity.tags:
		deeds.append(Deed.new("Travel", client.use.bind(id), info.use_reach))
	if "creature" in entity.tags and client.read(id, "leader") == null:
		if "recruitable" in entity.tags:
			deeds.append(Deed.new("Recruit", client.recruit.bind(id), info.use_reach))
		deeds.append(Deed.new("Attack", client.attack.bind(id), info.attack_reach))
		deeds[-1].repeats = true
	for action: Dictionary in schema.actions:
		if action.target != null and _needs_no_arguments(action) and _fits(action.target, id, entity):
			deeds.append(Deed.new(name_of(action), client.do_action.bind(action.name, id), action.target.reach))
	return deeds


## The mods' actions that have no target, such as recipes.
func free_actions() -> Array:
	return schema.actions.filter(func(action: Dictionary) -> bool:
		return action.target == null and _needs_no_arguments(action))


func name_of(action: Dictionary) -> String:
	return action.label if action.label else action.name.capitalize()


func _learn() -> void:
	schema = client.get_schema()
	_pictures.clear()


func _needs_no_arguments(action: Dictionary) -> bool:
	return action.arguments.all(func(argument: Dictionary) -> bool: return argument.optional)


func _fits(target: Dictionary, id: int, entity: Dictionary) -> bool:
	return (
		target.held == (entity.holder != 0)
		and (target.tag == null or target.tag in entity.tags)
		and (target.component == null or client.read(id, target.component) != null)
	)


func _draw_look(look: Dictionary) -> Texture2D:
	var image := Image.new()
	if not look.get("picture") or image.load_svg_from_string(look.picture) != OK:
		return null
	var height: float = PICTURE_SCALE * (look.height if look.height else 1.0)
	var zoom := minf(height / image.get_height(), PICTURE_PIXELS_MAX / maxi(image.get_width(), image.get_height()))
	return ImageTexture.create_from_image(image) if image.load_svg_from_string(look.picture, zoom) == OK else null

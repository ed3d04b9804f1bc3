extends Node
## What things look like and what can be done to them. It knows the built-in rules, and learns the rest from the schema.

## The schema is another, or more of its pictures are here.
signal changed

const Puppet := preload("puppet.gd")
## How many pixels of the game's own pictures make a unit, and how many of them are below the entity's place.
const ART_SCALE := 64.0
const ART_FOOT := 10.0


## Something that the player can do.
class Deed:
	var label: String
	var action: Callable
	var reach: float
	## Whether it is done again until its target has gone.
	var repeats := false
	## Whether a plain click may do it.
	var is_plain := true
	## Why it cannot be done now, if it is greyed out.
	var obstacle: Variant

	func _init(its_label: String, its_action: Callable, its_reach: float) -> void:
		label = its_label
		action = its_action
		reach = its_reach


var schema := {"actions": [], "components": [], "looks": {}}
var staging := {}

@onready var client: ColdflameClient = %Client


func _ready() -> void:
	client.joined.connect(_learn.unbind(1))
	client.schema_changed.connect(_learn)
	client.changed.connect(func(id: int) -> void:
		if id == client.get_player():
			staging = client.get_staging())
	%Assets.arrived.connect(changed.emit)


func label_of(id: int) -> String:
	var own: Variant = client.read(id, "name", "name")
	var label: String = own if own else client.get_look(id).get("label", "")
	return label if label else client.get_entity(id).get("prefab", "").capitalize()


## Whether one of the game's own `keys`, `walk_keys` and `click_to_walk` is on.
func allows(control: String) -> bool:
	return staging.get("controls", {}).get(control, true)


## An entity's look, with its `texture`.
func look_of(id: int) -> Dictionary:
	var entity := client.get_entity(id)
	var kinds: Array = ["player", "portal"].filter(func(tag: String) -> bool: return tag in entity.tags)
	var is_bare: bool = "door" in entity.tags and %Terrain.zone.sheet != ""
	return _dress(client.get_look(id), [entity.prefab.trim_suffix("corpse")] + kinds + ([] if is_bare else ["unknown"]))


## The look of a prefab, or one that has none, with its `texture`.
func look_named(look_name: String, otherwise := "") -> Dictionary:
	return _dress(schema.looks.get(look_name, {}).duplicate(), [look_name, otherwise])


## That of a node of the interface, which names a look or a file.
func look_of_node(node: Dictionary) -> Dictionary:
	return _dress({"asset": node.asset}, []) if node.has("asset") else look_named(str(node.get("picture", "")))


## The picture of a look at rest, or null.
func icon_of(look: Dictionary) -> Texture2D:
	if not look.texture or not look.has("frame"):
		return look.texture
	var idle: Dictionary = look.get("animations", {}).get(look.get("state", "idle"), {})
	var icon := AtlasTexture.new()
	icon.atlas = look.texture
	icon.region = Puppet.cell_of(look, (idle.get("frames", idle.get("down", [])) + [0])[0])
	return icon


## How many there are in a stack.
func count_of(id: int) -> float:
	for fields: Dictionary in client.read(id).values():
		if fields.get("count") is float:
			return fields.count
	return 1


## What can be done to an entity, the likeliest first.
func deeds_for(id: int) -> Array[Deed]:
	var entity := client.get_entity(id)
	if entity.is_empty() or id == client.get_player():
		return []
	var deeds := _built_in_deeds(id, entity)
	var careful: Array[Deed] = []
	var named := {}
	for index: int in schema.actions.size():
		var action: Dictionary = schema.actions[index]
		if action.target == null or named.has(action.name) or not fits(action.target, id, entity):
			continue
		# Of namesakes, the server does the first that fits.
		named[action.name] = true
		var offer: Variant = client.get_offer(index, id)
		if offer is String or offer:
			var deed := Deed.new(name_of(action), %Arguments.ask.bind(action, id), action.target.reach)
			deed.obstacle = offer if offer is String else null
			deed.is_plain = deed.obstacle == null and not action.get("careful") and needs_no_arguments(action)
			(careful if action.get("careful") else deeds).append(deed)
	deeds.append_array(careful)
	return deeds


## What a plain click on an entity does, or null.
func plain_deed_for(id: int) -> Deed:
	for deed in deeds_for(id):
		if deed.is_plain:
			return deed
	return null


func name_of(action: Dictionary) -> String:
	return action.label if action.label else action.name.capitalize()


func needs_no_arguments(action: Dictionary) -> bool:
	return action.arguments.all(func(argument: Dictionary) -> bool: return argument.optional)


func fits(target: Dictionary, id: int, entity: Dictionary) -> bool:
	return (
		target.held == (entity.holder != 0)
		and (target.tag == null or target.tag in entity.tags)
		and (target.component == null or client.read(id, target.component) != null)
	)


func forget() -> void:
	staging = {}


func _learn() -> void:
	schema = client.get_schema()
	staging = client.get_staging()
	changed.emit()


func _built_in_deeds(id: int, entity: Dictionary) -> Array[Deed]:
	var deeds: Array[Deed] = []
	var info := client.get_info()
	if client.read(id, "torch") != null:
		var label := "Put out" if client.read(id, "torch", "on") else "Light"
		deeds.append(Deed.new(label, client.use.bind(id), info.use_reach))
	if "portal" in entity.tags or "door" in entity.tags:
		deeds.append(Deed.new("Travel" if "portal" in entity.tags else "Go through", client.use.bind(id), info.use_reach))
	if "creature" in entity.tags and client.read(id, "leader") == null:
		if "recruitable" in entity.tags:
			deeds.append(Deed.new("Recruit", client.recruit.bind(id), info.use_reach))
		if client.read(id, "health") != null:
			deeds.append(Deed.new("Attack", client.attack.bind(id), info.attack_reach))
			deeds[-1].repeats = true
	return deeds


## A look with no picture gets the first of these that the game has art of its own for.
func _dress(look: Dictionary, art_names: Array) -> Dictionary:
	look.texture = %Assets.texture_of(look)
	if look.has("asset") or look.get("picture"):
		return look
	for art: String in art_names:
		var path := "res://game/art/%s.svg" % art
		if art.is_valid_identifier() and ResourceLoader.exists(path):
			look.texture = load(path)
			look.height = look.texture.get_height() / ART_SCALE
			look.merge({"sharp": false, "anchor": [0.5, 1 - ART_FOOT / look.texture.get_height()]})
			break
	return look

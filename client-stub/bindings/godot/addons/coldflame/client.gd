@icon("icon.svg")
class_name ColdflameClient
extends Node
## A player on a Coldflame server.
##
## Set [member address] and [member player_name], and call [method join]. The node keeps a copy of what the player can
## see, and joins again by itself when the connection is lost. Its signals are emitted on the main thread, before other
## nodes process the frame. A handler may leave, join again or free the node.
## [br][br]
## An entity is its id, an [int]. Lengths are in units; the server's x and z are a [Vector2]'s x and y. An action
## returns the number that [signal answered] will have, or 0 if nothing can be sent just now.

## The player is in the world, for the first time or again.
signal joined(player: int)
## The connection is lost, and is being made again.
signal disconnected(reason: String, message: String)
## The join failed, or the server said not to come back. [param reason] is such as [code]wrong-password[/code].
signal ended(reason: String, message: String)
## The player is moving to a linked world. [signal joined] follows, and then every entity leaves or enters.
signal moved(world: String)
## An entity came into view.
signal entered(entity: int, prefab: String)
## An entity went out of view.
signal left(entity: int)
## An entity is gone from the world. [param cause] is [code]removed[/code], [code]vanished[/code], [code]died[/code] or
## [code]eroded[/code].
signal removed(entity: int, cause: String)
## An entity's tags, components or look changed. For the player, that covers what is held, the world's components and
## [method get_staging].
signal changed(entity: int)
## The server has answered an action. [param refusal] is empty if it was done. [param text] is a mod's reason, or the
## status from [method inspect]. [code]outcome-unknown[/code] is no refusal: the answer was lost with the connection,
## and the action may have been done.
signal answered(action: int, refusal: String, text: String)
## A player, who may be out of view, said something.
signal chatted(speaker: int, speaker_name: String, text: String)
## The operator or a mod said something.
signal announced(text: String)
## An entity plays an animation.
signal animated(entity: int, animation: String)
## An entity makes a sound.
signal sounded(entity: int, sound: String)
## An entity says a mod's words, or the built-in line with this key.
signal spoke(entity: int, text: String)
## A follower cheers its coach.
signal cheered(entity: int)
## A player's coaching reached someone.
signal coached(entity: int)
## An entity struck another. A killing blow comes after the target's removal.
signal struck(attacker: int, target: int, damage: float)
## [method get_schema] has something new.
signal schema_changed
## [method get_zone] has something new: the player has joined or is in another zone, or this one has changed.
signal zone_changed
## These squares changed, came or went. They are one square or one chunk.
signal tiles_changed(squares: Rect2i)
## An asset that [method get_asset] sent for has come. If it cannot, [param problem] says why.
signal asset_fetched(id: String, problem: String)
## One of the schema's effects is shown. [param entity] is whose it is, or 0.
signal effect_shown(entity: int, effect: String, place: Vector2)
## A number or a few words float up from an entity. [param colour] is [code]#rgb[/code], [code]#rrggbb[/code] or empty.
signal floated(entity: int, text: String, colour: String)
## [method get_windows] has something new.
signal windows_changed
## [method get_labels] has something new.
signal labels_changed

## How the connection is doing.
enum Status {
	CONNECTING, ## The first join is under way.
	CONNECTED, ## Frames are arriving.
	SILENT, ## No frame has come for 0.75 s. The link may yet recover.
	RECONNECTING, ## The connection is lost, and is being made again.
	ENDED, ## It is over, or has not begun.
}

# As ColdflameEventKind in coldflame.h.
enum _Kind {
	JOINED = 1, DISCONNECTED, ENDED, ENTERED, LEFT, REMOVED, CHANGED, ANSWER, CHAT, ANNOUNCEMENT, ANIMATION, SOUND,
	SPEECH, CHEER, COACH, BLOW, SCHEMA, MOVED, ZONE, TILES, ASSET, EFFECT, FLOAT, WINDOWS, LABELS,
}

## The id by which [method read] knows the world itself.
const WORLD := 0
## The squares along each side of a chunk.
const CHUNK_SIDE := 16

const _Emitter := preload("emitter.gd")
const _OWN_EMISSIONS_MAX := 512

## [code]HOST[/code], [code]HOST:PORT[/code] or [code][lb]IPV6[rb]:PORT[/code].
@export var address := "localhost"
## The player's name. A ticket brings its own.
@export var player_name := ""
## The prefab to play as, which counts on a first visit only. If it is empty, the world chooses.
@export var character := ""
## The key that the server must have, in 64 hex digits. If it is empty, the one that its address had on first use.
@export var fingerprint := ""
## The folder for players' keys, known servers and assets. A name belongs to the first key that joins with it.
@export var identity_dir := "user://coldflame"
## The server's password.
var password := ""
## A ticket from the game's login.
var ticket := ""
## The player's secret, 32 random bytes, for a game that stores it its own way.
var key := PackedByteArray()

var _native := ColdflameNative.new()
var _emitter := _Emitter.new(self)
var _schema := {}
# The entities that have entered and not gone since, as keys.
var _entered := {}
# What the server has no part in, each as a signal and its arguments.
var _own_emissions: Array[Array] = []
# Actions that are refused here have numbers that the library's will never reach.
var _last_refused := 1 << 62


func _init() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS
	set_process(true)


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		get_tree().process_frame.connect(_emitter.emit_all)
	elif what == NOTIFICATION_EXIT_TREE:
		get_tree().process_frame.disconnect(_emitter.emit_all)


## Begins to join, without waiting. [signal joined] or [signal ended] follows. It leaves any server first, and all that
## was in view there gets [signal left].
func join() -> void:
	var was_in_view := _entered
	leave()
	_entered = was_in_view
	for entity: int in _entered:
		_own_emissions.append([left, entity])
	var problem := "a key has 32 bytes"
	if key.size() in [0, 32]:
		var folder := ProjectSettings.globalize_path(identity_dir)
		problem = _native.open(address, player_name, character, password, ticket, fingerprint, folder, key)
	if problem:
		_own_emissions.append([ended, "bad-options", problem])


## Leaves the server, which takes up to a second. No signal follows. Freeing the node does the same.
func leave() -> void:
	_native.close()
	_schema = {}
	_entered = {}
	_own_emissions.clear()


## Returns the player's own entity, or 0 before the first join.
func get_player() -> int:
	return get_info().player


## Returns [code]status[/code], a [enum Status]; [code]player[/code], [code]server_name[/code],
## [code]fingerprint[/code]; [code]world[/code], its name as [signal moved] gives it, and the [code]preset[/code]
## that it was made from, which is also the name of one that is not linked; [code]phase[/code], which is day, dusk or
## night, and [code]day_seconds[/code], which are empty and 0 in a world with no day; [code]spectator[/code], which is
## true while the player has no body to draw, and the entity that it is [code]following[/code];
## [code]paused[/code] and [code]tick[/code]; [code]use_reach[/code] and [code]attack_reach[/code];
## [code]round_trip_seconds[/code]; and counts of [code]frames[/code], [code]checksums[/code],
## [code]divergences[/code], [code]reconnects[/code], [code]bytes_received[/code] and [code]bytes_sent[/code].
func get_info() -> Dictionary:
	return _native.info()


## Returns what is in view, by rising id.
func get_entities() -> PackedInt64Array:
	return PackedInt64Array(_native.list(false))


## Returns what the player holds, in the order that it was taken.
func get_held() -> PackedInt64Array:
	return PackedInt64Array(_native.list(true))


## Returns the [code]prefab[/code], [code]tags[/code], [code]holder[/code], [code]position[/code],
## [code]server_position[/code], [code]velocity[/code] and [code]facing[/code] of an entity that is in view or held.
## For any other it is empty. An entity that stands and has not been turned has a facing of zero.
func get_entity(entity: int) -> Dictionary:
	return _native.entity(entity)


## Returns where to draw an entity now: predicted for the player, and smoothed between frames for all else. For one
## that has gone, it is [param otherwise].
func position_of(entity: int, otherwise := Vector2.ZERO) -> Vector2:
	var position: Variant = _native.position(entity)
	return otherwise if position == null else position


## Returns whether an entity has a tag.
func has_tag(entity: int, tag: String) -> bool:
	return _native.has_tag(entity, tag)


## Returns a field, such as [code]read(entity, "health", "current")[/code]. Without a field it returns the component as
## a [Dictionary], and without a component all of them. What is missing is [code]null[/code]. Numbers are [float]s.
func read(entity: int, component := "", field := "") -> Variant:
	return _native.read(entity, component, field)


## Returns the [code]components[/code], [code]actions[/code] and [code]looks[/code] that the server's mods add, and
## any [code]bodies[/code], [code]sounds[/code], [code]effects[/code] and [code]interface[/code]. Times are in seconds.
func get_schema() -> Dictionary:
	return _native.schema()


## Returns an entity's look: its prefab's, with what a mod has changed.
func get_look(entity: int) -> Dictionary:
	return _native.look(entity)


## Returns the [code]music[/code], [code]camera[/code] and [code]controls[/code] that are set for the player now.
func get_staging() -> Dictionary:
	return _native.staging()


## Returns the zone's [code]name[/code] and [code]label[/code]; its [code]light[/code] from 0 to 1, or
## [code]null[/code] if that follows the day; and its map's [code]origin[/code], [code]tile_size[/code],
## [code]size[/code] in squares, and [code]sheet[/code], the id of the asset that says how to draw it. With no map those
## are zero and empty.
func get_zone() -> Dictionary:
	return _native.zone()


## Returns the top left square of each chunk that the client has, which are those around the player.
func get_chunks() -> Array[Vector2i]:
	var chunks: Array[Vector2i] = []
	chunks.assign(_native.chunks())
	return chunks


## Returns a square's tile in a layer: a global id as Tiled counts them, under four bits for flips. 0 is none.
func get_tile(layer: int, square: Vector2i) -> int:
	return _native.tile(layer, square.x, square.y)


## Returns whether a square is [code]solid[/code] and [code]opaque[/code], and a factor on the [code]speed[/code] of
## walkers. Where a map has no chunk it is a wall, and with no map it is open.
func get_footing(square: Vector2i) -> Dictionary:
	return _native.footing(square.x, square.y)


## Returns the bytes of a picture, a sound or a sheet, or none if they are not here. The first call after the join
## sends for them, and [signal asset_fetched] follows. Each is fetched once, and then kept on disk.
func get_asset(id: String) -> PackedByteArray:
	return _native.asset(id)


## Returns the windows and panels that the player is shown, as trees whose bindings have been read. A node is a
## [Dictionary] of its [code]kind[/code], [code]key[/code], properties and [code]children[/code]. A root's key is the
## tree's name.
func get_windows() -> Array:
	return _native.trees(false)


## Returns the labels in view, in the same way. Each has the entity that it is [code]over[/code].
func get_labels() -> Array:
	return _native.trees(true)


## Returns whether the action at this index of the schema's is there for the player: [code]true[/code] if so,
## [code]false[/code] if it is hidden, and a [String] that says why if it is greyed out.
func get_offer(index: int, target := 0) -> Variant:
	return _native.offer(index, target)


## Returns the seconds until an action is worth doing again. Uses that have no answer yet count.
func get_cooldown(action: String) -> float:
	return _native.cooldown(action)


## Returns the [code]action[/code], [code]prefab[/code], [code]position[/code] and [code]facing[/code] of each
## projectile that the player has launched and the server has not answered for. On the answer, an entity carries on.
func get_launches() -> Array:
	return _native.launches()


## Walks in a direction until told otherwise; [constant Vector2.ZERO] stops. Call it as often as you like: only changes
## are sent, and the walk goes on after a death or a reconnection. While the node does not process, the player halts.
func walk(direction: Vector2) -> void:
	_sent(_native.walk(direction.x, direction.y))


## Turns a torch the other way.
func use(torch: int) -> int:
	return _sent(_native.act("use", torch))


## Asks for an entity's status.
func inspect(entity: int) -> int:
	return _sent(_native.act("inspect", entity))


## Strikes one blow.
func attack(creature: int) -> int:
	return _sent(_native.act("attack", creature))


## Makes a creature the player's follower.
func recruit(creature: int) -> int:
	return _sent(_native.act("recruit", creature))


## Starts or stops coaching.
func whistle() -> int:
	return _sent(_native.act("whistle", 0))


## Says up to 200 characters to all players. Other text is refused.
func say(text: String) -> int:
	return _sent(_native.say(text))


## Does an action that a mod adds, to a [param target] if it has one. An [int] among the [param arguments] is an entity
## where the schema says so, and a number elsewhere. A point is a [Vector2]. A cooldown, a dash and a launch are predicted.
func do_action(action: String, target := 0, arguments := []) -> int:
	var values := []
	for value: Variant in arguments:
		values.append(value if value is int and _takes_entity(action, values.size()) else _plain(value))
	return _sent(_native.do_action(action, target, values))


## Presses a node of a window, each named by its key. [param inputs] has values by their inputs' keys; those that are
## left out have the value that they were shown with. A node that is no longer shown is refused [code]gone[/code].
func press(window: String, node: String, inputs := {}) -> int:
	return _sent(_native.press(window, node, inputs.values().map(_plain), inputs.keys().map(_plain)))


## Drags an item of a window onto a grid or an item of another, or of the same. Whatever the player holds is also the
## item [code]items/ID[/code] of the window [code]bag[/code].
func drag(window: String, item: String, onto_window: String, onto: String, inputs := {}) -> int:
	return _sent(_native.drag(window, item, onto_window, onto, inputs.values().map(_plain), inputs.keys().map(_plain)))


## Closes a window.
func close_window(window: String) -> int:
	return _sent(_native.close_window(window))


func _plain(value: Variant) -> Variant:
	if value is int:
		return float(value)
	return String(value) if value is StringName else value


func _takes_entity(action: String, index: int) -> bool:
	if _schema.is_empty():
		_schema = get_schema()
	for known: Dictionary in _schema.get("actions", []):
		if known.name == action and index < known.arguments.size() and known.arguments[index].kind == "entity":
			return true
	return false


func _sent(outcome: Variant) -> int:
	if outcome is String:
		push_error("Coldflame: " + outcome)
		return 0
	if outcome is Array:
		if _own_emissions.size() >= _OWN_EMISSIONS_MAX:
			return 0
		_last_refused += 1
		_own_emissions.append([answered, _last_refused, outcome[0], ""])
		return _last_refused
	return outcome


# The next signal and its arguments, or nothing.
func _next_emission() -> Array:
	var emission: Array = _own_emissions.pop_front() if _own_emissions else []
	while emission.is_empty():
		var event: Variant = _native.poll()
		if event == null:
			return []
		emission = _emission_of(event)
	if emission[0] == entered:
		_entered[emission[1]] = true
	elif emission[0] in [left, removed]:
		_entered.erase(emission[1])
	elif emission[0] in [joined, schema_changed]:
		_schema = {}
	return emission


func _emission_of(event: Dictionary) -> Array:
	match event.kind:
		_Kind.JOINED: return [joined, event.entity]
		_Kind.DISCONNECTED: return [disconnected, event.name, event.text]
		_Kind.ENDED: return [ended, event.name, event.text]
		_Kind.MOVED: return [moved, event.name]
		_Kind.ENTERED: return [entered, event.entity, event.name]
		_Kind.LEFT: return [left, event.entity]
		_Kind.REMOVED: return [removed, event.entity, event.text]
		_Kind.CHANGED: return [changed, event.entity]
		_Kind.ANSWER: return [answered, event.action, event.name, event.text]
		_Kind.CHAT: return [chatted, event.entity, event.name, event.text]
		_Kind.ANNOUNCEMENT: return [announced, event.text]
		_Kind.ANIMATION: return [animated, event.entity, event.name]
		_Kind.SOUND: return [sounded, event.entity, event.name]
		_Kind.SPEECH: return [spoke, event.entity, event.text]
		_Kind.CHEER: return [cheered, event.entity]
		_Kind.COACH: return [coached, event.entity]
		_Kind.BLOW: return [struck, event.entity, event.target, event.damage]
		_Kind.SCHEMA: return [schema_changed]
		_Kind.ZONE: return [zone_changed]
		_Kind.TILES: return [tiles_changed, Rect2i(event.square, Vector2i.ONE * event.side)]
		_Kind.ASSET: return [asset_fetched, event.name, event.text]
		_Kind.EFFECT: return [effect_shown, event.entity, event.name, event.place]
		_Kind.FLOAT: return [floated, event.entity, event.text, event.name]
		_Kind.WINDOWS: return [windows_changed]
		_Kind.LABELS: return [labels_changed]
	return []

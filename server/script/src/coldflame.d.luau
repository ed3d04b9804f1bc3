-- The API of Coldflame's mods, version 1. Lengths are in units, times in seconds, health and sanity in points.

--- A thing in the world. Two handles to one entity are equal, and a handle can be a key of a table or a field's value.
declare extern type Entity with
	--- Whether it is still in the world. Of one that is not, only `id` and `is_elsewhere` can be read.
	exists: boolean
	--- Its number in this world, which outlasts restarts and absences, and which nothing else gets. `game.entity` takes
	--- it. It is nil for one that is elsewhere.
	id: number
	--- Whether a traveller left it behind in a linked world. Back there, the field holds it again.
	is_elsewhere: boolean
	--- Its place, eastwards. Something that is held is where its carrier is.
	x: number
	--- Its place, southwards.
	z: number
	--- The zone that it is in.
	zone: Zone
	--- Its own team, else its prefab's, else that of its holder, leader or parent. A launch hands it down.
	team: string?
	--- The name of its prefab.
	prefab: string
	--- A player's name, or the label that an operator gave it.
	name: string?
	--- What stands for a player who has joined, in every linked world. Unlike a name, it is not given out again after
	--- `forget`.
	account: string?
	--- Whether it is a player.
	is_player: boolean
	--- Whether it is a creature, or a player who is not waiting to come back.
	is_alive: boolean
	--- Whether no player is near.
	is_asleep: boolean
	--- Whether it is a player who has no body.
	is_spectator: boolean
	--- What a spectator follows.
	watching: Entity?
	--- What a creature or player has left.
	health: number?
	--- What it has when whole.
	max_health: number?
	--- A player's sanity.
	sanity: number?
	--- The most sanity that a player can have.
	max_sanity: number?
	--- How fast it goes when it walks, in units a second.
	speed: number
	--- Whether it took a step in the last tick.
	is_walking: boolean
	--- What its brain is fighting.
	target: Entity?
	--- The player that it follows, who may be away.
	leader: Entity?
	--- What holds it.
	holder: Entity?
	--- A flame's torch, or a torch's vault.
	parent: Entity?
	--- Who launched it, if it is a projectile. That one may have gone since.
	launcher: Entity?
	--- What it is attached to.
	attached_to: Entity?
	--- Where a torch's switch stands.
	is_on: boolean?
	--- A torch's mode: "normal", "stuck-on", "stuck-off" or "broken".
	mode: string?
	--- What the built-in rules say on inspection: "BROKEN" for a broken torch.
	status: string?
	--- Whether a coach is enabled.
	is_coaching: boolean
	--- Whether it has the coach's buff.
	is_buffed: boolean
	--- The time until it vanishes, while its countdown runs.
	vanishes_in: number?

	--- Whether it has the tag.
	function has_tag(self, tag: string): boolean
	--- Adds a tag, which clients see. A world knows 4,000 tags at most, so keep numbers in fields. A player who quits
	--- with the tag `lingers` stays in the world until it is removed, for at most 10 seconds.
	function add_tag(self, tag: string): ()
	--- Removes a tag.
	function remove_tag(self, tag: string): ()
	--- Removes it, with its timers and all that it holds. A player cannot be removed.
	function remove(self): ()
	--- Tells the listeners of a mod's own event, whose name has a dot. Gives the refusal of one that cancels it.
	function emit(self, event: string, ...: any): string?
	--- Adds an event at this place to the operators' `history`. `what` is one word for its kind. Its player is the
	--- entity if that is one, and otherwise the player whose action led to it. Actions are recorded without this. The
	--- text is cut to one line of 500 characters, and a tick keeps 256 events.
	function record(self, what: string, text: string?): ()
	--- Spawns another like it, on the ground where it is: with its components, tags, timers and light, but nothing that it
	--- holds. Split a stack with this, and what other mods keep on it is on both parts.
	function copy(self): Entity
	--- Whether the two have the same of all that `copy` copies, but for a stack's count, and hold nothing. Such stacks
	--- can be merged with no loss.
	function is_like(self, other: Entity): boolean
	--- Gives it a team of its own, which is any name, or with nil takes that away.
	function set_team(self, team: string?): ()
	--- Whether the two are in one team.
	function is_ally(self, other: Entity): boolean
	--- Takes a thing from the ground or from its holder. A player's things go away and come back with the player.
	function hold(self, thing: Entity): ()
	--- What it holds, in the order that it was taken.
	function held(self): { Entity }

	--- Sets a timer, beside any of that name that are running. The delay is rounded up to whole ticks.
	function after(self, seconds: number, timer: string): ()
	--- Cancels its timers of that name.
	function cancel(self, timer: string): ()
	--- The time until its next timer of that name, if one is running.
	function time_left(self, timer: string): number?

	--- The distance to another entity, which is `math.huge` to one in another zone.
	function distance(self, other: Entity): number
	--- Moves it at once, within its own zone unless it is given another, and no farther than that zone's edge. A player's
	--- followers come along to another zone. Something that is held is put down there.
	function teleport(self, x: number, z: number, zone: Zone?): ()
	--- Has a player go to a linked world, at that place or else at its spawn point. The journey begins a few ticks
	--- later, and a player who cannot go is told why. Gives false if this world is not linked.
	function travel(self, world: string, x: number?, z: number?): boolean
	--- Has it walk until told otherwise: 0 degrees is east, and 90 south. A brain or a player soon steers it anew.
	function walk(self, degrees: number): ()
	--- Has it stand still.
	function stop(self): ()
	--- Has it find its way to a place and stop, which raises `path_arrived` or `path_failed`. For a creature with a brain, the place becomes its home.
	function go_to(self, x: number, z: number): ()
	--- Sets its speed, up to 240 and rounded to 0.03, or with nil goes back to its prefab's.
	function set_speed(self, speed: number?): ()

	--- Launches one of that prefab from its place towards a point, or else the way that it faces.
	function launch(self, prefab: string, x: number?, z: number?): Entity
	--- Sends a projectile towards another point, at that speed or at its prefab's.
	function redirect(self, x: number, z: number, speed: number?): ()
	--- Has it move towards a point in place of its walk, for up to 10 seconds. Gives false for what is held, attached,
	--- in flight or an obstacle, which stays as it is.
	function dash(self, x: number, z: number, speed: number, seconds: number): boolean
	--- The same, away from the point.
	function knock_back(self, x: number, z: number, speed: number, seconds: number): boolean
	--- Turns it towards a point, or with none has it face the way that it goes again.
	function face(self, x: number?, z: number?): ()
	--- The x and z of one unit the way that it faces. One that is not turned and not moving faces east.
	function facing(self): (number, number)
	--- Has it go wherever another does, at that offset, until it is detached or the other leaves the ground.
	function attach(self, to: Entity, x: number?, z: number?): ()
	--- Puts it down where its carrier is, if it is attached.
	function detach(self): ()
	--- The time until it can do that action again.
	function cooldown(self, action: string): number
	--- Sets that time.
	function set_cooldown(self, action: string, seconds: number): ()
	--- Follows a line from it to a point, or for `range` that way, up to the first solid tile or body. `hits` names the
	--- layers that count. In a player's action, bodies are where that player saw them.
	function ray(self, x: number, z: number, options: { range: number?, hits: { string }? }?): Ray
	--- Whether no opaque tile is between it and an entity, or a point.
	function can_see(self, other_or_x: Entity | number, z: number?): boolean
	--- Gives an area a `radius`, a `width` and a `height`, or the `points` of a polygon, as a map's object has them. Nil
	--- goes back to its prefab's shape.
	function set_area(self, shape: any): ()
	--- The bodies that are in an area, oldest first.
	function inside(self): { Entity }

	--- Hurts a creature or player, as a blow would. One blow does at most 4,294,967 points. An attacker does not hurt
	--- its allies, unless the zone has `friendly_fire`.
	function hurt(self, amount: number, attacker: Entity?): ()
	--- Heals a creature or a living player, up to its full health.
	function heal(self, amount: number): ()
	--- Makes a creature or player die.
	function kill(self): ()
	--- Brings a dead player back at its zone's spawn point. In a listener of its `death`, that is in the next tick.
	function revive(self): ()
	--- Has a creature with a brain fight something, or with nil stop.
	function set_target(self, target: Entity?): ()
	--- Sets a player's sanity, kept between 0 and the most.
	function set_sanity(self, sanity: number): ()
	--- Has a creature follow a player, or with nil nobody.
	function follow(self, leader: Entity?): ()
	--- A player's followers, in the order that they were recruited.
	function followers(self): { Entity }

	--- Has it say something to those who see it.
	function say(self, text: string): ()
	--- Has it play its look's animation of that name, once.
	function play(self, animation: string): ()
	--- Has it make the sound of that name, from `[sounds]`.
	function sound(self, sound: string): ()
	--- Shows the effect of that name, from `[effects]`, where it is.
	function effect(self, effect: string): ()
	--- Has a number or a few words float up from it, in a colour such as `"#ffd66b"`.
	function float(self, text: string | number, colour: string?): ()
	--- Changes these keys of its look. `false` takes one back to its prefab's, and nil all of them.
	function set_look(self, changes: LookChanges?): ()
	--- The keys of its look that have been changed.
	function look(self): LookChanges
	--- Has a player hear that sound as music, or with `""` none, or with nil the zone's.
	function set_music(self, sound: string?): ()
	--- Gives a player this camera, or with nil the zone's. `span` is from 4 to 64, and `fixed` stops the player zooming.
	function set_camera(self, camera: { span: number?, fixed: boolean? }?): ()
	--- Shows it and its children only to these players and teams, or with nil to all. A player always sees itself.
	function show_to(self, audience: { Entity | string }?): ()
	--- Exempts it from the zone's `line_of_sight`, as suits a flag or a base. `false` takes that back.
	function show_through_walls(self, is_shown: boolean?): ()
	--- Whether it is in that player's view and not hidden from the player.
	function is_shown_to(self, player: Entity): boolean
	--- Takes a player's body away. The spectator follows that entity and sees what it does, or with nil moves freely.
	function spectate(self, followed: Entity?): ()
	--- Gives a spectator its body back, where it is or on the nearest free tile.
	function stop_spectating(self): ()
	--- Sends one player a line of text.
	function tell(self, text: string): ()
	--- Has it give light up to 12 units far, which keeps the dark away, or with nil none.
	function set_light(self, radius: number?, options: LightOptions?): ()

	--- Shows a window, a panel or a label to a player or to all in a zone, in place of the one of that name. Only what
	--- differs is sent. A label with no `over` stands over this entity, for all who see it.
	function show(self, name: string, tree: Node): ()
	--- Takes away what was shown under that name. Its `on_close` is not called.
	function hide(self, name: string): ()
	--- Whether something of that name has been shown here, and not hidden or closed since.
	function is_shown(self, name: string): boolean
	--- Asks a player, in the window "question". A choice is its text, or a list of that, a handler's name and values for
	--- it. The options are a window's, and `picture`.
	function ask(self, text: any, choices: { any }, options: { [string]: any }?): ()

	--- Turns a torch on.
	function turn_on(self): ()
	--- Turns a torch off.
	function turn_off(self): ()
	--- Turns a torch the other way, with the visible part a moment late.
	function toggle(self): ()
	--- Changes a torch's mode.
	function set_mode(self, mode: "normal" | "stuck-on" | "stuck-off" | "broken"): ()
	--- Adds or removes vanish-on-sleep, and can name its vanish hook.
	function set_vanish(self, on: boolean, hook: string?): ()
	--- Enables or disables a coach.
	function set_coaching(self, on: boolean): ()
	--- Has a coach make an attempt now, as a round would.
	function coach_now(self): ()
	--- Gives a creature the coach's buff, or restarts it.
	function buff(self): ()
end

--- A space of its own in the world. A field of the type entity can hold one. The main zone is `game.world`.
declare extern type Zone with
	--- Whether it is still there. Of one that is not, only `id` can be read.
	exists: boolean
	--- Its number, which nothing else gets.
	id: number
	--- What `game.zone` and the console call it: the name that it was given, or else `PRESET:ID`.
	name: string
	--- What players are told that it is called.
	label: string
	--- The preset that it was made from.
	preset: string
	--- Whether it stays when it has no players.
	lasts: boolean
	--- How bright it is, from 0 to 1, unless it follows the day.
	light: number?
	--- How far it reaches from (0, 0) on each axis.
	edge: number
	--- The x of its map's left side. This and the next four are nil without a map.
	left: number?
	--- The z of its top side.
	top: number?
	--- Its width in tiles.
	columns: number?
	--- Its height in tiles.
	rows: number?
	--- The side of a tile.
	tile_size: number?

	--- Removes it with all that is in it. Its players go back to where they came from, with their followers.
	function remove(self): ()
	--- Says whether it stays when it has no players. Otherwise it goes a minute after the last of them.
	function set_lasts(self, lasts: boolean): ()
	--- The players in it, in the order that they joined.
	function players(self): { Entity }
	--- As `game.spawn`, in this zone.
	function spawn(self, prefab: string, x: number, z: number): Entity
	--- As `game.find`, among what is on the ground in this zone.
	function find(self, filter: Filter?): { Entity }
	--- As `game.is_clear`, in this zone.
	function is_clear(self, x: number, z: number, margin: number?): boolean
	--- The x and z of a place at which players appear.
	function spawn_point(self): (number, number)
	--- Whether the tile at that place stops walkers. All outside its map does.
	function is_solid(self, x: number, z: number): boolean
	--- Whether a walker can get from one place to the other, as the tiles and obstacles are now.
	function has_way(self, x: number, z: number, to_x: number, to_z: number): boolean
	--- The names of its map's layers of tiles, the lowest first.
	function layers(self): { string }
	--- The tile of a layer at that place, if it has one: its global id in Tiled, with the bits of its flips.
	function tile(self, layer: string, x: number, z: number): number?
	--- What its tileset says of a tile.
	function tile_info(self, tile: (number | string)?): TileInfo?
	--- Puts a tile there, given by its id or its class, or with nil none. Whoever stands in a new wall is moved aside.
	function set_tile(self, layer: string, x: number, z: number, tile: (number | string)?): ()
	--- Puts back the tile that the map has there.
	function reset_tile(self, layer: string, x: number, z: number): ()
	--- The biome at that place. On a drawn map, it is the class of the lowest layer's tile.
	function biome(self, x: number, z: number): string?
	--- Smooth noise from its seed, between 0 and 1, with features `scale` units across. Each name gives another.
	function noise(self, name: string, x: number, z: number, scale: number, octaves: number?): number
	--- Generates its terrain: a character for each tile, from the one at x and z on. Those not in `legend` stay as they are.
	function paint(self, x: number, z: number, rows: { string }, legend: { [string]: string }): ()
	--- Its map's objects, or those of one class. With a place, only those whose outline is around it.
	function objects(self, class: string?, x: number?, z: number?): { MapObject }
	--- Shows the effect of that name, from `[effects]`, at a place.
	function effect(self, effect: string, x: number, z: number): ()
	--- Shows a window or a panel to every player in it, in place of the one of that name.
	function show(self, name: string, node: Node): ()
	--- Takes that away.
	function hide(self, name: string): ()
	--- Whether something of that name has been shown here, and not hidden since.
	function is_shown(self, name: string): boolean
	--- Sets a timer, which ends with the zone.
	function after(self, seconds: number, timer: string): ()
	--- Cancels its timers of that name.
	function cancel(self, timer: string): ()
	--- The time until its next timer of that name, if one is running.
	function time_left(self, timer: string): number?
	--- As `entity:emit`.
	function emit(self, event: string, ...: any): string?
	--- As `entity:record`.
	function record(self, what: string, text: string?): ()
end

--- What `game.create_zone` takes.
export type ZoneOptions = {
	--- What `game.zone` finds it by. No two have one name.
	name: string?,
	--- Whether it stays when it has no players. By default, one with a name does.
	lasts: boolean?,
	--- The seed of its generated terrain, a whole number. By default it is drawn.
	seed: number?,
}

--- What a tileset says of a tile.
export type TileInfo = {
	--- Its global id, without flips.
	id: number,
	--- Its class, or "".
	class: string,
	--- Its custom properties.
	properties: { [string]: any },
}

--- Something on an object layer of a map.
export type MapObject = {
	--- The number that Tiled shows.
	id: number,
	--- Its name, or "".
	name: string,
	--- Its class, or "".
	class: string,
	--- The name of its layer.
	layer: string,
	--- "point", "rectangle", "ellipse", "polygon" or "polyline".
	shape: string,
	--- The centre of the upright box around it.
	x: number,
	--- The centre of that box.
	z: number,
	--- Of that box.
	width: number,
	--- Of that box.
	height: number,
	--- Its corners.
	points: { { x: number, z: number } },
	--- Its custom properties.
	properties: { [string]: any },
	--- The entity that it became, while that is there.
	entity: Entity?,
}

--- A kind of state, as `game.component` gives it.
declare extern type Component with
	--- The entity's fields, to read and assign, or nil if it lacks the component. A list or map field reads as a
	--- read-only copy: `table.clone` it, change that, and assign it.
	function of(self, entity: (Entity | Zone)?): any
	--- Gives the entity the component, and sets these fields. One that it has already keeps its other fields.
	function add(self, entity: Entity | Zone, fields: { [string]: any }?): any
	--- The fields that have been written, as they were written: also those that have since been renamed or retyped.
	function stored(self, entity: Entity | Zone): { [string]: any }
	--- Takes the component away, with its fields.
	function remove(self, entity: Entity | Zone): ()
	--- Every entity that has it, oldest first.
	function all(self): { Entity }
	--- How many entities have it, which is far quicker than listing them.
	function count(self): number
	--- Adds an action on entities that have it: `(name, function)` or `(name, options, function)`. The function gets the
	--- target, the player and the arguments. Text that it returns is a refusal, and undoes what it did.
	function action(self, name: string, options: ActionOptions | TargetedAction, run: TargetedAction?): ()
	--- Says what `entity:after` does for this name, on entities that have it.
	function timer(self, name: string, run: ((entity: Entity) -> ()) | ((zone: Zone) -> ())): ()
	--- Puts a label over every entity that has it. Call it while the mod loads.
	function show(self, name: string, label: Node): ()
	--- Listens to an event, for entities that have it.
	function on(self, event: string, run: ((entity: Entity, ...never) -> ...any) | ((zone: Zone, ...never) -> ...any)): ()
end

--- Values by key, as `game.store` gives them. A key is text, and a number stands for its digits.
declare extern type Store with
	--- The key's value, or nil. A list or a map is a read-only copy.
	function get(self, key: string | number): any
	--- Sets a key to anything that a field can hold, or with nil deletes it.
	function set(self, key: string | number, value: any): ()
	--- Deletes a key.
	function delete(self, key: string | number): ()
	--- Deletes every key.
	function clear(self): ()
	--- How many keys it has.
	function count(self): number
	--- Its entries, or a page of them, in the order of their keys.
	function list(self, page: Page?): { Entry }
	--- The entries with the highest numbers, after skipping so many. Equal ones go by their keys.
	function top(self, count: number, skip: number?): { Entry }
	--- The key's place in that order, from 1, or nil unless it holds a number.
	function rank(self, key: string | number): number?
end

--- One record of a store.
export type Entry = {
	--- Its key.
	key: string,
	--- Its value.
	value: any,
}

--- A part of a store's keys, or of the characters' names.
export type Page = {
	--- Those that start with this.
	prefix: string?,
	--- Those that come after this, such as the last of the page before.
	after: string?,
	--- At most so many.
	limit: number?,
}

-- `...never` lets a function give its arguments any types, which `...any` does not.
export type TargetedAction = (target: Entity, player: Entity, ...never) -> ...any

--- What `game.component` takes. A field's type is that of its default, and `{}` is a list.
export type Fields = {
	--- Sent to everyone who sees the entity.
	public: { [string]: any }?,
	--- Sent to the player who is or holds the entity.
	owner: { [string]: any }?,
	--- Sent to that player, and to the players of its team who have it in view.
	team: { [string]: any }?,
	--- Sent to nobody.
	server: { [string]: any }?,
}

--- What `game.field` takes.
export type FieldOptions = {
	--- What it holds until it is written.
	default: any?,
	--- For a field that starts as no entity, or as an empty map.
	type: ("entity" | "map")?,
	--- What the page shows it as. Once one field of a component has a label, the page hides those without.
	label: string?,
	--- Has the page show it as a meter from 0 to this.
	max: number?,
	--- Whether the number counts the units of a stack, which no journey, rollback or restore then doubles. The default
	--- is true for a field named `count` that clients are sent, as they draw it as a stack.
	counts: boolean?,
}

--- The options of an action.
export type ActionOptions = {
	--- What a menu calls it.
	label: string?,
	--- The heading of its menu, such as "Craft".
	group: string?,
	--- A line of help, such as what a recipe needs.
	description: string?,
	--- Its target has this tag.
	tag: string?,
	--- Its target is something that the player holds, rather than something on the ground.
	held: boolean?,
	--- How far away its target can be, up to 64. Without it, as far as a player reaches.
	reach: number?,
	--- The dead can do it too, and so can spectators.
	when_dead: boolean?,
	--- Its target can be behind a wall.
	through_walls: boolean?,
	--- What else it takes, in order.
	arguments: { Argument }?,
	--- The key or button that does it, or several: "R", "Space", "Mouse1", "PadA". Players can change it.
	key: (string | { string })?,
	--- It is done again and again while its key is held.
	repeats: boolean?,
	--- The time before a player can do it again.
	cooldown: number?,
	--- The player dashes towards its first point.
	dash: { speed: number, seconds: number }?,
	--- The player launches one of this prefab at its first point. Its function gets that after the arguments.
	launch: string?,
	--- What has to hold for it to be offered, and done. Fields are the target's, unless a need says otherwise.
	needs: { Need }?,
	--- A slip would do harm, so no plain click does it, and menus list it last.
	careful: boolean?,
}

--- Where `entity:ray` ended.
export type Ray = {
	--- Eastwards.
	x: number,
	--- Southwards.
	z: number,
	--- How far it got.
	distance: number,
	--- Whether something stopped it.
	has_hit: boolean,
	--- That, unless it was a solid tile or the edge.
	entity: Entity?,
}

--- An argument of an action. The server checks it before the action is called.
export type Argument = {
	--- What it is called.
	name: string,
	--- Text is one plain line, an entity is in the player's view, and a point is a table of `x` and `z`.
	type: "boolean" | "number" | "text" | "entity" | "point",
	--- It can be left out.
	optional: boolean?,
	--- The entity is one that the player holds.
	held: boolean?,
	--- The text is one of these.
	choices: { string }?,
	--- Menus offer the keys of this map field of the target's component.
	keys_of: string?,
}

--- What `game.find` takes. An entity has to fit all that is given.
export type Filter = {
	--- With `near`, or with `x` and `z`: on the ground and at most this far away, up to 256.
	radius: number?,
	--- The entity to search around.
	near: Entity?,
	--- The place to search around.
	x: number?,
	--- The place to search around.
	z: number?,
	--- Of this prefab.
	prefab: string?,
	--- In this team.
	team: string?,
	--- With this tag.
	tag: string?,
	--- With the component of this name.
	component: string?,
}

--- The options of a light.
export type LightOptions = {
	--- Red, green and blue, from 0 to 255.
	colour: { number }?,
	--- From 0 to 1.
	intensity: number?,
	--- From 0 to 1.
	falloff: number?,
}

--- What `set_look` can change.
export type LookChanges = {
	--- The name of a prefab or of one of `[looks]`, whose look it takes.
	like: (string | false)?,
	--- What players know it as.
	label: (string | false)?,
	--- The animation that it is in when nothing else plays.
	state: (string | false)?,
	--- A colour such as `"#ff8080"`, by which it is multiplied.
	tint: (string | false)?,
	--- From 0 to 1.
	opacity: (number | false)?,
	--- A factor on its size, up to 32.
	scale: (number | false)?,
	--- In degrees, clockwise.
	rotation: (number | false)?,
	--- From -128 to 127. A higher layer is drawn over a lower one.
	layer: (number | false)?,
}

--- The corpse manager, as `game.corpses`.
export type Corpses = {
	--- The corpses, oldest first.
	all: () -> { Entity },
	--- How many there are.
	count: () -> number,
	--- How many it keeps.
	limit: () -> number,
	--- Whether a death would leave no more.
	is_full: () -> boolean,
	--- Whether the creature would leave a corpse if it died now.
	would_retain: (creature: Entity) -> boolean,
	--- The keys of the persist sources, sorted.
	sources: () -> { string },
	--- Adds a source that keeps these creatures' corpses, for good or so long. Without `kinds`, brings back a mod's own.
	add_source: (key: string, kinds: { string }?, seconds: number?) -> (),
	--- Removes a source, which releases every corpse from it.
	remove_source: (key: string) -> (),
}

--- A part of an interface. It cannot be changed, so one can be kept and used again.
export type Node = { is_node: true }

--- Something that has to hold for an action or a node. With no test, the value has to be true, or not zero or empty.
export type Need = {
	--- A field that the player is sent, such as "purse.coins".
	field: string?,
	--- Whose field it is: an entity, a zone, `game.world` or "player".
	of: (Entity | Zone | "player")?,
	--- In place of a field: how many of this prefab the player holds.
	holds: string?,
	--- The value is this.
	is: any?,
	--- The value is anything but this.
	is_not: any?,
	--- The number is this or more.
	at_least: number?,
	--- The number is this or less.
	at_most: number?,
	--- The field holds the player, or with false does not.
	is_player: boolean?,
	--- What the player is told while it is not met. With this the thing is greyed out, and without it hidden.
	why: string?,
}

--- The last argument of a handler, unless it is a window's `on_close`.
export type Press = {
	--- The value of each of the window's inputs, by key.
	inputs: { [string]: any },
	--- What was pressed or dragged: a held entity, a key of a map, or an item's `value`.
	item: any,
	--- The key of the grid that it was dragged from. That of the built-in bag is "items".
	from: string?,
	--- The item that it was dropped on.
	onto: any,
}

--- What `ui.configure` takes.
export type Theme = {
	--- The game's name.
	title: string?,
	--- Words for the join screen.
	welcome: string?,
	--- Each such as "#ffcc66".
	colours: { panel: string?, text: string?, accent: string? }?,
	--- Built-in panels to leave out: "vitals", "fields", "day", "bag", "actions", "chat", "help" and "hint".
	hide: { string }?,
}

--- The interface, as `game.ui`. A node's table has its properties by name, and lists its children or its text.
export type Interface = {
	--- Sets the title, the colours and the like, while the mod loads.
	configure: (theme: Theme) -> (),
	--- Adds a handler that nodes can name, while the mod loads. It gets the player, the node's values and a `Press`.
	--- Text that it returns is a refusal, and undoes what it did.
	on: (name: string, run: (player: Entity, ...never) -> ...any) -> (),
	--- Stands for a field such as "purse.coins", and follows it with no call. It is the viewer's own, or in a label that
	--- of the entity below, unless `of` says otherwise.
	bind: (field: string, of: (Entity | Zone | "player")?) -> any,
	--- Stands for what the player holds, or all of one prefab: a grid's items, or elsewhere their number.
	held: (prefab: string?) -> any,
	--- Stands for the minutes and seconds until a `game.time()`, or until the one in a bound field.
	countdown: (time: any) -> any,
	--- A box that the player can close: `title`, `at`, `width`, `near`, `range`, `closable`, `on_close`, `button`, `hotkey`.
	window: (contents: any) -> Node,
	--- A box that stays on the screen: `title`, `at`, `width`.
	panel: (contents: any) -> Node,
	--- Text, pictures and meters that stand over an entity: `over`.
	label: (contents: any) -> Node,
	--- Its children side by side.
	row: (contents: any) -> Node,
	--- Its children one below another.
	column: (contents: any) -> Node,
	--- A list that scrolls: `rows`, `sort`, `limit`.
	list: (contents: any) -> Node,
	--- Rows whose cells line up: `headings`, `rows`, `sort`, `limit`.
	table: (contents: any) -> Node,
	--- Items that can be pressed and dragged: `text`, `items`, `slots`, `columns`, `on_press`, `on_drop`.
	grid: (contents: any) -> Node,
	--- One item of a grid: `picture`, `count`, `value`, `on_press`, `on_drop`.
	item: (contents: any) -> Node,
	--- The ground around the player: `range`, `size`.
	minimap: (contents: any) -> Node,
	--- A dot on a minimap: `over`, or `x` and `z`.
	mark: (contents: any) -> Node,
	--- Text, which is never read as markup: `style`.
	text: (contents: any) -> Node,
	--- The picture of a prefab, a look or a file: `text`, `size`.
	picture: (contents: any) -> Node,
	--- A bar: `value`, `max`.
	meter: (contents: any) -> Node,
	--- A button: `on_press` or `action`, `closes`, `picture`, `style`, `hotkey`.
	button: (contents: any) -> Node,
	--- Something to fill in: `key`, `type`, `value`, `choices`, `min`, `max`, `step`, `placeholder`, `on_press`.
	input: (contents: any) -> Node,
}

--- The one global of the API.
declare game: {
	--- Adds a component. This and the next eight can only be called while the mod loads.
	component: (name: string, fields: Fields?) -> Component,
	--- Describes a field that needs more than a default.
	field: (options: FieldOptions) -> any,
	--- Adds an action, as `Component:action` does. Its function gets a target first only if the options have `tag`,
	--- `held` or `reach`.
	action: (name: string, options: ActionOptions | ((Entity, ...never) -> ...any), run: ((Entity, ...never) -> ...any)?) -> (),
	--- Says what `entity:after` does for this name, on any entity or on the world.
	timer: (name: string, run: (entity: Entity) -> ()) -> (),
	--- Runs a function every so many seconds. The name is that of a timer of the world, and keeps its pace over a reload.
	every: (seconds: number, name: string, run: () -> ()) -> (),
	--- Listens to an event.
	on: (event: string, run: (...any) -> ...any) -> (),
	--- Adds a persist source, which says of a creature or a corpse whether it is wanted. It can only look at the world.
	persist_source: (key: string, wants: (entity: Entity) -> boolean) -> (),
	--- Adds a hook that a prefab's `vanish_hook` can name. It runs as an entity vanishes, while that is still there.
	vanish_hook: (key: string, run: (entity: Entity) -> ()) -> (),
	--- Adds a command to the console. Its function gets each word of the line, and returns the answer.
	command: (name: string, help: string, run: (...string) -> ...any) -> (),

	--- The world itself, which can have components and timers.
	world: Entity,
	--- The settings in this mod's `mod.toml`, as the operator has changed them.
	settings: { [string]: any },
	--- The interface.
	ui: Interface,
	--- Shows a window or a panel to all players. If the mod is loading, it is a part of the mod, and follows a reload.
	show: (name: string, tree: Node) -> (),
	--- Takes away what `game.show` has shown in play.
	hide: (name: string) -> (),
	--- The corpse manager.
	corpses: Corpses,
	--- A component that some mod or the server has added.
	component_named: (name: string) -> Component,
	--- The store of that name, which starts empty. Two mods cannot both name one as they load.
	store: (name: string) -> Store,
	--- How many keys each store has, by its name. That includes those of mods that have been taken away.
	stores: () -> { [string]: number },
	--- The zone of that name, if there is one. The first is "main".
	zone: (name: string) -> Zone?,
	--- Every zone, oldest first.
	zones: () -> { Zone },
	--- Makes a zone from a preset, with the entities of that and of its map.
	create_zone: (preset: string, options: ZoneOptions?) -> Zone,
	--- Makes an entity. A place beyond the edge is moved to it. Wherever `game` takes a place, that is in the zone of the
	--- entity which the running function was called for, and otherwise in the main one.
	spawn: (prefab: string, x: number, z: number) -> Entity,
	--- The entities that fit: nearest first in a search by place, and otherwise oldest first.
	find: (filter: Filter) -> { Entity },
	--- The players in the world, in the order that they joined.
	players: () -> { Entity },
	--- The character of the player of exactly that name, here or away. One that is away can be read and changed, with
	--- what it holds, until the call ends.
	character: (name: string) -> Entity?,
	--- The names of the players who have a character in this world, here or away, sorted.
	characters: (page: Page?) -> { string },
	--- The entity that the console would mean by a label, a player's name or an id.
	entity: (name: string | number) -> Entity?,
	--- Tells all players.
	announce: (text: string) -> (),
	--- As `entity:emit`, for an event that is about no entity.
	emit: (event: string, ...any) -> string?,
	--- Raises an event of a mod's own in a linked world, once and in order. Its listeners get this world's name, and
	--- then the values, which can hold no entity. Gives false if this world is not linked, or too many messages wait.
	send: (world: string, event: string, ...any) -> boolean,
	--- This world's name in its cluster, if it is linked to others.
	linked_as: () -> string?,
	--- As `entity:record`, for an event that has no place.
	record: (what: string, text: string?) -> (),
	--- Writes a line in the server's log, as `print` does: up to 1,024 bytes, and 64 lines a tick. While a mod loads,
	--- it writes nothing.
	log: (...any) -> (),
	--- The time that the world has lived through.
	time: () -> number,
	--- The part of the day: "day", "dusk" or "night".
	phase: () -> string,
	--- The number of the day, from 1.
	day: () -> number,
	--- The preset that the world was made from.
	preset: () -> string,
	--- How far the world reaches from its centre on each axis.
	edge: () -> number,
	--- Whether a flame or a light reaches the place.
	is_lit: (x: number, z: number) -> boolean,
	--- Whether no obstacle or solid tile comes within the margin of the place: 0.5 unless given, and at most 2.5.
	is_clear: (x: number, z: number, margin: number?) -> boolean,
}

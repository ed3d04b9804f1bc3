extends "player.gd"
# Plays the game by keys and clicks against a real server, through a restart. ../../stage runs it.


func play() -> void:
	await joins_by_the_form()
	await lights_a_torch_and_fights()
	await meets_a_coach()
	await uses_a_chest()
	await eats_and_chats()
	await has_a_long_line_refused()
	await travels()
	await joins_again_while_connected()
	await is_freed_by_a_handler()
	await walks_through_a_restart()
	await passes_its_options()


func joins_by_the_form() -> void:
	check(ann.whistle() == 0 and ann.get_entities().is_empty() and ann.get_info().status == ann.Status.ENDED)
	game.get_node("%Address").text = OS.get_cmdline_user_args()[0]
	game.get_node("%Name").text = "ann"
	game.join()
	await until(func(): return saw("ended", "wrong-password"))
	check("password" in game.get_node("%Problem").text)
	game.get_node("%Password").text = OS.get_environment("STAGE_PASSWORD")
	game.join()
	await until(func(): return game.get_node("%Hud").visible)
	check(ann.get_info().fingerprint == OS.get_cmdline_user_args()[1])


func lights_a_torch_and_fights() -> void:
	var torch := find("vault_torch")
	check(ann.read(torch, "torch", "on") == false)
	await click(torch)
	await until(func(): return ann.read(torch, "torch").on)
	var dummy := find("dummy")
	await click(dummy)
	await until(func(): return saw("removed", dummy, "died") and saw("struck", ann.get_player(), dummy, 34.0))
	check(ann.get_entity(dummy).is_empty() and ann.read(dummy) == null and not ann.has_tag(dummy, "creature"))
	var action := ann.inspect(dummy)
	await until(func(): return saw("answered", action, "gone"))


func meets_a_coach() -> void:
	await click(find("bramble"))
	await until(func(): return game.get_node("%Bag").get_child_count() == 1)
	var berries := ann.get_held()[0]
	check(ann.get_entity(berries).prefab == "berries" and ann.get_entity(berries).holder == ann.get_player())

	var wolf := another("wölf")
	wolf.character = "wolfgang"
	wolf.join()
	var coach: int = await wolf.joined
	wolf.whistle()
	wolf.say("héllo 👋")
	await until(func(): return ann.has_tag(coach, "coaching") and saw("chatted", coach, "wölf", "héllo 👋"))
	ann.do_action("give", coach, [berries, 1])
	await until(func(): return ann.read(berries, "item", "count") == 2.0)
	for deed: RefCounted in game.get_node("%Catalogue").deeds_for(coach):
		if deed.label == "Give":
			deed.action.call()
	await click_control(frames["(form)"].find("(do)"))
	await until(func(): return ann.read(berries, "item", "count") == 1.0)
	wolf.queue_free()
	await until(func(): return saw("removed", coach, "removed"))


func uses_a_chest() -> void:
	var chest := find("chest")
	await click(chest)
	await until(func(): return frames.has("chest"))
	await drag(game.get_node("%Bag").get_child(0), frames.chest.find("chest"))
	await until(func(): return ann.get_held().is_empty() and frames.chest.find("chest/berries"))
	await click_control(frames.chest.find("chest/berries"))
	await until(func(): return ann.get_held().size() == 1)
	tap(KEY_ESCAPE)
	await until(func(): return not frames.has("chest"))


func eats_and_chats() -> void:
	game.get_node("%Bag").get_child(0).pressed.emit()
	var menu: PopupMenu = game.get_node("%Menu")
	menu.index_pressed.emit(0)
	menu.hide()
	await until(func(): return ann.get_held().is_empty())
	for code: Key in [KEY_ENTER, KEY_W, KEY_ENTER]:
		tap(code)
		await process_frame
	await until(func(): return saw("chatted", ann.get_player(), "ann", "W"))


func has_a_long_line_refused() -> void:
	var action := ann.say("a".repeat(5000))
	await until(func(): return saw("answered", action, "too-long"))


func travels() -> void:
	check(ann.get_info().world == "above" and ann.get_info().preset == "stage")
	await click(find("sinkhole"))
	await until(func(): return ann.get_info().world == "below" and ann.get_info().status == ann.Status.CONNECTED)
	check(game.get_node("%World").figures.size() == ann.get_entities().size())


func joins_again_while_connected() -> void:
	var client := another("cy")
	var in_view := {}
	client.entered.connect(func(id: int, _prefab: String) -> void:
		check(not in_view.has(id))
		in_view[id] = true)
	client.left.connect(func(id: int) -> void: check(in_view.erase(id)))
	client.removed.connect(func(id: int, _cause: String) -> void: check(in_view.erase(id)))
	# Once from outside, and once in the midst of a frame's signals.
	for is_from_a_handler: bool in [false, false, true]:
		if is_from_a_handler:
			client.entered.connect(client.join.unbind(2), CONNECT_ONE_SHOT)
		client.join()
		await client.joined
		await process_frame
		await until(func(): return client.get_info().status == client.Status.CONNECTED and in_view.has(client.get_player()))
		check(in_view.size() == client.get_entities().size())
	client.free()


func is_freed_by_a_handler() -> void:
	for method: String in ["free", "queue_free"]:
		var client := another("di")
		var calls := []
		client.entered.connect(func(id: int, _prefab: String) -> void:
			calls.append(id)
			client.call(method))
		client.join()
		var instance := client.get_instance_id()
		await until(func(): return not is_instance_id_valid(instance))
		check(calls.size() == 1)


func walks_through_a_restart() -> void:
	press(KEY_S, true)
	await until(func(): return ann.position_of(ann.get_player()).y > 2)
	seen.clear()
	print("restart")
	await until(func(): return saw("disconnected") and saw("joined"))
	var checksums: int = ann.get_info().checksums
	var south: float = ann.get_entity(ann.get_player()).server_position.y
	await until(func(): return ann.get_entity(ann.get_player()).server_position.y > south + 1)
	await until(func(): return ann.get_info().checksums > checksums)
	check(ann.get_info().reconnects >= 1 and ann.get_info().divergences == 0)
	check(game.get_node("%World").figures.size() == ann.get_entities().size())


func passes_its_options() -> void:
	for case: Array in [
		["key", Crypto.new().generate_random_bytes(32), "name-taken"],
		["key", PackedByteArray([1]), "bad-options"],
		["identity_dir", "/dev/null/keys", "bad-file"],
		["fingerprint", "1".repeat(64), "wrong-server"],
		["ticket", "t".repeat(9000), "bad-options"],
	]:
		var client := another("ann")
		client.set(case[0], case[1])
		client.join()
		check((await client.ended)[0] == case[2])
		client.queue_free()


func another(player_name: String) -> ColdflameClient:
	var client := ColdflameClient.new()
	client.address = ann.address
	client.password = ann.password
	client.player_name = player_name
	game.add_child(client)
	return client

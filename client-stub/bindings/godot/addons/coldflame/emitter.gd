extends RefCounted
# Emits a client's signals from outside it, so that a handler may free the client. Godot does not let an object be freed
# while it emits a signal itself, or runs one of its own methods.

# CONNECT_APPEND_SOURCE_OBJECT, which is in Godot from 4.5.
const _APPEND_SOURCE := 16

var _client: Node


func _init(client: Node) -> void:
	_client = client


func emit_all() -> void:
	# It would otherwise go with the client.
	var _alive := self
	# What handlers add waits for the next frame, or one that repeats a refused line would never let it end.
	var own_count: int = _client._own_emissions.size()
	while _is_listening() and _client.can_process() and _client.is_processing():
		own_count -= 1
		if own_count < 0 and _client._own_emissions:
			return
		var emission: Array = _client._next_emission()
		if emission.is_empty():
			return
		_emit(emission[0], emission.slice(1))


func _emit(event: Signal, arguments: Array) -> void:
	for connection: Dictionary in event.get_connections():
		var handler: Callable = connection.callable
		if not _is_listening() or _client.is_blocking_signals():
			return
		if not handler.is_valid():
			continue
		if connection.flags & CONNECT_ONE_SHOT and event.is_connected(handler):
			event.disconnect(handler)
		var given := arguments + [_client] if connection.flags & _APPEND_SOURCE else arguments
		if connection.flags & CONNECT_DEFERRED:
			handler.bindv(given).call_deferred()
		else:
			handler.callv(given)


func _is_listening() -> bool:
	return is_instance_valid(_client) and _client.is_inside_tree() and not _client.is_queued_for_deletion()

class_name WendClient
extends WendCommands
## A connection to a Wend server, as a player, a spectator or a host.
##
## It polls every frame, also while the tree is paused, and disconnects when it is freed. Its
## commands and queries are those of [WendCommands].

## The view of the world is complete, at first and after each reconnection.
signal connected
## The connection has dropped, and the client is trying again. The old view stays meanwhile.
signal reconnecting(reason: String)
## The client has failed to connect, or is closed for good.
signal closed(reason: String)
## A character of this client's has appeared.
signal joined(id: int)
## A request has failed. If nothing hears of that, here or from the request, a warning is logged.
signal refused(request: WendRequest)

signal character_added(info: WendCharacterInfo)
signal character_changed(info: WendCharacterInfo)
## A character has left the world, or with [param out_of_view] only this client's view.
signal character_removed(info: WendCharacterInfo, out_of_view: bool)
signal object_added(info: WendObjectInfo)
signal object_changed(info: WendObjectInfo)
signal object_removed(info: WendObjectInfo, out_of_view: bool)

## A character has a new way, which [method get_way_ahead] gives.
signal way_changed(id: int)
signal arrived(id: int, at: Vector3, status: WendWay.Status)
## An object is in the way of one of this client's characters, so the server will plan again.
signal collision_foreseen(id: int, object: WendObjectInfo)
## A character has entered a sensor. Hosts and the character's owner hear of it.
signal sensor_entered(id: int, sensor: String)
signal sensor_exited(id: int, sensor: String)
## Someone has called [method WendCommands.send]. Hosts are told the sender's character and identity.
signal message_received(data: PackedByteArray, sender: int, identity: String)
signal edge_changed(object: String, index: int, passable: bool)
signal cells_changed(low: Vector3, high: Vector3, cost: float)
## The client has followed its character to another node of a cluster.
signal handed_off(id: int, host: String, port: int)
signal clock_changed(time_ms: int, rate: float)
## The server plays a recording that spans these times.
signal timeline_changed(start_ms: int, end_ms: int)
## That recording has a collision at this time.
signal mark_added(time_ms: int)

enum Role { PLAYER = 0, SPECTATOR = 1, HOST = 2 }
enum State { CONNECTING = 0, READY = 1, CLOSED = 2 }
enum _Flag { ALLOW_CLEARTEXT = 1, NO_PREDICTION = 2 }

const Event := preload("event.gd")

const GROUP: StringName = &"wend_clients"
## The client polls before synchronizers move their nodes, and those before any other node runs.
const PRIORITY: int = -200

## The server, as HOST:PORT or HOST.
@export var address: String = "127.0.0.1:7450"
## A token overrules this.
@export var role: Role = Role.PLAYER
## Connects after the scene's first frame, or at the first command if that comes sooner.
@export var auto_connect: bool = true
## Joins whenever a player has connected and has no character.
@export var auto_join: bool = true
## The options of that [method WendCommands.join].
@export var join_options: Dictionary = {}

@export_group("Security")
## The server's public key, which encrypts the connection. A token usually holds it.
@export var server_key: String
## Sends the token to another machine even if the connection is not encrypted.
@export var allow_cleartext: bool = false

@export_group("Timing")
## Draws a player's own character ahead of the server, so that controls answer at once.
@export var prediction: bool = true
## How far in the past others' characters are drawn.
@export_range(0, 1000, 1, "suffix:ms") var delay_ms: int = 100
## How long the server may stay silent. With 0, that is 10 s at first and 30 s once connected.
@export_range(0, 60000, 1, "or_greater", "suffix:ms") var timeout_ms: int = 0
## This replaces the timeout in a cluster, unless it is 0.
@export_range(0, 60000, 1, "or_greater", "suffix:ms") var cluster_timeout_ms: int = 0
## Reports coming collisions, so that the server plans round them a little sooner.
@export var report_collisions: bool = true

## The join token, for a server with a key. It is not exported, so that no scene file holds one.
var token: String
var state: State = State.CLOSED
## This client's own character, or its first if it has several, or 0.
var character: int = 0

var _connection := WendConnection.new()
var _event := Event.new()
var _has_processed: bool = false
var _may_auto_connect: bool = true
var _requests: Dictionary[int, WendRequest] = {}
var _characters: Dictionary[int, WendCharacterInfo] = {}
var _objects: Dictionary[int, WendObjectInfo] = {}
var _objects_by_id: Dictionary[String, WendObjectInfo] = {}


func _init() -> void:
	add_to_group(GROUP)
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = PRIORITY


# A script that extends this one can define _ready and _process without hiding these.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		set_process(true)
	elif what == NOTIFICATION_PROCESS:
		# A scene's first frame can spend seconds on shaders, which must not use up the timeout.
		if _has_processed:
			_connect_if_wanted()
		_has_processed = true
		_poll()


## Starts to connect, and first closes any earlier connection. Commands may follow at once.
func connect_to_server() -> void:
	close()
	var flags: int = 0 if prediction else _Flag.NO_PREDICTION
	if allow_cleartext:
		flags |= _Flag.ALLOW_CLEARTEXT
	var options: Dictionary = {
		"address": address.strip_edges(),
		"role": role,
		"token": token.strip_edges(),
		"server_key": server_key.strip_edges(),
		"delay_ms": delay_ms if delay_ms > 0 else -1,
		"timeout_ms": timeout_ms,
		"cluster_timeout_ms": cluster_timeout_ms,
		"silent": not report_collisions,
		"flags": flags,
	}
	state = State.CONNECTING
	var error: String = _connection.open(options)
	if error:
		_fail(error)


## Disconnects at once, with no [signal closed]. Everything leaves the view.
func close() -> void:
	_may_auto_connect = false
	_connection.close()
	state = State.CLOSED
	for request: WendRequest in _requests.values():
		_refuse.call_deferred(request, WendRequest.Refusal.LOST, "the client is closed")
	_requests.clear()
	_refresh_view()


## Returns the estimate of the server's time.
func get_time_ms() -> int:
	return _connection.time_ms()


func get_round_trip_ms() -> float:
	return _connection.round_trip_ms()


func get_bytes_received() -> int:
	return _connection.bytes_received()


func get_characters() -> Array[WendCharacterInfo]:
	return _characters.values()


## Returns null if the character is not in view.
func get_character(id: int) -> WendCharacterInfo:
	return _characters.get(id)


func get_objects() -> Array[WendObjectInfo]:
	return _objects.values()


## Returns null if no object of that name is in view.
func get_object(id: String) -> WendObjectInfo:
	return _objects_by_id.get(id)


## Fills [param pose] with where to draw a character. It returns false if that is not in view.
func sample(id: int, pose: WendPose) -> bool:
	return _connection.sample(id, pose)


## Fills [param pose] with where to draw an object. It returns false if that is not in view.
func sample_object(object: WendObjectInfo, pose: WendPose) -> bool:
	return _connection.sample_object(object.number, pose)


## Returns where to draw every character, for crowds that are too large for a node each.
func sample_all() -> WendPoses:
	var poses := WendPoses.new()
	_connection.sample_all(poses)
	return poses


## For a game's rules: returns a character's position and yaw as the server has them now, with no
## delay and no smoothing. It returns null if the character is not in view.
func where(id: int) -> WendPose:
	var pose := WendPose.new()
	return pose if _connection.where(id, pose) else null


## The way is empty if the character is not in view.
func get_way_ahead(id: int) -> WendWay:
	var way := WendWay.new()
	_connection.way_ahead(id, way)
	return way


func _connect_if_wanted() -> void:
	if auto_connect and _may_auto_connect:
		connect_to_server()


func _poll() -> void:
	_connection.poll()
	while _connection.next_event(_event):
		if _event.type >= Event.Type.DONE:
			_answer(_event)
		else:
			_handle(_event)


func _request(command: String, fields: Dictionary) -> WendRequest:
	_connect_if_wanted()
	var request := WendRequest.new()
	request.command = command
	var result: Dictionary = _connection.send(command, fields)
	var number: int = result.get("number", 0)
	if number != 0:
		_requests[number] = request
	else:
		var text: String = result.get("error", "the client is closed")
		_refuse.call_deferred(request, WendRequest.Refusal.INVALID, text)
	return request


func _answer(event: Event) -> void:
	var request: WendRequest = _requests.get(event.request)
	if not request:
		return
	_requests.erase(event.request)
	if event.type == Event.Type.REFUSED:
		_refuse(request, event.refusal, event.text)
		return
	request.is_answered = true
	request.ok = true
	request.character = event.character
	request.found = event.found
	request.at = event.at
	request.hit = event.hit
	request.normal = event.normal
	request.object = _objects.get(event.object)
	request.status = event.status
	if event.type == Event.Type.ROUTE:
		request.points = event.points
	elif event.type == Event.Type.JOINED:
		_refresh_character(event.character)
	request.answered.emit(request)


func _refuse(request: WendRequest, refusal: WendRequest.Refusal, text: String) -> void:
	request.is_answered = true
	request.refusal = refusal
	request.text = text
	var is_heard: bool = request.answered.has_connections() or refused.has_connections()
	if not is_heard and refusal != WendRequest.Refusal.LOST:
		push_warning("Wend: %s was refused: %s" % [request.command, text])
	refused.emit(request)
	request.answered.emit(request)


func _handle(event: Event) -> void:
	match event.type:
		Event.Type.PATH:
			way_changed.emit(event.character)
		Event.Type.ARRIVED:
			_report_arrival(event.character, event.at, event.status)
		Event.Type.CHARACTER:
			_refresh_character(event.character)
		Event.Type.CHARACTER_GONE:
			_remove_character(event.character, event.out_of_view)
		Event.Type.OBJECT:
			_refresh_object(event.object)
		Event.Type.OBJECT_GONE:
			_remove_object(event.object, event.out_of_view)
		Event.Type.COLLISION:
			if _objects.has(event.object):
				collision_foreseen.emit(event.character, _objects[event.object])
		Event.Type.ENTERED:
			sensor_entered.emit(event.character, event.name)
		Event.Type.EXITED:
			sensor_exited.emit(event.character, event.name)
		Event.Type.MESSAGE:
			message_received.emit(event.data, event.character, event.identity)
		Event.Type.EDGE:
			edge_changed.emit(event.name, event.index, event.passable)
		Event.Type.CELLS:
			cells_changed.emit(event.low, event.high, event.cost)
		_:
			_handle_session(event)


func _handle_session(event: Event) -> void:
	match event.type:
		Event.Type.CONNECTED:
			role = event.role as Role
		Event.Type.READY:
			_become_ready()
		Event.Type.RESET:
			state = State.CONNECTING
		Event.Type.RECONNECTING:
			state = State.CONNECTING
			reconnecting.emit(event.text)
		Event.Type.CLOSED:
			_fail(event.text)
		Event.Type.HANDOFF:
			handed_off.emit(event.character, event.host, event.port)
		Event.Type.CLOCK:
			clock_changed.emit(event.time_ms, event.rate)
		Event.Type.TIMELINE:
			timeline_changed.emit(event.time_ms, event.end_ms)
		Event.Type.MARK:
			mark_added.emit(event.time_ms)


func _become_ready() -> void:
	state = State.READY
	_refresh_view()
	var is_joining: bool = _requests.values().any(
		func(request: WendRequest) -> bool: return request.command == "join"
	)
	if auto_join and role == Role.PLAYER and character == 0 and not is_joining:
		join(join_options)
	connected.emit()


func _fail(reason: String) -> void:
	close()
	if not closed.has_connections():
		push_error("Wend: " + reason)
	closed.emit(reason)


func _report_arrival(id: int, at: Vector3, status: WendWay.Status) -> void:
	if _characters.has(id):
		_characters[id].arrived.emit(status)
	arrived.emit(id, at, status)


## A reconnection empties the library's view and fills it again. What is in both views is never
## removed here, so a game keeps its nodes. This removes the rest.
func _refresh_view() -> void:
	var character_probe := WendCharacterInfo.new()
	for id: int in _characters.keys():
		if not _connection.describe_character(id, character_probe):
			_remove_character(id, true)
	var object_probe := WendObjectInfo.new()
	for number: int in _objects.keys():
		if not _connection.describe_object(number, object_probe):
			_remove_object(number, true)


func _refresh_character(id: int) -> void:
	var info := WendCharacterInfo.new()
	if not _connection.describe_character(id, info):
		return
	var known: WendCharacterInfo = _characters.get(id)
	if known and known.owned == info.owned:
		_connection.describe_character(id, known)
		known.changed.emit()
		character_changed.emit(known)
		return
	_remove_character(id, false)
	_characters[id] = info
	if info.owned and character == 0:
		character = id
	character_added.emit(info)
	if info.owned:
		joined.emit(id)


func _remove_character(id: int, out_of_view: bool) -> void:
	var info: WendCharacterInfo = _characters.get(id)
	if not info:
		return
	_characters.erase(id)
	if id == character:
		character = 0
		for other: WendCharacterInfo in _characters.values():
			if other.owned:
				character = other.id
				break
	character_removed.emit(info, out_of_view)


func _refresh_object(number: int) -> void:
	var info := WendObjectInfo.new()
	if not _connection.describe_object(number, info):
		return
	var known: WendObjectInfo = _objects.get(number)
	# A server that has restarted may give the number to another object.
	if known and known.id == info.id:
		_connection.describe_object(number, known)
		known.changed.emit()
		object_changed.emit(known)
		return
	_remove_object(number, false)
	_objects[number] = info
	if info.id:
		_objects_by_id[info.id] = info
	object_added.emit(info)


func _remove_object(number: int, out_of_view: bool) -> void:
	var info: WendObjectInfo = _objects.get(number)
	if not info:
		return
	_objects.erase(number)
	if _objects_by_id.get(info.id) == info:
		_objects_by_id.erase(info.id)
	object_removed.emit(info, out_of_view)

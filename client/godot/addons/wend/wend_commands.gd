@abstract
class_name WendCommands
extends Node
## The commands and queries of [WendClient].
##
## Each returns a [WendRequest], which may be ignored or awaited. Lengths are metres, and angles are
## a node's [code]rotation.y[/code] in radians. A [code]radius[/code] of 0 is the server's default.

## As the y of a point: the topmost floor there.
const TOPMOST: float = INF


## Creates a character that this client owns. The options are [code]at[/code], [code]radius[/code],
## [code]speed[/code] and those of [method configure].
func join(options: Dictionary = {}) -> WendRequest:
	return _request("join", options)


## Removes a character.
func leave(id: int) -> WendRequest:
	return _request("leave", {"character": id})


## Replaces a character's game data, of up to 1,024 bytes.
func set_data(id: int, data: PackedByteArray) -> WendRequest:
	return _request("set_data", {"character": id, "data": data})


## Changes the settings that are given: [code]data[/code] as bytes or a String, and for hosts
## [code]keys[/code] as a bit mask, [code]layer[/code], [code]solid[/code] and [code]yields[/code].
func configure(id: int, settings: Dictionary) -> WendRequest:
	return _request("set", settings.merged({"character": id}, true))


## Walks to a goal. The options are [code]via[/code], an array of places to pass first,
## [code]loop[/code], which repeats the way for ever, and the [code]yaw[/code] to end with.
func move(id: int, to: Vector3, options: Dictionary = {}) -> WendRequest:
	return _request("move", options.merged({"character": id, "to": to}, true))


## Walks in a direction until the next command. Zero stops. For input that is read every frame, use
## [method WendSynchronizer.steer].
func steer(id: int, direction: Vector3) -> WendRequest:
	return _request("steer", {"character": id, "direction": direction})


## Stops a character, and drops its goal.
func stop(id: int) -> WendRequest:
	return _request("stop", {"character": id})


## Sets a character's speed, in metres a second.
func set_speed(id: int, speed: float) -> WendRequest:
	return _request("set_speed", {"character": id, "speed": speed})


## Puts a character somewhere else at once.
func teleport(id: int, to: Vector3) -> WendRequest:
	return _request("teleport", {"character": id, "to": to})


## Closes to [param distance] from another character and keeps pace, until the next command.
func follow(id: int, target: int, distance: float) -> WendRequest:
	return _request("follow", {"character": id, "target": target, "distance": distance})


## Turns a character to [param yaw].
func face(id: int, yaw: float) -> WendRequest:
	return _request("face", {"character": id, "yaw": yaw})


## Keeps a character facing another. With a [param target] of 0, it faces along its way again.
func face_character(id: int, target: int) -> WendRequest:
	return _request("face", {"character": id, "target": target})


## For hosts: caps a character's speed for a time, where 0 roots it. It keeps its goal.
func limit(id: int, speed: float, seconds: float) -> WendRequest:
	return _request("limit", {"character": id, "speed": speed, "seconds": seconds})


## For hosts: knocks a character back over a time. It stops at anything solid.
func push(id: int, by: Vector3, seconds: float) -> WendRequest:
	return _request("push", {"character": id, "by": by, "seconds": seconds})


## Reports that a character has touched something that only this game's physics knows of.
func bump(id: int, at: Vector3) -> WendRequest:
	return _request("bump", {"character": id, "at": at})


## Sends a message. A player's goes to the hosts, and a host's to the owner of character [param to].
func send(data: PackedByteArray, to: int = 0) -> WendRequest:
	return _request("send", {"data": data, "to": to})


## For hosts: sends a message to all who see a character.
func send_near(data: PackedByteArray, id: int) -> WendRequest:
	return _request("send_near", {"data": data, "character": id})


## Sees [param distance] round this client's characters, where 0 is the server's default.
func view(distance: float) -> WendRequest:
	return _request("view", {"range": distance})


## Sees [param distance] round a point, and round this client's characters.
func view_from(at: Vector3, distance: float = 0.0) -> WendRequest:
	return _request("view", {"at": at, "range": distance})


## Sees the whole world, as a host does at first.
func view_everything() -> WendRequest:
	return _request("view_everything", {})


## For hosts: creates a dynamic object, or changes what is given. A new one needs [code]at[/code]
## and a shape: a [code]model[/code], a [code]box[/code] as a Vector3, or a [code]height[/code] with
## a [code]radius[/code] or an [code]outline[/code]. The other options are [code]yaw[/code],
## [code]patrol[/code], [code]patrol_speed[/code], [code]data[/code], [code]sensor[/code],
## [code]lock[/code] and [code]layer[/code].
func put_object(id: String, options: Dictionary) -> WendRequest:
	return _request("put", options.merged({"id": id}, true))


## For hosts: removes a dynamic object.
func remove_object(id: String) -> WendRequest:
	return _request("remove", {"id": id})


## For hosts: opens or closes an edge of an object's graph, such as edge 0 of a [WendLink].
func set_edge(id: String, index: int, passable: bool) -> WendRequest:
	return _request("set_edge", {"id": id, "index": index, "passable": passable})


## For hosts of a grid world: gives the cells between two corners a cost, where 0 blocks them.
func paint(low: Vector3, high: Vector3, cost: float) -> WendRequest:
	return _request("paint", {"min": low, "max": high, "cost": cost})


## Finds the nearest walkable point within [param distance].
func find_nearest(from: Vector3, distance: float, radius: float = 0.0) -> WendRequest:
	return _request("find_nearest", {"from": from, "range": distance, "radius": radius})


## Finds a reachable point within [param distance], which is the same for the same seed.
func find_random(
	from: Vector3, distance: float, random_seed: int, radius: float = 0.0
) -> WendRequest:
	var fields: Dictionary = {"from": from, "range": distance, "radius": radius}
	return _request("find_random", fields.merged({"seed": random_seed & 0xFFFFFFFF}))


## Tests a straight walk, and finds what it meets first.
func cast(from: Vector3, to: Vector3, radius: float = 0.0) -> WendRequest:
	return _request("cast", {"from": from, "to": to, "radius": radius})


## Plans a way that nobody walks. [param exact] asks for the shortest, whatever that costs.
func find_route(from: Vector3, to: Vector3, radius: float = 0.0, exact: bool = false) -> WendRequest:
	return _request("find_route", {"from": from, "to": to, "radius": radius, "exact": exact})


## Plays a server's recording at a rate, where 1 is real time and 0 is paused.
func play(rate: float) -> WendRequest:
	return _request("play", {"rate": rate})


## Goes to a time in a recording.
func seek(time_ms: int) -> WendRequest:
	return _request("seek", {"time_ms": time_ms})


## Goes to just before the next collision in a recording, or the one before.
func skip(back: bool = false) -> WendRequest:
	return _request("skip", {"back": back})


@abstract func _request(command: String, fields: Dictionary) -> WendRequest

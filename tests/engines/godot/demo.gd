extends "check.gd"
## Plays the demo through its keys and mouse. The demo's host runs in another process.

const Game := preload("res://demo/game.gd")

var game: Game
var body: Node3D
var me: int
## This client only puts the player where each step begins.
var stagehand: WendClient


func run() -> void:
	root.size = Vector2i(1280, 720)
	game = (load("res://demo/game.tscn") as PackedScene).instantiate()
	root.add_child(game)
	stagehand = add_client(WendClient.Role.HOST)
	await joins_and_sees_the_others()
	await steers_and_faces_its_way()
	await walks_to_a_click()
	await meets_a_crate()
	await is_rooted_by_the_host()
	await fetches_the_key_and_passes_the_gate()
	await marked_nodes_follow_their_objects()


func joins_and_sees_the_others() -> void:
	await until(func() -> bool: return game.player != null, "the player joins")
	body = game.player.get_parent()
	me = game.client.character
	await until_at(body, Vector3(0, 0, 8))
	await until(func() -> bool: return game.spawner.get_child_count() == 2, "the guard is seen")
	var names: Array[String] = []
	for character: Node in game.spawner.get_children():
		names.append((character.get_node("Name") as Label3D).text)
	names.sort()
	expect_equal(names, ["Guard", "Zoë"])


func steers_and_faces_its_way() -> void:
	Input.action_press("walk_left")
	await until(func() -> bool: return game.player.velocity.x < -3.9, "it runs west")
	await until(func() -> bool: return (-body.basis.z).x < -0.99, "its -Z points west")
	Input.action_release("walk_left")
	await until_still()
	expect(body.position.x < 0 and absf(body.position.z - 8) < 0.01, "it went due west")


func walks_to_a_click() -> void:
	await begin_at(Vector3(-2, 0, 9))
	var arrivals: Array[Array] = record(game.player.arrived)
	click(Vector3(-5, 0, 7))
	await until_at(body, Vector3(-5, 0, 7))
	await until(func() -> bool: return [WendWay.Status.REACHED] in arrivals, "it arrives")


func meets_a_crate() -> void:
	await begin_at(Vector3(-8, 0, 7))
	await done(game.client.face(me, 0))
	await until(func() -> bool: return absf(stagehand.where(me).yaw) < 0.001, "it faces north")
	await until(func() -> bool: return absf(body.rotation.y) < 0.001, "it is drawn so")
	var key := InputEventKey.new()
	key.physical_keycode = KEY_SPACE
	key.pressed = true
	root.push_input(key)
	var crate: Node3D = await game.spawner.spawned
	expect_near(crate.position, Vector3(-8, 0, 4), 0.3)

	# The crate's half side is 0.6 m, and the character's radius is 0.4 m.
	await begin_at(crate.position + crate.basis.z * 2)
	Input.action_press("walk_forward")
	await until_at(body, crate.position + crate.basis.z)
	Input.action_release("walk_forward")
	await until_still()
	var goal: Vector3 = crate.position + Vector3(0, 0, -3)
	click(goal)
	await until(
		func() -> bool:
			var offset: Vector3 = crate.to_local(body.position).abs()
			var gap: Vector2 = (Vector2(offset.x, offset.z) - Vector2(0.6, 0.6)).maxf(0)
			expect(gap.length() > 0.35, "it keeps out of the crate, at %s" % body.position)
			return body.position.distance_to(goal) < 0.05,
		"it goes round the crate"
	)


func is_rooted_by_the_host() -> void:
	await begin_at(Vector3(3.5, 0, 8))
	expect(game.client.get_object("Trap").sensor, "the trap is a sensor")
	var entries: Array[Array] = record(game.client.sensor_entered)
	var started_ms: int = game.client.get_time_ms()
	Input.action_press("walk_right")
	await until(func() -> bool: return "trap" in game.status.text, "the host answers")
	expect_equal(entries, [[me, "Trap"]])
	var held_at: Vector3 = game.client.where(me).position
	await until(
		func() -> bool: return game.client.where(me).position.distance_to(held_at) > 0.5,
		"it runs on after the root"
	)
	expect(game.client.get_time_ms() - started_ms >= 2000, "the root lasts two seconds")
	Input.action_release("walk_right")
	await until_still()


func fetches_the_key_and_passes_the_gate() -> void:
	const GARDEN := Vector3(10.5, 0, -7)
	await begin_at(Vector3(10.5, 0, -3.5))
	game.player.move_to(GARDEN)
	await until_arrived(WendWay.Status.PARTIAL)

	await begin_at(Vector3(-5, 0, -3))
	await done(stagehand.set_speed(me, 10))
	var kinds: Array[Array] = record(game.player.kind_changed)
	game.player.move_to(Vector3(1.8, WendClient.TOPMOST, -11.2))
	await until_at(body, Vector3(1.8, 2, -11.2))
	await until(func() -> bool: return game.player.character.keys == 1, "the host gives the key")
	game.player.move_to(GARDEN)
	await until_at(body, GARDEN)
	# One long frame may pass over the jump or the drop.
	var jump: Array = [[WendPose.Kind.JUMP], [WendPose.Kind.WALK]]
	var drop: Array = [[WendPose.Kind.DROP], [WendPose.Kind.WALK]]
	expect(kinds in [jump + drop, jump, drop], "it jumps and drops: %s" % [kinds])


func marked_nodes_follow_their_objects() -> void:
	var cart: Node3D = game.get_node("Level/Cart")
	await until(func() -> bool: return cart.position.z > 0, "the cart patrols")
	expect_near(cart.position, Vector3(10, 0, cart.position.z))

	# The gate's origin is 0.7 m above its base.
	var gate: Node3D = game.get_node("Level/Gate")
	expect_near(gate.position, Vector3(10.5, 0.7, -4.75), 0.002)
	await done(stagehand.put_object("Gate", {"at": Vector3(13, 0, -2), "yaw": PI / 2}))
	await until_at(gate, Vector3(13, 0.7, -2))
	await until(func() -> bool: return gate.basis.x.z < -0.999, "the gate has turned")
	await done(stagehand.remove_object("Gate"))
	await until(func() -> bool: return not gate.visible, "the gate is hidden")
	await done(stagehand.put_object("Gate", {"at": Vector3(13, 0, -3), "box": Vector3.ONE}))
	await until(func() -> bool: return gate.visible, "the gate is back")
	expect_equal(game.spawner.get_spawned(game.client.get_object("Gate")), null)


func begin_at(place: Vector3) -> void:
	await done(stagehand.teleport(me, place))
	await until_at(body, place)
	await until_still()


func until_still() -> void:
	await process_frame
	await process_frame
	await until(
		func() -> bool:
			return game.player.velocity == Vector3.ZERO and game.client.get_way_ahead(me).points.size() < 2,
		"it stands still"
	)


func until_arrived(status: WendWay.Status) -> void:
	var arrivals: Array[Array] = record(game.player.arrived)
	await until(func() -> bool: return [status] in arrivals, "it arrives with status %d" % status)


func click(place: Vector3) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.pressed = true
	event.position = game.camera.unproject_position(place)
	root.push_input(event, true)

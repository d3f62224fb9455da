extends "check.gd"
## The commands, queries and signals of the nodes, with a host and a player on a server with a key.

var host: WendClient
var player: WendClient
var spawner: WendSpawner
var monster: int


func run() -> void:
	await a_bad_address_closes_the_client()
	await tokens_give_roles_and_identities()
	await queries_are_answered()
	await bad_arguments_are_refused_by_name()
	await objects_keep_their_shapes()
	await characters_face_as_nodes_do()
	await a_host_commands_characters()
	await messages_go_both_ways()
	await steering_every_frame_sends_little()
	await calls_leak_no_memory()
	await nodes_outlast_a_reconnection()
	await closing_ends_everything()


func a_bad_address_closes_the_client() -> void:
	var client: WendClient = add_client(WendClient.Role.PLAYER)
	client.address = "127.0.0.1:99999"
	var reason: String = await client.closed
	expect("99999" in reason, "the reason names the address: " + reason)
	expect_equal(client.state, WendClient.State.CLOSED)
	await expect_refusal(client.stop(1), WendRequest.Refusal.INVALID, "closed")
	client.queue_free()


func tokens_give_roles_and_identities() -> void:
	host = add_client(WendClient.Role.PLAYER)
	host.token = Arguments.get_value("host-token", "")
	var branch := Node.new()
	root.add_child(branch)
	player = add_client(WendClient.Role.PLAYER, branch)
	player.join_options = {"data": "Ada"}
	spawner = WendSpawner.new()
	spawner.spawn_function = func(_info: RefCounted) -> Node3D: return Node3D.new()
	branch.add_child(spawner)
	var me: int = await player.joined
	await until(func() -> bool: return host.get_character(me) != null, "the host sees the player")
	expect_equal([host.role, host.character, spawner.client], [WendClient.Role.HOST, 0, player])
	var seen: WendCharacterInfo = host.get_character(me)
	expect_equal([seen.identity, seen.data, seen.owned], ["ada", "Ada".to_utf8_buffer(), false])
	await expect_refusal(player.limit(me, 0, 1), WendRequest.Refusal.FORBIDDEN, "")


func queries_are_answered() -> void:
	var route: WendRequest = await done(host.find_route(Vector3(2, 0, 5), Vector3(18, 0, 5)))
	expect(route.points.size() > 2, "the route leads round the pillar")
	expect_near(route.points[-1], Vector3(18, 0, 5))
	var cast: WendRequest = await done(host.cast(Vector3(2, 0, 2), Vector3(-5, 0, 2)))
	expect_equal(cast.hit, WendRequest.Hit.WALL)
	expect_near(cast.at, Vector3(0.4, 0, 2))
	expect_near(cast.normal, Vector3.RIGHT)
	var nearest: WendRequest = await done(host.find_nearest(Vector3(-1, WendClient.TOPMOST, 3), 5))
	expect(nearest.found, "there is ground nearby")
	expect_near(nearest.at, Vector3(0.4, 0, 3))
	var first: WendRequest = await done(host.find_random(Vector3(5, 0, 15), 3, -7))
	expect_near(first.at, Vector3(5, 0, 15), 3.01)
	expect_equal((await done(host.find_random(Vector3(5, 0, 15), 3, -7))).at, first.at)


func bad_arguments_are_refused_by_name() -> void:
	const INVALID := WendRequest.Refusal.INVALID
	await expect_refusal(host.join({"sped": 3}), INVALID, '"sped" is not an option')
	await expect_refusal(host.join({"at": Vector2.ONE}), INVALID, '"at" must be a Vector3')
	await expect_refusal(host.join({"keys": 1.5}), INVALID, '"keys" must be a whole number')
	await expect_refusal(host.join({"data": {}}), INVALID, '"data" must be a PackedByteArray')
	await expect_refusal(host.stop(-1), INVALID, '"character" must be a whole number')
	await expect_refusal(host.move(1, Vector3.ONE, {"via": [1]}), INVALID, "array of Vector3")
	await expect_refusal(host.move(1, Vector3(NAN, 0, 0)), INVALID, "coordinate")
	await expect_refusal(host.put_object("a", {"radius": 1}), INVALID, '"height" must come')
	await expect_refusal(host.remove_object("nothing"), WendRequest.Refusal.NOT_FOUND, "")


func objects_keep_their_shapes() -> void:
	var at := Vector3(15, 0, 15)
	await done(host.put_object("vat", {"radius": 1, "height": 3, "at": at, "lock": 4, &"data": "x"}))
	var vat: WendObjectInfo = host.get_object("vat")
	expect_equal([vat.shape, vat.size, vat.lock], [WendObjectInfo.Shape.CYLINDER, Vector3(2, 3, 2), 4])
	expect_equal((await done(host.cast(Vector3(10, 0, 15), at))).object, vat)

	# A node with the same rotation has this spike along -Z.
	var spike: Array[Vector3] = [Vector3(0, 0, -0.2), Vector3(3, 0, 0), Vector3(0, 0, 0.2)]
	await done(host.put_object("vat", {"outline": spike, "height": 1, "yaw": PI / 2}))
	expect_equal([vat.shape, vat.outline.size()], [WendObjectInfo.Shape.OUTLINE, 3])
	expect_equal((await done(host.cast(Vector3(13, 0, 13), Vector3(17, 0, 13)))).object, vat)
	await until(func() -> bool: return player.get_object("vat") != null, "the player sees it")
	var node: Node3D = spawner.get_spawned(player.get_object("vat"))
	await until(func() -> bool: return node.basis.x.z < -0.99, "the node has turned")
	host.remove_object("vat")
	expect_equal(await spawner.despawned, node)

	var edges: Array[Array] = record(host.edge_changed)
	await done(host.set_edge("bridge", 0, false))
	expect_equal(edges, [["bridge", 0, false]])


func characters_face_as_nodes_do() -> void:
	var options: Dictionary = {"at": Vector3(5, 0, 10), "speed": 10, "keys": 1 << 31}
	monster = (await done(host.join(options))).character
	expect_equal(host.get_character(monster).keys, 1 << 31)
	await until(func() -> bool: return player.get_character(monster) != null, "it is seen")
	var node: Node3D = spawner.get_spawned(player.get_character(monster))
	await done(host.move(monster, Vector3(7, 0, 10), {"via": [Vector3(6, 0, 11)], "yaw": 1}))
	expect(host.get_way_ahead(monster).times_ms.size() > 0, "it has a way")
	await until_at(node, Vector3(7, 0, 10))
	await until(func() -> bool: return absf(node.rotation.y - 1) < 0.01, "it ends at its yaw")

	await done(host.face_character(monster, player.character))
	var towards: Vector3 = node.position.direction_to(host.where(player.character).position)
	await until(func() -> bool: return towards.dot(-node.basis.z) > 0.999, "its -Z faces the player")
	(node.get_node("WendSynchronizer") as WendSynchronizer).use_model_front = true
	await until(func() -> bool: return towards.dot(node.basis.z) > 0.999, "its +Z does")

	var poses: WendPoses = player.sample_all()
	expect_equal(poses.characters, PackedInt64Array([player.character, monster]))
	expect_near(poses.positions[1], node.position)
	expect_near(Vector3.FORWARD.rotated(Vector3.UP, poses.yaws[1]), towards, 0.1)


func a_host_commands_characters() -> void:
	var me: int = player.character
	var node: Node3D = spawner.get_spawned(player.get_character(me))
	await done(host.teleport(me, Vector3(3, 0, 15)))
	await done(host.push(me, Vector3(2, 0, 1), 0.2))
	await until_at(node, Vector3(5, 0, 16))
	await done(host.follow(monster, me, 2))
	await until(
		func() -> bool: return host.where(monster).position.distance_to(node.position) < 2.1,
		"the monster closes"
	)
	await done(host.stop(monster))
	await done(host.set_data(me, "Knight".to_utf8_buffer()))
	await until(func() -> bool: return player.get_character(me).trusted, "the data is trusted")

	var removals: Array[Array] = record(player.character_removed)
	var info: WendCharacterInfo = player.get_character(monster)
	await done(host.configure(monster, {"layer": 3}))
	await until(func() -> bool: return removals == [[info, true]], "another layer is out of view")
	await done(host.leave(monster))
	expect_equal(host.character, 0)


func messages_go_both_ways() -> void:
	var bytes: PackedByteArray = var_to_bytes({"spell": 0, "at": Vector3.UP})
	player.send(bytes)
	expect_equal(await host.message_received, [bytes, player.character, "ada"])
	host.send_near(bytes, player.character)
	expect_equal(await player.message_received, [bytes, 0, ""])


func steering_every_frame_sends_little() -> void:
	var node: Node3D = spawner.get_spawned(player.get_character(player.character))
	var synchronizer: WendSynchronizer = node.get_node("WendSynchronizer")
	# The server disconnects a client that sends this many commands.
	for step: int in 5000:
		synchronizer.steer(Vector3.RIGHT.rotated(Vector3.UP, step % 2 * 0.1))
	await until(func() -> bool: return node.position.x > 5.5, "it moves")
	synchronizer.steer(Vector3.ZERO)
	await done(synchronizer.move_to(Vector3(6, 0, 17)))
	synchronizer.steer(Vector3.ZERO)
	await until_at(node, Vector3(6, 0, 17))


func calls_leak_no_memory() -> void:
	var listener: Callable = func(_request: WendRequest) -> void: pass
	host.refused.connect(listener)
	var used: Array[int] = []
	for round_number: int in 3:
		for step: int in 1000:
			host.sample_all()
			host.get_way_ahead(player.character)
			host.put_object("é", {"outline": [Vector3.ONE], "data": "text", "unknown": "text"})
		await process_frame
		await process_frame
		used.append(OS.get_static_memory_usage())
	expect(used[0] > 0 and used[2] - used[1] < 8000, "memory stays flat: %s" % [used])
	host.refused.disconnect(listener)


func nodes_outlast_a_reconnection() -> void:
	var me: int = player.character
	var node: Node3D = spawner.get_spawned(player.get_character(me))
	paused = true
	print("pause the server")
	await player.reconnecting
	print("resume the server")
	await player.connected
	paused = false
	expect_equal([player.character, spawner.get_spawned(player.get_character(me))], [me, node])
	await done(player.move(me, Vector3(6, 0, 16)))
	await until_at(node, Vector3(6, 0, 16))


func closing_ends_everything() -> void:
	var request: WendRequest = player.stop(player.character)
	player.close()
	await expect_refusal(request, WendRequest.Refusal.LOST, "closed")
	await until(func() -> bool: return spawner.get_child_count() == 0, "the nodes are freed")
	expect_equal([player.character, player.where(1)], [0, null])
	player.connect_to_server()
	await spawner.spawned


func expect_refusal(request: WendRequest, refusal: WendRequest.Refusal, part: String) -> void:
	await request.answered
	expect_equal(request.refusal, refusal)
	expect(not part or part in request.text, '"%s" holds "%s"' % [request.text, part])

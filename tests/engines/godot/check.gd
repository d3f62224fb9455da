@abstract
extends SceneTree
## A test that runs in Godot. A failure prints an error, at which test_godot.py ends the run.

const Arguments := preload("res://demo/arguments.gd")

const TIMEOUT_MS: int = 120_000


func _initialize() -> void:
	Engine.max_fps = 60
	await process_frame
	await run()
	print("passed")
	quit()


@abstract func run() -> void


func expect(is_true: bool, what: String) -> void:
	if not is_true:
		push_error("Expected that " + what)


func expect_equal(actual: Variant, wanted: Variant) -> void:
	expect(actual == wanted, "%s is %s" % [actual, wanted])


func expect_near(actual: Vector3, wanted: Vector3, tolerance: float = 0.05) -> void:
	expect(actual.distance_to(wanted) <= tolerance, "%s is near %s" % [actual, wanted])


func until(condition: Callable, what: String) -> void:
	var deadline_ms: int = Time.get_ticks_msec() + TIMEOUT_MS
	while not condition.call():
		expect(Time.get_ticks_msec() < deadline_ms, what)
		await process_frame


func until_at(node: Node3D, place: Vector3) -> void:
	await until(
		func() -> bool: return node.global_position.distance_to(place) < 0.05,
		"%s comes to %s" % [node.name, place]
	)


## Waits for the answer to a request, which must be carried out.
func done(request: WendRequest) -> WendRequest:
	if not request.is_answered:
		await request.answered
	expect(request.ok, "%s is not refused with: %s" % [request.command, request.text])
	return request


## Returns a list that gains the arguments of each emission.
func record(source: Signal) -> Array[Array]:
	var emissions: Array[Array] = []
	source.connect(func(...arguments: Array) -> void: emissions.append(arguments))
	return emissions


func add_client(role: WendClient.Role, parent: Node = root) -> WendClient:
	var client := WendClient.new()
	Arguments.apply_to(client)
	client.role = role
	parent.add_child(client)
	return client

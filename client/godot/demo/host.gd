extends Node
## The game's rules: a trap that roots, a key for the gate, crates on request, and a guard.

const Arguments := preload("arguments.gd")

const ROOT_SECONDS: float = 2.0
const GATE_KEY: int = 0
const GUARD_ROUND: Array[Vector3] = [Vector3(-4, 0, -4), Vector3(4, 0, -4), Vector3(4, 0, 4)]

@onready var client: WendClient = $WendClient


func _ready() -> void:
	# A headless Godot has no screen to set its pace.
	Engine.max_fps = 30
	Arguments.apply_to(client)
	client.connected.connect(_on_connected)
	client.closed.connect(_on_closed)
	client.sensor_entered.connect(_on_sensor_entered)
	client.message_received.connect(_on_message_received)


func _on_connected() -> void:
	if client.character != 0:
		return
	var start := Vector3(-4, 0, 4)
	var guard: WendRequest = await client.join({"at": start, "speed": 2, "data": "Guard"}).answered
	if guard.ok:
		client.move(guard.character, start, {"via": GUARD_ROUND, "loop": true})
	else:
		push_error(guard.text)


func _on_closed(reason: String) -> void:
	printerr(reason)
	get_tree().quit(1)


func _on_sensor_entered(character: int, sensor: String) -> void:
	if sensor == "Trap":
		client.limit(character, 0, ROOT_SECONDS)
		client.send("The trap holds you for a moment.".to_utf8_buffer(), character)
	elif sensor == "Key":
		client.configure(character, {"keys": 1 << GATE_KEY})
		client.send("You have the key. The gate lets you through.".to_utf8_buffer(), character)


## Each player has one crate, which lands in front of it.
func _on_message_received(data: PackedByteArray, sender: int, _identity: String) -> void:
	var pose: WendPose = client.where(sender)
	if pose and data == "crate".to_utf8_buffer():
		var at: Vector3 = pose.position + Vector3.FORWARD.rotated(Vector3.UP, pose.yaw) * 3
		client.put_object("crate-%d" % sender, {"box": Vector3.ONE * 1.2, "at": at, "yaw": pose.yaw})

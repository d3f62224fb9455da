extends Node3D
## A player: the camera, the controls and a line of status.

const Arguments := preload("arguments.gd")

const RADIANS_PER_PIXEL: float = 0.006
const CLICK_RANGE: float = 200.0

## The synchronizer of this player's character, while there is one.
var player: WendSynchronizer

@onready var client: WendClient = $WendClient
@onready var spawner: WendSpawner = $WendSpawner
@onready var pivot: Node3D = $Pivot
@onready var camera: Camera3D = $Pivot/Camera
@onready var status: Label = $Status


func _ready() -> void:
	Arguments.apply_to(client)
	client.join_options = {"data": Arguments.get_value("name", "")}
	client.connected.connect(status.set_text.bind("Find the key to the golden gate."))
	client.reconnecting.connect(status.set_text)
	client.closed.connect(status.set_text)
	client.message_received.connect(_on_message_received)
	spawner.spawned.connect(_on_spawned)


func _process(_delta: float) -> void:
	if not is_instance_valid(player):
		return
	var input: Vector2 = Input.get_vector("walk_left", "walk_right", "walk_forward", "walk_back")
	player.steer(pivot.basis * Vector3(input.x, 0, input.y))
	pivot.position = (player.get_parent() as Node3D).global_position


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	var click := event as InputEventMouseButton
	if motion and motion.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		pivot.rotate_y(-motion.relative.x * RADIANS_PER_PIXEL)
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		_walk_to(click.position)
	elif event.is_action_pressed("drop_crate"):
		client.send("crate".to_utf8_buffer())


func _walk_to(pixel: Vector2) -> void:
	var from: Vector3 = camera.project_ray_origin(pixel)
	var to: Vector3 = from + camera.project_ray_normal(pixel) * CLICK_RANGE
	var ray := PhysicsRayQueryParameters3D.create(from, to)
	var hit: Dictionary = get_world_3d().direct_space_state.intersect_ray(ray)
	if hit and is_instance_valid(player):
		var goal: Vector3 = hit.position
		player.move_to(goal)


func _on_spawned(node: Node3D) -> void:
	var synchronizer: WendSynchronizer = node.get_node("WendSynchronizer")
	if synchronizer.character and synchronizer.character.owned:
		player = synchronizer


func _on_message_received(data: PackedByteArray, _sender: int, _identity: String) -> void:
	status.text = data.get_string_from_utf8()

class_name WendSynchronizer
extends Node
## Moves its parent [Node3D] with a character or an object, and tells it how to animate.
##
## A [WendSpawner] sets it up before the parent's [code]_ready[/code]. The parent's origin is at the
## feet or the base, and its scale is kept.

## The character has come to a stretch of another kind, such as a jump.
signal kind_changed(kind: WendPose.Kind)
## [member character] or [member object] may have new data.
signal changed
## The character has reached the end of its way.
signal arrived(status: WendWay.Status)

## A turn of less than this many radians is not sent.
const STEER_TOLERANCE: float = 0.02
## While the direction keeps changing, as with a stick, it is sent this often.
const STEER_INTERVAL_MS: int = 50
## A character that is steered but stands, as behind a door, is told again this often.
const STEER_RETRY_MS: int = 250

## If this is not set, it is the nearest client in the tree.
@export var client: WendClient
## Points the parent's +Z forward, as most imported models need, instead of Godot's -Z.
@export var use_model_front: bool = false
## Turn this off to turn the parent yourself.
@export var update_rotation: bool = true

## The character to follow, or null.
var character: WendCharacterInfo:
	set = _set_character
## The object to follow, or null.
var object: WendObjectInfo:
	set = _set_object
## The velocity in the world's space, in metres a second.
var velocity: Vector3
## The kind of the stretch that the character is on.
var kind: WendPose.Kind = WendPose.Kind.WALK

var _target: Node3D
var _pose := WendPose.new()
## The parent's transform from the pose's place.
var _offset := Transform3D.IDENTITY
var _steered_direction := Vector3.ZERO
var _steered_at_ms: int = 0


## Returns the client that is nearest to a node in the tree, or null.
static func find_client(node: Node) -> WendClient:
	var clients: Array[Node] = node.get_tree().get_nodes_in_group(WendClient.GROUP)
	var ancestor: Node = node
	while ancestor:
		for candidate: Node in clients:
			if ancestor == candidate or ancestor.is_ancestor_of(candidate):
				return candidate as WendClient
		ancestor = ancestor.get_parent()
	return null


func _init() -> void:
	process_priority = WendClient.PRIORITY + 100


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		_target = get_parent() as Node3D
		if not client:
			client = find_client(self)
		set_process(_target != null)
		if _target:
			_start()
		else:
			push_error("Wend: the parent of %s must be a Node3D." % get_path())
	elif what == NOTIFICATION_PROCESS:
		_update()


## Steers the character. Call it every frame with the input, which is zero for none. It sends only
## what the server needs, and no input leaves a [method move_to] alone.
func steer(direction: Vector3) -> void:
	if not character or client.state != WendClient.State.READY:
		return
	var wanted := Vector3(direction.x, 0, direction.z).normalized()
	var waited_ms: int = Time.get_ticks_msec() - _steered_at_ms
	var is_due: bool
	if wanted == Vector3.ZERO or _steered_direction == Vector3.ZERO:
		is_due = wanted != _steered_direction
	elif wanted.angle_to(_steered_direction) > STEER_TOLERANCE:
		is_due = waited_ms >= STEER_INTERVAL_MS
	else:
		is_due = velocity == Vector3.ZERO and waited_ms >= STEER_RETRY_MS
	if is_due:
		_steered_direction = wanted
		_steered_at_ms += waited_ms
		client.steer(character.id, wanted)


## Walks the character to a goal. The options are those of [method WendCommands.move].
func move_to(goal: Vector3, options: Dictionary = {}) -> WendRequest:
	_steered_direction = Vector3.ZERO
	return client.move(character.id if character else 0, goal, options)


func _start() -> void:
	_offset = Transform3D(Basis.from_scale(_target.global_basis.get_scale()), Vector3.ZERO)
	_update()


func _update() -> void:
	if not is_instance_valid(client):
		return
	var is_seen: bool = (
		client.sample(character.id, _pose) if character
		else object != null and client.sample_object(object, _pose)
	)
	if not is_seen:
		velocity = Vector3.ZERO
		return
	var yaw: float = _pose.yaw + PI if use_model_front and character else _pose.yaw
	var place: Transform3D = Transform3D(Basis(Vector3.UP, yaw), _pose.position) * _offset
	if not update_rotation:
		place.basis = _target.global_basis
	if place != _target.global_transform:
		# The pose is already smooth, so interpolation would only delay it.
		_target.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
		_target.global_transform = place
	velocity = _pose.velocity
	if kind != _pose.kind:
		kind = _pose.kind
		kind_changed.emit(kind)


func _set_character(info: WendCharacterInfo) -> void:
	if character:
		character.changed.disconnect(_on_changed)
		character.arrived.disconnect(_on_arrived)
	character = info
	if character:
		character.changed.connect(_on_changed)
		character.arrived.connect(_on_arrived)


func _set_object(info: WendObjectInfo) -> void:
	if object:
		object.changed.disconnect(_on_changed)
	object = info
	if object:
		object.changed.connect(_on_changed)


func _on_changed() -> void:
	changed.emit()


func _on_arrived(status: WendWay.Status) -> void:
	arrived.emit(status)

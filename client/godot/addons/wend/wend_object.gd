class_name WendObject
extends WendSynchronizer
## Marks its parent as an object of the exported world, such as a door, a cart or a sensor.
##
## The object has the shape of the parent's colliders, as seen from above. In the game, the parent
## follows the server's object, and is hidden and disabled while that is removed or out of view.

const Colliders := preload("export/colliders.gd")

const SPAWNER_GROUP: StringName = &"wend_spawners"

## The name by which hosts edit the object and hear of it. If it is empty, it is the parent's name.
@export var id: String
## Whether hosts may move and remove it. A lock, a layer or a patrol implies this.
@export var dynamic: bool = true
## A sensor blocks nobody, and reports who enters and exits it. An [Area3D] is always one.
@export var sensor: bool = false
## Characters that hold this key pass through the object. With -1, nobody does.
@export_range(-1, 31) var lock: int = -1
## The object exists only in this layer of the world. With -1, it is in all of them.
@export_range(-1, 100, 1, "or_greater") var layer: int = -1
## The object's base goes round this path, from its end straight back to its start.
@export var patrol: Path3D
@export_range(0.01, 20, 0.01, "or_greater", "suffix:m/s") var patrol_speed: float = 1.0

var _id: String
var _is_measured: bool = false
var _is_absent: bool = false
var _was_visible: bool
var _old_process_mode: Node.ProcessMode


## Returns the group of the markers that stand for an object of that name.
static func group_of(object_id: String) -> StringName:
	return "wend_object:" + object_id


func _start() -> void:
	# The marker must go on while its parent is disabled.
	process_mode = Node.PROCESS_MODE_ALWAYS
	_id = id if id else str(_target.name)
	add_to_group(group_of(_id))
	get_tree().call_group(SPAWNER_GROUP, &"yield_to", client, _id)


func _update() -> void:
	if not is_instance_valid(client):
		# The level may be loaded before the client.
		client = find_client(self)
		return
	if client.state != WendClient.State.READY:
		super()
		return
	var info: WendObjectInfo = client.get_object(_id)
	if info != object:
		object = info
		changed.emit()
	if object and not _is_measured:
		_is_measured = true
		var faces: PackedVector3Array = Colliders.faces_of(Colliders.find_in_object(_target))
		_offset = Colliders.base_of(_target, faces).affine_inverse() * _target.global_transform
	_set_absent(object == null and (dynamic or lock >= 0 or layer >= 0 or patrol != null))
	super()


func _set_absent(is_absent: bool) -> void:
	if is_absent == _is_absent:
		return
	_is_absent = is_absent
	if is_absent:
		_was_visible = _target.visible
		_old_process_mode = _target.process_mode
	_target.visible = _was_visible and not is_absent
	_target.process_mode = Node.PROCESS_MODE_DISABLED if is_absent else _old_process_mode

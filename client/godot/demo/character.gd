extends Node3D
## A character's looks: its name, its colour, and a gait that follows the synchronizer.

const COLOURS: Array[Color] = [Color("d9593d"), Color("3d7dd9"), Color("8e5bc4"), Color("2aa89a")]
const STRIDE: float = 1.6
const JUMP_HEIGHT: float = 0.6

var _walked: float = 0.0

@onready var synchronizer: WendSynchronizer = $WendSynchronizer
@onready var model: Node3D = $Model
@onready var body: MeshInstance3D = $Model/Body
@onready var left_foot: Node3D = $Model/LeftFoot
@onready var right_foot: Node3D = $Model/RightFoot
@onready var label: Label3D = $Name


func _ready() -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = COLOURS[synchronizer.character.id % COLOURS.size()]
	body.material_override = material
	synchronizer.changed.connect(_show_name)
	_show_name()


func _process(delta: float) -> void:
	var speed: float = synchronizer.velocity.length()
	var is_walking: bool = synchronizer.kind == WendPose.Kind.WALK
	_walked += speed * delta
	var swing: float = sin(_walked / STRIDE * TAU) * minf(speed, 1) if is_walking else 1.0
	left_foot.position.z = 0.25 * swing
	right_foot.position.z = -0.25 * swing

	var blend: float = 1 - exp(-12 * delta)
	var lift: float = JUMP_HEIGHT if synchronizer.kind == WendPose.Kind.JUMP else 0.0
	model.position.y = lerpf(model.position.y, lift, blend)
	model.rotation.x = lerpf(model.rotation.x, -0.03 * minf(speed, 6), blend)


func _show_name() -> void:
	var given: String = synchronizer.character.data.get_string_from_utf8()
	label.text = given if given else "Player %d" % synchronizer.character.id

extends Node3D
## A crate that takes the size of its object.

@onready var synchronizer: WendSynchronizer = $WendSynchronizer
@onready var box: Node3D = $Box


func _ready() -> void:
	synchronizer.changed.connect(_fit)
	_fit()


func _fit() -> void:
	if synchronizer.object.shape != WendObjectInfo.Shape.OUTLINE:
		box.scale = synchronizer.object.size
	box.position.y = box.scale.y / 2

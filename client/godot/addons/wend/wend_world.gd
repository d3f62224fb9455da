class_name WendWorld
extends Node
## The settings with which a scene is exported as a Wend world. A scene needs none.

## The character sizes that the server prepares, in metres. The first is the default.
@export var radii: PackedFloat64Array = [0.4]
## The headroom that a character needs.
@export_range(0.1, 10, 0.01, "or_greater", "suffix:m") var height: float = 1.8
## The highest step.
@export_range(0, 2, 0.01, "or_greater", "suffix:m") var climb: float = 0.4
## The steepest floor.
@export_range(0, 89, 0.1, "radians_as_degrees") var slope: float = PI / 4
## Whether characters keep clear of each other.
@export var solid: bool = true
## Only colliders on these physics layers become part of the level.
@export_flags_3d_physics var collision_mask: int = 0xFFFFFFFF

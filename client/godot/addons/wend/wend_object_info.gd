class_name WendObjectInfo
extends RefCounted
## What a [WendClient] knows of an object in view. The client keeps it up to date.

## Some of the properties may have changed.
signal changed

enum Shape { NONE = 0, BOX = 1, CYLINDER = 2, OUTLINE = 3 }

## Its name in the world file or the edit, which may be empty.
var id: String
## The server's number for it.
var number: int
var dynamic: bool
var sensor: bool
## The key that passes it, or -1.
var lock: int
## The layer that it is in, or -1 for all.
var layer: int
var shape: Shape
## The size of a box or a cylinder. For an outline, only y is set, to its height.
var size: Vector3
## The corners of an outline, from the object's origin.
var outline: PackedVector3Array
## Where its base was put. [method WendClient.sample_object] follows a patrol.
var at: Vector3
var yaw: float
var patrol: PackedVector3Array
var patrol_speed: float
## The game's own bytes.
var data: PackedByteArray

class_name WendPose
extends RefCounted
## Where a character or an object is, and how it moves.

## How a character gets along a stretch of its way.
enum Kind { WALK = 0, JUMP = 1, DROP = 2, CLIMB = 3 }

## The place of its feet or its base.
var position: Vector3
## Its velocity in metres a second.
var velocity: Vector3
## The [code]rotation.y[/code] of a node that stands so. A character's node then looks along -Z.
var yaw: float
## The kind of the stretch that a character is on.
var kind: Kind = Kind.WALK

class_name WendPoses
extends RefCounted
## The [WendPose] of every character in view, as arrays of one length, for a [MultiMesh].

## The characters' ids, in ascending order.
var characters: PackedInt64Array
var positions: PackedVector3Array
var velocities: PackedVector3Array
var yaws: PackedFloat32Array
## Each is a [enum WendPose.Kind].
var kinds: PackedByteArray

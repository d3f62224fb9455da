class_name WendWay
extends RefCounted
## A character's way ahead: where it is now, and each place where it turns, stops or sets off.

enum Status {
	REACHED = 0,
	PARTIAL = 1, ## The goal is blocked or cut off, so the way ends at the nearest point.
	NO_START = 2,
}

var points: PackedVector3Array
## When it is at each point, by [method WendClient.get_time_ms].
var times_ms: PackedInt64Array

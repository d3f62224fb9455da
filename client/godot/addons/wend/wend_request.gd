class_name WendRequest
extends RefCounted
## A command or a query that a [WendClient] has sent, and later its answer.
##
## [codeblock]
## var route: WendRequest = await client.find_route(from, to).answered
## if route.ok:
##     print(route.points)
## [/codeblock]

## The answer has come, or the request has failed. This is emitted once, and never before the call
## that made the request has returned.
signal answered(request: WendRequest)

enum Refusal {
	NONE = 0,
	INVALID = 1,
	VERSION = 2,
	FORBIDDEN = 3,
	NOT_FOUND = 4,
	NO_START = 5,
	LIMIT = 6,
	UNAUTHENTICATED = 7,
	NOT_STORED = 8,
	UNAVAILABLE = 9, ## A node of a cluster cannot do it just now.
	LOST = 1000, ## The connection closed or dropped, and the request may have been carried out.
}
enum Hit { NOTHING = 0, WALL = 1, OBJECT = 2, NO_START = 3 }

## The name of the command, as in the C library.
var command: String
var is_answered: bool
## Whether the request was carried out.
var ok: bool
var refusal: Refusal
## Why it was refused.
var text: String

## The new character, from [method WendClient.join].
var character: int
## Whether [method WendClient.find_nearest] or [method WendClient.find_random] found a point.
var found: bool
## The point that was found, or how far a [method WendClient.cast] got.
var at: Vector3
## What a cast met.
var hit: Hit
## The direction from a cast's hit towards free ground.
var normal: Vector3
## The object that a cast met, if that is in view.
var object: WendObjectInfo
## Whether a route reaches its goal.
var status: WendWay.Status
## The waypoints from [method WendClient.find_route].
var points: PackedVector3Array

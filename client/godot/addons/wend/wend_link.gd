class_name WendLink
extends NavigationLink3D
## A jump, a drop or a ladder between two places on the ground, in the exported world.
##
## A plain [NavigationLink3D] is exported too, as a way to walk. A host opens and closes a link by
## the node's name, with [method WendClient.set_edge] and an index of 0.

## What [member WendSynchronizer.kind] is while a character takes the link. A drop leads only
## from its start to its end.
@export var kind: WendPose.Kind = WendPose.Kind.JUMP
## The speed along the link. With 0, each character keeps its own.
@export_range(0, 20, 0.1, "or_greater", "suffix:m/s") var speed: float = 0.0
## The key that a character needs for the link, or -1 for none.
@export_range(-1, 31) var lock: int = -1

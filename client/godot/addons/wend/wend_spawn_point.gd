class_name WendSpawnPoint
extends Marker3D
## A place on the ground where characters appear, in the exported world.

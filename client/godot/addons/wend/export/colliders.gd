@tool
extends RefCounted
## Finds the colliders of nodes, and measures them.

const Collider := preload("collider.gd")


## Returns the enabled shapes of a body, an area, the root of a CSG tree or a GridMap.
static func find_in(holder: Node) -> Array[Collider]:
	if holder is CollisionObject3D:
		return _find_in_body(holder as CollisionObject3D)
	if holder is GridMap:
		return _find_in_grid(holder as GridMap)
	var csg := holder as CSGShape3D
	if csg and csg.is_root_shape():
		var baked: ConcavePolygonShape3D = csg.bake_collision_shape()
		if baked and not baked.get_faces().is_empty():
			return [Collider.new(csg, baked, Transform3D.IDENTITY)]
	return []


## Returns the shapes of a marked object: an area's own, or else all that are solid at and under the
## node, but for the parts that are marked themselves.
static func find_in_object(holder: Node) -> Array[Collider]:
	var found: Array[Collider] = find_in(holder)
	var pending: Array[Node] = []
	if holder is not Area3D:
		pending = holder.get_children()
	while not pending.is_empty():
		var part: Node = pending.pop_back()
		if part.get_children().any(func(child: Node) -> bool: return child is WendSynchronizer):
			continue
		pending.append_array(part.get_children())
		if part is PhysicsBody3D or part is GridMap or part.get(&"use_collision"):
			found.append_array(find_in(part))
	return found


## Returns the triangles of all the colliders in the world's space, with clockwise fronts.
static func faces_of(colliders: Array[Collider]) -> PackedVector3Array:
	var known: Dictionary[Shape3D, PackedVector3Array] = {}
	var faces := PackedVector3Array()
	for collider: Collider in colliders:
		if not known.has(collider.shape):
			known[collider.shape] = collider.get_local_faces()
		faces.append_array(collider.place(known[collider.shape]))
	return faces


## Returns where Wend has an object: upright, under the node's origin and at its lowest point.
static func base_of(holder: Node3D, faces: PackedVector3Array) -> Transform3D:
	var origin: Vector3 = holder.global_position
	if not faces.is_empty():
		origin.y = bounds_of(faces).position.y
	return Transform3D(Basis(Vector3.UP, holder.global_rotation.y), origin)


static func bounds_of(faces: PackedVector3Array) -> AABB:
	var low: Vector3 = Vector3.ZERO if faces.is_empty() else faces[0]
	var high: Vector3 = low
	for corner: Vector3 in faces:
		low = low.min(corner)
		high = high.max(corner)
	return AABB(low, high - low)


static func _find_in_body(body: CollisionObject3D) -> Array[Collider]:
	var found: Array[Collider] = []
	for id: int in body.get_shape_owners():
		if body.is_shape_owner_disabled(id):
			continue
		var local: Transform3D = body.shape_owner_get_transform(id)
		for index: int in body.shape_owner_get_shape_count(id):
			found.append(Collider.new(body, body.shape_owner_get_shape(id, index), local))
	return found


static func _find_in_grid(grid: GridMap) -> Array[Collider]:
	var found: Array[Collider] = []
	if not grid.mesh_library:
		return found
	for item: int in grid.mesh_library.get_item_list():
		# The list holds each shape, and then its transform.
		var shapes: Array = grid.mesh_library.get_item_shapes(item)
		for cell: Vector3i in grid.get_used_cells_by_item(item):
			var basis: Basis = grid.get_cell_item_basis(cell) * grid.cell_scale
			var place := Transform3D(basis, grid.map_to_local(cell))
			for index: int in range(0, shapes.size(), 2):
				var item_shape: Shape3D = shapes[index]
				var local: Transform3D = shapes[index + 1]
				if item_shape:
					found.append(Collider.new(grid, item_shape, place * local))
	return found

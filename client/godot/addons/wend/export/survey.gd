@tool
extends RefCounted
## Sorts the nodes of a scene into the parts of a Wend world, and notes those that give nothing.

const Collider := preload("collider.gd")
const Colliders := preload("colliders.gd")

## A node in this group is left out with no warning, and so is all under it.
const IGNORED_GROUP: StringName = &"wend_ignore"
## How many nodes a warning names.
const EXAMPLE_COUNT: int = 5

var settings: WendWorld
var level: Array[Collider] = []
## Each WorldBoundaryShape3D, which has no triangles until the level's extent is known.
var boundaries: Array[Collider] = []
var objects: Array[WendObject] = []
var links: Array[NavigationLink3D] = []
var spawns: Array[WendSpawnPoint] = []

var _scene: Node
var _places_by_warning: Dictionary[String, Array] = {}


func _init(scene: Node) -> void:
	_scene = scene
	for node: Node in scene.find_children("*", "Node", true, false) + [scene]:
		if node is WendWorld:
			if settings:
				warn(node, "Only the first WendWorld counts, and not")
			else:
				settings = node as WendWorld
	_visit(scene, false)


## Returns a line for each kind of warning.
func get_warnings() -> PackedStringArray:
	var lines := PackedStringArray()
	for warning: String in _places_by_warning:
		var places: Array = _places_by_warning[warning]
		var line: String = "%s: %s" % [warning, ", ".join(places.slice(0, EXAMPLE_COUNT))]
		if places.size() > EXAMPLE_COUNT:
			line += " and %d more" % (places.size() - EXAMPLE_COUNT)
		lines.append(line)
	return lines


func warn(node: Node, warning: String, detail: String = "") -> void:
	if not _places_by_warning.has(warning):
		_places_by_warning[warning] = []
	_places_by_warning[warning].append(path_of(node) + detail)


func path_of(node: Node) -> String:
	return str(node.name) if node == _scene else str(_scene.get_path_to(node))


## Returns the WendObject that marks a node, or null.
func _marker_of(node: Node) -> WendObject:
	for child: Node in node.get_children():
		if child is WendObject:
			return child as WendObject
	return null


func _visit(node: Node, in_object: bool) -> void:
	if node.is_in_group(IGNORED_GROUP):
		return
	var object: WendObject = _marker_of(node)
	if object:
		objects.append(object)
	if node is WendSpawnPoint:
		spawns.append(node)
	elif node is NavigationLink3D:
		links.append(node)
	elif not object and not in_object and _is_part_of_level(node):
		_add_to_level(node)
	_check_unused(node, in_object or object != null)
	for child: Node in node.get_children():
		_visit(child, in_object or (object != null and node is not Area3D))


func _is_part_of_level(node: Node) -> bool:
	if node is CSGShape3D and not (node as CSGShape3D).is_root_shape():
		return false
	if not (node is CollisionObject3D or node is CSGShape3D or node is GridMap):
		return false
	if node is CSGShape3D and not (node as CSGShape3D).use_collision:
		warn(node, "CSG without Use Collision is left out")
		return false
	if node is Area3D:
		warn(node, "An Area3D is left out, unless a WendObject under it makes it a sensor")
		return false
	var layers: int = node.get(&"collision_layer")
	if layers & (settings.collision_mask if settings else ~0) == 0:
		return false
	if node is AnimatableBody3D or (node is PhysicsBody3D and node is not StaticBody3D):
		warn(node, "A body that can move is left out, unless it has a WendObject under it")
		return false
	return true


func _add_to_level(node: Node) -> void:
	var colliders: Array[Collider] = Colliders.find_in(node)
	for collider: Collider in colliders:
		if collider.shape is WorldBoundaryShape3D:
			boundaries.append(collider)
		elif collider.shape is SeparationRayShape3D:
			warn(node, "A SeparationRayShape3D is left out")
		else:
			level.append(collider)
	if node is GridMap:
		_check_grid(node as GridMap)
	elif node is CSGShape3D and colliders.is_empty():
		warn(node, "CSG gives no faces, perhaps because a mesh in it is not closed")
	elif node is CollisionObject3D and (node as CollisionObject3D).get_shape_owners().is_empty():
		warn(node, "A body has no collision shape")


func _check_grid(grid: GridMap) -> void:
	const WARNING: String = "A GridMap's item has no collision shape in its MeshLibrary"
	var library: MeshLibrary = grid.mesh_library
	var items: Dictionary[int, bool] = {}
	for cell: Vector3i in grid.get_used_cells():
		items[grid.get_cell_item(cell)] = true
	for item: int in items:
		if not library or item not in library.get_item_list():
			warn(grid, WARNING, " (item %d)" % item)
		elif library.get_item_shapes(item).is_empty():
			warn(grid, WARNING, " (%s)" % library.get_item_name(item))


func _check_unused(node: Node, in_object: bool) -> void:
	if node is CollisionShape3D or node is CollisionPolygon3D:
		if node.get_parent() is not CollisionObject3D:
			warn(node, "A collision shape is left out, since its parent is no body")
		elif node is CollisionShape3D and not (node as CollisionShape3D).shape:
			warn(node, "A CollisionShape3D has no shape")
	elif (node is MeshInstance3D or node is MultiMeshInstance3D) and not in_object:
		if not _has_body(node):
			warn(node, "A mesh with no collider is left out")


## A mesh's body is above it if it was built in Godot, and just under it if it was imported.
func _has_body(mesh: Node) -> bool:
	if mesh.get_children().any(func(child: Node) -> bool: return child is CollisionObject3D):
		return true
	var node: Node = mesh
	while node != _scene:
		node = node.get_parent()
		if node is CollisionObject3D:
			return true
	return false

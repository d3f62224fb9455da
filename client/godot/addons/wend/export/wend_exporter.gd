@tool
class_name WendExporter
extends RefCounted
## Writes a scene's colliders, spawn points, links and marked objects as a Wend world.
##
## The editor's command uses it, and so can a script that builds levels.

const Collider := preload("collider.gd")
const Colliders := preload("colliders.gd")
const Survey := preload("survey.gd")

## How far a WorldBoundaryShape3D reaches beyond the rest of the level, in metres.
const BOUNDARY_MARGIN: float = 50.0
const MILLIMETRE: float = 0.001

## Why the last export failed.
var error: String
## What the last export left out, with a line for each cause.
var warnings: PackedStringArray

var _survey: Survey
var _mesh_folder: String
## The text of each mesh file, by its path from the world file.
var _meshes: Dictionary[String, String]
var _nodes_by_id: Dictionary[String, Node]


## Writes the world to [param path], and its meshes to a folder beside it. The scene must have been
## in the tree for a frame. If the scene is at fault, it returns false and writes nothing.
func export_scene(scene: Node, path: String) -> bool:
	error = ""
	_meshes = {}
	_nodes_by_id = {}
	_mesh_folder = path.get_file().get_basename() + ".meshes"
	_survey = Survey.new(scene)
	var world: Dictionary = _describe_world()
	warnings = _survey.get_warnings()
	if error:
		return false

	var folder: String = path.get_base_dir()
	DirAccess.make_dir_recursive_absolute(folder.path_join(_mesh_folder))
	# Without this file, the editor would import the meshes as art.
	_meshes[_mesh_folder.path_join(".gdignore")] = ""
	for file: String in _meshes:
		if not _write(folder.path_join(file), _meshes[file]):
			return false
	return _write(path, JSON.stringify(world, "  ", false) + "\n")


func _describe_world() -> Dictionary:
	var world: Dictionary = {"wend": 1}
	var ground: Dictionary = {"mesh": _add_mesh("level", _level_faces())}
	var settings: WendWorld = _survey.settings
	if settings:
		world.radii = Array(settings.radii).map(_rounded)
		world.height = _rounded(settings.height)
		world.solid = settings.solid
		ground.climb = _rounded(settings.climb)
		ground.slope = _rounded(rad_to_deg(settings.slope))
	world.ground = [ground]
	world.objects = _survey.objects.map(_describe_object) + _survey.links.map(_describe_link)
	if not _survey.spawns.is_empty():
		world.spawns = _survey.spawns.map(
			func(spawn: Node3D) -> Array: return _numbers(spawn.global_position)
		)
	return world


func _level_faces() -> PackedVector3Array:
	var faces: PackedVector3Array = Colliders.faces_of(_survey.level)
	var bounds: AABB = Colliders.bounds_of(faces)
	for spawn: WendSpawnPoint in _survey.spawns:
		bounds = bounds.expand(spawn.global_position)
	for boundary: Collider in _survey.boundaries:
		faces.append_array(_boundary_faces(boundary, bounds))
		_survey.warn(boundary.node, "An endless plane ends %d m beyond the level" % BOUNDARY_MARGIN)
	if faces.is_empty():
		_fail("The scene has no collider to walk on. Add a StaticBody3D, or CSG with Use Collision.")
	return faces


func _boundary_faces(boundary: Collider, bounds: AABB) -> PackedVector3Array:
	var plane: Plane = boundary.transform * (boundary.shape as WorldBoundaryShape3D).plane
	var centre: Vector3 = plane.project(bounds.get_center())
	var reach: float = bounds.get_longest_axis_size() / 2 + BOUNDARY_MARGIN
	var axes := Basis(Quaternion(Vector3.UP, plane.normal.normalized()))
	var square := PlaneMesh.new()
	square.size = Vector2(2 * reach, 2 * reach)
	return Transform3D(axes, centre) * square.get_faces()


func _describe_object(object: WendObject) -> Dictionary:
	var holder := object.get_parent() as Node3D
	var colliders: Array[Collider] = []
	if holder:
		colliders = Colliders.find_in_object(holder)
	var faces: PackedVector3Array = Colliders.faces_of(colliders)
	if faces.is_empty():
		_fail("%s needs a parent that is a Node3D with a collider." % _survey.path_of(object))
		return {}

	var base: Transform3D = Colliders.base_of(holder, faces)
	var entry: Dictionary = {"id": _claim_id(object.id if object.id else str(holder.name), holder)}
	entry.merge(_describe_shape(colliders, base, faces))
	entry.at = _numbers(base.origin)
	entry.yaw = _rounded(rad_to_deg(holder.global_rotation.y))
	entry.dynamic = object.dynamic or object.lock >= 0 or object.layer >= 0 or object.patrol != null
	if object.sensor or holder is Area3D:
		entry.sensor = true
	if object.lock >= 0:
		entry.lock = object.lock
	if object.layer >= 0:
		entry.layer = object.layer
	if object.patrol:
		entry.erase("at")
		entry.patrol = _describe_patrol(object)
	return entry


## One upright box or cylinder over the origin keeps its form. Wend outlines anything else.
func _describe_shape(
	colliders: Array[Collider], base: Transform3D, faces: PackedVector3Array
) -> Dictionary:
	var local: Transform3D = base.affine_inverse() * colliders[0].transform
	var scale: Vector3 = local.basis.get_scale().abs()
	var is_centred: bool = Vector2(local.origin.x, local.origin.z).length() < MILLIMETRE
	var is_upright: bool = local.basis.y.normalized().is_equal_approx(Vector3.UP)
	if colliders.size() == 1 and is_centred and is_upright:
		var box := colliders[0].shape as BoxShape3D
		if box and absf(local.basis.x.normalized().z) < MILLIMETRE:
			return {"box": _numbers(box.size * scale)}
		var cylinder := colliders[0].shape as CylinderShape3D
		if cylinder and is_equal_approx(scale.x, scale.z):
			var radius: float = _rounded(cylinder.radius * scale.x)
			return {"cylinder": {"radius": radius, "height": _rounded(cylinder.height * scale.y)}}
	return {"mesh": _add_mesh("object-%d" % _meshes.size(), base.affine_inverse() * faces)}


func _describe_patrol(object: WendObject) -> Dictionary:
	var curve: Curve3D = object.patrol.curve
	if not curve or curve.point_count < 2:
		_fail("The patrol of %s needs a curve with two points." % _survey.path_of(object))
		return {}
	var points: Array = Array(object.patrol.global_transform * curve.tessellate()).map(_numbers)
	if points.front() == points.back():
		points.pop_back()
	return {"points": points, "speed": _rounded(object.patrol_speed)}


func _describe_link(link: NavigationLink3D) -> Dictionary:
	var edge: Dictionary = {
		"from": 0, "to": 1, "one_way": not link.bidirectional, "passable": link.enabled
	}
	if link.travel_cost != 1:
		edge.cost = _rounded(link.travel_cost)
	var marked := link as WendLink
	if marked:
		edge.kind = str(WendPose.Kind.find_key(marked.kind)).to_lower()
		if marked.kind == WendPose.Kind.DROP:
			edge.one_way = true
		if marked.speed > 0:
			edge.speed = _rounded(marked.speed)
		if marked.lock >= 0:
			edge.lock = marked.lock
	var start: Vector3 = link.get_global_start_position()
	var nodes: Array = [[0, 0, 0], _numbers(link.get_global_end_position() - start)]
	var graph: Dictionary = {"nodes": nodes, "edges": [edge]}
	return {"id": _claim_id(link.name, link), "at": _numbers(start), "graph": graph}


func _claim_id(id: String, node: Node) -> String:
	if _nodes_by_id.has(id):
		var paths: Array[String] = [_survey.path_of(_nodes_by_id[id]), _survey.path_of(node), id]
		_fail('%s and %s would both have the id "%s". Rename one of them.' % paths)
	_nodes_by_id[id] = node
	return id


## Keeps the triangles as an OBJ file, whose fronts are anticlockwise, and returns its path.
func _add_mesh(title: String, corners: PackedVector3Array) -> String:
	var numbers: Dictionary[Vector3, int] = {}
	var lines := PackedStringArray()
	for corner: Vector3 in corners:
		if not numbers.has(corner):
			numbers[corner] = numbers.size() + 1
			lines.append("v %.4f %.4f %.4f" % [corner.x, corner.y, corner.z])
	for first: int in range(0, corners.size(), 3):
		var a: int = numbers[corners[first]]
		lines.append("f %d %d %d" % [a, numbers[corners[first + 2]], numbers[corners[first + 1]]])
	var file: String = _mesh_folder.path_join(title + ".obj")
	_meshes[file] = "\n".join(lines) + "\n"
	return file


static func _rounded(number: float) -> float:
	return roundf(number * 1000) / 1000


static func _numbers(point: Vector3) -> Array:
	return [_rounded(point.x), _rounded(point.y), _rounded(point.z)]


func _write(path: String, text: String) -> bool:
	var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
	if file and file.store_string(text):
		file.close()
		return true
	var cause: Error = file.get_error() if file else FileAccess.get_open_error()
	_fail("Cannot write %s: %s." % [path, error_string(cause)])
	return false


func _fail(message: String) -> void:
	if not error:
		error = message

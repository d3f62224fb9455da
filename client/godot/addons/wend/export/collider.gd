@tool
extends RefCounted
## One collision shape at its place in a scene, and its triangles.

## How far the triangles of a round shape may lie inside it, in metres.
const ROUND_TOLERANCE: float = 0.01

var node: Node3D
var shape: Shape3D
## From the shape's space to the world's.
var transform: Transform3D


func _init(of_node: Node3D, of_shape: Shape3D, local: Transform3D) -> void:
	node = of_node
	shape = of_shape
	transform = node.global_transform * local


static func _segments_for(radius: float) -> int:
	var half_step: float = acos(maxf(1.0 - ROUND_TOLERANCE / radius, 0.0))
	return clampi(ceili(PI / half_step / 4) * 4, 12, 256)


## Returns the shape's triangles in its own space, with clockwise fronts.
func get_local_faces() -> PackedVector3Array:
	if shape is ConcavePolygonShape3D:
		return (shape as ConcavePolygonShape3D).get_faces()
	var mesh: PrimitiveMesh = _round_mesh()
	return mesh.get_faces() if mesh else _parsed_faces()


## Godot's parser gives a round shape thousands of triangles, so those get meshes of their own.
func _round_mesh() -> PrimitiveMesh:
	if shape is CylinderShape3D:
		var cylinder := CylinderMesh.new()
		cylinder.top_radius = (shape as CylinderShape3D).radius
		cylinder.bottom_radius = cylinder.top_radius
		cylinder.height = (shape as CylinderShape3D).height
		cylinder.radial_segments = _segments_for(cylinder.top_radius)
		cylinder.rings = 0
		return cylinder
	if shape is SphereShape3D or shape is CapsuleShape3D:
		var capsule := CapsuleMesh.new()
		capsule.radius = shape.get(&"radius")
		capsule.height = shape.get(&"height") if shape is CapsuleShape3D else 2 * capsule.radius
		capsule.radial_segments = _segments_for(capsule.radius)
		capsule.rings = capsule.radial_segments >> 2
		return capsule
	return null


## Godot's parser reads only nodes that are in the tree, so the shape gets a body for a moment.
func _parsed_faces() -> PackedVector3Array:
	var body := StaticBody3D.new()
	body.process_mode = Node.PROCESS_MODE_DISABLED
	body.shape_owner_add_shape(body.create_shape_owner(body), shape)
	node.get_tree().root.add_child(body)
	var settings := NavigationMesh.new()
	settings.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	var parsed := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(settings, parsed, body)
	body.free()

	var numbers: PackedFloat32Array = parsed.get_vertices()
	var faces := PackedVector3Array()
	for index: int in parsed.get_indices():
		faces.append(Vector3(numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]))
	# The parser's fronts are anticlockwise.
	faces.reverse()
	return _without_holes(faces)


## A height map marks its holes with heights that are not numbers.
static func _without_holes(faces: PackedVector3Array) -> PackedVector3Array:
	var kept := PackedVector3Array()
	for first: int in range(0, faces.size(), 3):
		if (faces[first] + faces[first + 1] + faces[first + 2]).is_finite():
			kept.append_array(faces.slice(first, first + 3))
	return kept


## Returns the triangles from [method get_local_faces] in the world's space.
func place(local_faces: PackedVector3Array) -> PackedVector3Array:
	var faces: PackedVector3Array = transform * local_faces
	if transform.basis.determinant() < 0:
		faces.reverse()
	var concave := shape as ConcavePolygonShape3D
	if concave and concave.backface_collision:
		# The back of a face that looks down is a floor.
		for first: int in range(0, faces.size(), 3):
			if Plane(faces[first], faces[first + 1], faces[first + 2]).normal.y < 0:
				faces.append_array([faces[first + 2], faces[first + 1], faces[first]])
	return faces

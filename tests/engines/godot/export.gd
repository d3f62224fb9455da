extends "check.gd"
## Exports scenes, and holds their triangles to what Godot's physics collides with.

const PHYSICS_LAYER: int = 1
const EXPORTED_LAYER: int = 2

var scene: Node3D
var exporter := WendExporter.new()


func run() -> void:
	await every_kind_of_collider_matches_the_physics()
	await what_gives_nothing_is_named()
	await faults_stop_the_export()
	await marked_objects_keep_their_places()


func every_kind_of_collider_matches_the_physics() -> void:
	var tilt := Basis.from_euler(Vector3(0.3, 0.5, 0.2))
	var builders: Dictionary[String, Callable] = {
		"box": add_body.bind(BoxShape3D.new()),
		"sphere": add_body.bind(SphereShape3D.new()),
		"capsule": add_body.bind(CapsuleShape3D.new()),
		"cylinder": add_body.bind(CylinderShape3D.new()),
		"convex": add_body.bind(PrismMesh.new().create_convex_shape(false)),
		"concave": add_body.bind(TorusMesh.new().create_trimesh_shape()),
		"two-sided": add_body.bind(ceiling_shape()),
		"height map": add_body.bind(height_map()),
		"plane": add_body.bind(WorldBoundaryShape3D.new()),
		"polygon": add_polygon,
		"CSG": add_csg,
		"GridMap": add_grid,
	}
	for title: String in builders:
		new_scene()
		scene.transform = Transform3D(tilt * 2, Vector3(0.3, 1, -0.2))
		builders[title].call()
		expect(await export_to("shapes.json"), "%s is exported: %s" % [title, exporter.error])
		await compare_with_physics(title, read_obj("shapes.meshes/level.obj"))

	# Godot's physics does not support mirrored bodies, but levels have them.
	new_scene()
	add_body(BoxShape3D.new()).scale = Vector3(-1, 1, 1)
	await export_to("shapes.json")
	var faces: PackedVector3Array = read_obj("shapes.meshes/level.obj")
	for first: int in range(0, faces.size(), 3):
		expect(Plane(faces[first], faces[first + 1], faces[first + 2]).d > 0, "faces look outwards")


## Casts rays down at the scene's colliders and at the fronts of the exported triangles.
func compare_with_physics(title: String, faces: PackedVector3Array) -> void:
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	var copy: StaticBody3D = add_body(shape)
	copy.global_transform = Transform3D.IDENTITY
	copy.collision_layer = EXPORTED_LAYER
	await physics_frame
	await physics_frame
	var hits: int = 0
	var misses: int = 0
	for x: int in range(-25, 25):
		for z: int in range(-25, 25):
			var wanted: Dictionary = cast_down(x * 0.131, z * 0.131, PHYSICS_LAYER)
			var actual: Dictionary = cast_down(x * 0.131, z * 0.131, EXPORTED_LAYER)
			hits += int(not wanted.is_empty())
			if wanted and actual:
				var error: Vector3 = wanted.position - actual.position
				var normal: Vector3 = wanted.normal
				misses += int(absf(error.dot(normal)) > 0.04)
			elif wanted or actual:
				misses += 1
	# A ray may graze a round shape and miss its triangles.
	expect(hits > 100 and misses < hits * 0.05, "%s differs at %d of %d" % [title, misses, hits])


func cast_down(x: float, z: float, layer: int) -> Dictionary:
	var ray := PhysicsRayQueryParameters3D.create(Vector3(x, 20, z), Vector3(x, -20, z), layer)
	ray.hit_back_faces = layer == PHYSICS_LAYER
	return scene.get_world_3d().direct_space_state.intersect_ray(ray)


func what_gives_nothing_is_named() -> void:
	new_scene()
	add_body(BoxShape3D.new())
	add(CSGBox3D.new(), "Sketch")
	add(MeshInstance3D.new(), "Statue")
	add(MeshInstance3D.new(), "Flower").add_to_group("wend_ignore")
	add(CollisionShape3D.new(), "Stray")
	add(StaticBody3D.new(), "Hollow")
	add(CollisionShape3D.new(), "Blank", add(StaticBody3D.new(), "Rock"))
	add_body(SeparationRayShape3D.new()).name = "Probe"
	add_body(BoxShape3D.new(), RigidBody3D.new()).name = "Ball"
	add_body(BoxShape3D.new(), Area3D.new()).name = "Zone"
	(add_body(BoxShape3D.new()).get_child(0) as CollisionShape3D).disabled = true
	add_body(BoxShape3D.new()).collision_layer = 4
	(add(WendWorld.new(), "Settings") as WendWorld).collision_mask = 1
	var grid: GridMap = add_grid()
	grid.mesh_library.set_item_shapes(0, [])
	expect(await export_to("warnings.json"), "warnings do not stop the export")
	var named: Array = Array(exporter.warnings).map(
		func(line: String) -> String: return line.get_slice(": ", 1)
	)
	expect_equal(
		named,
		["Sketch", "Statue", "Stray", "Hollow", "Rock/Blank", "Probe", "Ball", "Zone", "Grid (Block)"]
	)
	expect_equal(read_obj("warnings.meshes/level.obj").size(), 12 * 3)


func faults_stop_the_export() -> void:
	new_scene()
	await expect_fault("no collider to walk on")
	add_body(BoxShape3D.new())
	var empty: Node = add(WendObject.new(), "Marker", add(Node3D.new(), "Ghost"))
	await expect_fault("Ghost/Marker needs a parent")
	empty.free()
	mark(add_body(BoxShape3D.new()), "door")
	mark(add_body(BoxShape3D.new()), "door")
	await expect_fault('both have the id "door"')


func expect_fault(part: String) -> void:
	expect(not await export_to("fault.json"), "the export fails")
	expect(part in exporter.error, '"%s" holds "%s"' % [exporter.error, part])
	expect(not FileAccess.file_exists("res://fault.json"), "nothing is written")


## test_godot.py asks Wend for ways through this world.
func marked_objects_keep_their_places() -> void:
	new_scene()
	add_body(WorldBoundaryShape3D.new())
	var settings: WendWorld = add(WendWorld.new(), "Settings")
	settings.radii = [0.25]
	var leaf := BoxShape3D.new()
	leaf.size = Vector3(4, 2, 0.2)
	# The origin of this door is at its hinge, and its leaf reaches to z = -4.
	var door: StaticBody3D = add_body(leaf)
	(door.get_child(0) as Node3D).position = Vector3(2, 1, 0)
	door.rotation.y = PI / 2
	mark(door, 'door "é"').lock = 3
	var barrel: StaticBody3D = add_body(CylinderShape3D.new())
	barrel.transform = Transform3D(Basis.from_scale(Vector3.ONE * 2), Vector3(10, 2, 0))
	mark(barrel, "barrel").layer = 2
	var plate: Area3D = add_body(leaf, Area3D.new())
	plate.position = Vector3(20, 1, 0)
	mark(plate, "plate").dynamic = false
	expect(await export_to("objects.json"), "objects are exported: " + exporter.error)


func new_scene() -> void:
	if scene:
		scene.free()
	scene = Node3D.new()
	root.add_child(scene)


func export_to(file: String) -> bool:
	await process_frame
	await process_frame
	return exporter.export_scene(scene, "res://" + file)


func add(node: Node, title: String, parent: Node = scene) -> Node:
	node.name = title
	parent.add_child(node, true)
	return node


func mark(node: Node, id: String) -> WendObject:
	var marker := WendObject.new()
	marker.id = id
	return add(marker, "WendObject", node)


func add_body(shape: Shape3D, body: CollisionObject3D = StaticBody3D.new()) -> CollisionObject3D:
	(add(CollisionShape3D.new(), "Shape", body) as CollisionShape3D).shape = shape
	return add(body, "Body")


func ceiling_shape() -> ConcavePolygonShape3D:
	var mesh := PlaneMesh.new()
	mesh.flip_faces = true
	var shape: ConcavePolygonShape3D = mesh.create_trimesh_shape()
	shape.backface_collision = true
	return shape


func height_map() -> HeightMapShape3D:
	var shape := HeightMapShape3D.new()
	shape.map_width = 4
	shape.map_depth = 3
	shape.map_data = [0, 0.5, 0.1, 0.7, 0.3, 0, 0.6, 0.2, 0.1, 0.8, 0, 0.4]
	return shape


func add_polygon() -> void:
	var polygon := CollisionPolygon3D.new()
	polygon.polygon = [Vector2(-1, 0), Vector2(1, 0), Vector2(1, 1), Vector2(0, 0.3), Vector2(-1, 1)]
	add(polygon, "Polygon", add(StaticBody3D.new(), "Body"))


func add_csg() -> void:
	var block := CSGBox3D.new()
	block.size = Vector3(2, 1, 2)
	block.use_collision = true
	(add(CSGCylinder3D.new(), "Hole", block) as CSGShape3D).operation = CSGShape3D.OPERATION_SUBTRACTION
	add(block, "Block")


func add_grid() -> GridMap:
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_name(0, "Block")
	var slab := BoxShape3D.new()
	slab.size = Vector3(1, 0.3, 0.6)
	library.set_item_shapes(0, [slab, Transform3D(Basis.IDENTITY, Vector3(0.1, 0.3, 0.2))])
	var grid := GridMap.new()
	grid.mesh_library = library
	grid.cell_size = Vector3.ONE
	grid.cell_scale = 0.9
	grid.set_cell_item(Vector3i(0, 0, 0), 0)
	grid.set_cell_item(Vector3i(-1, 0, 0), 0, 16)
	grid.set_cell_item(Vector3i(0, -1, -1), 0, 5)
	return add(grid, "Grid")


## Returns the file's triangles, with clockwise fronts.
func read_obj(file: String) -> PackedVector3Array:
	var corners := PackedVector3Array()
	var faces := PackedVector3Array()
	for line: String in FileAccess.get_file_as_string("res://" + file).split("\n", false):
		var numbers: PackedFloat64Array = line.substr(2).split_floats(" ")
		if line.begins_with("v "):
			corners.append(Vector3(numbers[0], numbers[1], numbers[2]))
		else:
			for index: int in [2, 1, 0]:
				faces.append(corners[int(numbers[index]) - 1])
	return faces

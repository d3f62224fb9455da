class_name WendSpawner
extends Node
## Adds a child for each character and object that a [WendClient] sees, and frees it afterwards.
##
## Each scene's root must be a [Node3D]. It is moved by the [WendSynchronizer] among its children,
## and is given one if it has none. An object that has a [WendObject] in the tree gets no scene.

signal spawned(node: Node3D)
## The node is freed at the end of the frame.
signal despawned(node: Node3D)

## If this is not set, it is the nearest client in the tree.
@export var client: WendClient
## The scene for each character.
@export var character_scene: PackedScene
## If this is set, it is the scene for the client's own characters.
@export var player_scene: PackedScene
## The scene for each solid object.
@export var object_scene: PackedScene

## If this is set, it replaces the scenes. It takes a [WendCharacterInfo] or a [WendObjectInfo], and
## returns a new [Node3D], or null for none.
var spawn_function: Callable

var _nodes: Dictionary[RefCounted, Variant] = {}


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		add_to_group(WendObject.SPAWNER_GROUP)
		# By then the level's objects are marked, and a parent has set its spawn function.
		_start.call_deferred()


## Returns the node of a [WendCharacterInfo] or a [WendObjectInfo], or null.
func get_spawned(info: RefCounted) -> Node3D:
	var node: Variant = _nodes.get(info)
	return node if is_instance_valid(node) else null


## Frees the node of the object for which a marker stands. A marker calls this when it is ready.
func yield_to(marker_client: WendClient, id: String) -> void:
	if client and marker_client == client:
		_despawn(client.get_object(id))


func _start() -> void:
	if not is_inside_tree():
		return
	if not client:
		client = WendSynchronizer.find_client(self)
	if not client:
		push_error("Wend: %s finds no WendClient." % get_path())
		return
	client.character_added.connect(_spawn)
	client.object_added.connect(_spawn)
	client.character_removed.connect(_despawn.unbind(1))
	client.object_removed.connect(_despawn.unbind(1))
	for character: WendCharacterInfo in client.get_characters():
		_spawn(character)
	for object: WendObjectInfo in client.get_objects():
		_spawn(object)


func _spawn(info: RefCounted) -> void:
	var character := info as WendCharacterInfo
	var object := info as WendObjectInfo
	if object and _is_marked(object):
		return
	var made: Node = spawn_function.call(info) if spawn_function else _instantiate(character, object)
	if not made:
		return
	var node := made as Node3D
	if not node:
		push_error("Wend: %s can spawn only a Node3D, and not a %s." % [name, made.get_class()])
		made.free()
		return
	var synchronizer: WendSynchronizer = _synchronizer_of(node)
	synchronizer.client = client
	synchronizer.character = character
	synchronizer.object = object
	node.name = "Character%d" % character.id if character else "Object%d" % object.number
	_nodes[info] = node
	add_child(node)
	spawned.emit(node)


func _despawn(info: RefCounted) -> void:
	var node: Node3D = get_spawned(info)
	_nodes.erase(info)
	if node:
		despawned.emit(node)
		node.queue_free()


func _is_marked(object: WendObjectInfo) -> bool:
	if not is_inside_tree():
		return false
	for marker: WendObject in get_tree().get_nodes_in_group(WendObject.group_of(object.id)):
		if marker.client == client or not marker.client:
			return true
	return false


func _instantiate(character: WendCharacterInfo, object: WendObjectInfo) -> Node:
	var scene: PackedScene = null
	if character:
		scene = player_scene if character.owned and player_scene else character_scene
	elif not object.sensor and object.shape != WendObjectInfo.Shape.NONE:
		scene = object_scene
	return scene.instantiate() if scene else null


func _synchronizer_of(node: Node3D) -> WendSynchronizer:
	for child: Node in node.get_children():
		if child is WendSynchronizer and child is not WendObject:
			return child as WendSynchronizer
	var added := WendSynchronizer.new()
	added.name = "WendSynchronizer"
	node.add_child(added)
	return added

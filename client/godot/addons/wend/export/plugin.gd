@tool
extends EditorPlugin
## The editor's command that exports the open scene, and the same from the command line:
## [code]godot --headless --editor -- --wend-export SCENE WORLD[/code].

const COMMAND: String = "Export Wend World..."
const FLAG: String = "--wend-export"

var _dialog: EditorFileDialog


func _enter_tree() -> void:
	_dialog = EditorFileDialog.new()
	_dialog.title = "Export Wend World"
	_dialog.access = EditorFileDialog.ACCESS_FILESYSTEM
	_dialog.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	_dialog.add_filter("*.json", "Wend world")
	_dialog.file_selected.connect(_on_file_selected)
	EditorInterface.get_base_control().add_child(_dialog)
	add_tool_menu_item(COMMAND, _ask_for_path)
	if FLAG in OS.get_cmdline_user_args():
		_export_and_quit.call_deferred(OS.get_cmdline_user_args())


func _exit_tree() -> void:
	remove_tool_menu_item(COMMAND)
	_dialog.queue_free()


func _ask_for_path() -> void:
	var scene: Node = EditorInterface.get_edited_scene_root()
	if not scene:
		_toast("Open the scene to export first.", EditorToaster.SEVERITY_ERROR)
		return
	var source: String = scene.scene_file_path if scene.scene_file_path else "res://world"
	var beside: String = ProjectSettings.globalize_path(source.get_basename() + ".json")
	var settings: EditorSettings = EditorInterface.get_editor_settings()
	_dialog.current_path = settings.get_project_metadata("wend", source, beside)
	_dialog.popup_file_dialog()


func _on_file_selected(path: String) -> void:
	var scene: Node = EditorInterface.get_edited_scene_root()
	if scene.scene_file_path:
		var settings: EditorSettings = EditorInterface.get_editor_settings()
		settings.set_project_metadata("wend", scene.scene_file_path, path)
	_export(scene, path)


func _export(scene: Node, path: String) -> bool:
	var exporter := WendExporter.new()
	var is_written: bool = exporter.export_scene(scene, path)
	for warning: String in exporter.warnings:
		push_warning("Wend: " + warning)
	if not is_written:
		push_error("Wend: " + exporter.error)
		_toast(exporter.error, EditorToaster.SEVERITY_ERROR)
		return false
	print("Wend: exported ", path)
	if exporter.warnings.is_empty():
		_toast("Exported %s." % path, EditorToaster.SEVERITY_INFO)
	else:
		_toast("Exported %s. Output lists what was left out." % path, EditorToaster.SEVERITY_WARNING)
	return true


func _toast(text: String, severity: EditorToaster.Severity) -> void:
	EditorInterface.get_editor_toaster().push_toast(text, severity)


func _export_and_quit(arguments: PackedStringArray) -> void:
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	await get_tree().process_frame
	while files.is_scanning():
		await get_tree().process_frame
	var all_written: bool = true
	for index: int in arguments.size():
		if arguments[index] == FLAG:
			all_written = await _export_file(arguments.slice(index + 1, index + 3)) and all_written
	# Godot crashes if it quits while a thread prepares its help, and opening a page waits for that.
	EditorInterface.get_script_editor().goto_help("class_name:RefCounted")
	await get_tree().process_frame
	await get_tree().process_frame
	get_tree().quit(0 if all_written else 1)


func _export_file(paths: PackedStringArray) -> bool:
	if paths.size() < 2:
		push_error("Wend: %s takes a scene and the world file to write." % FLAG)
		return false
	var source: String = ProjectSettings.localize_path(paths[0])
	if ResourceLoader.exists(source, "PackedScene"):
		EditorInterface.open_scene_from_path(source)
	# CSG has no faces until it has been in the tree for a frame.
	await get_tree().process_frame
	await get_tree().process_frame
	var scene: Node = EditorInterface.get_edited_scene_root()
	if not scene or scene.scene_file_path != source:
		push_error("Wend: Cannot open the scene %s." % source)
		return false
	return _export(scene, paths[1])

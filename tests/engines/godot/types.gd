extends "check.gd"
## Compiles every script of the add-on and the demo, with untyped declarations as errors.


func run() -> void:
	expect(load_scripts("res://addons") > 10, "the add-on has scripts")
	expect(load_scripts("res://demo") > 3, "the demo has scripts")


func load_scripts(folder: String) -> int:
	var count: int = 0
	for child: String in DirAccess.get_directories_at(folder):
		count += load_scripts(folder.path_join(child))
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			expect(load(folder.path_join(file)) is GDScript, file + " compiles")
			count += 1
	return count

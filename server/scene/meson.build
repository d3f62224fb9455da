scene_lib = static_library('wend-scene', 'bake.c', 'scene.c', dependencies: [cli_dep, nav_dep])
scene_dep = declare_dependency(link_with: scene_lib, dependencies: [cli_dep, nav_dep])

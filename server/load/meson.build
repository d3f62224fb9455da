load_lib = static_library(
  'wend-load',
  'file.c',
  'graph.c',
  'grid_map.c',
  'ground.c',
  'load.c',
  'objects.c',
  'scenario.c',
  dependencies: [cli_dep, world_dep],
)
load_dep = declare_dependency(link_with: load_lib, dependencies: [cli_dep, world_dep])

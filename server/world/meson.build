world_lib = static_library(
  'wend-world',
  'box_tree.c',
  'costs.c',
  'edits.c',
  'mesh.c',
  'mesh_ground.c',
  'objects.c',
  'large_array.c',
  'topmost.c',
  'triangle_grid.c',
  'world.c',
  include_directories: server_include,
  dependencies: shared_dep,
)
world_dep = declare_dependency(
  link_with: world_lib,
  include_directories: server_include,
  dependencies: shared_dep,
)

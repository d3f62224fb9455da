floors_lib = static_library(
  'wend-floors',
  'bands.c',
  'complexity.c',
  'delaunay.c',
  'floors.c',
  'mesh_cuts.c',
  'mesh_floor.c',
  'overlay.c',
  'region.c',
  'trace.c',
  'triangulate.c',
  dependencies: [geos_dep, world_dep],
)
floors_dep = declare_dependency(link_with: floors_lib, dependencies: [geos_dep, world_dep])

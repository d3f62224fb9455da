regions_lib = static_library(
  'wend-regions',
  'convex.c',
  'delaunay.c',
  'overlay.c',
  'polyline.c',
  'region.c',
  'ring_index.c',
  'trace.c',
  'triangulate.c',
  dependencies: [geos_dep, world_dep],
)
regions_dep = declare_dependency(link_with: regions_lib, dependencies: [geos_dep, world_dep])

floors_lib = static_library(
  'wend-floors',
  'bands.c',
  'cell_reliefs.c',
  'complexity.c',
  'cost_field.c',
  'cost_lines.c',
  'floors.c',
  'mesh_floor.c',
  'sheet_bands.c',
  'sheet_joins.c',
  'sheet_objects.c',
  'sheet_outline.c',
  dependencies: [baking_dep, regions_dep],
)
floors_dep = declare_dependency(link_with: floors_lib, dependencies: [baking_dep, regions_dep])

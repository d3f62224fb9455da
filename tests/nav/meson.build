oracle_lib = static_library(
  'wend-oracle',
  'oracle/barrier.c',
  'oracle/plane.c',
  'oracle/storey.c',
  'oracle/walls.c',
  'print.c',
  'scene.c',
  'scene_objects.c',
  dependencies: world_dep,
)
oracle_dep = declare_dependency(link_with: oracle_lib, dependencies: [test_dep, load_dep, world_dep])

test(
  'floors',
  executable('test_floors', 'test_floors.c', dependencies: [oracle_dep, floors_dep]),
  suite: 'nav',
  timeout: 300,
)

measure_lib = static_library('wend-measure', 'measure.c', 'settings.c', dependencies: shared_dep)
bench_lib = static_library(
  'wend-bench',
  'level.c',
  'main.c',
  'workload_threads.c',
  'workloads.c',
  link_with: measure_lib,
  dependencies: [load_dep, threads_dep],
)
executable('bench_wend', 'engine_wend.c', link_whole: bench_lib, dependencies: [load_dep, nav_dep])
executable('bench_zones', 'zones_main.c', dependencies: [load_dep, trips_dep])

executable('bench_enet', 'bare_enet.c', dependencies: [enet_dep, shared_dep])
executable('bench_herd', 'herd.c', dependencies: [client_dep, shared_dep])
executable('bench_stalls', 'stalls_main.c', dependencies: rig_dep)
executable('bench_crowd', 'crowd_main.c', dependencies: rig_dep)
executable('bench_hour', 'hour.c', dependencies: [load_dep, store_dep])

# The peer is optional, so that the rest builds with no C++ compiler and no Recast.
has_recast = false
if add_languages('cpp', native: false, required: false)
  cpp = meson.get_compiler('cpp')
  has_recast = cpp.has_header('recastnavigation/Recast.h')
  if has_recast
    tiles_lib = static_library('wend-detour-tiles', 'detour_tiles.cpp', link_with: measure_lib)
    executable(
      'bench_detour',
      'detour_mesh.cpp',
      'engine_detour.cpp',
      link_whole: bench_lib,
      link_with: tiles_lib,
      dependencies: [
        load_dep,
        cpp.find_library('Recast'),
        cpp.find_library('Detour'),
        cpp.find_library('DetourTileCache'),
      ],
    )
    executable(
      'bench_detour_crowd',
      'detour_crowd.cpp',
      link_with: tiles_lib,
      dependencies: [
        cpp.find_library('Recast'),
        cpp.find_library('Detour'),
        cpp.find_library('DetourCrowd'),
      ],
    )
  endif
endif

if has_meshes and has_recast
  bench_mesh_exe = executable(
    'bench_mesh',
    'mesh_areas.c',
    'mesh_detour.cpp',
    'mesh_heights.c',
    'mesh_main.c',
    link_with: [tiles_lib, measure_lib],
    dependencies: [load_dep, nav_dep, cpp.find_library('Recast'), cpp.find_library('Detour')],
  )
endif

test('publish', python, args: files('test_publish.py'))

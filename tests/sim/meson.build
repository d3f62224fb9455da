rig_dependencies = [jansson_dep, oracle_dep, sim_dep, worlds_dep]
rig_lib = static_library(
  'wend-rig',
  'crowd.c',
  'crowd_scene.c',
  'heights.c',
  'rig.c',
  'stalls.c',
  'tracks.c',
  'witness.c',
  c_args: '-DCAMPUS="@0@"'.format(meson.current_source_dir() / 'campus.json'),
  include_directories: include_directories('../nav'),
  dependencies: rig_dependencies,
)
rig_dep = declare_dependency(
  link_with: rig_lib,
  include_directories: include_directories('../nav'),
  dependencies: rig_dependencies,
)

foreach name : [
  'authority',
  'barriers',
  'campus',
  'collisions',
  'commands',
  'crowd_borders',
  'crowd_scenes',
  'crowds',
  'demo',
  'determinism',
  'edge_kinds',
  'edges',
  'facing',
  'following',
  'games',
  'layers',
  'many_patrols',
  'marshes',
  'patrols',
  'range',
  'repainting',
  'request_limits',
  'requests',
  'rules',
  'sensors',
  'steady_traffic',
  'via',
  'workload',
  'yielding',
]
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    c_args: [
      '-DHAS_MESHES=@0@'.format(has_meshes.to_int()),
      '-DCASES="@0@"'.format(meson.current_source_dir() / 'cases'),
    ],
    dependencies: rig_dep,
  )
  test(name, program, suite: 'sim', timeout: 300)
endforeach

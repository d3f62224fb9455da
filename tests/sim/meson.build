rig_dependencies = [oracle_dep, sim_dep, worlds_dep]
rig_lib = static_library(
  'wend-rig',
  'crowd.c',
  'rig.c',
  'witness.c',
  include_directories: include_directories('../nav'),
  dependencies: rig_dependencies,
)
rig_dep = declare_dependency(
  link_with: rig_lib,
  include_directories: include_directories('../nav'),
  dependencies: rig_dependencies,
)

foreach name : ['campus', 'collisions', 'commands', 'custody', 'determinism', 'edges', 'patrols', 'repainting', 'request_limits', 'requests']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: rig_dep)
  test(name, program, suite: 'sim', timeout: 300)
endforeach

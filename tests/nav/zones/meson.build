trips_include = include_directories('..')
trips_lib = static_library(
  'wend-trips',
  'maps.c',
  'reference.c',
  'trips.c',
  include_directories: trips_include,
  dependencies: nav_dep,
)
trips_dep = declare_dependency(
  link_with: trips_lib,
  include_directories: trips_include,
  dependencies: nav_dep,
)

foreach name : ['grids', 'routes', 'sight']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [test_dep, trips_dep])
  test(name, program, suite: 'nav', timeout: 600)
endforeach

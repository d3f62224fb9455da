oracle_lib = static_library(
  'wend-oracle',
  'oracle/barrier.c',
  'oracle/links.c',
  'oracle/oracle.c',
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
test('oracle', executable('test_oracle', 'test_oracle.c', dependencies: oracle_dep), suite: 'nav')

trial_lib = static_library(
  'wend-trial',
  'cost_oracle.c',
  'fixture.c',
  'judge.c',
  'trial.c',
  dependencies: [oracle_dep, nav_dep],
)
# The history test counts allocations.
wrap_allocation = ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc']
foreach name : ['bake', 'blockers', 'budgets', 'clutter', 'costs', 'exits', 'filters', 'follow_ground', 'gaps', 'history', 'link_kinds', 'paths', 'queries', 'ramps', 'strips', 'wedges', 'woods']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    c_args: '-DWORLDS_FOLDER="@0@"'.format(meson.current_source_dir() / 'worlds'),
    link_with: trial_lib,
    link_args: name == 'history' ? wrap_allocation : [],
    dependencies: [oracle_dep, nav_dep],
  )
  test(name, program, suite: 'nav', timeout: 600)
endforeach

subdir('zones')

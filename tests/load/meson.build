describe_exe = executable('describe', 'describe.c', dependencies: load_dep)

stored_level_exe = executable(
  'test_stored_level',
  'test_stored_level.c',
  dependencies: [load_dep, store_dep, test_dep],
)
test('stored_level', stored_level_exe, suite: 'load')

load_tests = ['world_file', 'grid_map']
load_tests += has_images ? ['images'] : []
load_tests += has_ros ? ['ros_map'] : []
load_tests += has_tiled ? ['tiled_files', 'tiled_tags', 'tiled_shapes', 'tiled_project', 'tiled_formats'] : []
load_tests += has_tiled ? ['tiled_layouts', 'tiled_sensors', 'tiled_worlds', 'ldtk'] : []
load_tests += has_ros and has_tiled ? ['public_levels'] : []
foreach name : load_tests
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: {'PYTHONPATH': python_path, 'WEND_PROGRAM': describe_exe.full_path()},
    depends: describe_exe,
    suite: 'load',
    timeout: 120,
  )
endforeach

features = has_images ? ['images'] : []
features += has_tiled ? ['tiled'] : []
features += has_meshes ? ['meshes'] : []
test(
  'load_costs',
  python,
  args: files('test_costs.py'),
  env: server_environment + {'WEND_FEATURES': ' '.join(features)},
  depends: wend_exe,
  suite: 'load',
  timeout: 300,
)

if has_tiled
  test(
    'tiled_corridors',
    python,
    args: files('test_tiled_corridors.py'),
    env: {'PYTHONPATH': python_path, 'WEND_PROGRAM': wend_exe.full_path()},
    depends: wend_exe,
    suite: 'load',
    timeout: 300,
  )
endif

if not has_meshes
  subdir_done()
endif

check_ground_exe = executable(
  'check_ground',
  'checker/level.c',
  'checker/main.c',
  'checker/section.c',
  'checker/standing.c',
  dependencies: [load_dep, nav_dep],
)

foreach name : ['checker', 'gaps', 'levels', 'public']
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: {
      'PYTHONPATH': python_path + ':' + meson.current_source_dir() / '../load/mesh',
      'WEND_PROGRAM': wend_exe.full_path(),
      'WEND_CHECKER': check_ground_exe.full_path(),
    },
    depends: [wend_exe, check_ground_exe],
    suite: 'ground',
    timeout: 600,
  )
endforeach

script_lib = static_library('wend-script', 'script.c', dependencies: rig_dep)
script_dependencies = [rig_dep, store_dep]

foreach name : ['codec', 'snapshot']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    link_with: script_lib,
    dependencies: script_dependencies,
  )
  test(name, program, suite: 'store', timeout: 300)
endforeach

golden_exe = executable(
  'test_golden',
  'test_golden.c',
  link_with: script_lib,
  dependencies: script_dependencies,
)
test('golden', golden_exe, args: files('golden.txt'), suite: 'store', timeout: 300)
run_target('remake-golden', command: [golden_exe, files('golden.txt'), '--remake'])

store_tests = ['durability', 'files', 'full_disk', 'game', 'players', 'replay', 'searches', 'throttle']
store_tests += has_tiled ? ['named_areas'] : []
foreach name : store_tests + (has_meshes ? ['meshes'] : [])
  test(
    'store_' + name,
    find_program('/usr/bin/python3', 'python3'),
    args: files('test_@0@.py'.format(name)),
    env: server_environment,
    depends: [wend_exe, wend_client_exe],
    suite: 'store',
    timeout: 600,
  )
endforeach

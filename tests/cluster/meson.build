if not has_cluster
  subdir_done()
endif

foreach name : ['level_fingerprint', 'regions']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [cluster_dep, store_dep, test_dep])
  test(name, program, suite: 'cluster')
endforeach

authority_log_exe = executable('authority_log', 'authority_log.c', dependencies: store_dep)
clock_shim = shared_module('clock_shim', 'clock_shim.c', c_args: '-D_DEFAULT_SOURCE', override_options: ['b_sanitize=none'])
cluster_environment = server_environment + {
  'WEND_AUTHORITY_LOG': authority_log_exe.full_path(),
  'WEND_LIVE_PLAYER': live_player_exe.full_path(),
  'WEND_CLOCK_SHIM': clock_shim.full_path(),
}

python_tests = {
  'calm': ['test_crowd.py', '-k', 'minute'],
  'storm': ['test_crowd.py', '-k', 'failures'],
  'edits': ['test_edits.py'],
  'failures': ['test_failures.py'],
  'game': ['test_game.py'],
  'handoff': ['test_handoff.py'],
  'joining': ['test_joining.py'],
  'nats': ['test_nats.py'],
  'prediction': ['test_prediction.py'],
  'replicas': ['test_replicas.py'],
}
python_tests += has_tiled ? {'named_areas': ['test_named_areas.py']} : {}
python_tests += has_meshes ? {'upgrade': ['test_upgrade.py']} : {}
foreach name, arguments : python_tests
  test(
    'cluster_' + name,
    find_program('/usr/bin/python3', 'python3'),
    args: arguments,
    workdir: meson.current_source_dir(),
    env: cluster_environment,
    depends: [wend_exe, wend_client_exe, authority_log_exe, clock_shim, live_player_exe],
    suite: 'cluster',
    # Starved of the processor, the storm's bots do not get back within their grace period.
    is_parallel: name != 'storm',
    # It goes first, so that no other test has to end before it can start.
    priority: name == 'storm' ? 1 : 0,
    timeout: 600,
  )
endforeach

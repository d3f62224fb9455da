foreach name : ['replica', 'resume', 'server_clock', 'smoothing']
  sources = ['test_@0@.c'.format(name), 'replica_fixture.c']
  test(name, executable('test_' + name, sources, dependencies: [test_dep, replica_dep]), suite: 'client')
endforeach

foreach name : ['connection', 'game', 'handoff']
  sources = ['test_@0@.c'.format(name), 'mock_server.c']
  program = executable('test_' + name, sources, dependencies: [test_dep, client_dep, proto_dep, enet_dep])
  test(name, program, suite: 'client', timeout: 120)
endforeach

test(
  'cleartext',
  executable(
    'test_cleartext',
    'test_cleartext.c',
    'mock_server.c',
    link_args: '-Wl,--wrap=enet_host_connect',
    dependencies: [test_dep, client_dep, proto_dep, enet_dep],
  ),
  suite: 'client',
  timeout: 120,
)

test(
  'cli',
  python,
  args: files('test_cli.py'),
  env: server_environment + {'WEND_STROLL': stroll_exe.full_path()},
  depends: [wend_exe, wend_client_exe, stroll_exe],
  suite: 'client',
  timeout: 180,
)

test(
  'script',
  python,
  args: files('test_script.py'),
  env: server_environment,
  depends: [wend_exe, wend_client_exe],
  suite: 'client',
  timeout: 400,
)

test(
  'python_example',
  python,
  args: files('test_python_example.py'),
  env: server_environment,
  depends: [wend_exe, wend_client_exe],
  suite: 'client',
  timeout: 300,
)

test(
  'cli_handoff',
  find_program('/usr/bin/python3', 'python3'),
  args: files('test_cli_handoff.py'),
  env: server_environment,
  depends: wend_client_exe,
  suite: 'client',
  timeout: 180,
)

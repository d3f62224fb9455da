foreach name : ['hub', 'network', 'udp']
  sources = ['test_@0@.c'.format(name)] + (name == 'network' ? ['network.c'] : [])
  program = executable('test_' + name, sources, dependencies: [net_dep, replica_dep, rig_dep])
  test(name, program, suite: 'net', timeout: 300)
endforeach

test(
  'serve',
  python,
  args: files('test_serve.py'),
  env: server_environment + {'WEND_MESHES': has_meshes.to_string()},
  depends: [wend_exe, wend_client_exe],
  suite: 'net',
  timeout: 300,
)
test('http', python, args: [files('test_http.py'), wend_exe], suite: 'net', timeout: 300)

test(
  'interest',
  executable('test_interest', 'test_interest.c', 'network.c', dependencies: [net_dep, replica_dep, rig_dep]),
  suite: 'net',
  timeout: 300,
)
test(
  'operations',
  python,
  args: [files('test_operations.py'), wend_exe, wend_client_exe],
  suite: 'net',
  timeout: 300,
)

test('sessions', executable('test_sessions', 'test_sessions.c', dependencies: [net_dep, rig_dep]), suite: 'net')
test(
  'enet_guards',
  executable(
    'test_enet_guards',
    'test_enet_guards.c',
    link_args: '-Wl,--wrap=enet_host_create',
    dependencies: [net_dep, rig_dep],
  ),
  suite: 'net',
  timeout: 300,
)

# Debian's modules are for Debian's own Python, which may not be the first on the path.
test(
  'security',
  find_program('/usr/bin/python3', 'python3'),
  args: [files('test_security.py'), wend_exe, wend_client_exe],
  env: server_environment,
  suite: 'net',
  timeout: 300,
)

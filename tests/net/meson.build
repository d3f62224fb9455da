foreach name : ['gateway', 'interest', 'network', 'udp']
  sources = ['test_@0@.c'.format(name)] + (name in ['interest', 'network'] ? ['network.c'] : [])
  program = executable('test_' + name, sources, dependencies: [net_dep, replica_dep, rig_dep])
  test(name, program, suite: 'net', timeout: 300)
endforeach

test('sessions', executable('test_sessions', 'test_sessions.c', dependencies: [net_dep, rig_dep]), suite: 'net')
# This names its sources, so that `./dev threads` need not build the simulation and the gateway.
test(
  'search_workers',
  executable(
    'test_search_workers',
    'test_search_workers.c',
    '../nav/fixture.c',
    '../../server/net/search_workers.c',
    '../../server/sim/core/searches.c',
    dependencies: [load_dep, nav_dep, test_dep, uv_dep],
  ),
  suite: 'net',
  timeout: 300,
)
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

foreach name : ['connections', 'http', 'operations', 'rights', 'security', 'serve', 'placement']
  test(
    name,
    # Debian's modules are for Debian's own Python, which may not be the first on the path.
    name in ['connections', 'placement', 'rights', 'security'] ? find_program('/usr/bin/python3', 'python3') : python,
    args: files('test_@0@.py'.format(name)),
    env: server_environment + {'WEND_MESHES': has_meshes.to_string()},
    depends: [wend_exe, wend_client_exe],
    suite: 'net',
    timeout: 300,
  )
endforeach

replica_lib = static_library(
  'wend-replica',
  'src/agenda.c',
  'src/arrivals.c',
  'src/drawing.c',
  'src/id_table.c',
  'src/lookout.c',
  'src/merge.c',
  'src/nodes.c',
  'src/queues.c',
  'src/replica.c',
  'src/replica_read.c',
  'src/replica_session.c',
  'src/resume.c',
  'src/server_clock.c',
  'src/timeline.c',
  'src/view.c',
  dependencies: [proto_dep, cglm_dep],
)
replica_dep = declare_dependency(link_with: replica_lib, dependencies: [proto_dep, cglm_dep])

client_include = include_directories('include', '../shared/include')
client_lib = static_library(
  'wend-client-front',
  'src/arguments.c',
  'src/client.c',
  'src/commands.c',
  'src/course.c',
  'src/link.c',
  'src/readout.c',
  include_directories: client_include,
  dependencies: [replica_dep, enet_dep],
)
install_headers('include/wend/client.h', subdir: 'wend')
client_dep = declare_dependency(link_with: client_lib, include_directories: client_include)

public_libraries += {
  'wend-client': {
    'description': 'The client library for the Wend path server',
    'include': client_include,
    'front': client_lib,
    'parts': [replica_lib, proto_lib, shared_lib],
    # Of cglm, only inline functions are used.
    'needs': [enet_dep, math_dep, msgpack_dep, sodium_dep],
  },
}

if not has_programs
  subdir_done()
endif

bots_lib = static_library('wend-bots', 'bots/bots.c', dependencies: [client_dep, shared_dep])
bots_dep = declare_dependency(link_with: bots_lib, dependencies: [client_dep, shared_dep])

client_json_lib = static_library('wend-client-json', 'json/json.c', dependencies: [client_dep, cli_dep])
client_json_dep = declare_dependency(link_with: client_json_lib, dependencies: [client_dep, cli_dep])

wend_client_exe = executable(
  'wend-client',
  'cli/bots.c',
  'cli/edit.c',
  'cli/main.c',
  'cli/print.c',
  'cli/record.c',
  'cli/replay.c',
  'cli/session.c',
  'cli/walk.c',
  'cli/watch.c',
  dependencies: [bots_dep, cli_dep, client_json_dep, threads_dep],
  install: true,
)

stroll_exe = executable('stroll', 'examples/stroll.c', dependencies: client_dep)

subdir('web')

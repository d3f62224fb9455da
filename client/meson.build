replica_lib = static_library(
  'wend-replica',
  'src/prediction/drawing_clock.c',
  'src/prediction/guess.c',
  'src/prediction/near_ground.c',
  'src/prediction/near_route.c',
  'src/prediction/tile_cache.c',
  'src/replica/arrivals.c',
  'src/replica/contact_prediction.c',
  'src/replica/correction.c',
  'src/replica/id_table.c',
  'src/replica/known_nodes.c',
  'src/replica/merge.c',
  'src/replica/path_queue.c',
  'src/replica/pending_commands.c',
  'src/replica/prediction.c',
  'src/replica/queues.c',
  'src/replica/replica.c',
  'src/replica/resume.c',
  'src/replica/server_clock.c',
  'src/replica/session.c',
  'src/replica/smoothing.c',
  'src/replica/view.c',
  dependencies: [proto_dep, cglm_dep],
)
replica_dep = declare_dependency(link_with: replica_lib, dependencies: [proto_dep, cglm_dep])

client_include = include_directories('include', '../shared/include')
client_lib = static_library(
  'wend-client-front',
  'src/arguments.c',
  'src/client.c',
  'src/commands.c',
  'src/connection.c',
  'src/reconnect.c',
  'src/results.c',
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
  'cli/input.c',
  'cli/line_request.c',
  'cli/main.c',
  'cli/print.c',
  'cli/record.c',
  'cli/replay.c',
  'cli/script.c',
  'cli/session.c',
  'cli/walk.c',
  'cli/watch.c',
  dependencies: [bots_dep, cli_dep, client_json_dep],
  install: true,
)

stroll_exe = executable('stroll', 'examples/stroll.c', dependencies: client_dep)

subdir('web')

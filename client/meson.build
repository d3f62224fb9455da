replica_lib = static_library(
  'wend-replica',
  'src/agenda.c',
  'src/drawing.c',
  'src/id_table.c',
  'src/lookout.c',
  'src/queues.c',
  'src/replica.c',
  'src/resume.c',
  'src/server_clock.c',
  'src/timeline.c',
  'src/view.c',
  dependencies: [proto_dep, cglm_dep],
)
replica_dep = declare_dependency(link_with: replica_lib, dependencies: [proto_dep, cglm_dep])

client_include = include_directories('include', '../shared/include')
# One archive holds it all, for games that meson does not build. Unless it is to be installed,
# meson makes it a thin one, which cannot be copied.
client_lib = static_library(
  'wend-client',
  'src/arguments.c',
  'src/client.c',
  'src/commands.c',
  'src/link.c',
  'src/readout.c',
  include_directories: client_include,
  dependencies: [replica_dep, enet_dep],
  link_whole: [replica_lib, proto_lib, shared_lib],
  install: true,
)
install_headers('include/wend/client.h', subdir: 'wend')
client_dep = declare_dependency(link_with: client_lib, include_directories: client_include)

bots_lib = static_library('wend-bots', 'bots/bots.c', dependencies: [client_dep, shared_dep])
bots_dep = declare_dependency(link_with: bots_lib, dependencies: [client_dep, shared_dep])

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
  dependencies: [bots_dep, cli_dep, threads_dep],
)

stroll_exe = executable('stroll', 'examples/stroll.c', dependencies: client_dep)

subdir('web')

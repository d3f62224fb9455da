replica_lib = static_library(
  'wend-replica',
  'src/drawing.c',
  'src/id_table.c',
  'src/lookout.c',
  'src/queues.c',
  'src/replica.c',
  'src/server_clock.c',
  'src/timeline.c',
  'src/view.c',
  dependencies: [proto_dep, cglm_dep],
)
replica_dep = declare_dependency(link_with: replica_lib, dependencies: [proto_dep, cglm_dep])

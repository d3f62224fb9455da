store_dependencies = [ground_dep, sim_dep, sqlite_dep, threads_dep, zstd_dep]
store_lib = static_library(
  'wend-store',
  'checkpoint.c',
  'database.c',
  'flush_policy.c',
  'journal.c',
  'level.c',
  'level_upgrade.c',
  'pending.c',
  'playback.c',
  'recorder.c',
  'recording.c',
  'recovery.c',
  'replay_server.c',
  'throttle.c',
  'verify.c',
  'voxel_mesh.c',
  'writer.c',
  dependencies: store_dependencies,
)
store_dep = declare_dependency(link_with: store_lib, dependencies: store_dependencies)

store_dependencies = [sim_dep, sqlite_dep, threads_dep, zstd_dep]
store_lib = static_library(
  'wend-store',
  'cadence.c',
  'checkpoint.c',
  'database.c',
  'journal.c',
  'level.c',
  'level_mesh.c',
  'pending.c',
  'playback.c',
  'recorder.c',
  'recording.c',
  'recovery.c',
  'screening.c',
  'throttle.c',
  'verify.c',
  'writer.c',
  dependencies: store_dependencies,
)
store_dep = declare_dependency(link_with: store_lib, dependencies: store_dependencies)

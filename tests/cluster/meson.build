if not has_cluster
  subdir_done()
endif

custody_log_exe = executable('custody_log', 'custody_log.c', dependencies: store_dep)
cluster_environment = server_environment + {'WEND_CUSTODY_LOG': custody_log_exe.full_path()}

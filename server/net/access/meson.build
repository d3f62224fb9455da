access_lib = static_library(
  'wend-access',
  'key.c',
  'policy.c',
  'token.c',
  c_args: fuzz_arguments,
  dependencies: [sim_dep, cli_dep],
)
access_dep = declare_dependency(link_with: access_lib, dependencies: [sim_dep, cli_dep])

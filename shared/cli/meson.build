cli_lib = static_library(
  'wend-cli',
  'edit_line.c',
  'field.c',
  'files.c',
  'lines.c',
  'object_fields.c',
  'options.c',
  'output.c',
  'suggest.c',
  'units.c',
  c_args: fuzz_arguments,
  dependencies: [shared_dep, jansson_dep],
)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: [shared_dep, jansson_dep])

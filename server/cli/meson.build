wend_sources = files(
  'main.c',
)
wend_dependencies = [cli_dep, world_dep]

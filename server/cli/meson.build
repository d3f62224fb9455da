wend_sources = files(
  'bake.c',
  'main.c',
)
wend_dependencies = [cli_dep, world_dep]

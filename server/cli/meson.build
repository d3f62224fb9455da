wend_sources = files(
  'answer.c',
  'bake.c',
  'batch.c',
  'check.c',
  'main.c',
  'path.c',
  'picture.c',
  'picture_ground.c',
  'queries.c',
  'scene.c',
  'svg.c',
)
wend_dependencies = [cli_dep, load_dep, nav_dep]

wend_sources = files(
  'answer.c',
  'bake.c',
  'batch.c',
  'check.c',
  'demo.c',
  'listen.c',
  'main.c',
  'path.c',
  'picture.c',
  'picture_ground.c',
  'queries.c',
  'scene.c',
  'serve.c',
  'stagehand.c',
  'svg.c',
)
wend_dependencies = [cli_dep, load_dep, nav_dep, net_dep, worlds_dep, bots_dep]

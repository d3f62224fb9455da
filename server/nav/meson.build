subdir('floors')
subdir('zones')

nav_sources = files(
  'corners/astar.c',
  'corners/atlas.c',
  'corners/cache.c',
  'corners/drafts.c',
  'corners/graph.c',
  'corners/hubs.c',
  'corners/labels.c',
  'corners/landmarks.c',
  'corners/lookup.c',
  'corners/router.c',
  'ground/ground.c',
  'ground/locate.c',
  'ground/portals.c',
  'ground/sweep.c',
  'ground/walk.c',
  'links/deck.c',
  'links/links.c',
  'links/standing.c',
  'nav.c',
  'objects/detour.c',
  'objects/nearest.c',
  'objects/piece.c',
  'objects/piece_set.c',
  'objects/object_hash.c',
  'objects/tighten.c',
  'objects/tracer.c',
  'objects/view.c',
  'query/outcome.c',
  'query/footing.c',
  'query/probes.c',
  'query/query.c',
  'query/reach.c',
  'query/search.c',
  'query/setting.c',
  'workers.c',
)
nav_dependencies = [floors_dep, threads_dep, dependency('libxxhash')]
nav_lib = static_library('wend-nav', nav_sources, dependencies: nav_dependencies)
nav_dep = declare_dependency(link_with: nav_lib, dependencies: nav_dependencies)

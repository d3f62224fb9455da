# The C library has what fiber.c needs, unless it is musl.
has_contexts = meson.get_compiler('c').has_function('makecontext')
context_dep = has_contexts ? [] : [dependency('libucontext')]
budget_lib = static_library(
  'wend-budget',
  'budget.c',
  'fiber.c',
  dependencies: [context_dep, world_dep],
)
budget_dep = declare_dependency(link_with: budget_lib, dependencies: context_dep)

subdir('floors')
subdir('zones')

nav_sources = files(
  'choice.c',
  'corners/astar.c',
  'corners/atlas.c',
  'corners/cache.c',
  'corners/drafts.c',
  'corners/graph.c',
  'corners/horizons.c',
  'corners/hubs.c',
  'corners/labels.c',
  'corners/landmarks.c',
  'corners/lookup.c',
  'corners/router.c',
  'corners/trails.c',
  'corners/wedges.c',
  'drape/drape.c',
  'drape/profile.c',
  'grids.c',
  'ground/ground.c',
  'ground/locate.c',
  'ground/portals.c',
  'ground/runs.c',
  'ground/sweep.c',
  'ground/walk.c',
  'links/audit.c',
  'links/deck.c',
  'links/links.c',
  'links/standing.c',
  'nav.c',
  'objects/boundary.c',
  'objects/detour.c',
  'objects/meeting.c',
  'objects/nearest.c',
  'objects/piece.c',
  'objects/piece_set.c',
  'objects/object_hash.c',
  'objects/tighten.c',
  'objects/tracer.c',
  'objects/view.c',
  'query/cast.c',
  'query/enclosure.c',
  'query/exit.c',
  'query/follow_ground.c',
  'query/outcome.c',
  'query/footing.c',
  'query/frontier.c',
  'query/on_grid.c',
  'query/probes.c',
  'query/query.c',
  'query/reach.c',
  'query/riding.c',
  'query/search.c',
  'query/setting.c',
  'query/sights.c',
  'workers.c',
  'zones/explain.c',
  'zones/gap_search.c',
  'zones/mend.c',
  'zones/stamped_search.c',
)
nav_dependencies = [floors_dep, zones_dep, threads_dep, dependency('libxxhash')]
nav_lib = static_library('wend-nav', nav_sources, dependencies: nav_dependencies)
nav_dep = declare_dependency(link_with: nav_lib, dependencies: nav_dependencies)

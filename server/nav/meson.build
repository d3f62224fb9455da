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
  'corners/astar.c',
  'corners/cache.c',
  'corners/corner_bake.c',
  'corners/graph.c',
  'corners/horizons.c',
  'corners/hub_paths.c',
  'corners/hubs.c',
  'corners/label_drafts.c',
  'corners/labels.c',
  'corners/landmarks.c',
  'corners/lookup.c',
  'corners/router.c',
  'corners/wedges.c',
  'drape/drape.c',
  'drape/profile.c',
  'links/link_graph.c',
  'links/link_points.c',
  'links/links.c',
  'nav.c',
  'navmesh/locate.c',
  'navmesh/navmesh.c',
  'navmesh/portals.c',
  'navmesh/runs.c',
  'navmesh/sweep.c',
  'navmesh/walk.c',
  'obstacles/boundary.c',
  'obstacles/detour.c',
  'obstacles/nearest.c',
  'obstacles/obstacle_corners.c',
  'obstacles/obstacle_set.c',
  'obstacles/piece.c',
  'obstacles/piece_set.c',
  'obstacles/tighten.c',
  'obstacles/tracer.c',
  'obstacles/view.c',
  'planners/audit.c',
  'planners/choice.c',
  'planners/corner_planner.c',
  'planners/cost_grids.c',
  'planners/enclosure.c',
  'planners/frontier.c',
  'planners/grid_planner.c',
  'planners/reach.c',
  'planners/search.c',
  'planners/sight_lines.c',
  'query/cast.c',
  'query/context.c',
  'query/exit.c',
  'query/follow_ground.c',
  'query/link_steering.c',
  'query/point_queries.c',
  'query/query.c',
  'query/result.c',
  'query/snap.c',
  'zones/explain.c',
  'zones/gap_search.c',
  'zones/repair_walk.c',
  'zones/stamped_search.c',
)
nav_dependencies = [baking_dep, floors_dep, zones_dep]
nav_lib = static_library('wend-nav', nav_sources, dependencies: nav_dependencies)
nav_dep = declare_dependency(link_with: nav_lib, dependencies: nav_dependencies)

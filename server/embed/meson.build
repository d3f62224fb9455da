embed_include = include_directories('include', '../../shared/include')
embed_lib = static_library(
  'wend-embed',
  'arguments.c',
  'edits.c',
  'open.c',
  'paths.c',
  include_directories: embed_include,
  dependencies: [load_dep, scene_dep],
)
install_headers('include/wend/nav.h', subdir: 'wend')

if has_programs
  executable('detour', 'examples/detour.c', link_with: embed_lib, include_directories: embed_include)
endif

public_libraries += {
  'wend-nav': {
    'description': 'Wend\'s path planner, for use without a server',
    'include': embed_include,
    'front': embed_lib,
    'parts': [
      scene_lib,
      load_lib,
      nav_lib,
      floors_lib,
      zones_lib,
      budget_lib,
      ground_lib,
      regions_lib,
      baking_lib,
      world_lib,
      cli_lib,
      shared_lib,
    ],
    'needs': [geos_dep, jansson_dep, math_dep, threads_dep, dependency('libxxhash')] + format_dependencies + context_dep,
  },
}

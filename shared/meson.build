shared_lib = static_library(
  'wend-shared',
  'contact.c',
  'error.c',
  'fixed.c',
  'geometry.c',
  'indices.c',
  'memory.c',
  'motion.c',
  'outline.c',
  'polygon.c',
  'shape.c',
  'sized.c',
  'times.c',
  include_directories: root_include,
  dependencies: math_dep,
)
shared_dep = declare_dependency(
  link_with: shared_lib,
  include_directories: root_include,
  dependencies: math_dep,
)

if has_planner
  subdir('cli')
endif

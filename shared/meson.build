shared_lib = static_library(
  'wend-shared',
  'base/error.c',
  'base/fixed.c',
  'base/hash_map.c',
  'base/indices.c',
  'base/memory.c',
  'base/sized.c',
  'base/text.c',
  'base/times.c',
  'geometry/geometry.c',
  'geometry/outline.c',
  'geometry/polygon.c',
  'geometry/profile.c',
  'geometry/shape.c',
  'motion/contact.c',
  'motion/facing.c',
  'motion/link_steering.c',
  'motion/motion.c',
  'motion/steering.c',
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

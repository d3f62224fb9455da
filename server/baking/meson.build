baking_dependencies = [threads_dep, world_dep, dependency('libxxhash')]
baking_lib = static_library('wend-baking', 'cache.c', 'ground_key.c', 'workers.c', dependencies: baking_dependencies)
baking_dep = declare_dependency(link_with: baking_lib, dependencies: baking_dependencies)

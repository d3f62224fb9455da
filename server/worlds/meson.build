script_runner = find_program('python3')
buildings_mesh = custom_target(
  input: 'buildings.py',
  output: 'buildings.obj',
  command: [script_runner, '@INPUT@', '@OUTPUT@'],
)
worlds_sources = files('demo_world.c')
foreach name, file : {'campus': files('campus.json'), 'buildings': buildings_mesh}
  worlds_sources += custom_target(
    input: ['embed.py', file],
    output: name + '.c',
    command: [script_runner, '@INPUT@', '@OUTPUT@', 'bundled_' + name],
  )
endforeach
worlds_lib = static_library('wend-worlds', worlds_sources, dependencies: [load_dep, ground_dep])
worlds_dep = declare_dependency(link_with: worlds_lib, dependencies: load_dep)

campus_source = custom_target(
  input: ['embed.py', 'campus.json'],
  output: 'campus.c',
  command: [find_program('python3'), '@INPUT@', '@OUTPUT@', 'bundled_campus'],
)
worlds_lib = static_library('wend-worlds', campus_source, include_directories: server_include)
worlds_dep = declare_dependency(link_with: worlds_lib, include_directories: server_include)

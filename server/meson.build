server_include = include_directories('.')

subdir('world')
subdir('baking')
subdir('regions')
subdir('ground')
subdir('load')
subdir('nav')
subdir('scene')
subdir('embed')

if not has_programs
  subdir_done()
endif

subdir('sim')
subdir('store')
subdir('net')
subdir('cluster')
subdir('worlds')
subdir('cli')

wend_exe = executable('wend', wend_sources, dependencies: wend_dependencies, install: true)

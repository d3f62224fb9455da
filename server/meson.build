server_include = include_directories('.')

subdir('world')
subdir('load')
subdir('nav')
subdir('sim')
subdir('net')
subdir('cli')

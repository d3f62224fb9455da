library_environment = {'WEND_MESHES': has_meshes.to_string()}
library_needs = []

# A locale that writes numbers with a comma. Debian has its source in the package "locales".
localedef = find_program('localedef', required: false)
if localedef.found() and import('fs').is_file('/usr/share/i18n/locales/de_DE')
  library_needs += custom_target(
    output: 'de_DE',
    command: [localedef, '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'],
  )
  library_environment += {'LOCPATH': meson.current_build_dir()}
endif

# These link the library as it is installed, so they can use only what is public.
foreach name : ['hosting', 'planning', 'refusals', 'threads']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [wend_nav_dep, cmocka_dep, math_dep, threads_dep],
    include_directories: root_include,
  )
  test(name, program, env: library_environment, depends: library_needs, suite: 'embed', timeout: 120)
endforeach

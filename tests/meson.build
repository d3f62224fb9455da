python = find_program('python3')

# No test may touch the user's own bake cache, or leave compiled Python in the source tree.
add_test_setup(
  'default',
  is_default: true,
  env: {'WEND_CACHE': 'off', 'PYTHONDONTWRITEBYTECODE': '1'},
)

subdir('support')
subdir('shared')
subdir('proto')
subdir('load')
subdir('nav')
subdir('ground')
subdir('abi')
subdir('embed')
subdir('sim')
subdir('client')
subdir('net')
subdir('prediction')
subdir('store')
subdir('cluster')
subdir('cli')
subdir('web')
subdir('surface')
subdir('bench')
# It compares with a program from bench.
subdir('load/mesh')
subdir('install')
subdir('engines')
subdir('fuzz')

test('includes', python, args: files('test_includes.py'))
test('links', python, args: files('test_links.py'))

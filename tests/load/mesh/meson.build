if not has_meshes
  subdir_done()
endif

probes_exe = executable('test_probes', 'test_probes.c', dependencies: [load_dep, nav_dep, test_dep])
test('probes', probes_exe, suite: 'mesh')

agreement_exe = executable(
  'test_agreement',
  'test_agreement.c',
  c_args: '-DLEVELS_FOLDER="@0@"'.format(meson.current_source_dir() / '../cases/levels'),
  dependencies: [ground_dep, load_dep, nav_dep, test_dep],
)
test('agreement', agreement_exe, suite: 'mesh')

soups_exe = executable('test_soups', 'test_soups.c', dependencies: [ground_dep, nav_dep, test_dep])
test('soups', soups_exe, suite: 'mesh', timeout: 120)

mesh_environment = {'PYTHONPATH': python_path, 'WEND_PROGRAM': wend_exe.full_path()}
foreach name : ['cases', 'files', 'ground', 'walks'] + (has_images ? ['heightmaps'] : [])
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: mesh_environment,
    depends: wend_exe,
    suite: 'mesh',
    timeout: 600,
  )
endforeach

if has_recast
  test(
    'public',
    python,
    args: files('test_public.py'),
    env: mesh_environment + {'WEND_PEER': bench_mesh_exe.full_path()},
    depends: [wend_exe, bench_mesh_exe],
    suite: 'mesh',
    timeout: 600,
  )
endif

foreach name : ['drops', 'named_costs']
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: {'PYTHONPATH': python_path, 'WEND_PROGRAM': describe_exe.full_path()},
    depends: describe_exe,
    suite: 'mesh',
    timeout: 300,
  )
endforeach

test(
  'outdoors',
  python,
  args: files('../test_outdoors.py'),
  env: server_environment,
  depends: [wend_exe, wend_client_exe],
  suite: 'mesh',
  timeout: 300,
)

print_soup_exe = executable('print_soup', 'print_soup.c', dependencies: load_dep)
foreach name : ['faces', 'fbx_collada', 'gltf', 'public_files']
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: {'PYTHONPATH': python_path, 'WEND_PROGRAM': print_soup_exe.full_path()},
    depends: print_soup_exe,
    suite: 'mesh',
    timeout: 300,
  )
endforeach

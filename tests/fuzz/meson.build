# Every build knows how to compile this, so that it can be linted.
fuzz_lib = static_library(
  'wend-fuzz',
  'readers.c',
  c_args: fuzz_arguments + (has_meshes ? ['-DWEND_HAS_MESHES'] : []),
  dependencies: load_dep,
  build_by_default: false,
)

if get_option('fuzz')
  fuzz_exe = executable(
    'fuzz_readers',
    link_whole: fuzz_lib,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=file_open'],
    dependencies: load_dep,
  )
  # The seeds are named, since libFuzzer would write into a folder.
  fuzz_seeds = [
    'chunks.tmx',
    'edits.jsonl',
    'draco.glb',
    'floor.glb',
    'floor.gltf',
    'floor.obj',
    'game.json',
    'hexagons.tmx',
    'hill.png',
    'hill.r16',
    'isometric.tmx',
    'keyhole.obj',
    'meshopt.glb',
    'old.json',
    'posed.gltf',
    'project.ldtk',
    'room.map',
    'room.pbm',
    'room.pgm',
    'room.png',
    'room.scen',
    'room.yaml',
    'shapes.tmj',
    'shapes.tmx',
    'staggered.tmx',
    'town.world',
    'world.json',
  ]
  test(
    'readers',
    fuzz_exe,
    args: [
      '-seed=1',
      '-runs=40000',
      '-max_len=4096',
      '-timeout=60',
      '-verbosity=0',
      '-artifact_prefix=' + meson.current_build_dir() + '/',
      '-seed_inputs=' + ','.join(fuzz_seeds),
    ],
    workdir: meson.current_source_dir() / 'seeds',
    suite: 'fuzz',
    timeout: 120,
  )
endif

foreach name : ['messages', 'tokens', 'waypoints']
  target_lib = static_library(
    'wend-fuzz-' + name,
    name + '.c',
    c_args: fuzz_arguments,
    dependencies: access_dep,
    build_by_default: false,
  )
  if get_option('fuzz')
    test(
      name,
      executable(
        'fuzz_' + name,
        link_whole: target_lib,
        link_args: '-fsanitize=fuzzer',
        dependencies: access_dep,
      ),
      args: [
        '-seed=1',
        '-runs=40000',
        '-max_len=4096',
        '-verbosity=0',
        '-artifact_prefix=' + meson.current_build_dir() + '/',
        '-seed_inputs=' + meson.current_source_dir() / 'wire_seeds' / name / 'seed',
      ],
      suite: 'fuzz',
      timeout: 120,
    )
  endif
endforeach

# WEND_SANITIZER makes the scenario tests skip large maps, whose bakes would then take minutes.
cli_environment = {
  'PYTHONPATH': python_path,
  'WEND_MESHES': has_meshes.to_string(),
  'WEND_PROGRAM': wend_exe.full_path(),
  'WEND_SANITIZER': get_option('b_sanitize'),
}
foreach name : [
  'batch',
  'check',
  'command_line',
  'diagrams',
  'drive',
  'edges',
  'footing',
  'known_paths',
  'near_misses',
  'object_search',
  'scenarios',
  'starts',
  'zones',
]
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: cli_environment,
    depends: wend_exe,
    suite: 'cli',
    timeout: name == 'scenarios' ? 1200 : 120,
  )
endforeach

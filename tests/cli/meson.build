# Under the sanitizers a large map's bake takes minutes, and shows nothing that a small one's won't.
cli_environment = {
  'PYTHONPATH': python_path,
  'WEND_PROGRAM': wend_exe.full_path(),
  'WEND_SANITIZER': get_option('b_sanitize'),
}
foreach name : [
  'batch',
  'check',
  'command_line',
  'drive',
  'edges',
  'known_paths',
  'object_search',
  'pictures',
  'scenarios',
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

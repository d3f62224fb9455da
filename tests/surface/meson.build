wire_exe = executable('wire', 'wire.c', '../proto/samples.c', dependencies: proto_dep)
surface_environment = server_environment + {'WEND_WIRE': wire_exe.full_path()}
if has_viewer
  surface_environment += {'WEND_NODE': node.full_path()}
endif
surface_programs = [wend_exe, wend_client_exe, wire_exe]

foreach name : ['help', 'records']
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: surface_environment,
    depends: surface_programs,
    suite: 'surface',
    timeout: 300,
  )
endforeach

run_target(
  'extend-surface',
  command: [python, '-B', files('test_records.py')],
  env: surface_environment + {'WEND_EXTEND': '1'},
  depends: surface_programs,
)

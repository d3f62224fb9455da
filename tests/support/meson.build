test_dep = declare_dependency(dependencies: [cmocka_dep, shared_dep])
python_path = meson.current_source_dir()

# For the tests that are built on running.py.
server_environment = {
  'PYTHONPATH': python_path,
  'WEND_PROGRAM': wend_exe.full_path(),
  'WEND_CLIENT': wend_client_exe.full_path(),
}

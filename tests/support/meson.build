test_dep = declare_dependency(dependencies: [cmocka_dep, shared_dep])
python_path = meson.current_source_dir()

test_dep = declare_dependency(dependencies: [cmocka_dep, shared_dep])

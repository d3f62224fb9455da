test('geometry', executable('test_geometry', 'test_geometry.c', dependencies: test_dep), suite: 'shared')

test('geometry', executable('test_geometry', 'test_geometry.c', dependencies: test_dep), suite: 'shared')
test('motion', executable('test_motion', 'test_motion.c', dependencies: test_dep), suite: 'shared')
test('contact', executable('test_contact', 'test_contact.c', dependencies: test_dep), suite: 'shared')

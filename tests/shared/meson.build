foreach name : ['contact', 'geometry', 'hash_map', 'motion', 'text']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: test_dep), suite: 'shared')
endforeach

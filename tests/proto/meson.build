foreach name : ['batch', 'document', 'waypoints']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), 'samples.c', dependencies: [test_dep, proto_dep]),
    args: name == 'document' ? files('../../docs/protocol.md') : [],
    suite: 'proto',
  )
endforeach

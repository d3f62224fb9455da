foreach name : ['batch', 'document', 'waypoints']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), 'samples.c', dependencies: [test_dep, proto_dep]),
    args: name == 'document' ? files('../../docs/protocol.md') : [],
    suite: 'proto',
  )
endforeach

generator = executable('generate_typescript', '../../proto/generate_typescript.c', dependencies: proto_dep)
test('typescript', python, args: [files('test_typescript.py'), generator], suite: 'proto')
run_target('remake-typescript', command: [python, files('test_typescript.py'), generator, '--remake'])

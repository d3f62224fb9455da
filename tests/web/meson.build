if not has_viewer
  subdir_done()
endif

vectors_exe = executable('vectors', 'vectors.c', dependencies: proto_dep)
web_folder = meson.project_source_root() / 'client/web'
web_environment = {
  'WEND': wend_exe.full_path(),
  'WEND_CLIENT': wend_client_exe.full_path(),
  'WEND_VECTORS': vectors_exe.full_path(),
  'WEND_TRACES': traces_exe.full_path(),
  'WEND_MESHES': has_meshes.to_string(),
  'WEND_PROTOCOL': meson.project_source_root() / 'docs/protocol.md',
  'WEND_SOURCE': meson.project_source_root(),
}

web_tests = ['client', 'drape', 'dungeon', 'edit-server', 'edits', 'gaps', 'handoff', 'prediction', 'protocol', 'storeys', 'vectors']
browser_tests = ['editor-saving', 'editor-tools', 'scene-page', 'viewer-host', 'viewer-player', 'viewer-replay']
foreach name : web_tests + browser_tests + (has_cluster ? ['cluster'] : [])
  test(
    name,
    node,
    args: files(web_folder / 'run-test.js', name + '.test.ts'),
    env: web_environment,
    depends: [wend_exe, wend_client_exe, traces_exe, vectors_exe],
    suite: 'web',
    # Chromium draws in software, on every core.
    is_parallel: name not in browser_tests,
    timeout: 400,
  )
endforeach

# meson fetches nothing: `./dev` runs `npm ci` here first.
node = find_program('node', required: get_option('viewer'))
has_viewer = get_option('viewer').require(
  node.found() and import('fs').is_dir('node_modules/three'),
  error_message: 'it needs Node.js, and `npm ci` in client/web',
).allowed()
summary('viewer', has_viewer, bool_yn: true)

if has_viewer
  page_files = custom_target(
    input: 'viewer/build.js',
    output: 'page_files.c',
    depfile: 'page_files.d',
    depend_files: 'package-lock.json',
    command: [node, '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
  )
endif

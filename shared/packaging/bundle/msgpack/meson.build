# msgpack-c includes its two generated headers from a folder of this name.
foreach header : ['pack_template.h', 'sysdep.h']
  configure_file(
    input: bundle / 'msgpack-c/cmake' / header + '.in',
    output: header,
    format: 'cmake@',
    configuration: {'MSGPACK_ENDIAN_BIG_BYTE': 0, 'MSGPACK_ENDIAN_LITTLE_BYTE': 1},
  )
endforeach

msgpack_dep = declare_dependency(
  compile_args: [
    '-isystem' + bundle / 'msgpack-c/include',
    '-isystem' + fs.parent(meson.current_build_dir()),
    '-isystem' + meson.current_build_dir(),
    # Or its functions would be marked for export from a DLL.
    '-DMSGPACK_DLLEXPORT=',
  ],
)
bundled_libs += static_library(
  'msgpack',
  bundle / 'msgpack-c/src/unpack.c',
  bundle / 'msgpack-c/src/zone.c',
  c_args: bundle_arguments,
  dependencies: msgpack_dep,
  override_options: bundle_options,
)

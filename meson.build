project(
  'wend',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c17', 'cpp_std=c++17', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_POSIX_C_SOURCE=200809L',
  '-DWEND_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
    '-fno-math-errno',
  ),
  language: 'c',
)

math_dep = cc.find_library('m', required: false)
threads_dep = dependency('threads')
cglm_dep = dependency('cglm')
enet_dep = dependency('libenet')
geos_dep = dependency('geos')
jansson_dep = dependency('jansson', version: '>=2.14')
# The package took its new name in version 6.
msgpack_dep = dependency('msgpack-c', 'msgpack')
sodium_dep = dependency('libsodium')
sqlite_dep = dependency('sqlite3')
uv_dep = dependency('libuv')
websockets_dep = dependency('libwebsockets')
zstd_dep = dependency('libzstd')

# The readers are built so that they guide the fuzzer.
fuzz_arguments = get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : []

root_include = include_directories('.')

subdir('shared')
subdir('proto')
subdir('client')
subdir('server')
subdir('tests')

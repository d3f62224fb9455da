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
    # A fused multiply-add rounds differently, and every machine must find the same ground.
    '-ffp-contract=off',
    # Or position-independent code may inline no function that is not static.
    '-fno-semantic-interposition',
  ),
  language: 'c',
)

has_programs = get_option('programs')
has_planner = has_programs or get_option('planner')

math_dep = cc.find_library('m', required: false)
bundled_libs = []
if get_option('bundle') != ''
  subdir('shared/packaging/bundle')
else
  cglm_dep = dependency('cglm')
  # server/net/enet and shared/enet use ENet's private fields, so only tested versions are accepted.
  enet_dep = dependency('libenet', version: ['>=1.3.17', '<=1.3.18'])
  # The package took its new name in version 6.
  msgpack_dep = dependency('msgpack-c', 'msgpack')
  sodium_dep = dependency('libsodium')
endif
if has_planner
  threads_dep = dependency('threads')
  geos_dep = dependency('geos')
  jansson_dep = dependency('jansson', version: '>=2.14')
endif
if has_programs
  sqlite_dep = dependency('sqlite3')
  uv_dep = dependency('libuv', version: '>=1.44')
  websockets_dep = dependency('libwebsockets')
  zstd_dep = dependency('libzstd')
endif

# The readers are built so that they guide the fuzzer.
fuzz_arguments = get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : []

root_include = include_directories('.')

# What each installed library is made of. shared/packaging makes them.
public_libraries = {}

subdir('shared')
subdir('proto')
subdir('client')
if has_planner
  subdir('server')
endif
subdir('shared/packaging')

tests_option = get_option('tests').disable_auto_if(meson.is_subproject())
if has_programs
  cmocka_dep = dependency('cmocka', required: tests_option)
  if cmocka_dep.found()
    subdir('tests')
  endif
endif

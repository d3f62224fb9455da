# The client library's dependencies, compiled from the sources that fetch-sources.sh unpacks. They
# become a hidden part of the library, which then needs nothing but the system's own.
assert(not has_planner, '-Dbundle needs -Dprograms=false -Dplanner=false')
assert(
  host_machine.system() in ['linux', 'windows'] and host_machine.endian() == 'little',
  '-Dbundle is for Linux and Windows on little-endian machines',
)
fs = import('fs')
bundle = meson.project_source_root() / get_option('bundle')
is_windows = host_machine.system() == 'windows'

bundle_options = ['c_std=gnu17', 'warning_level=0', 'werror=false']
bundle_arguments = ['-w', '-D_GNU_SOURCE', '-fmacro-prefix-map=@0@/='.format(bundle)]

cglm_dep = declare_dependency(compile_args: '-isystem' + bundle / 'cglm/include')

enet_sources = []
foreach name : ['callbacks', 'host', 'list', 'packet', 'peer', 'protocol', is_windows ? 'win32' : 'unix']
  enet_sources += bundle / 'enet' / name + '.c'
endforeach
enet_arguments = []
if not is_windows
  foreach feature : [
    'FCNTL',
    'GETADDRINFO',
    'GETNAMEINFO',
    'INET_NTOP',
    'INET_PTON',
    'MSGHDR_FLAGS',
    'POLL',
    'SOCKLEN_T',
  ]
    enet_arguments += '-DHAS_@0@=1'.format(feature)
  endforeach
endif
enet_dep = declare_dependency(
  compile_args: '-isystem' + bundle / 'enet/include',
  link_args: is_windows ? ['-lws2_32', '-lwinmm'] : [],
)
bundled_libs += static_library(
  'enet',
  enet_sources,
  c_args: [bundle_arguments, enet_arguments],
  dependencies: enet_dep,
  override_options: bundle_options,
)

subdir('msgpack')
subdir('sodium')

licences = {
  'cglm': bundle / 'cglm/LICENSE',
  'ENet': bundle / 'enet/LICENSE',
  'libsodium': bundle / 'libsodium/LICENSE',
  'msgpack-c': bundle / 'msgpack-c/COPYING',
  'msgpack-c: the Boost Software License': bundle / 'msgpack-c/LICENSE_1_0.txt',
}
if is_windows
  licences += {'The runtime of mingw-w64, on Windows': meson.get_external_property('runtime_licence')}
endif
notices = []
foreach name, file : licences
  notices += '==== @0@ ====\n\n'.format(name) + fs.read(file)
endforeach
configure_file(
  input: 'THIRD-PARTY.txt.in',
  output: 'THIRD-PARTY.txt',
  configuration: {'notices': '\n'.join(notices)},
  install_dir: '.',
)
install_data(meson.project_source_root() / 'LICENSE', install_dir: '.')

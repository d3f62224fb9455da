# What is installed besides the programs and the headers.
install_headers('../include/wend/types.h', subdir: 'wend')

# Raise it only for a change that breaks programs built earlier. See CONTRIBUTING.md.
abi_version = '0'

# A public library is one object in which only the names that begin with wend_ are global. Both its
# static and its shared form are made from that, so neither can clash with a game's own names, or
# with the other library's copy of shared/.
join_command = [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@']
is_apple = host_machine.system() == 'darwin'
if is_apple
  join_command += ['-Wl,-exported_symbol,_wend_*', '-Wl,-force_load', '@INPUT@']
else
  objcopy = find_program('objcopy')
  # The join uses the compiler's default linker, whichever one the rest of the build uses.
  linker_help = run_command(cc.cmd_array(), '-Wl,--help', check: false).stdout()
  join_command += [
    # Or a game's copy of an inline C++ function could displace ours, whose name is gone.
    linker_help.contains('--force-group-allocation') ? '-Wl,--force-group-allocation' : [],
    # objcopy cannot see into link-time optimisation's own format.
    cc.get_id() == 'gcc' ? '-flinker-output=nolto-rel' : [],
    get_option('b_lto') ? '-flto' : [],
  ]
endif

shared_naming = {'version': meson.project_version(), 'soversion': abi_version}
if host_machine.system() == 'windows'
  # .NET and Unity look for a DLL under the library's bare name.
  shared_naming = {'name_prefix': ''}
endif

pkg_config = find_program('pkg-config', 'pkgconf', native: true, required: false)
public_files = []
foreach name, library : public_libraries
  archives = [library['front'], library['parts'], bundled_libs]
  if is_apple
    object = custom_target(input: archives, output: name + '.o', command: join_command)
  else
    joined = custom_target(
      input: archives,
      output: name + '-joined.o',
      command: [
        join_command,
        ['-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive'],
        ['-Wl,--start-group', '@INPUT@', '-Wl,--end-group'],
      ],
    )
    object = custom_target(
      input: joined,
      output: name + '.o',
      command: [objcopy, '--wildcard', '--keep-global-symbol=wend_*', '@INPUT@', '@OUTPUT@'],
    )
  endif

  common = {'dependencies': library['needs'], 'link_language': 'c', 'install': true}
  static_form = static_library(name, object, kwargs: common)
  shared_form = shared_library(
    name,
    object,
    # For the pkg-config file in meson-uninstalled/.
    include_directories: library['include'],
    kwargs: common + shared_naming,
  )
  public_files += [static_form, shared_form]

  static_dep = declare_dependency(link_with: static_form, include_directories: library['include'])
  shared_form_dep = declare_dependency(link_with: shared_form, include_directories: library['include'])
  wants_static = get_option('default_library') == 'static'
  # The first override also answers those who ask for neither form.
  foreach static : [wants_static, not wants_static]
    meson.override_dependency(name, static ? static_dep : shared_form_dep, static: static)
  endforeach
  set_variable(name.underscorify() + '_dep', wants_static ? static_dep : shared_form_dep)

  # As Requires.private, these packages would be needed even for a shared link. A static one would
  # also want their own private libraries, some of which Debian does not install with them.
  private_libraries = []
  foreach needed : library['needs']
    if needed.type_name() == 'pkgconfig' and pkg_config.found()
      file = needed.get_variable(pkgconfig: 'pcfiledir') / needed.name() + '.pc'
      flags = run_command(pkg_config, '--libs', file, check: false)
      private_libraries += flags.returncode() == 0 ? flags.stdout().split() : needed
    else
      private_libraries += needed
    endif
  endforeach
  import('pkgconfig').generate(
    name: name,
    description: library['description'],
    libraries: shared_form,
    libraries_private: private_libraries,
  )
endforeach

if not has_programs
  subdir_done()
endif

# The manual keeps the layout of the source, with all that it links to.
manual_folder = get_option('datadir') / 'doc/wend'
foreach folder : ['docs', 'client/examples', 'server/embed/examples']
  install_subdir('../..' / folder, install_dir: manual_folder / folder, strip_directory: true)
endforeach
foreach file : [
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'LICENSE',
  'README.md',
  'client/include/wend/client.h',
  'client/web/src/client.ts',
  'client/web/src/types.ts',
  'server/embed/include/wend/nav.h',
  'tests/surface/wire.txt',
]
  install_data('../..' / file, install_dir: manual_folder, rename: file)
endforeach

configure_file(
  input: 'wend.service.in',
  output: 'wend.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)

# The manuals and completions come from each program's --help, so the program must run here.
if meson.is_cross_build()
  message('a cross build has no man pages or completions; those of a native build will do')
  subdir_done()
endif

shell_folders = [
  get_option('datadir') / 'bash-completion/completions',
  get_option('datadir') / 'zsh/site-functions',
  get_option('datadir') / 'fish/vendor_completions.d',
]
foreach name, program : {'wend': wend_exe, 'wend-client': wend_client_exe}
  custom_target(
    output: [name + '.1', name + '.bash', '_' + name, name + '.fish'],
    command: [find_program('python3'), '-B', files('manual.py'), '@OUTPUT@', program],
    depend_files: files('completion.py', 'help_text.py'),
    install: true,
    install_dir: [get_option('mandir') / 'man1'] + shell_folders,
  )
endforeach

player_lib = static_library('wend-player', 'levels.c', 'player.c', dependencies: replica_dep)
player_dep = declare_dependency(link_with: player_lib, dependencies: replica_dep)

live_player_exe = executable('live_player', 'live_player.c', dependencies: [client_dep, enet_dep, player_dep])

game_dependencies = [net_dep, player_dep, rig_dep]
game_lib = static_library('wend-game', 'game.c', 'scenes.c', dependencies: game_dependencies)
game_dep = declare_dependency(link_with: game_lib, dependencies: game_dependencies)

meshes_argument = '-DHAS_MESHES=@0@'.format(has_meshes.to_int())
traces_exe = executable('traces', 'traces.c', c_args: meshes_argument, dependencies: game_dep)

foreach name : ['corrections', 'server_side', 'steering']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    c_args: meshes_argument,
    dependencies: game_dep,
  )
  test(name, program, suite: 'prediction', timeout: 300)
endforeach

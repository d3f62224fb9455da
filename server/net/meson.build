subdir('access')
net_dependencies = [access_dep, enet_dep, uv_dep, websockets_dep]
subdir('web')
net_lib = static_library(
  'wend-net',
  'backlog.c',
  'callers.c',
  'ease.c',
  'http.c',
  'hub.c',
  'liveness.c',
  'lobby.c',
  'log.c',
  'metrics.c',
  'pace.c',
  'port.c',
  'screen.c',
  'server.c',
  'sessions.c',
  'slow_readers.c',
  'succession.c',
  'udp.c',
  web_sources,
  dependencies: net_dependencies,
)
net_dep = declare_dependency(link_with: net_lib, dependencies: net_dependencies)

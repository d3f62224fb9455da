web_sources = [
  files(
    'connections.c',
    'exchange.c',
    'gate.c',
    'headers.c',
    'level_json.c',
    'pages.c',
    'reply.c',
    'scenery.c',
    'websocket.c',
  ),
  has_viewer ? page_files : files('no_page_files.c'),
]

# `./dev test-engines` runs these tests. This only tells the lint how their C file is compiled.
executable('game', 'game.c', dependencies: wend_client_dep, build_by_default: false)

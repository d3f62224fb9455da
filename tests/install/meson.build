# `./dev test-install` runs these tests. This only tells the lint how their C file is compiled.
executable('both', 'both.c', dependencies: [wend_client_dep, wend_nav_dep], build_by_default: false)

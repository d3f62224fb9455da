#!/bin/sh
# Runs one of meson's tests with about a tenth of another's claim on a core.
#
# Usage: low-priority.sh COMMAND...

# meson gives each test a session of its own, and Linux may share the cores out by session. Unless
# the user is root, it allows such a change only ten times a second.
for _ in 1 2 3; do
    if [ ! -e /proc/self/autogroup ] || { echo 10 >/proc/self/autogroup; } 2>/dev/null; then
        break
    fi
    sleep 0.1
done
exec nice -n 10 "$@"

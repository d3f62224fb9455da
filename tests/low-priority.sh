#!/bin/sh
# Runs a command that has a session of its own at a lower priority. A niceness of 10 gives it about
# a tenth of another's claim on a core, and 19 gives it a seventieth.
#
# Usage: low-priority.sh NICENESS COMMAND...
niceness=$1
shift

# Linux may share the cores out by session, and meson gives each test its own. Unless the user is
# root, Linux allows such a change only ten times a second.
for _ in 1 2 3; do
    if [ ! -e /proc/self/autogroup ] || { echo "$niceness" >/proc/self/autogroup; } 2>/dev/null; then
        break
    fi
    sleep 0.1
done
exec nice -n "$niceness" "$@"

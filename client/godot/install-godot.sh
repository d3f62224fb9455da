#!/usr/bin/env bash
# Makes FOLDER/godot, which runs Godot 4, and FOLDER/include/gdextension_interface.h, unless they
# are there already. The packages are those of Debian sid. They are unpacked in the folder and run
# by sid's own loader, so the system is left as it is.
#
# Usage: install-godot.sh FOLDER
set -euo pipefail
private_apt=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../shared/packaging/private-apt.sh")
mkdir -p "$1"
folder=$(realpath "$1")
if [[ -x $folder/godot ]]; then
    exit 0
fi

sid() {
    "$private_apt" "$folder/apt" 'deb sid' -o Dir::Cache::pkgcache=pkgcache.bin "$@"
}

rm -rf "$folder/apt" "$folder/root"
mkdir -p "$folder/apt/packages" "$folder/root" "$folder/include"
cd "$folder/apt/packages"
sid update
# Mesa's drivers are half of the bytes, and Godot can use the system's.
needed=$(sid install --simulate godot | awk '$1 == "Inst" && $2 !~ /^(mesa-|libllvm|libz3)/ { print $2 }')
# shellcheck disable=SC2086 # The names are to be split.
sid download $needed
# The largest go first, so that all cores stay busy.
find . -name '*.deb' -printf '%s %p\n' | sort -rn | cut -d ' ' -f 2 |
    xargs -P "$(nproc)" -I '{}' dpkg-deb --extract '{}' "$folder/root"
cd "$folder/include"
rm -rf "$folder/apt"

cat >../godot.new <<'END'
#!/bin/sh
root=$(dirname "$(realpath "$0")")/root
for loader in "$root"/usr/lib/*/ld-linux*; do
    libraries=$(dirname "$loader")
    exec "$loader" --library-path "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" "$@"
done
END
chmod +x ../godot.new
../godot.new --headless --dump-gdextension-interface >/dev/null
mv ../godot.new ../godot

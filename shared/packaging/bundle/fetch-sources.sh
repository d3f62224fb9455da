#!/usr/bin/env bash
# Unpacks Debian's source packages of the client library's dependencies into FOLDER, for -Dbundle.
# It does nothing if they are there already.
#
# Usage: fetch-sources.sh FOLDER
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
folder=$(realpath -m "$1")
# Debian 12's source of ENet lacks the file for Windows.
suite=trixie
packages=(cglm enet libsodium msgpack-c)

if [[ -d $folder ]]; then
    exit 0
fi
work=$folder.partial
rm -rf "$work"
mkdir -p "$work/unpacked"
cd "$work"
"$here/../private-apt.sh" apt "deb-src $suite" update
"$here/../private-apt.sh" apt "deb-src $suite" source --download-only --only-source "${packages[@]}"
for package in "${packages[@]}"; do
    # apt has checked each file against Debian's signed index.
    dpkg-source --no-check --no-copy -q --extract "$package"_*.dsc "unpacked/$package"
done
mv unpacked "$folder"
rm -rf "$work"

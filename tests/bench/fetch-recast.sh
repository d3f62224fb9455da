#!/usr/bin/env bash
# Unpacks the source of the installed librecast-dev into FOLDER, so that the benchmarks can compile
# it with Wend's flags. It does nothing if the source is there already.
#
# Usage: fetch-recast.sh FOLDER
set -euo pipefail
private_apt=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../shared/packaging/private-apt.sh")
folder=$(realpath -m "$1")

if [[ -d $folder ]]; then
    exit 0
fi
# The benchmarks include the installed headers, so no other version will do.
version=$(dpkg-query -W -f '${source:Version}' librecast-dev)
suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
work=$folder.partial
rm -rf "$work"
mkdir -p "$work"
cd "$work"
"$private_apt" apt "deb-src $suite" update
"$private_apt" apt "deb-src $suite" source --download-only --only-source "recastnavigation=$version"
# apt has checked each file against Debian's signed index.
dpkg-source --no-check --no-copy -q --extract recastnavigation_*.dsc unpacked
mv unpacked "$folder"
rm -rf "$work"

#!/usr/bin/env bash
# Packs the source as it stands into FOLDER/wend-VERSION.tar.gz, and prints that path.
#
# Usage: make-tarball.sh VERSION FOLDER
set -euo pipefail
name=wend-$1
tarball=$(realpath "$2")/$name.tar.gz
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

list_files() {
    if [[ -e .git ]] && command -v git >/dev/null; then
        # A file that is deleted, but not yet in a commit, is still listed.
        { git ls-files -z && git ls-files -z --deleted; } | sort -z | uniq -z --unique
    else
        # This is an unpacked tarball. Leave out what .gitignore would.
        find . \( -path './build*' -o -path ./client/web/dist -o -name .git -o -name node_modules \
            -o -name __pycache__ -o -name '*.tgz' \) -prune -o -type f -printf '%P\0' | sort -z
    fi
}

list_files | tar --create --gzip --file "$tarball" --owner=0 --group=0 --numeric-owner \
    --mode=go=rX --transform "s,^,$name/,S" --null --files-from -
echo "$tarball"

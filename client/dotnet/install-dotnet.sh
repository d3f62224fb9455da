#!/usr/bin/env bash
# Makes FOLDER/dotnet lead to the .NET 8 SDK: the machine's own, or else that of conda-forge, since
# Debian has none. It does nothing if that is done already.
#
# Usage: install-dotnet.sh FOLDER
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")

if [[ -x $folder/dotnet ]]; then
    exit 0
elif command -v dotnet >/dev/null && [[ $'\n'$(dotnet --list-sdks) == *$'\n8.'* ]]; then
    ln -sf "$(realpath "$(command -v dotnet)")" "$folder/dotnet"
elif command -v micromamba >/dev/null; then
    rm -rf "$folder/sdk"
    micromamba create --quiet --yes --root-prefix "$folder/micromamba" --prefix "$folder/sdk" \
        --override-channels --channel conda-forge dotnet-sdk=8
    rm -rf "$folder/micromamba"
    ln -sf sdk/lib/dotnet/dotnet "$folder/dotnet"
else
    echo "install-dotnet.sh: found neither the .NET 8 SDK nor micromamba. Install the SDK so that" \
        "\`dotnet\` is on PATH, or install micromamba, which then fetches it from conda-forge." >&2
    exit 1
fi

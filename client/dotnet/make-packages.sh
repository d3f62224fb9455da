#!/usr/bin/env bash
# Packs FOLDER/Wend.Client.VERSION.nupkg and FOLDER/wend-unity-VERSION.tgz, with the libraries in
# FOLDER/linux/sdk and FOLDER/windows/sdk, and prints their paths.
#
# Usage: make-packages.sh VERSION FOLDER
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
version=$1
folder=$(realpath "$2")
work=$folder/dotnet

# The files that both packages hold, laid out as NuGet wants them.
contents=$work/contents
rm -rf "$contents"
install -D -m 644 "$folder/linux/sdk/lib/libwend-client.so" -t "$contents/runtimes/linux-x64/native"
cp "$folder/linux/sdk/"{LICENSE,THIRD-PARTY.txt} "$contents"
if [[ -d $folder/windows/sdk ]]; then
    install -D -m 644 "$folder/windows/sdk/lib/wend-client.dll" -t "$contents/runtimes/win-x64/native"
    # The notices for Windows include all of those for Linux.
    cp "$folder/windows/sdk/THIRD-PARTY.txt" "$contents"
fi
cp "$here/README.md" "$contents"

"$here/dotnet.sh" pack "$here/src" --verbosity quiet --configuration Release --output "$folder" \
    --artifacts-path "$work" -p:Version="$version" -p:PackedContents="$contents" >&2
echo "$folder/Wend.Client.$version.nupkg"
python3 -B "$here/pack_unity.py" "$version" "$contents" "$work/bin/Wend.Client/release" \
    "$folder/wend-unity-$version.tgz"
echo "$folder/wend-unity-$version.tgz"

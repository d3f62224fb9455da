#!/usr/bin/env bash
# Compiles the extension, and packs it with the add-on's scripts and the demo project as
# FOLDER/wend-godot-VERSION.zip. FOLDER holds what `./dev engine-libraries` has built, and
# WEND_TOOLS/godot what install-godot.sh has. Windows is left out if its library is not there.
#
# Usage: make-zip.sh VERSION FOLDER
set -euo pipefail
version=$1
folder=$(realpath "$2")
tools=$(realpath "$WEND_TOOLS")
cd "$(dirname "${BASH_SOURCE[0]}")"

name=wend-godot-$version
stage=$folder/godot/$name
addon=$stage/addons/wend
rm -rf "$folder/godot" "$folder/$name.zip"
mkdir -p "$stage"
cp -r project.godot addons demo "$stage"
sed -i "s/@VERSION@/$version/" "$addon/plugin.cfg"
cp ../../LICENSE "$folder/linux/sdk/THIRD-PARTY.txt" "$addon"
mkdir -p "$addon/bin"

# compile COMPILER PLATFORM OUTPUT LIBRARY...
compile() {
    local sdk=$folder/$2/sdk
    "$1" -std=c17 -O2 -Wall -Wextra -Wpedantic -Wshadow -Wmissing-prototypes ${WEND_STRICT:+-Werror} \
        -shared -s -fPIC -fvisibility=hidden -ffile-prefix-map="$PWD"=. \
        -I../.. -I"$sdk/include" -isystem "$tools/godot/include" src/*.c \
        "$sdk/lib/libwend-client.a" -Wl,--exclude-libs,ALL -Wl,--no-undefined \
        -o "$addon/bin/$3" "${@:4}"
}

compile cc linux libwend-godot.so -lm
if [[ -d $folder/windows/sdk ]]; then
    compile x86_64-w64-mingw32-gcc windows wend-godot.dll -static-libgcc -lws2_32 -lwinmm
else
    echo "make-zip.sh: there is no Windows library, so the zip is for Linux only" >&2
    sed -i '/^windows/d' "$addon/wend.gdextension"
fi

cd "$folder/godot"
zip -q -r -X "../$name.zip" "$name"
rm -rf "$folder/godot"

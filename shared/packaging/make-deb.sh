#!/usr/bin/env bash
# Packs a build whose prefix is /usr into FOLDER/wend_VERSION_ARCHITECTURE.deb, and prints that path.
#
# Usage: make-deb.sh VERSION FOLDER
set -euo pipefail
umask 022
version=$1
build=$(realpath "$2")
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The Wend authors} <${DEBEMAIL:-nobody@wend.invalid}>"

# dpkg-shlibdeps and dpkg-gencontrol expect the layout of a source package.
work=$build/deb
root=$work/debian/wend
rm -rf "$work"
mkdir -p "$root/DEBIAN"
meson install -C "$build" --no-rebuild --quiet --destdir "$root" >&2
cd "$work"
sed "s/@MAINTAINER@/${maintainer//[\/&]/\\&}/" "$here/debian/control" >debian/control
cat >debian/changelog <<END
wend ($version) unstable; urgency=medium

  * Built from Wend's source by ./dev package.

 -- $maintainer  $(date -R ${SOURCE_DATE_EPOCH:+-d "@$SOURCE_DATE_EPOCH"})
END

shared_libraries=("$root"/usr/lib/*/*.so."$version")
static_libraries=("$root"/usr/lib/*/*.a)

# Debian looks for these elsewhere than other systems do.
move_to_debian_places() {
    mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
    mkdir "$root/lib"
    mv "$root/usr/lib/systemd" "$root/lib"
}

shrink() {
    strip --remove-section=.comment --strip-unneeded "$root"/usr/bin/* "${shared_libraries[@]}"
    strip --remove-section=.comment --strip-debug -D "${static_libraries[@]}"
    chmod 644 "${shared_libraries[@]}"
    gzip -9n "$root"/usr/share/man/man1/*
}

add_papers() {
    local papers=$root/usr/share/doc/wend
    gzip -9n <debian/changelog >"$papers/changelog.gz"
    cat "$here/../../LICENSE" - >"$papers/copyright" <<'END'

The viewer inside wend holds three.js, @msgpack/msgpack and jsonc-parser. It serves their licences
as /licences.txt.
END
    install -D -m 644 "$here/debian/lintian-overrides" "$root/usr/share/lintian/overrides/wend"
}

add_control_files() {
    local library
    for library in "${shared_libraries[@]}"; do
        objdump -p "$library" | sed -nE "s/^ *SONAME +(.*)\.so\.(.*)/\1 \2 wend (>= $version)/p"
    done >"$root/DEBIAN/shlibs"
    echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
    (cd "$root" && find lib usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-shlibdeps "$root"/usr/bin/* "${shared_libraries[@]}" >&2
    dpkg-gencontrol -P"$root" >&2
}

move_to_debian_places
shrink
add_papers
add_control_files
deb=$build/wend_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$deb" >/dev/null
echo "$deb"

# shellcheck shell=bash
# The commands of ./dev that make and test the clients for game engines. ./dev includes this file.
#
# There are three parts: windows, dotnet and godot. Their tools go in build-tools/, and what is made
# of them in build-engines/.

ENGINE_PARTS=(windows dotnet godot)
# The exit status when all that ran has passed, but a part was skipped.
SKIPPED_STATUS=77

export WEND_TOOLS=$PWD/build-tools
export WEND_ENGINES=$PWD/build-engines

# The parts that are chosen, and those whose tools cannot be installed.
parts=("${ENGINE_PARTS[@]}")
lacking=()

is_among() {
    local word=$1
    shift
    [[ " $* " == *" $word "* ]]
}

# choose_parts [PART...]: narrows `parts` to the given ones, if there are any.
choose_parts() {
    local part
    for part in "$@"; do
        is_among "$part" "${ENGINE_PARTS[@]}" || fail "\"$part\" is not one of: ${ENGINE_PARTS[*]}"
    done
    (($# == 0)) || parts=("$@")
}

is_ready() {
    is_among "$1" "${parts[@]}" && ! is_among "$1" "${lacking[@]}"
}

# install_engine_tools [PACKAGE...]: installs the chosen parts' tools, and sets `lacking`. The given
# packages are installed too, while the rest downloads.
install_engine_tools() {
    command -v apt-get >/dev/null || fail "this needs apt, to fetch Debian's source packages"
    install "${FETCH_PACKAGES[@]}"
    # The downloads read the mirror from apt's lists, so those may not change meanwhile.
    if [[ -n $(missing_packages "${BUNDLE_PACKAGES[@]}" "${MINGW_PACKAGES[@]}" "$@") ||
        -z $(apt-get indextargets) ]]; then
        update_package_lists || true
    fi
    local -A jobs=()
    local part sources
    shared/packaging/bundle/fetch-sources.sh "$WEND_TOOLS/sources" >&2 &
    sources=$!
    for part in dotnet godot; do
        if is_among "$part" "${parts[@]}"; then
            "client/$part/install-$part.sh" "$WEND_TOOLS/$part" >&2 &
            jobs[$part]=$!
        fi
    done
    local status=0
    install "${BUNDLE_PACKAGES[@]}" "$@" || status=$?
    if is_among windows "${parts[@]}"; then
        install "${MINGW_PACKAGES[@]}" || lacking+=(windows)
    fi
    for part in "${!jobs[@]}"; do
        wait "${jobs[$part]}" || lacking+=("$part")
    done
    # Every part is made from these sources.
    wait "$sources" || lacking=("${parts[@]}")
    return $status
}

# bundle PLATFORM [OPTION...]: puts the self-contained library in build-engines/PLATFORM/sdk.
bundle() {
    local folder=$WEND_ENGINES/$1
    shift
    if [[ ! -f $folder/build.ninja ]]; then
        meson setup "$folder" ${WEND_STRICT:+--werror} -Dprograms=false -Dplanner=false \
            -Dbundle="$WEND_TOOLS/sources" -Ddebug=false -Dstrip=true \
            --prefix="$folder/sdk" --bindir=lib --libdir=lib "$@" >&2
    fi
    ninja -C "$folder" >&2
    meson install -C "$folder" --no-rebuild --quiet
}

# Makes the libraries, and the package of each part that is ready.
make_engine_packages() {
    ((${#lacking[@]} < ${#parts[@]})) || return 0
    bundle linux -Dc_args='-fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2' \
        -Dc_link_args=-Wl,-z,relro,-z,now
    # A package holds every library that is there, so none may be out of date.
    if is_ready windows || [[ -d $WEND_ENGINES/windows/sdk ]]; then
        bundle windows --cross-file shared/packaging/windows.ini
    fi
    local version
    version=$(sed -n 's/^Version: //p' "$WEND_ENGINES/linux/sdk/lib/pkgconfig/wend-client.pc")
    if is_ready dotnet; then
        client/dotnet/make-packages.sh "$version" "$WEND_ENGINES"
    fi
    if is_ready godot; then
        client/godot/make-zip.sh "$version" "$WEND_ENGINES"
    fi
}

# package_engines [PART...]
package_engines() {
    # Every package holds the library for Windows.
    choose_parts ${1:+windows} "$@"
    install_engine_tools
    ((${#lacking[@]} == 0)) || fail "the tools of these parts cannot be installed: ${lacking[*]}"
    make_engine_packages
    say "the libraries are in build-engines/linux/sdk and build-engines/windows/sdk"
}

# install_engine_test_tools PACKAGE...
install_engine_test_tools() {
    MINGW_PACKAGES+=("${WINE_PACKAGES[@]}")
    install_engine_tools "$@"
}

# test_engines [PART...]
test_engines() {
    choose_parts "$@"
    install_engine_test_tools "${BUILD_PACKAGES[@]}" "${PEER_PACKAGES[@]}"
    make_engine_packages
    local part modules=()
    for part in "${parts[@]}"; do
        if is_ready "$part"; then
            modules+=("test_$part")
        fi
    done
    if ((${#modules[@]} > 0)); then
        build server/wend client/wend-client
        # Debian's own Python has the packages that the tests use.
        WEND_PROGRAM=$PWD/build/server/wend WEND_CLIENT=$PWD/build/client/wend-client \
            PYTHONPATH=tests/engines:tests/support \
            /usr/bin/python3 -B -m unittest -v test_linux "${modules[@]}"
    fi
    if ((${#lacking[@]} > 0)); then
        say "skipped, since their tools cannot be installed: ${lacking[*]}"
        exit $SKIPPED_STATUS
    fi
}

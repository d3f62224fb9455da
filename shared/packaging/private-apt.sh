#!/usr/bin/env bash
# Runs apt-get on another suite of Debian, from the mirror that this machine uses. Its lists and
# downloads stay in FOLDER, and no package counts as installed. It needs no root, and leaves the
# machine's own settings alone. WEND_DEBIAN_MIRROR names the mirror on a system that is not Debian.
#
# Usage: private-apt.sh FOLDER 'deb|deb-src SUITE' ARGUMENT...
set -euo pipefail
mkdir -p "$1"/{lists,cache/archives}/partial "$1/empty"
folder=$(realpath "$1")
read -r type suite <<<"$2"
shift 2

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
# shellcheck disable=SC2016 # The format is apt's own.
mirror=${WEND_DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
if [[ -z $mirror || ! -f $keyring ]]; then
    echo "private-apt.sh: apt knows no Debian mirror, or lacks Debian's keys. Run apt-get update." \
        "On another system, install debian-archive-keyring and set WEND_DEBIAN_MIRROR." >&2
    exit 1
fi

echo "$type [signed-by=$keyring] $mirror $suite main" >"$folder/sources.list"
: >"$folder/status"
# This file is read after the machine's settings, so it can drop their hooks and keep their proxy.
cat >"$folder/apt.conf" <<END
#clear APT::Update;
#clear DPkg;
Dir::Etc::SourceList "$folder/sources.list";
Dir::Etc::SourceParts "$folder/empty";
Dir::Etc::Preferences "$folder/empty/none";
Dir::Etc::PreferencesParts "$folder/empty";
Dir::State "$folder";
Dir::State::Lists "$folder/lists";
Dir::State::status "$folder/status";
Dir::Cache "$folder/cache";
APT::Default-Release "";
APT::Get::Assume-Yes "true";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
END
exec apt-get --config-file "$folder/apt.conf" -qq "$@"

#!/bin/sh
# Usage: setup.sh GROUP...   Installs what is missing from these groups of packages.txt.
set -eu

packages=$(for group in "$@"; do
    sed -n "/^\[$group\]/,/^\[/{/^[a-z0-9]/p}" "$(dirname "$0")/packages.txt"
done | xargs)

if ! command -v apt-get >/dev/null; then
    echo "setup: this system has no apt-get; install its equivalents of: $packages" >&2
    exit 1
fi

missing=
for package in $packages; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

apt() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "setup: installing$missing"
apt update
# shellcheck disable=SC2086 # one word for each package
apt install -y --no-install-recommends $missing

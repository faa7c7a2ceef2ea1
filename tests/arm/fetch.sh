#!/bin/bash
# Usage: fetch.sh FOLDER PACKAGE...
# Unpacks Debian's arm64 packages, with all that they need, into FOLDER/root, and the kernel of each
# linux-image-NAME among them into FOLDER/kernels/NAME. It takes the machine's apt sources, but keeps
# its own lists, so it needs no privilege and changes nothing outside FOLDER.
set -euo pipefail

mkdir -p "$1"
cd "$1"
shift
rm -rf apt root kernels
mkdir -p apt/lists/partial apt/archives/partial root kernels
touch apt/status

arm64() {
    "$1" -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Retries=3 \
        -o Dir::State::Lists="$PWD/apt/lists" -o Dir::State::status="$PWD/apt/status" \
        -o Dir::Cache="$PWD/apt" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# The name is that of a package which only points to the newest build of its series.
fetch_kernel() {
    local build
    build=$(arm64 apt-cache show --no-all-versions "$1" | sed -nE 's/^Depends: (linux-image-\S+).*/\1/p')
    arm64 apt-get download "$build"
    dpkg-deb --fsys-tarfile "$build"_*.deb |
        tar -xO "./boot/vmlinuz-${build#linux-image-}" >"kernels/${1#linux-image-}"
    rm "$build"_*.deb
}

arm64 apt-get update
others=()
for package in "$@"; do
    case $package in
    linux-image-*) fetch_kernel "$package" ;;
    *) others+=("$package") ;;
    esac
done

arm64 apt-get install --download-only --no-install-recommends -y "${others[@]}"
for archive in apt/archives/*.deb; do
    dpkg-deb -x "$archive" root
done

# The linker would follow an absolute link out of the folder.
find root -type l -lname '/*' | while read -r link; do
    ln -sfnr "root$(readlink "$link")" "$link"
done
rm -rf apt

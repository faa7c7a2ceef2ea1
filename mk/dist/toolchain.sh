#!/bin/bash
# Usage: toolchain.sh FOLDER PACKAGE...
# Makes FOLDER a place to build for an old glibc: these packages of conda-forge's, and from this
# machine the few libraries that conda-forge lacks.
set -euo pipefail

folder=$(realpath -m "$1")
shift
if ! command -v micromamba >/dev/null; then
    echo "dist: no micromamba, which fetches the old glibc from conda-forge; put it on PATH" >&2
    exit 1
fi

rm -rf "$folder"
# Their dependencies serve only programs that the bundle leaves out.
micromamba create --quiet --yes --no-deps --always-copy --prefix "$folder" \
    --override-channels --channel conda-forge "$@"
cd "$folder"
ln -s ./*-conda-linux-gnu/sysroot sysroot

# This machine's kernel headers, and a list of system calls to match.
cp -rL /usr/include/{linux,asm-generic,x86_64-linux-gnu/asm} sysroot/usr/include
{
    echo '#include <asm/unistd.h>'
    sed -nE 's/^#define __NR_(\w+) .*/#define SYS_\1 __NR_\1/p' sysroot/usr/include/asm/unistd_64.h
} >sysroot/usr/include/bits/syscall.h

cp -r /usr/include/{ini.h,libiberty,perfmon} include
for library in libinih.a libiberty.a libpfm.so.4; do
    cp -L "$(cc -print-file-name=$library)" lib
done

mkdir licenses
for record in conda-meta/*.json; do
    package=$(sed -nE 's/^ *"extracted_package_dir": "(.*)",?$/\1/p' "$record")
    case $record in
    */sysroot_* | *-devel-* | */zlib-* | */libgcc-*) ;; # only to build and test with
    *) cp -r "$package/info/licenses" "licenses/$(basename "$record" .json)" ;;
    esac
done
for package in libinih-dev libiberty-dev libpfm4; do
    name=licenses/${package%-dev}-$(dpkg-query -W -f '${Version}' "$package")
    mkdir "$name"
    cp -L "/usr/share/doc/$package/copyright" "$name"
done
cp /usr/share/common-licenses/{GPL-2,GPL-3,LGPL-2,LGPL-2.1} licenses # which those refer to

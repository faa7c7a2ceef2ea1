#!/bin/bash
# Usage: gather.sh TOOLCHAIN BUILD BUNDLE
# Puts what was built into one folder, with every library that it needs beyond glibc.
set -euo pipefail

toolchain=$1 build=$2 bundle=$3.new
private=$bundle/pmushim-lib

carry() {
    [ ! -e "$private/$1" ] && [ ! -e "$toolchain/sysroot/lib64/$1" ] || return 0
    cp -L "$toolchain/lib/$1" "$private"
    strip --strip-unneeded "$private/$1"
    patchelf --set-rpath "\$ORIGIN" "$private/$1"
    carry_needs "$private/$1"
}

carry_needs() {
    local name
    for name in $(patchelf --print-needed "$1"); do
        carry "$name"
    done
}

rm -rf "$bundle"
mkdir -p "$bundle/include"
cp -r "$build"/{libpmushim.so,pmushim,pmushim-lib} "$toolchain/licenses" "$bundle"
cp include/pmushim.h "$bundle/include"
cp LICENSE "$bundle"
cp docs/containers.md "$bundle/README.md"
strip --strip-debug "$bundle"/{libpmushim.so,pmushim}
patchelf --set-rpath "\$ORIGIN/pmushim-lib" "$bundle/pmushim"
carry_needs "$bundle/pmushim"
carry "$(patchelf --print-soname "$toolchain/lib/libcapstone.so")" # loaded on demand

for terminal in linux screen{,-256color} tmux{,-256color} vt{100,220} xterm{,-256color}; do
    install -D -m 644 "$toolchain"/share/terminfo/*/"$terminal" "$private/terminfo/${terminal::1}/$terminal"
done

chmod -R a+rX,go-w "$bundle"
rm -rf "$3"
mv "$bundle" "$3"

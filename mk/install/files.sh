#!/bin/bash
# Usage: files.sh install|uninstall   mk/install.mk sets the variables.
# shellcheck disable=SC2153
set -euo pipefail

# make leaves a tilde as it is.
for name in DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR ZSH_COMPLETIONS; do
    declare "$name=${!name/#\~\//$HOME/}"
done
DOCS=$DATADIR/doc/pmushim

# Calls its argument with a mode, a source and a destination.
each_file() {
    "$1" 755 "$BUILD/pmushim" "$BINDIR/pmushim"
    "$1" 644 "$BUILD/libpmushim.so" "$LIBDIR/libpmushim.so"
    "$1" 644 <(pkg_config) "$LIBDIR/pkgconfig/pmushim.pc"
    "$1" 644 include/pmushim.h "$INCLUDEDIR/pmushim.h"
    "$1" 644 "$BUILD/manual/completion.bash" "$DATADIR/bash-completion/completions/pmushim"
    "$1" 644 "$BUILD/manual/completion.fish" "$DATADIR/fish/vendor_completions.d/pmushim.fish"
    "$1" 644 "$BUILD/manual/completion.zsh" "$ZSH_COMPLETIONS/_pmushim"
    "$1" 644 LICENSE "$DOCS/LICENSE"
    "$1" 644 CHANGELOG.md "$DOCS/CHANGELOG.md"
    "$1" 644 config/pmushim.ini "$DOCS/examples/pmushim.ini"
}

pkg_config() {
    cat <<END
includedir=${INCLUDEDIR// /\\ }
shim=$LIBDIR/libpmushim.so

Name: pmushim
Description: Regions, pause and resume for the pmushim profiler; there is nothing to link
Version: $VERSION
Cflags: -I\${includedir}
END
}

# install makes a new file, so a program that has the old shim mapped runs on.
put() {
    install -D -m "$1" "$2" "$DESTDIR$3"
}

remove() {
    rm -f "$DESTDIR$3"
}

remove_sets() {
    rm -f "$DESTDIR$LIBDIR"/pmushim-lib/pmushim-* "$DESTDIR$DATADIR"/man/man[17]/pmushim{,-*}.[17]
}

# The tool looks for the shim in these places, by report/cmd/setup.c.
check_places() {
    [[ $BINDIR = /* && $LIBDIR = /* ]] || fail "PREFIX must be an absolute path"
    case $(realpath -ms --relative-to="$BINDIR" "$LIBDIR") in
    . | ../lib | ../lib64 | ../lib/*-linux-gnu) ;;
    *) fail "the tool would not find the shim in $LIBDIR; use lib, lib64 or lib/ARCH-linux-gnu beside $BINDIR" ;;
    esac
}

fail() {
    echo "install: $1" >&2
    exit 2
}

is_searched() {
    "$LDCONFIG" -NXv 2>/dev/null | sed -n 's|^\(/[^:]*\):.*|\1|p' | xargs -rd '\n' realpath -m |
        grep -xF "$(realpath -m "$LIBDIR")" >/dev/null
}

case $1 in
install)
    check_places
    remove_sets
    for library in "$BUILD"/pmushim-lib/*; do
        put 644 "$library" "$LIBDIR/pmushim-lib/${library##*/}"
    done
    for page in "$BUILD"/manual/man/*/*; do
        put 644 "$page" "$DATADIR/${page#"$BUILD"/manual/}"
    done
    each_file put
    ;;
uninstall)
    remove_sets
    each_file remove
    for folder in "$LIBDIR/pmushim-lib" "$DOCS/examples" "$DOCS"; do
        [ ! -d "$DESTDIR$folder" ] || rmdir --ignore-fail-on-non-empty "$DESTDIR$folder"
    done
    ;;
esac

if [ -n "$DESTDIR" ]; then
    exit 0
elif is_searched && [ "$(id -u)" = 0 ]; then
    "$LDCONFIG"
elif [ "$1" = install ]; then
    echo "install: the loader does not know of $LIBDIR; use \`pmushim record\`," \
        "or LD_PRELOAD=$LIBDIR/libpmushim.so"
fi

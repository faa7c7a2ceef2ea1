#!/bin/bash
# Usage: deb.sh BUILD VERSION   Writes BUILD/pmushim_VERSION_ARCH.deb. Needs no privilege.
set -euo pipefail
umask 022
build=$(realpath "$1") version=$2
work=$build/deb
root=$work/debian/pmushim
docs=$root/usr/share/doc/pmushim
architecture=$(dpkg --print-architecture)
libraries=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
maintainer="${DEBFULLNAME:-the pmushim authors} <${DEBEMAIL:-pmushim@example.org}>"

# Code of these is in the package: linked statically, or copied into pmushim-lib/.
included=(libinih-dev libiberty-dev libunwind8)

stage() {
    rm -rf "$work"
    $MAKE install DESTDIR="$root" PREFIX=/usr LIBDIR="$libraries" \
        ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
    strip --strip-unneeded -R .comment "$root/usr/bin/pmushim" "$root$libraries/libpmushim.so"
    mv "$docs/CHANGELOG.md" "$docs/NEWS"
    printf 'pmushim (%s) unstable; urgency=medium\n\n  * See NEWS.gz.\n\n -- %s  %s\n' "$version" \
        "$maintainer" "$(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" >"$docs/changelog"
    mv "$docs/LICENSE" "$docs/copyright"
    for package in "${included[@]}"; do
        printf '\nThis package holds code from %s: see third-party/%s.\n' "$package" "$package"
        install -D -m 644 "/usr/share/doc/$package/copyright" "$docs/third-party/$package"
    done >>"$docs/copyright"
    gzip -9n "$docs"/{NEWS,changelog} "$root"/usr/share/man/*/*
}

linked_packages() (
    cd "$work"
    touch debian/control
    dpkg-shlibdeps -O --warnings=0 "$root/usr/bin/pmushim" "$root$libraries/libpmushim.so" \
        "$root$libraries"/pmushim-lib/* | sed 's/^shlibs:Depends=//'
)

# For a library that is loaded only when it is needed: the package that the build's headers are of.
runtime_package() {
    dpkg-query -W -f '${Depends}' "$1" | grep -oE "^${1%-dev}[0-9a-z]*"
}

control() {
    local depends sources
    depends="$(linked_packages), $(runtime_package libcapstone-dev), $(runtime_package libpfm4-dev)"
    sources=$(dpkg-query -W -f '${source:Package} (= ${source:Version}), ' "${included[@]}")
    cat <<END
Package: pmushim
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: $depends
Suggests: libdebuginfod1
Built-Using: ${sources%, }
Section: devel
Priority: optional
Description: profiler that a program carries inside itself
 LD_PRELOAD=libpmushim.so gives per-thread counters and whole call stacks with
 no rebuild, no frame pointers, no root and no perf: also in a container or a
 virtual machine that denies perf_event_open. The pmushim tool has perf's
 commands, and writes flame graphs, pprof and Perfetto files.
END
}

shopt -s inherit_errexit
stage
mkdir "$root/DEBIAN"
control >"$root/DEBIAN/control"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
package=$1/pmushim_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "deb: the package is $package"

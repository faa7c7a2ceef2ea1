#!/bin/bash
# The architecture's rules, checked. Each check prints what breaks its rule.
set -euo pipefail
export LC_ALL=C

# A folder, then the folders that it may include besides itself.
layers() {
    cat <<END
include
config include
runtime config include
preload runtime config include
report config include
report/util config include
report/reader report/util config include
report/symbols report/util config include
report/model report/symbols report/reader report/util config include
report/render report/model report/symbols report/reader report/util config include
END
}

includes() {
    layers | while read -r folder others; do
        allowed="($folder${others:+|${others// /|}})/"
        { grep -rnE --include='*.[chS]' '^\s*#\s*include\s*"[^"]*\.h"' "$folder" || true; } |
            { grep -vE "include\s*\"($allowed)" || true; } |
            sed "s|\$|: $folder/ may include only itself${others:+ and: $others}|"
    done
}

symbols() {
    "${NM:-nm}" --format=just-symbols "$@" | sed '/:$/d; /^$/d; s/@.*//' | sort -u
}

exports() {
    local map=$1 library=$2 listed exported
    listed=$(cpp -P "$map" | sed 's/#.*//' | grep -oE '\w+;' | tr -d ';' | sort -u)
    exported=$(symbols -D --defined-only "$library")
    comm -23 <(echo "$listed") <(echo "$exported") | sed "s|\$|: in $map, but not exported|"
    comm -13 <(echo "$listed") <(echo "$exported") | sed "s|\$|: exported, but not in $map|"
    sed -nE "s/^(_Unwind_.*|backtrace.*)/&: exported, and would replace the host's unwinder/p" \
        <<<"$exported"
}

sigsafe() {
    local list=$1 allowed used defined
    shift
    allowed=$(sed 's/\s*#.*//' "$list")
    used=$(symbols --undefined-only "$@")
    defined=$(symbols --defined-only --extern-only "$@")
    comm -23 <(echo "$used") <(sort -u <<<"$allowed"$'\n'"$defined") |
        sed "s|\$|: used in runtime/sigsafe/, but not in $list|"
}

shopt -s inherit_errexit
findings=$("$@")
if [ -n "$findings" ]; then
    echo "$findings" >&2
    exit 1
fi

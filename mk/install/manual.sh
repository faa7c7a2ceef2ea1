#!/bin/bash
# Usage: manual.sh COMMANDS.tsv VERSION FOLDER
# Each command gets a page in section 1, with the page of docs/ that has its name, if there is one.
# The other pages of docs/ go to section 7, and the README becomes pmushim(1).
set -euo pipefail
commands=$1 version=$2 folder=$3

command -v lowdown >/dev/null || { echo "manual: lowdown is missing; run \`make setup\`" >&2; exit 1; }

list_pages() {
    local name docs
    while read -r name; do
        docs=$(find docs -name "$name.md" -o -name "${name}s.md")
        echo "$name 1 $docs"
    done < <(awk -F '\t' '$1 == "command" && $2 != "help" { print $2 }' "$commands")
    for docs in docs/*.md; do
        echo "$(basename "$docs" .md) 7 $docs"
    done
}

# pmushim(1) is last, since make takes it for all of them.
PAGES=$(list_pages | awk '$3 == "" || !seen[$3]++')$'\npmushim 1 README.md'
export PAGES
date=$(date -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%F)

rm -rf "$folder"
mkdir -p "$folder"/man{1,7}
while read -r name section docs; do
    title=pmushim-$name
    title=${title%-pmushim}
    awk -v page="$name" -v docs="$docs" -f "$(dirname "$0")/manual.awk" "$commands" |
        lowdown -s -Tman --out-no-smarty --parse-no-autolink --parse-no-metadata --parse-no-super \
            -m "title=${title^^}" -m "section=$section" -m "date=$date" -m "source=pmushim $version" \
            -o "$folder/man$section/$title.$section"
done <<<"$PAGES"

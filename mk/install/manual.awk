# Usage: awk -v page=NAME -v docs=FILE -f manual.awk commands.tsv
# Writes one man page as Markdown: of a command, of a page in docs/, of both, or of pmushim itself.
# The variable PAGES of the environment has a line for each page: its name, section and docs.

function escaped(text,    parts, count, i) {
    count = split(text, parts, "`")
    text = ""
    for (i = 1; i <= count; i++) {
        if (i % 2)
            gsub(/[][*_<>|~^$\\]/, "\\\\&", parts[i])
        text = text (i > 1 ? "`" : "") parts[i]
    }
    return text
}

function reference(name) {
    return "**" (name == "pmushim" ? "" : "pmushim-") name "**(" sections[name] ")"
}

# A link to another page becomes the name of its man page, and any other link its words.
function unlinked(line,    done, words, target) {
    while (match(line, /\[[^][]*\]\([^() ]*\)/)) {
        done = done substr(line, 1, RSTART - 1)
        words = target = substr(line, RSTART + 1, RLENGTH - 2)
        line = substr(line, RSTART + RLENGTH)
        sub(/\]\(.*/, "", words)
        sub(/.*\]\((.*\/)?/, "", target)
        sub(/#.*/, "", target)
        if (!(target in pages))
            done = done words
        else if (words == target || words == "docs/" target || words ".md" == target)
            done = done reference(pages[target])
        else
            done = done words " (" reference(pages[target]) ")"
    }
    return done line
}

# Wide tables do not fit a terminal, so each row becomes a term and its meaning.
function put_row(line,    cells, count, i, text) {
    gsub(/\\\|/, "\001", line)
    count = split(line, cells, / *\| */) - 1
    if (!columns) {
        for (columns = 2; columns <= count; columns++)
            titles[columns] = cells[columns]
        return
    }
    for (i = 3; i <= count; i++)
        if (cells[i] != "")
            text = text (text == "" ? "" : "  \n    ") (count > 3 && titles[i] != "" ? titles[i] ": " : "") cells[i]
    text = (cells[2] == "" ? "-" : cells[2]) "\n:   " (text == "" ? "-" : text) "\n"
    gsub(/\001/, "|", text)
    print text
}

function put_docs(    line, in_code) {
    while ((getline line <docs) > 0) {
        if (line ~ /^ *```/)
            in_code = !in_code
        if (line !~ /^\|/)
            columns = 0
        if (in_code)
            print line
        else if (line ~ /^# /)
            print "# DESCRIPTION"
        else if (line ~ /^## /)
            print "# " toupper(unlinked(substr(line, 4)))
        else if (line ~ /^###/)
            print unlinked(substr(line, 2))
        else if (line ~ /^\|/ && line !~ /^[|: ]*-[-|: ]*$/)
            put_row(unlinked(line))
        else if (line !~ /^(\||!\[)/)
            print unlinked(line)
    }
}

function option_term(    term) {
    term = $3 == "" ? "" : "**-" $3 "**"
    if ($4 != "")
        term = term ($3 == "" ? "" : ", ") "**--" escaped($4) "**"
    return term ($5 == "" ? "" : " *" escaped($5) "*")
}

BEGIN {
    FS = "\t"
    for (count = split(ENVIRON["PAGES"], lines, "\n"); count; count--) {
        split(lines[count], fields, " ")
        sections[fields[1]] = fields[2]
        sub(/.*\//, "", fields[3])
        pages[fields[3]] = fields[1]
    }
    delete pages[""]
    if (page == "pmushim") {
        summary = "profile a program from inside it"
        usage = "**LD_PRELOAD=libpmushim.so** *PROGRAM*  \n**pmushim** *COMMAND* \\[OPTIONS\\]  \n" \
            "**pmushim --version**\n"
    }
}

$1 == "command" && page == "pmushim" && $2 in sections {
    commands = commands reference($2) "\n:   " escaped($3) "\n\n"
}

$2 != page { next }
$1 == "command" { summary = $3 }
$1 == "usage" { usage = usage escaped($3) "  \n" }
$1 == "title" { options = options "## " $3 "\n\n" }
$1 == "text" { options = options escaped($3) "\n" }
$1 == "option" { options = options option_term() "\n:   " ($7 == "" ? "-" : escaped($7)) "\n\n" }

END {
    if (summary == "") {
        getline summary <docs
        close(docs)
        gsub(/^# |`/, "", summary)
    }
    print "# NAME\n\n" (page == "pmushim" ? "" : "pmushim-") page " - " escaped(summary) "\n"
    if (usage != "")
        print "# SYNOPSIS\n\n" usage
    if (options commands != "")
        print (options != "" ? "# OPTIONS\n\n" options : "# COMMANDS\n\n" commands)
    if (docs != "")
        put_docs()
    print "\n# SEE ALSO\n\n" (page == "pmushim" ? "" : reference("pmushim") ", ") reference("settings")
}

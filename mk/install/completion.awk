# Usage: awk -v shell=bash|zsh|fish -f completion.awk commands.tsv
# Writes that shell's completion from the rows of commands.awk.

function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

# What an argument completes to: "files", "events", "words", "none", or "" if there is none.
function kind_of(argument, choices) {
    if (argument == "" || argument ~ /^\[/)
        return ""
    if (choices != "")
        return "words"
    return argument ~ /^(FILE|DIR)$/ ? "files" : argument ~ /^(EVENTS|SPEC)$/ ? "events" : "none"
}

# The literal words of a usage line, such as pause and resume.
function words_of(usage,    count, words, i, found) {
    sub(/   .*/, "", usage)
    gsub(/[][|.]/, " ", usage)
    count = split(usage, words, " ")
    for (i = 3; i <= count; i++)
        if (words[i] ~ /^[a-z]+$/)
            found = found " " words[i]
    return found
}

function bash_flag(command, flag, kind, choices, description) {
    flags[command] = flags[command] " " flag
    if (kind != "")
        values = values sprintf("    %s) kind=%s choices=%s ;;\n", quoted(command " " flag), kind,
                                quoted(choices))
}

function zsh_flag(command, flag, kind, choices, description,    action) {
    gsub(/[][\\]/, "\\\\&", description)
    action = kind == "files" ? "_files" : kind == "words" ? "(" choices ")" : " "
    action = kind == "events" ? "_pmushim_events" : action
    flag = flag (kind == "" ? "" : flag ~ /^--/ ? "=" : "+")
    flags[command] = flags[command] "        " \
        quoted("*" flag "[" description "]" (kind == "" ? "" : ":value:" action)) " \\\n"
}

function fish_flag(command, flag, kind, choices, description,    action) {
    sub(/^--/, "-l ", flag) || sub(/^-/, "-s ", flag)
    action = kind == "" ? "" : kind == "files" ? " -r -F" : " -x"
    if (kind == "words" || kind == "events")
        action = action " -a " quoted(kind == "words" ? choices : "(" EVENTS ")")
    flags[command] = flags[command] fish_rule(command) " " flag action " -d " quoted(description) "\n"
}

function fish_rule(command) {
    return "complete -c pmushim -n " quoted("__pmushim_is " command)
}

function add_flag(flag) {
    if (shell == "bash")
        bash_flag($2, flag, kind_of($5, $6), $6, $7)
    else if (shell == "zsh")
        zsh_flag($2, flag, kind_of($5, $6), $6, $7)
    else
        fish_flag($2, flag, kind_of($5, $6), $6, $7)
}

function write_bash(    i, name, line) {
    print "_pmushim_commands=" quoted(operands["help"]) "\n\n_pmushim_command() {\n    case $1 in"
    for (i = 1; (name = names[i]) != ""; i++)
        printf "    %s) flags=%s operands=%s runs=%s ;;\n", name, quoted(flags[name]),
            quoted(operands[name]), runs[name]
    printf "    esac\n}\n\n_pmushim_value() {\n    case $1 in\n%s    esac\n}\n\n", values
    print "_pmushim_events() {\n    " EVENTS "\n}\n"
    while ((getline line <"mk/install/completion.bash") > 0)
        print line
}

function write_zsh(    i, name, rest) {
    print "#compdef pmushim\n\n_pmushim_events() {\n    compset -P '*,'"
    print "    compadd -- $(" EVENTS ")\n}\n\nlocal -a subcommands=("
    for (i = 1; (name = names[i]) != ""; i++)
        print "    " quoted(name ":" summaries[name])
    print ")\n\nif ((CURRENT == 2)); then\n    _describe command subcommands\n    return\nfi"
    print "shift words\n((CURRENT--))\ncase $words[1] in"
    for (i = 1; (name = names[i]) != ""; i++) {
        rest = operands[name] ? "'1:word:(" operands[name] ")' '*:file:_files'" : "'*:file:_files'"
        rest = runs[name] ? "'(-)1:command: _command_names -e' '*::arguments:_normal'" : rest
        printf "%s)\n    _arguments -S \\\n%s        %s\n    ;;\n", name, flags[name], rest
    }
    print "esac"
}

function write_fish(    i, name) {
    print "function __pmushim_is\n    set -l words (commandline -opc)"
    print "    test \"$words[2]\" = \"$argv[1]\"; and not contains -- -- $words\nend\n"
    print "complete -c pmushim -n 'contains -- -- (commandline -opc)' -x -a " \
        "'(__fish_complete_subcommand --fcs-skip=(contains -i -- -- (commandline -opc)))'"
    for (i = 1; (name = names[i]) != ""; i++) {
        print "\n" fish_rule("") " -f -a " name " -d " quoted(summaries[name])
        if (operands[name])
            print fish_rule(name) " -a " quoted(operands[name])
        printf "%s", flags[name]
    }
}

BEGIN {
    FS = "\t"
    EVENTS = "pmushim list hardware software cache pmu 2>/dev/null | " \
        "awk '/^  [a-z]/ { print $1 }'"
}

$1 == "command" {
    names[++count] = $2
    summaries[$2] = $3
    operands["help"] = operands["help"] " " $2
}

$1 == "usage" {
    operands[$2] = operands[$2] words_of($3)
    if (!($2 in runs)) # its first form says whether its operands are a command
        runs[$2] = $3 ~ /COMMAND/
}

$1 == "option" {
    if ($3 != "")
        add_flag("-" $3)
    if (sub(/^\[no-\]/, "", $4))
        add_flag("--no-" $4)
    if ($4 != "")
        add_flag("--" $4)
}

END {
    if (shell == "bash")
        write_bash()
    else if (shell == "zsh")
        write_zsh()
    else
        write_fish()
}

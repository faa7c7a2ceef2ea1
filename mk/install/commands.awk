# Usage: awk -v tool=PATH -f commands.awk
# Turns the tool's --help into rows with tabs between their fields:
#   command  NAME  SUMMARY
#   usage    NAME  LINE
#   title    NAME  TEXT
#   text     NAME  LINE
#   option   NAME  LETTER  LONG-NAME  ARGUMENT  CHOICES  DESCRIPTION

function trim(text) {
    sub(/^ +/, "", text)
    sub(/ +$/, "", text)
    return text
}

# The values of an argument such as a|b, or of one that is described as "a, b or c".
function choices(    list) {
    list = argument ~ /^[a-z]+(\|[a-z]+)+$/ ? argument : ""
    if (argument != "" && description ~ /^[a-z]+((, | or )[a-z]+)+$/)
        list = description
    gsub(/\||, | or /, " ", list)
    return list
}

function end_option() {
    if (letter long != "") {
        rows[long] = letter OFS long OFS argument OFS choices() OFS description
        print "option", name, rows[long]
    }
    letter = long = argument = description = ""
}

function take_word(    word) {
    word = rest
    sub(/ .*/, "", word)
    rest = substr(rest, length(word) + 1)
    sub(/^ /, "", rest)
    return word
}

function begin_option(line) {
    rest = trim(line)
    if (rest ~ /^-[^-]/)
        letter = substr(take_word(), 2, 1)
    if (rest ~ /^--/)
        long = substr(take_word(), 3)
    if (rest ~ /^([A-Z[]|[a-z]+\|)/)
        argument = take_word()
    description = trim(rest)
}

# A line such as "--tid, --comms" names options that an earlier command has described.
function repeat_options(line,    longs, count, i) {
    count = split(trim(line), longs, /,? +/)
    for (i = 1; i <= count; i++) {
        long = substr(longs[i], 3)
        print "option", name, long in rows ? "" substr(rows[long], index(rows[long], OFS)) : OFS long
    }
    long = ""
}

function read_help(    command, line) {
    command = tool " help " name
    while ((command | getline line) > 0) {
        if (letter long != "" && line ~ /^        /) {
            description = trim(description " " trim(line))
            continue
        }
        end_option()
        if (line ~ /^(usage:| +) pmushim /)
            print "usage", name, trim(substr(line, 7))
        else if (line ~ /^ +--[a-z-]+, --/)
            repeat_options(line)
        else if (line ~ /^ +-/)
            begin_option(line)
        else if (line ~ /^[A-Z].*:$/)
            print "title", name, substr(line, 1, length(line) - 1)
        else
            print "text", name, line
    }
    end_option()
    if (close(command))
        exit 1
}

BEGIN {
    OFS = "\t"
    while (((tool " help") | getline line) > 0) {
        if (line !~ /^  [a-z]/)
            continue
        rest = trim(line)
        name = take_word()
        print "command", name, trim(rest)
        if (name != "help")
            read_help()
    }
    exit name == ""
}

# The functions above are made from the tool's --help.
# shellcheck shell=bash disable=SC2154

_pmushim_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_pmushim_offer_files() {
    compopt -o filenames 2>/dev/null
    _pmushim_offer -f -- "$1"
}

_pmushim_offer_value() {
    case $kind in
    files) _pmushim_offer_files "$1" ;;
    words) _pmushim_offer -W "$choices" -- "$1" ;;
    events) _pmushim_offer -W "$(_pmushim_events)" -P "${1%"${1##*,}"}" -- "${1##*,}" ;;
    esac
}

# Completes the command that starts at this word, as bash-completion would on its own.
_pmushim_offer_command() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif ((COMP_CWORD == $1)); then
        _pmushim_offer -c -- "${COMP_WORDS[COMP_CWORD]}"
    else
        _pmushim_offer_files "${COMP_WORDS[COMP_CWORD]}"
    fi
}

_pmushim() {
    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]}
    local flags='' operands='' runs=0 kind='' choices='' i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _pmushim_offer -W "$_pmushim_commands --help --version" -- "$word"
        return
    fi
    _pmushim_command "$command"
    # bash makes words of their own of "=" and ":", which continue a flag's value.
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == [=:] ]]; then
            kind=${kind:-none}
        elif [[ $kind ]]; then
            kind=
        elif [[ ${COMP_WORDS[i]} == -- ]]; then
            _pmushim_offer_command $((i + 1))
            return
        elif [[ ${COMP_WORDS[i]} == -* ]]; then
            _pmushim_value "$command ${COMP_WORDS[i]}"
        elif ((runs)); then
            _pmushim_offer_command "$i"
            return
        fi
    done
    if [[ $kind ]]; then
        _pmushim_offer_value "${word#=}"
    elif [[ $word == -* ]]; then
        _pmushim_offer -W "$flags" -- "$word"
    elif ((runs)); then
        _pmushim_offer_command "$COMP_CWORD"
    else
        _pmushim_offer -W "$operands" -- "$word"
        [[ $command == help ]] || _pmushim_offer_files "$word"
    fi
}

complete -F _pmushim pmushim

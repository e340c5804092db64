# shellcheck shell=bash
# Bash completion. Commands and options come from the program's --help, so they cannot go out of date.
_instar() {
    local program=${1/#\~/$HOME} word=$2 before=$3 choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        choices= # The subject's own command.
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^  (-., )?--[a-z-]+' | cut -d, -f2)
    elif [[ $before == --profile ]]; then
        choices=$(_instar_names "$program" 'Classifier profiles')
    elif [[ $before == --require ]]; then
        choices=$(_instar_names "$program" 'Classifier relations')
    elif [[ $before == fetch ]]; then
        choices=$(_instar_names "$program" 'Datasets')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# The names under one heading of `instar list`.
_instar_names() {
    "$1" list | awk -v heading="$2" '/^[^ ]/ { inside = index($0, heading) == 1 } inside && /^  [^ ]/ { print $1 }'
}

complete -o default -F _instar instar

# Bash completion for headgate and its programs. Every word comes from a command's own --help, read
# when Tab is pressed. Installation adds the line that names the programs.
# shellcheck shell=bash

# Sets `words` to the line up to the cursor, with the words that bash has split at = joined again.
_headgate_words() {
    local word rest=${COMP_LINE:0:COMP_POINT}
    words=()
    for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        if [[ ${#words[@]} == 0 || $rest == [[:space:]]* ]]; then words+=(''); fi
        rest=${rest#"${rest%%[![:space:]]*}"}
        words[-1]+=${rest:0:${#word}}
        rest=${rest:${#word}}
    done
    words[0]=${words[0]/#\~\//$HOME/}
}

# _headgate_offer TYPED [PREFIX] <LINES: adds the lines that start with TYPED, as they are.
_headgate_offer() {
    local line
    while IFS= read -r line; do
        if [[ $line == "$1"* ]]; then COMPREPLY+=("${2-}$line"); fi
    done
}

_headgate_fetched_models() {
    local hub=${HF_HUB_CACHE:-${HF_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/huggingface}/hub}
    find "$hub/" -maxdepth 1 -name 'models--*' -printf '%f\n' 2>/dev/null | sed 's/^models--//; s,--,/,'
}

# The last heading of the list is over transformations, which are no attacks.
_headgate_attacks() {
    echo all
    "${words[0]%"${words[0]##*/}"}perturb" --list 2>/dev/null |
        sed -nE '/^Transformations/q; s/^([a-z][a-z0-9-]*) .*/\1/p'
}

# _headgate_value KIND TYPED, where KIND is an argument as --help shows it, or ATTACKS.
_headgate_value() {
    case $1 in
    *'|'*) _headgate_offer "$2" <<<"${1//|/$'\n'}" ;;
    ATTACKS)
        compopt -o default
        _headgate_offer "${2##*,}" "${2%"${2##*,}"}" < <(_headgate_attacks)
        ;;
    MODEL)
        compopt -o plusdirs
        _headgate_offer "$2" < <(_headgate_fetched_models)
        ;;
    *FILE* | *PATH* | *DIR* | *STREAM* | CMD) compopt -o default ;;
    esac
}

# Completes the last of `words` for the program whose help is $1.
_headgate_arguments() {
    local typed=${words[-1]} option=${words[-2]} kind
    if [[ $typed == --*=* ]]; then option=${typed%%=*} typed=${typed#*=}; fi
    kind=$(awk -v option="$option" 'match($0, /^  (-., )?--[a-z0-9-]+ [^ ]+/) {
        n = split(substr($0, 1, RLENGTH), parts, " ")
        if (parts[n - 1] == option || parts[1] == option ",") print parts[n] }' <<<"$1")
    if [[ $kind && $option == --attack ]]; then
        _headgate_value ATTACKS "$typed"
    elif [[ $kind ]]; then
        _headgate_value "$kind" "$typed"
    elif [[ $typed != -* ]] && kind=$(sed -n 's/^Usage: .*OPTION\.\.\.\] //p' <<<"$1") && [[ $kind ]]; then
        _headgate_value "${kind/#NAME*/MODEL}" "$typed"
    else
        _headgate_offer "$typed" < <(sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' <<<"$1")
    fi
}

_headgate_program() {
    local words
    _headgate_words
    _headgate_arguments "$("${words[0]}" --help 2>/dev/null)"
}

_headgate() {
    local words typed
    _headgate_words
    typed=${words[-1]}
    case ${#words[@]}:${words[1]}:$typed in
    2:*:-*) _headgate_offer "$typed" <<<$'--help\n--version' ;;
    2:*) _headgate_offer "$typed" < <("${words[0]}" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }') ;;
    3:guard:*) compopt -o dirnames ;;
    *:guard:*) _headgate_arguments "$("${words[0]%headgate}guard-predict" --help 2>/dev/null)" ;;
    *:*:ATTACKS=* | *:*:UNSEEN=*) _headgate_value ATTACKS "${typed#*=}" ;;
    *:*:MODEL=*) _headgate_value MODEL "${typed#*=}" ;;
    *:*:*=*) compopt -o default ;;
    *:*:-*) _headgate_offer "$typed" <<<--help ;;
    *)
        compopt -o nospace
        _headgate_offer "$typed" < <("${words[0]}" "${words[1]}" --help 2>/dev/null |
            grep -oE '\<[A-Z][A-Z0-9_]*=' | sort -u)
        ;;
    esac
}

complete -F _headgate headgate

# Loaded by every test file: the programs on PATH, and a private folder and cache for each test.
# shellcheck shell=bash disable=SC2034
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
DATA=$ROOT/tests/data
PATH=${HEADGATE_BUILD:-$ROOT/build}/bin:$ROOT/pipelines:$PATH

# The tests write and read UTF-8 through the shell, on machines with no locale set too.
export LC_ALL=C.UTF-8

# A sanitizer exits with 1 by default, which a test of bad input would take for the right answer.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:exitcode=99
export TSAN_OPTIONS=halt_on_error=1:exitcode=99

# Runs a command without root's power to write where permissions forbid it.
obeying_permissions() {
    if ((EUID)); then "$@"; else setpriv --inh-caps=-dac_override --bounding-set=-dac_override "$@"; fi
}

# Runs a command as on a file system that has no locks.
without_locks() {
    cc -shared -fPIC -o "$BATS_TEST_TMPDIR/no_locks.so" "$ROOT/tests/no_locks.c"
    LD_PRELOAD=$BATS_TEST_TMPDIR/no_locks.so ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "$@"
}

setup() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_TEST_TMPDIR/cache
    cd "$BATS_TEST_TMPDIR" || return
}

# holds [JQ OPTION...] FILTER [FILE...]: the filter gives results, and none is false or null. Unlike
# `jq -e`, it fails on empty input, with -s too, and on a false result that is not the last.
holds() {
    local options=() guard='' results status=0
    while [[ $1 == -* ]]; do
        case $1 in
        --arg | --argjson | --slurpfile | --rawfile) options+=("${@:1:3}") && shift 3 ;;
        -L) options+=("${@:1:2}") && shift 2 ;;
        *)
            [[ $1 == --* || $1 != *s* || $1 == *n* ]] || guard='select(length > 0) | '
            options+=("$1") && shift
            ;;
        esac
    done
    results=$(jq -c "${options[@]}" "$guard$1" "${@:2}" 2>&1) || status=1
    echo "$results"
    # jq's status tells only of its last input.
    ((status == 0)) && [[ $results ]] && ! grep -qE '^(false$|null$|jq: error)' <<<"$results"
}

# equal FILE FILE: diff, for the outputs of two commands, which would agree too if both failed.
equal() {
    local first
    first=$(mktemp -p "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}")
    cat "$1" >"$first"
    diff "$first" "$2" || return
    [[ -s $first ]] || { echo 'equal: both are empty' >&2 && return 1; }
}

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

setup() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_TEST_TMPDIR/cache
    cd "$BATS_TEST_TMPDIR" || return
}

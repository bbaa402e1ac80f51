#!/usr/bin/env bats
# The checks themselves can fail.
load helpers

@test "checks: holds and equal fail where nothing was printed" {
    echo '{"a":1}' | holds --argjson a 1 '.a == $a'
    run -1 holds '.a' </dev/null
    run -1 holds -s 'all(.a)' </dev/null
    run -1 holds '.a' <<<'{"a":false} {"a":true}'
    run -1 holds '.a' <<<'7 {"a":true}'
    equal <(echo a) <(echo a)
    run -1 equal <(echo a) <(echo b)
    run -1 equal <(false) <(false)
}

@test "checks: CI fails when a test is skipped" {
    mkdir bin
    printf '#!/bin/sh\necho "ok 1 real$REMARK"\n' >bin/make
    chmod +x bin/make
    PATH=$PWD/bin:$PATH run -0 "$ROOT/.ci/run"
    [[ ${lines[-1]} == [1-9]*' passed, 0 failed' ]]
    PATH=$PWD/bin:$PATH REMARK=' # skip no data' run -1 "$ROOT/.ci/run"
    [[ ${lines[-1]} == '0 passed, '[1-9]*' failed' ]]
}

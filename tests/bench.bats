#!/usr/bin/env bats
# `make bench` leaves nothing out, and the performance page shows its results.
load helpers

PAGE=$ROOT/man/headgate-performance.7.md
RESULTS=$ROOT/man/results/bench.json

page() { python3 -B "$ROOT/tests/bench/page.py" "$@"; }

made_up() {
    jq -n '{processor: "Z80", threads: 2, kernels: "avx2", peak: 4e11, peers: {torch: "1.0"}, scale: 1} as $run
        | {seconds: 0.5, mb: 10} as $ours
        | {one: {$run, rows: [
            {work: "a", $ours, of_limit: 0.75, peer: {name: "P", seconds: 1.5, mb: 2000}},
            {work: "a", $ours, of_limit: 0.75, peer: {name: "Q", seconds: 0.9, mb: 30}, differs: true},
            {work: "b", $ours},
            {work: "c", value: 1.2, unit: "times", note: "n"}]}}'
}

@test "bench: every program and pipeline has a measured time" {
    {
        basename -s .c "$ROOT"/filters/*.c
        headgate --help | sed -nE 's/^  ([a-z]+) .*/headgate \1/p'
        headgate reproduce --help | grep -oE 'headgate reproduce [a-z]+'
    } >names
    grep -qx 'headgate guard' names
    jq -r '.[].rows[] | select(.ours.seconds > 0) | .work' "$RESULTS" >timed
    while read -r name; do
        grep -qE "\`${name}[\` ]" timed || echo "$name"
    done <names >missing
    diff /dev/null missing
}

@test "bench: the page has one place for each group" {
    basename -s .py "$ROOT"/tests/bench/bench_*.py | sed 's/^bench_//; 1i machine' | sort >groups
    sed -n 's/^<!-- bench: \(.*\) -->$/\1/p' "$PAGE" | tr ' ' '\n' | sort | diff groups -
}

@test "bench: results replace their own tables, and nothing else" {
    printf '%s\n' Before '<!-- bench: one two -->' stale '<!-- end -->' Between \
        '<!-- bench: three -->' kept '<!-- end -->' '<!-- bench: machine -->' '<!-- end -->' >old.md
    page absent.json old.md | diff old.md -
    made_up >results.json
    page results.json old.md >new.md
    page results.json new.md | diff new.md -
    diff - <(grep . new.md) <<'END'
Before
<!-- bench: one two -->
| Work | Ours | MB | Of limit | Peer | Its time | Its MB | Ratio | Note |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
| a | 500 ms | 10 | 75% | P | 1.50 s | 2,000 | 3.00 |  |
|  |  |  |  | Q | 900 ms | 30 | 1.80 | **The answers differ.** |
| Work | Ours | MB |
| --- | --- | --- |
| b | 500 ms | 10 |
| Measure | Figure | Note |
| --- | --- | --- |
| c | 1.20 times | n |
<!-- end -->
Between
<!-- bench: three -->
kept
<!-- end -->
<!-- bench: machine -->
All rows were timed on 2 cores of Z80, with the avx2 kernels, against torch 1.0. The kernel's limit
was 400 billion operations a second.
<!-- end -->
END
}

@test "bench: results with no place on the page are refused" {
    made_up >results.json
    run -1 page results.json "$PAGE"
    [[ $output == *'no table for one' ]]
}

@test "bench: the page is that of the committed results, in which every peer agreed" {
    page "$RESULTS" "$PAGE" | diff "$PAGE" -
    holds 'all(.[]; (.failed | not) and all(.rows[]; .differs | not))' "$RESULTS"
}

#!/usr/bin/env bats
# headgate reproduce ias: the smoke profile, and the rules behind its figures and verdicts.
load helpers
load pipeline_helpers

SCRIPTS=$ROOT/pipelines/reproduce

smoke() {
    headgate reproduce ias -s PROFILE=smoke ENCODER="$DATA/models/bert" TAGGER="$DATA/models/bert" \
        THREADS=1 DATA_DIR="$BATS_FILE_TMPDIR/data" CORRECTOR="$BATS_FILE_TMPDIR/careful.safetensors" "$@"
}

with() { jq -L "$SCRIPTS" -L "$SCRIPTS/ias" "${@:2}" "include \"tables\"; include \"claims\"; $1"; }
values() { rec-export --format tsv --no-header --fields "$@" | sort -u; }

setup_file() {
    prepare_smoke_run
    smoke OUT=out
}

@test "ias: makes every table and figure, with the paper's figures beside ours" {
    cd "$MADE/results"
    for table in 1 2 3 5 6; do
        grep -qE '^\| MRPC \| .*[0-9]\.[0-9] \[[0-9]+, [0-9]+\]' table-$table.md
    done
    grep -qxF '| *paper* | 90.7 | 71.9 | 70.3 | 68.7 | 77.6 |  |  |' table-1.md
    grep -qE '^\| char-swap \| ' table-4.md
    [ "$(grep -cE '\[[0-9]+, [0-9]+\]' variations.md)" = 5 ]
    grep -qF 'Each has 30 queries a text' deviations.md
    python3 -c 'import sys, xml.dom.minidom as xml; [xml.parse(name) for name in sys.argv[1:]]' \
        figure-{1,3,4,5a,5c,6,7,8,9}.svg
}

@test "ias: authentic inputs are those that the classifier gets right, and attacks fool it" {
    rec-export "$MADE/sst2/features.hgs" | holds -s '(map(.adversarial) | length == 120 and add == 60)
        and all((.pred == (.label | tonumber)) == (.adversarial == 0))'
}

@test "ias: each example is tested once, by detectors that saw nothing of its source" {
    for fold in 0 1 2 3 4; do
        for part in train valid test; do values source "$MADE/mrpc/fold-$fold.$part.hgs"; done |
            sort | uniq -d >shared
        [ ! -s shared ]
    done
    rec-cat "$MADE"/mrpc/fold-?.test.hgs | rec-export --fields seq | sort >tested
    rec-export --fields seq "$MADE/mrpc/examples.hgs" | sort | cmp - tested
}

@test "ias: the split by row does part an attack from its original" {
    comm -12 <(values id "$MADE/by-row/fold-0.train.hgs") <(values id "$MADE/by-row/fold-0.test.hgs") | grep -q .
}

@test "ias: a detector of Table 3 never trains on the attacks that count as unseen" {
    rec-cat "$MADE"/sst2/fold-1.{train,valid}.hgs | values attack >present
    jq -r 'select(.seen25_unseen).seq | tostring' "$MADE/sst2/seen25.fold-1.jsonl" >places
    rec-export "$MADE/sst2/fold-1.test.hgs" | jq -r '"\(.seq | tostring) \(.attack)"' |
        grep -Ff places | cut -d ' ' -f 2 | sort -u >unseen
    [ "$(comm -12 present unseen | wc -l)" -gt 2 ]
    mapfile -t left_out < <(comm -12 present unseen | sed 's/^/--where=attack!=/')

    # The same detector comes of examples that never held them.
    cp -a "$MADE" out
    for part in train valid; do
        rec-select "${left_out[@]}" -o out/sst2/fold-1.$part.hgs <"$MADE/sst2/fold-1.$part.hgs"
    done
    smoke OUT=out sst2/seen25.fold-1.jsonl sst2/all.fold-1.jsonl
    cmp {out,"$MADE"}/sst2/seen25.fold-1.jsonl
    run -1 cmp {out,"$MADE"}/sst2/all.fold-1.jsonl
}

@test "ias: Table 1's accuracy is that of AdvNet's own verdicts" {
    rec-export "$MADE/sst2/scored.hgs" | holds -s --slurpfile result "$MADE/results/sst2.json" '
        map(select(.all_flagged == (.adversarial == 1))) | length / 120
        | . > 0.6 and (. - $result[0].methods.all.accuracy.value | fabs) < 1e-4'
}

@test "ias: a verdict follows the pooled interval, and one exception refutes a claim about all" {
    leads() {
        with '{tasks: map({value: (. / 100), low: ((. - 4) / 100), high: ((. + 4) / 100)})}
            | [lead("";""; .), everywhere("";""; .) | .verdict] | join("/")' -r <<<"$1"
    }
    [ "$(leads '[5, 6]')" = 'held/held' ]
    [ "$(leads '[3, 3, 3, 3]')" = 'held/not settled' ]
    [ "$(leads '[2, 3]')" = 'not settled/not settled' ]
    [ "$(leads '[20, 20, -5]')" = 'held/did not hold' ]
    [ "$(leads '[-3, -3]')" = 'did not hold/not settled' ]
}

@test "ias: examples stay text" {
    with '{tasks: [{examples: {synonym: {original: "a|b <i>", attacked: "*c* [d](e)"}}}]} | table_4' -nr |
        grep -qxF '| synonym | a\|b \<i\> | \*c\* \[d\](e) |'
}

@test "ias: finished work is never redone, whichever target comes next" {
    cp -a "$MADE" out
    [ "$(rebuilt_by smoke OUT=out)" = '' ]
    rm out/results/table-2.md out/sst2/lw_only.fold-0.*
    smoke OUT=out table-2 2>messages | cmp - "$MADE/results/table-2.md"
    [ "$(grep -cE '^(advnet|bert)-train' messages)" = 1 ]
}

@test "ias: wrong tasks, profiles and papers are refused before any work" {
    run -2 headgate reproduce ias TASKS='sst2,$(shell touch run)'
    [[ $output == *"TASKS takes only these: sst2,yelp"* ]]
    run -2 headgate reproduce ias PROFILE='$(shell touch run)'
    [[ $output == *"PROFILE is none of"* ]]
    run -2 headgate reproduce bert
    [ -z "$(find . -name run -o -name 'headgate-*')" ]
}

@test "headgate-papers(7) is what the committed results give, and those are of today's profiles" {
    "$ROOT/man/results/page.sh" manual | cmp - "$ROOT/man/headgate-papers.7.md"
    "$ROOT/man/results/page.sh" tables | cmp - "$ROOT/man/results/papers.md"
    for profile in small base; do
        headgate reproduce ias PROFILE=$profile caps \
            --eval='caps: ; @printf "%s\n" $(foreach name,$(CAPS),$(name)=$($(name)))' | sort >defaults
        jq -r '.settings // empty | del(.PROFILE, .ENCODER, .TAGGER) | to_entries[] | "\(.key)=\(.value)"' \
            "$ROOT/man/results/ias/$profile"/*.json | sort -u | diff - defaults
    done
}

@test "ias: the help gives every setting" {
    headgate reproduce ias --help >help
    read -ra names < <(headgate reproduce ias --eval='names: ; @echo $(SETTINGS)' names)
    [ "${#names[@]}" -gt 10 ]
    for name in "${names[@]}"; do grep -qF " $name=" help; done
}

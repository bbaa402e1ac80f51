#!/usr/bin/env bats
load helpers
load pipeline_helpers

M=$DATA/models/bert

harden() {
    headgate harden -s MODEL="$M" DATA=reviews.tsv OUT=out ROUNDS=2 SAMPLE=20 CLEAN=40 NOISY=40 BUDGET=10 \
        TEST_SAMPLE=20 TEST_BUDGET=10 ATTACKS=char-swap,antonym UNSEEN=char-insert "$@"
}

setup_file() {
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache
    mkdir "$BATS_FILE_TMPDIR/run" && cd "$BATS_FILE_TMPDIR/run" || return
    head -n 200 "$ROOT/examples/reviews.tsv" >reviews.tsv
    harden >first-run
}

finished_run() { cp -a "$BATS_FILE_TMPDIR"/run/* .; }
values() { rec-export --format text --fields "$1" "out/$2.hgs" | sort -u; }
made_with() { rec-export --provenance "out/$1.hgs" | jq -r '.stages[].command | join(" ")' | grep -F -- "--model $2 "; }

@test "headgate harden: each round attacks the last model, and the judge sees only held-out texts" {
    finished_run
    made_with found-1 "$M"
    made_with found-2 round-1
    made_with after round-2
    [ "$(readlink out/model)" = round-2 ]
    run -1 cmp -s out/round-1/model.safetensors out/round-2/model.safetensors
    [ "$(values attack mix-2 | xargs)" = char-swap ]
    [ "$(values attack after | xargs)" = "antonym char-insert char-swap" ]
    [ "$(values id found-1)" != "$(values id found-2)" ]
    [ -z "$(comm -12 <(values source mix-2) <(values source test))" ]
    [ "$(grep -c '^their accuracy ' first-run)" = 2 ]
    holds '.attacks.results[0].inputs == 20' out/after.json
}

@test "headgate harden: a rerun does nothing, and a change rebuilds only what depends on it" {
    finished_run
    after='after-clean.txt after.hgs after.html after.json'
    [ "$(rebuilt_by harden THREADS=1)" = "" ]
    [ "$(rebuilt_by harden ROUNDS=3)" = \
        "$after found-3.hgs mix-3.hgs noisy-3.hgs round-3 summary.txt targets-3.hgs" ]
    [ "$(rebuilt_by harden ROUNDS=1)" = "$after summary.txt" ]
    [ "$(readlink out/model)" = round-1 ]
    [ "$(rebuilt_by harden ROUNDS=1 TRAIN_FLAGS='--batch 16')" = "$after round-1 summary.txt" ]
    tail -n 20 "$ROOT/examples/reviews.tsv" | sed '1s/.*/sentence\tlabel/' >other.tsv
    harden ROUNDS=1 TEST=other.tsv
    sed -i 2d other.tsv
    [ "$(rebuilt_by harden ROUNDS=1 TEST=other.tsv)" = \
        "$after before-clean.txt before.hgs before.html before.json summary.txt test-sample.hgs test.hgs" ]
}

@test "headgate harden: refuses what would give a misleading result" {
    finished_run
    run -2 harden UNSEEN=synonym,char-swap
    [[ $output == *"in both ATTACKS and UNSEEN"* ]]
    run -2 harden ATTACKS=all
    [[ $output == *"in both ATTACKS and UNSEEN"* ]]
    for rounds in 0 10 % '1 2' '$(shell touch ran)'; do
        run -2 harden ROUNDS="$rounds"
        [[ $output == *"from 1 to 9"* ]]
    done
    cut -f 1 reviews.tsv >unlabelled.tsv
    run -2 harden DATA=unlabelled.tsv OUT=unlabelled
    [[ $output == *'no "label"'* ]]
    sed 's/negative$/0/; s/positive$/1/' reviews.tsv >two-of-three.tsv
    run -2 harden MODEL="$DATA/models/bert-pairs" DATA=two-of-three.tsv OUT=three
    [[ $output == *"every class of the model"* ]]
}

@test "headgate harden: never writes over the model that it starts from" {
    finished_run
    cp -r "$M" model
    mkdir links && ln -s "$PWD"/out/round-1/* links
    sums=$(cksum out/round-*/* model/*)
    for settings in MODEL=out/model MODEL=out/round-1/ MODEL=links 'MODEL=model OUT=.'; do
        read -ra settings <<<"$settings"
        run -2 harden "${settings[@]}"
        [[ $output == *"MODEL= reads "*"which this run would write over"* ]]
    done
    run -2 harden OUT=.
    [[ $output == *"model is in the way"* && ! -e round-1 ]]
    [ "$(cksum out/round-*/* model/*)" = "$sums" ]
}

@test "headgate harden: every setting is described" {
    settings_are_described harden
}

#!/usr/bin/env bats
load helpers
load pipeline_helpers

M=$DATA/models/bert
REPORTS='metrics.json report.html'

audit() {
    headgate audit -s MODEL="$M" DATA=reviews.csv TEXT=Review LABEL=Mood OUT=out SAMPLE=70 BUDGET=20 \
        ATTACKS=char-swap,synonym CORRECTOR=mine.safetensors TRAIN_FLAGS='--epochs 2' "$@"
}

setup_file() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache
    mkdir "$BATS_FILE_TMPDIR/run" && cd "$BATS_FILE_TMPDIR/run" || return
    rec-import "$ROOT/examples/reviews.tsv" -o all.hgs
    scrnn-train -o mine.safetensors <all.hgs
    { echo Mood,Review && rec-export --format csv --fields label,text --no-header all.hgs; } >reviews.csv
    audit >first-run
}

finished_run() { cp -a "$BATS_FILE_TMPDIR"/run/* .; }

@test "headgate audit: gives an estimate, then a report, its figures and the attacks" {
    finished_run
    head -n 1 first-run | grep '^Texts: 70. Attacks on each: 2. Estimated time'
    for section in Attacks 'Accuracy by class' 'Accuracy by length' Repair Detection 'Gate masks' Examples; do
        grep -F "<h2>$section</h2>" out/report.html
    done
    grep -F "width='56' height='56'" out/report.html
    rec-import out/attacks.csv --restore | rec-export >rows
    [ "$(wc -l <rows)" = 140 ]
    holds --slurpfile rows rows '
        (.attacks.results[0] | .name == "char-swap" and .success ==
            ($rows | map(select(.attack == "char-swap" and .status == "success")) | length)) and
        (.repair.results | map({key: (.group // "all"), value: .accuracy.value}) | from_entries
            | ."char-swap" > 0.8 and .synonym < 0.5 and .none == 1) and
        (.detection.results[0] | .name == "score" and .threshold == "from validation")' out/metrics.json
    for part in scored valid-scored; do
        rec-export --format text --fields source out/$part.hgs | sort -u
    done | sort | uniq -d | diff /dev/null -
}

@test "headgate audit: a rerun does nothing, and a change rebuilds only what depends on it" {
    finished_run
    touch reviews.csv mine.safetensors
    [ "$(rebuilt_by audit THREADS=1 MIN_ROBUST=0)" = "" ]
    run -1 grep Estimated log
    [ "$(rebuilt_by audit TRAIN_FLAGS='--epochs 1')" = \
        "advnet.safetensors $REPORTS scored.hgs summary.txt valid-scored.hgs" ]
    rec-select --head 50 <all.hgs | scrnn-train -o mine.safetensors
    [ "$(rebuilt_by audit TRAIN_FLAGS='--epochs 1')" = "metrics.json repaired.hgs report.html summary.txt" ]
    [ "$(rebuilt_by audit CORRECTOR=none DETECTOR=none)" = "metrics.json predicted.hgs report.html summary.txt" ]
    holds '.repair == null and .detection.results[0].name == "confidence"' out/metrics.json
    [ "$(rebuilt_by audit BUDGET=5 trial.hgs)" = "attacked.hgs successes.hgs trial.hgs" ]
    [ "$(rebuilt_by audit MODEL="$DATA/models/distilbert" clean.hgs originals.hgs)" = "originals.hgs" ]
    sed -i 2d reviews.csv
    [ "$(rebuilt_by audit clean.hgs)" = "clean.hgs" ]
}

@test "headgate audit: shards and a parallel make give the same figures" {
    finished_run
    audit OUT=sharded SHARDS=2 -j3
    cmp out/metrics.json sharded/metrics.json
    cmp out/attacks.csv sharded/attacks.csv
}

@test "headgate audit: MIN_ROBUST sets the exit status, and is checked before any work" {
    finished_run
    run -2 audit MIN_ROBUST=0.9
    [[ $output == *"below the 90% required"* ]]
    [ -s out/report.html ]
    run -2 audit MIN_ROBUST=60 OUT=new
    [[ $output == *"a share from 0 to 1"* ]]
    [ ! -e new/attacked.hgs ]
}

@test "headgate audit: measures a detector of the user's on every text" {
    finished_run
    headgate detector -s MODEL="$M" DATA="$ROOT/examples/reviews.tsv" OUT=guard FPR=0.1 SAMPLE=30 \
        BUDGET=15 ATTACKS=char-swap CORRECTOR=mine.safetensors
    [ "$(rebuilt_by audit DETECTOR=guard)" = "guarded.hgs $REPORTS summary.txt" ]
    holds --argjson all "$(rec-export out/trial.hgs | wc -l)" '.detection | .records == $all and
        (.results[0] | .threshold == "the detector\u0027s own" and .auroc.value > 0.6)' out/metrics.json
    run -2 audit DETECTOR=guard OUT=guard
    [[ $output == *"another pipeline (detector)"* ]]
    run -2 audit DETECTOR=missing OUT=new
    [ ! -e new/attacked.hgs ]
}

@test "headgate audit: takes a few unlabelled pairs, too few for a detector" {
    printf 'a\tb\nThe dog runs quickly\tAn animal moves\n=1+1 people sleep\tNobody dances tonight\n' >pairs.tsv
    headgate audit -s MODEL="$DATA/models/bert-pairs" DATA=pairs.tsv TEXT=a,b OUT=out CORRECTOR=none >log
    grep '^Too few attacks' log
    grep '^Note: without labels' log
    run -2 headgate audit MODEL="$DATA/models/bert-pairs" DATA=pairs.tsv OUT=other
    [[ $output == *'no column "text"'*'--text is TEXT='* ]]
    grep -F '<h2>Success rate by length</h2>' out/report.html
    head -n 1 out/attacks.csv | grep ',original,text,original2,text2'
    grep -F ",'=1+1 people sleep," out/attacks.csv
}

@test "headgate audit: the default sample shrinks for long texts" {
    finished_run
    audit SAMPLE= clean.hgs
    [ "$(rec-export out/clean.hgs | wc -l)" = 200 ]
    awk 'BEGIN { for (i = 0; i < 300; i++) { for (j = 0; j < 99; j++) printf "w "; print i } }' >long.txt
    audit SAMPLE= DATA=long.txt TEXT= LABEL= clean.hgs
    [ "$(rec-export out/clean.hgs | wc -l)" = 49 ]
}

@test "headgate audit: every setting is described" {
    settings_are_described audit
}

#!/usr/bin/env bats
# The whole comparison, on the first rows of each data set and a tiny model.
load ../helpers

SHARED=${DATA_DIR:-$ROOT/../shared/data}

shorten() {
    mkdir -p "data/${2%/*}"
    gzip -dc "$SHARED/$2" | sed -n "1,$1p" | gzip >"data/$2"
}

@test "headgate comparison: gives every table, and keeps the sources of its parts apart" {
    [ -d "$SHARED/sst2-sentences" ] || skip "no data in $SHARED"
    shorten 100 sst2-sentences/train.txt.gz
    shorten 200 sst2-sentences/dev.txt.gz
    shorten 500 sst2-sentences/test.txt.gz
    shorten 20 yelp/test.txt.gz
    ln -s "$SHARED"/{ias,attack-logs,advglue,counterfitted,misspellings} data
    rec-import "$ROOT/examples/reviews.tsv" | scrnn-train -o corrector.safetensors
    headgate comparison -s MODEL="$DATA/models/bert" TAGGER="$DATA/models/bert-bare" DATA_DIR=data \
        CORRECTOR=corrector.safetensors BUDGET=30 SET_SIZE=40 SIXTEENTHS=2 FPR=0.05 THREADS=1 OUT=out >tables
    [ "$(grep -c '^| Default |' tables)" = 4 ]
    holds '.main | .warnings == [] and .results[0].clean == $clean' out/figures.json \
        --argjson clean "$(rec-export out/main-clean.hgs | wc -l)"
    for part in develop main calibrate fresh; do
        rec-export --format tsv --fields source --no-header out/$part.hgs | sort -u
    done | sort | uniq -d >shared
    [ ! -s shared ]
}

#!/usr/bin/env bats
# Runs the commands in README.md and man/, a page at a time, as they are written. Names on the hub
# stand for tiny models, and the files that the pages mention are made from the example reviews.
load helpers

export M=$DATA/models/bert

cache_as() {
    local repository=$HF_HUB_CACHE/models--${2//\//--} commit=${3:-$(printf %040d 1)}
    mkdir -p "$repository"/{refs,snapshots}
    printf %s "$commit" >"$repository/refs/main"
    cp -r "$DATA/models/$1" "$repository/snapshots/$commit"
}

make_texts() {
    ln -s "$ROOT/examples" .
    head -n 81 examples/reviews.tsv >reviews.tsv
    rec-import reviews.tsv -o clean.hgs
    rec-select --head 10 <clean.hgs -o few.hgs
    rec-export --format text few.hgs | tee notes.txt >comments.txt
    gzip <notes.txt >corpus.txt.gz
    rec-export --format csv --fields text,label clean.hgs | tee texts.csv >tickets.csv
    rec-export --format tsv --fields text,label clean.hgs -o train.tsv
    rec-export --format csv --fields label,id,text --no-header few.hgs -o news.csv
    rec-export few.hgs | jq -c '{premise: .text, hypothesis: "It is fine.", gold_label: .label}' |
        gzip >dev.jsonl.gz
    awk -F'\t' 'NR > 1 { print ($2 == "positive"), $1 }' reviews.tsv >labelled.txt
    head -n 40 labelled.txt | gzip >dev.txt.gz
    tail -n 40 labelled.txt | gzip | tee train.txt.gz >test.txt.gz
    mkdir -p path/to
    ln -s "$M" path/to/model
    cp "$ROOT/tests/toy_victim.py" ask.py
}

# data_set FOLDER HEADER ROW PART...: a row is a jq string of .a and .b, two texts, and .y, 0 or 1.
data_set() {
    local part
    mkdir -p "DATA_DIR/$1"
    for part in "${@:4}"; do
        rec-export few.hgs | jq -rs --arg header "$2" '($header | select(. != "") | gsub(" "; "\t")),
            (to_entries[] | {a: "Film \(.key / 2 | floor)", b: .value.text, y: (.key % 2)} | "'"$3"'")' |
            gzip >"DATA_DIR/$1/$part.gz"
    done
}

# Ten rows in the layout of each public set.
make_data_sets() {
    data_set sst2-sentences '' '\(.y) \(.b)' {train,dev,test}.txt
    data_set sst2 'sentence label' '\(.b)\t\(.y)' {train,dev}.tsv
    data_set cola '' 'x\t\(.y)\t*\t\(.b)' {train,dev}.tsv
    data_set mrpc 'Quality id1 id2 a b' '\(.y)\t1\t2\t\(.a)\t\(.b)' {train,dev}.tsv
    data_set rte 'index a b label' '1\t\(.a)\t\(.b)\t\(.y)' {train,dev}.tsv
    data_set mnli 'sentence1 sentence2 gold_label' '\(.a)\t\(.b)\t\(.y)' {train,dev_matched}.tsv
    data_set stsb 'sentence1 sentence2 score' '\(.a)\t\(.b)\t\(.y)' {train,dev}.tsv
    data_set wikiqa '' '\(.a)\t\(.b)\t\(.y)' {train,test}.tsv
    data_set ptb '' '\(.b)' ptb.{train,valid,test}.txt
    ln -s DATA_DIR/sst2-sentences .
}

make_streams() {
    local name
    for name in reviews texts news science train valid test large replies; do cp few.hgs $name.hgs; done
    tokenize --model "$M" <few.hgs -o tokens.hgs
    headgate detection -s MODEL="$M" DATA=reviews.tsv BUDGET=30 OUT=made TRAIN_FLAGS='--epochs 2'
    cp made/{attacked.hgs,features.hgs,lw.safetensors,advnet.safetensors} .
    cp made/test-scored.hgs scored.hgs
    mkdir -p "$HEADGATE_CACHE/corrector"
    scrnn-train -o "$HEADGATE_CACHE/corrector/english.safetensors" <clean.hgs
    headgate detector -s MODEL="$M" DATA=reviews.tsv BUDGET=15 ATTACKS=char-swap FPR=0.2 OUT=detector
    cp detector/profile.safetensors .
    sed 2,400d examples/reviews.tsv | rec-import --format tsv -o other-clean.hgs
}

setup_file() {
    set -o pipefail
    export HF_HUB_OFFLINE=1 HF_HUB_CACHE=$BATS_FILE_TMPDIR/hub HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache
    cache_as bert distilbert/distilbert-base-uncased-finetuned-sst-2-english
    cache_as bert google-bert/bert-base-uncased 86b5e0934494bd15c9632b12f734a8a67f723594
    cache_as bert-bare sentence-transformers/all-MiniLM-L6-v2
    mkdir "$BATS_FILE_TMPDIR/files"
    cd "$BATS_FILE_TMPDIR/files" || return
    make_texts
    make_data_sets
    make_streams
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# What cannot run inside a test. make would install packages and run the tests, so only its goals
# are checked. Jobs meant for a cluster run here, in two shards, and a detector gets a rate that
# these few texts support.
stand_ins() {
    cat <<'END'
make() {
    local word goals
    goals=$(command make -C "$ROOT" -pq clean 2>/dev/null || :)
    for word; do [[ $word == *=* || $word == -* ]] || grep -q "^$word:" <<<"$goals"; done
}
headgate() {
    local word words=()
    for word; do
        [[ $word == LAUNCHER=* || $word == LAUNCH_FLAGS=* ]] || words+=("${word/#SHARDS=*/SHARDS=2}")
    done
    [[ $1 != detector ]] || words+=(FPR=0.2)
    command headgate "${words[@]}"
}
END
    printf '%s() { echo "an example may not call $FUNCNAME" >&2; false; }\n' sudo apt-get curl ssh sbatch
}

run_page() {
    local folder=${1##*/}
    cp -a "$BATS_FILE_TMPDIR/files" "$folder.run"
    { stand_ins && awk -f "$ROOT/tests/example_blocks.awk" "$1"; } >"$folder.sh"
    ROOT=$ROOT env -C "$folder.run" bash -euxo pipefail "../$folder.sh" </dev/null &>"$folder.log"
}

@test "examples: every page's commands run" {
    local page failed=0
    for page in "$ROOT/README.md" "$ROOT"/man/*.md; do
        run_page "$page" || { echo "== $page" && tail -n 6 "${page##*/}.log" | cat -v && failed=1; }
    done
    [ "$failed" = 0 ]
}

@test "examples: every program's page has commands, and a wrong one is noticed" {
    local page
    for page in "$ROOT"/man/*.1.md; do
        awk -f "$ROOT/tests/example_blocks.awk" "$page" | grep -F -- "$(basename "$page" .1.md)"
    done
    printf '# EXAMPLES\n\n    rec-import --no-such-option reviews.tsv | wc -c\n    true\n' >wrong.md
    run -2 run_page wrong.md
    printf '```sh\nmake no-such-goal all\n```\n' >wrong-goal.md
    run -1 run_page wrong-goal.md
}

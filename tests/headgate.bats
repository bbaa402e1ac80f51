load helpers

M=$DATA/models/bert
QUICK=(SAMPLE=120 BUDGET=30 'TRAIN_FLAGS=--epochs 2')

detect() { headgate detection MODEL="$M" DATA=reviews.tsv OUT=out "${QUICK[@]}" "$@"; }

setup_file() {
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache
    cd "$BATS_FILE_TMPDIR" || return
    cp "$ROOT/examples/reviews.tsv" .
    detect >first-run 2>steps
}

finished_run() { cp -a "$BATS_FILE_TMPDIR"/{out,reviews.tsv} .; }

# The files that a run with these arguments writes anew.
rebuilt() {
    touch -d '1 minute ago' mark
    find out -exec touch --reference=mark {} +
    detect "$@" >log
    find out -maxdepth 1 -type f -newer mark -printf '%f\n' | LC_ALL=C sort | xargs
}

@test "headgate detection: measures the detector beside confidence, on held-out sources" {
    finished_run
    grep -E '^ +score +confidence +score - confidence$' "$BATS_FILE_TMPDIR/first-run"
    holds '.warnings == [] and (.results[0] | .threshold == "from validation" and .clean > 5
        and .adversarial > 5 and .auroc.value != null)' out/metrics.json
    for part in train valid test; do
        rec-export --format tsv --fields source --no-header <out/$part.hgs | sort -u
    done | sort | uniq -d >shared
    [ ! -s shared ]
}

@test "headgate detection: a second run does nothing, whatever the threads or the data's date" {
    finished_run
    [ "$(rebuilt V=1 2>&1)" = "" ]
    cmp log out/metrics.txt
    touch reviews.tsv
    [ "$(LABEL=ambient SEED=9 rebuilt THREADS=1)" = "" ]
}

@test "headgate: names each step on standard error, and leaves standard output to the results" {
    cd "$BATS_FILE_TMPDIR"
    cmp first-run out/metrics.txt
    equal <(awk '/^\* / { print $NF }' steps | sort) <(find out/* -printf '%f\n' | sort)
}

@test "headgate detection: a change rebuilds what depends on it, and no more" {
    finished_run
    [ "$(rebuilt 'TRAIN_FLAGS=--epochs 1')" = \
        "advnet.safetensors metrics.json metrics.txt test-scored.hgs valid-scored.hgs" ]
    [ "$(rebuilt 'GATE_FLAGS=--steps 2' features.hgs)" = "features.hgs gates.hgs" ]
    [ "$(rebuilt BUDGET=5 attacked.hgs lw.safetensors)" = "attacked.hgs" ]
    cp -r "$M" model
    [ "$(rebuilt MODEL=model lw.safetensors)" = "" ]
    cp "$DATA"/models/distilbert/* model
    [ "$(rebuilt MODEL=model lw.safetensors)" = "lw.safetensors" ]
    sed -i 2d reviews.tsv
    [ "$(rebuilt clean.hgs)" = "clean.hgs" ]
}

@test "headgate detection: a parallel make gives the same results, and V=1 shows its commands" {
    cp "$ROOT/examples/reviews.tsv" .
    detect -j4 THREADS=1 V=1 >log
    grep '^rec-import ' log
    cmp out/metrics.json "$BATS_FILE_TMPDIR/out/metrics.json"
    cmp out/advnet.safetensors "$BATS_FILE_TMPDIR/out/advnet.safetensors"
}

@test "headgate detection: a failed stage leaves no target, and the next run recovers" {
    finished_run
    rm out/advnet.safetensors
    run -2 detect -s CUTMIX_FLAGS=--no-such-option
    [[ $output == *"cutmix: there is no option"* && $output != *Training* ]]
    [ ! -e out/advnet.safetensors ]
    detect
    diff -r out "$BATS_FILE_TMPDIR/out"
}

@test "headgate: spaces, quotes and substitutions in values stay text" {
    odd=$'a b\'c" $(shell touch ran) $(touch ran) `touch ran`;touch ran #%*\\'
    printf 'label\t%s\npositive\ta fine film\n' 'the $(words) "here"' >"$odd.tsv"
    ln -s "$M" "$odd.model"
    headgate detection MODEL="$odd.model" DATA="$odd.tsv" TEXT='the $(words) "here"' \
        OUT="$odd" attacked.hgs
    [ "$(rec-export --format text <"$odd/clean.hgs")" = "a fine film" ]
    for name in LABEL SAMPLE ATTACKS BUDGET THREADS ATTACK_FLAGS; do
        run -2 headgate detection MODEL="$M" DATA="$ROOT/examples/reviews.tsv" "$name=$odd" attacked.hgs
    done
    run -2 headgate detection MODEL="$M" DATA="$odd.tsv" "UNKNOWN=$odd"
    run -2 headgate detection MODEL="$M" DATA="$odd.tsv" 'TEXT!=touch ran'
    [ -z "$(find . -name ran)" ]
}

@test "headgate: wrong usage is named, and makes no folder" {
    run -2 headgate
    run -2 headgate common
    run -2 headgate demo V=yes
    [[ $output == *"V is 1"* ]]
    run -2 headgate detection DATA=a.tsv
    [ "$output" = "headgate: MODEL= is required (see detection --help)" ]
    run -2 headgate detection MODEL="$M" DATA=a.tsv BUGDET=3
    [[ $output == *"no setting BUGDET"* ]]
    [ ! -e headgate-detection ]
    run -2 headgate detection MODEL="$M" DATA=a.tsv
    [[ $output == *"no readable file: $PWD/a.tsv"* ]]
    run -1 flock headgate-detection headgate detection MODEL="$M" DATA=a.tsv
    [[ $output == *"another run"* ]]
}

@test "headgate: the help and the manual name every pipeline and setting" {
    headgate --help >help
    grep '^  demo ' help
    grep '^  detection ' help
    headgate detection --help >help
    headgate detection MODEL=m DATA=d --eval='names: ; @echo $(SETTINGS)' names >settings
    read -ra names <settings
    [ "${#names[@]}" -gt 10 ]
    for name in "${names[@]}"; do
        grep -F " $name=" help
        grep -F "\`$name=" "$ROOT/man/headgate.1.md"
    done
}

@test "headgate demo: shows an attack that was caught and undone, or says that there is none" {
    finished_run
    rec-import reviews.tsv | scrnn-train -o mine
    demo() { headgate demo MODEL="$M" OUT=out "${QUICK[@]}" ATTACKS=char-swap,synonym CORRECTOR=mine >log; }
    shown() { sed -n "s/^  $1  *//p" log; }
    demo
    grep '^The first held-out attack' log
    equal <(shown repaired) <(shown original)
    rec-export <out/test-scored.hgs | jq -s --arg text "$(shown attacked)" 'map(select(.text == $text))' |
        holds 'any(.flagged and .pred != .original_pred)'
    rec-select --where attack=char-swap <out/repaired.hgs | rec-eval accuracy --format json |
        holds '.results[0].accuracy.value > 0.8'
    [ "$(grep -cE '(ScRNN|MT-DNN).* [0-9]+ of [1-9][0-9]* +[0-9]+ of [1-9]' log)" = 3 ]
    grep '^auroc ' out/metrics.txt
    tail -n 1 log | grep -F "$PWD/out/report.html"
    grep -F '<h2>Gate masks</h2>' out/report.html
    cp out/test-scored.hgs out/repaired.hgs
    demo
    grep '^No held-out attack was' log
}

@test "examples/sst2.sh: takes the two files together" {
    awk -F'\t' 'NR > 1 { print ($2 == "positive"), $1 }' "$ROOT/examples/reviews.tsv" >all
    head -n 40 all >dev.txt
    tail -n 60 all | gzip >test.txt.gz
    "$ROOT/examples/sst2.sh" dev.txt test.txt.gz MODEL="$M" clean.hgs
    [ "$(rec-export <headgate-sst2/clean.hgs | wc -l)" = 100 ]
}

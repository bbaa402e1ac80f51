#!/usr/bin/env bats
# Users' texts, names and paths stay text: no terminal obeys them, and no shell runs them.
load helpers
load programs

# ESC, BEL, DEL and the one-character CSI, around a word to look for.
CONTROLS=$'\e]0;\a\x7f\xc2\x9bmarked'
ODD=$'-a b\'c" $(shell touch ran) $(touch ran) `touch ran`;touch ran #%*:=[x]\t\n\\'

setup_file() { prepare_programs 60; }

# on_terminal COMMAND: what a terminal receives is in `shown`, and holds none of those characters.
on_terminal() {
    SHELL=bash script -qec "$1" /dev/null </dev/null >raw || true
    sed 's/\x1b\[K//g' raw >shown # the progress line's own
    if LC_ALL=C grep -a -e $'[\e\a\x7f]' -e $'\xc2\x9b' shown | cat -v; then false; fi
}

@test "terminal: every program shows control characters in its arguments as escapes" {
    use_programs
    export CONTROLS
    for command in "${FILTERS[@]}" "${PRINTERS[@]}" "${TRAINERS[@]}" rec-import bert-fetch; do
        on_terminal "$command --\"\$CONTROLS\"; $command --config \"\$CONTROLS\""
        [[ $(grep -c marked shown) == 2 ]]
    done
    mkdir "$CONTROLS"
    on_terminal 'bert-fetch "$CONTROLS"'
    grep -q marked shown
}

@test "terminal: tables, figures and reports show control characters in records as escapes" {
    use_programs
    export CONTROLS
    rm model && cp -r "$M" model
    jq --arg c "$CONTROLS" '.id2label |= map_values(. + $c)' "$M/config.json" >model/config.json
    echo 'like: char-swap' >"$CONTROLS.yaml"
    rec-export clean.hgs | jq -c 'env.CONTROLS as $c | {id: $c, text: (.text + $c), "label": (.label + $c), ($c): 1}' |
        rec-import | perturb --model model --attack "$CONTROLS.yaml" --budget 9 |
        scrnn-correct --corrector careful | tokenize --model model | bert-predict --model model -o odd.hgs
    for command in 'rec-export --format '{jsonl,csv,tsv,text} 'rec-export --provenance' \
        'rec-eval --resamples 0 '{accuracy,attack,repair}' --by attack --format '{table,json} \
        'rec-select --where adversarial | rec-eval detection --score "$CONTROLS" --format '{table,json} \
        'rec-plot cdf --x confidence --by attack --format '{svg,json} \
        'rec-report --resamples 0 --title "$CONTROLS" --format '{html,json,text}; do
        on_terminal "<odd.hgs $command && echo succeeded"
        echo "$command: $(tail -n 1 shown)"
        grep -q marked shown
        grep -q succeeded shown
    done
    rec-eval accuracy --by attack --format json <odd.hgs | holds 'any(.results[].group; . == env.CONTROLS)'
}

@test "terminal: the pipelines refuse control characters in settings, and escape those in texts" {
    use_programs
    export CONTROLS
    for setting in OUT DATA MODEL TEXT ATTACK_FLAGS; do
        on_terminal "headgate attack MODEL=model DATA=a $setting=\"\$CONTROLS\""
        grep -qE '(marked.*|_FLAGS.) holds a control character' shown
    done
    mkdir "$CONTROLS"
    on_terminal 'cd "$CONTROLS" && headgate corrector OUT=here'
    grep -q 'holds a control character' shown
    head -n 121 "$ROOT/examples/reviews.tsv" | sed "2,\$s/\t/ $CONTROLS\t/" >odd.tsv
    on_terminal 'headgate demo -s MODEL=model DATA=odd.tsv CORRECTOR=careful BUDGET=20 ATTACKS=char-swap \
        GATE_FLAGS="--steps 1" TRAIN_FLAGS="--epochs 2"'
    grep -qF 'x1b]0;' shown
    grep -q 'The report, with plots' shown
}

@test "paths: every pipeline takes files and folders of any name, and runs none of it" {
    mkdir -- "$ODD" && cd -- "$ODD"
    use_programs
    head -n 101 "$ROOT/examples/reviews.tsv" >"$ODD.tsv"
    echo 'like: char-swap' >"$ODD.yaml"
    cp careful "./$ODD.corrector"
    cp heads "./$ODD.heads"
    cp -r "$M" "./$ODD.model"
    export HEADGATE_CACHE=$PWD/$ODD.cache
    common=(-s "DATA=$ODD.tsv" THREADS=1)
    attack=("${common[@]}" "MODEL=$ODD.model" "ATTACKS=$ODD.yaml,char-delete" BUDGET=20)
    headgate attack "${attack[@]}" SHARDS=2 "OUT=$ODD"
    headgate features "${common[@]}" "MODEL=$ODD.model" "HEADS=$ODD.heads" 'GATE_FLAGS=--steps 1' "OUT=$ODD"
    headgate detector "${attack[@]}" "CORRECTOR=$ODD.corrector" FPR=0.2 "OUT=$ODD.detector"
    headgate screen "${common[@]}" "DETECTOR=$ODD.detector" "OUT=$ODD"
    headgate audit "${attack[@]}" SAMPLE=10 "CORRECTOR=$ODD.corrector" "DETECTOR=$ODD.detector" "OUT=$ODD.audit"
    headgate harden "${attack[@]}" "TEST=$ODD.tsv" UNSEEN= ROUNDS=1 SAMPLE=5 TEST_SAMPLE=5 OUT=-
    echo '{"text":"fine"}' | headgate guard "./$ODD.detector" | holds .pred_label
    ls -- "$ODD"/{attacks,features,screened}.hgs "$ODD.audit/report.html" ./-/model/config.json

    python3 "$ROOT/tests/task_data.py" "./$ODD.data"
    headgate reproduce mtdnn -s PROFILE=smoke "DATA_DIR=$ODD.data" "ENCODER=$ODD.model" THREADS=1 \
        "OUT=$ODD.paper" models/snli.single/config.json

    mkdir "./$ODD.wordnet"
    echo '0001 | we recommend it' | tee -- "$ODD.wordnet"/data.{noun,verb,adj,adv}
    echo colour >"$ODD.words"
    echo 'teh->the' >"$ODD.slips"
    printf '%s\n' '\1-grams:' '-1 the' "\\end\\" >"$ODD.arpa"
    headgate corrector "WORDNET=$ODD.wordnet" {AMERICAN,BRITISH,NAMES}"=$ODD.words" "NGRAMS=$ODD.arpa" \
        "MISSPELLINGS=$ODD.slips"
    scrnn-correct -o /dev/null <clean.hgs
    [[ -z $(find "$BATS_TEST_TMPDIR" -name ran) ]]
}

@test "paths: the pipelines work from a folder of any name, unless PATH cannot hold it" {
    home=$PWD/${ODD/:/}
    mkdir -p -- "$home/build"
    cp -r "$ROOT/pipelines" "$home"
    ln -s "$(dirname "$(command -v rec-import)")" "$home/build/bin"
    echo 'a fine film' >a.txt
    HEADGATE_BUILD='' "$home/pipelines/headgate" attack MODEL="$M" DATA=a.txt ATTACKS=char-swap SHARDS=2
    [[ -s headgate-attack/attacks.hgs && -z $(find . -name ran) ]]
    HEADGATE_BUILD=a:b run -1 headgate attack
    [[ $output == *"PATH cannot hold a colon" ]]
}

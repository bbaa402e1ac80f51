#!/usr/bin/env bats
# No program or pipeline writes over what it reads, and a rerun notices a change in any of it.
load helpers
load pipeline_helpers
load programs

attack() { headgate attack -s MODEL="$M" DATA=reviews.tsv ATTACKS=char-swap BUDGET=5 OUT=out "$@"; }
few_reviews() { head -n 9 "$ROOT/examples/reviews.tsv" >reviews.tsv; }

setup_file() { prepare_programs 60; }

@test "inputs: no program writes over the file on its standard input" {
    use_programs
    ln -s all.hgs link
    for command in "${FILTERS[@]}" "${PRINTERS[@]}" "${TRAINERS[@]}" rec-import; do
        run -1 launch "$command" -o link <all.hgs
        [[ $output == *"the output (link) would overwrite an input (standard input)"* ]]
    done
    cmp all.hgs "$BATS_FILE_TMPDIR/run/all.hgs"
}

@test "inputs: nor over an operand, an option's file, a model's, or a part of a detector" {
    use_programs
    cp -rL model own
    mkdir parts trained
    cp all.hgs parts/1.hgs
    cp all.hgs trained/losses.tsv
    echo 'output: config' >config
    echo 'like: char-swap' >recipe.yaml
    sums=$(find . -maxdepth 2 -type f ! -path './cache/*' -exec cksum {} + | sort)
    for command in 'rec-cat clean.hgs -o ./clean.hgs' 'rec-select --config config' \
        'perturb --attack recipe.yaml -o recipe.yaml' 'scrnn-train --init careful -o careful' \
        'advnet-train --valid clean.hgs -o clean.hgs' 'guard-predict --detector guard -o profile' \
        'tokenize --model own -o own/model.safetensors' 'lw-train --model own -o own/config.json' \
        'bert-train --model own --valid trained/losses.tsv -o trained' 'rec-select --shards 2 -o parts'; do
        run -1 launch "$command" <parts/1.hgs
        [[ $output == *"would overwrite an input"* ]]
    done
    run -1 bash -c 'rec-export clean.hgs >>clean.hgs'
    [ "$(find . -maxdepth 2 -type f ! -path './cache/*' -exec cksum {} + | sort)" = "$sums" ]
}

@test "inputs: a pipeline refuses one that it would write over, however it is named" {
    few_reviews
    mkdir own
    cp reviews.tsv own/attacks.csv
    cp reviews.tsv own/summary.txt
    ln -s own/attacks.csv link.tsv
    ln -s ../reviews.tsv own/report.html
    echo "stop-words: '$PWD/own/summary.txt' # mine" >options.yaml
    for setting in DATA=own/attacks.csv DATA=link.tsv DATA=reviews.tsv CORRECTOR=own/summary.txt \
        ATTACKS=char-swap,own/summary.txt "ATTACK_FLAGS=--stop-words=$PWD/own/summary.txt" \
        "ATTACK_FLAGS=--config $PWD/options.yaml"; do
        run -2 headgate audit MODEL="$M" DATA="$ROOT/examples/reviews.tsv" CORRECTOR=none OUT=own "$setting"
        [[ $output == "headgate: ${setting%%=*}= reads "*"would write over"* ]]
    done
    run -2 headgate detector MODEL="$M" DATA=own/summary.txt OUT=own
    [[ $output == *"would write over"* ]]
    for file in own/*; do cmp "$file" <(head -n 9 "$ROOT/examples/reviews.tsv"); done
    attack OUT=.
    [ "$(rec-export attacks.hgs | wc -l)" = 8 ]
}

@test "inputs: pipelines share a folder only if they write different files" {
    few_reviews
    headgate detection MODEL="$M" DATA=reviews.tsv SAMPLE=3 OUT=out clean.hgs
    run -2 headgate audit MODEL="$M" DATA=reviews.tsv SAMPLE=3 OUT=out clean.hgs
    [[ $output == *"the work of another pipeline (detection)"* ]]
    attack
    headgate screen DETECTOR=any DATA=reviews.tsv OUT=out texts.hgs
    [ "$(rebuilt_by attack)" = "" ]
}

@test "inputs: a rerun notices an edit to a recipe, or to a file that an option or its config names" {
    mkdir 'a,b' && cd 'a,b'
    few_reviews
    echo 'like: char-swap' >'my,own.yaml'
    echo 'the' >stop
    echo "stop-words: $PWD/stop" >options
    again() { rebuilt_by attack ATTACKS=char-delete,my,own.yaml,char-insert ATTACK_FLAGS='--config ../options'; }
    attack
    [ "$(again)" = attacks.hgs ]
    [ "$(rec-export --format text --fields attack out/attacks.hgs | head -n 3 | xargs)" = \
        'char-delete my,own char-insert' ]
    touch 'my,own.yaml' stop options
    [ "$(again)" = "" ]
    for file in 'my,own.yaml' stop options; do
        echo '#' >>"$file"
        [ "$(again)" = attacks.hgs ]
    done
    attack
    rm 'my,own.yaml'
    [ "$(rebuilt_by attack)" = "" ]
}

@test "inputs: a rerun notices the data's extension, and the model behind a detector" {
    use_programs
    printf 'text,label\n"good\tfun",1\n' >texts.csv
    attack DATA=texts.csv texts.hgs
    mv texts.csv other.csv
    [ "$(rebuilt_by attack DATA=other.csv texts.hgs)" = "" ]
    mv other.csv other.jsonl
    run -2 attack DATA=other.jsonl texts.hgs

    few_reviews
    cp -rL model own
    screen() { headgate screen DETECTOR=guard DATA=reviews.tsv OUT=out "GUARD_FLAGS=--model $PWD/own"; }
    screen
    [ "$(rebuilt_by screen)" = "" ]
    cp "$DATA"/models/distilbert/* own
    run -2 screen
}

@test "inputs: a detector is made again for a model that has moved, without new attacks" {
    use_programs
    cp -rL model here
    build() {
        headgate detector -s DATA="$ROOT/examples/reviews.tsv" CORRECTOR=careful OUT=out FPR=0.1 SAMPLE=30 \
            BUDGET=15 ATTACKS=char-swap "$@"
    }
    build MODEL=here
    mv here there
    [ "$(rebuilt_by build MODEL=there)" = "guard.safetensors summary.txt" ]
    echo '{"text":"fine"}' | headgate guard out | holds -s 'length == 1 and .[0].pred_label'
}

@test "inputs: no file and no message of a pipeline holds a key from its options" {
    few_reviews
    run -2 attack ATTACK_FLAGS=--victim-cmd=API_KEY=sesame
    [[ $output != *sesame* ]]
    run -1 grep -r sesame out
    run -2 attack ATTACK_FLAGS=$'--victim-cmd=API_KEY=sesame\r'
    [[ $output == *ATTACK_FLAGS*"control character"* && $output != *sesame* ]]
}

stages_of() { grep -slx $'PPid:\t'"$1" /proc/[0-9]*/status | cut -d / -f 3; }
running() { grep -qs $'^State:\t[^Z]' "/proc/$1/status"; }

@test "headgate guard: its stages end together, whichever is killed" {
    use_programs
    for victim in 0 1 2; do
        coproc GUARD { exec headgate guard guard 3>&-; }
        exec {requests}>&"${GUARD[1]}" {replies}<&"${GUARD[0]}"
        mapfile -t stages < <(echo '{"text":"fine"}' >&"$requests" && read -r -t 30 _ <&"$replies" &&
            echo "$GUARD_PID" && stages_of "$GUARD_PID")
        kill "${stages[victim]}"
        run -0 timeout 30 cat <&"$replies"
        wait "${stages[0]}" && false
        for stage in "${stages[@]}"; do
            for _ in {1..300}; do if running "$stage"; then sleep 0.1; fi; done
            run ! running "$stage"
        done
        exec {requests}>&- {replies}<&-
    done
}

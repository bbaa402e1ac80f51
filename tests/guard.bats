#!/usr/bin/env bats
# signal-train, signal-features, guard-train, guard-predict, headgate detector and guard, and
# perturb --evade, all on one detector for the tiny model.
load helpers

M=$DATA/models/bert
ATTACKS=char-swap,char-substitute,word-delete

build() {
    headgate detector MODEL="$M" DATA=reviews.tsv CORRECTOR=corrector.safetensors OUT=out \
        ATTACKS=$ATTACKS BUDGET=30 SAMPLE=80 FPR=0.02 THREADS=1 "$@"
}

setup_file() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache
    cd "$BATS_FILE_TMPDIR" || return
    cp "$ROOT/examples/reviews.tsv" .
    rec-import reviews.tsv | scrnn-train -o corrector.safetensors
    build >first-run
    perturb --model "$M" --attack $ATTACKS --budget 30 <out/calibrate.hgs |
        rec-select --where status=success -o attacks.hgs
}

D() { echo "$BATS_FILE_TMPDIR/out"; }
records() { rec-export | holds -s "$@"; }
texts() { printf '%s\n' "$@" | rec-import --format text --keep-empty; }
judge() { guard-predict --detector "$(D)" "$@"; }
with_parts() {
    "$@" --model "$M" --profile "$(D)/profile.safetensors" --heads "$(D)/lw.safetensors" \
        --corrector "$BATS_FILE_TMPDIR/corrector.safetensors"
}
signals() { with_parts signal-features --signals "$@"; }
train() { with_parts guard-train -o guard.safetensors "$@" <"$(D)/features.hgs"; }

@test "headgate detector: keeps its three parts apart, and flags no more than the rate allows" {
    for part in profile train calibrate; do
        rec-export --format tsv --fields source --no-header "$(D)/$part.hgs" | sort -u | tee $part
    done | sort | uniq -d >shared
    [ ! -s shared ]
    grep -F "at most 2% of clean text" "$BATS_FILE_TMPDIR/first-run"
    judge <"$(D)/calibrate.hgs" | records 'length > 149 and all(.flagged | not)'
}

@test "headgate detector: stops before the attacks if distinct texts are too few, and names a rate" {
    cp "$BATS_FILE_TMPDIR/corrector.safetensors" .
    head -n 81 "$ROOT/examples/reviews.tsv" |
        awk 'NR == 1 { print } NR > 1 { for (i = 0; i < 20; i++) print "Order " i ": " $0 }' >reviews.tsv
    run -2 build FPR=0.01
    [[ $output == *"takes 299 distinct clean texts"*"about 956 distinct texts"* ]]
    [ ! -e out/attacks.hgs ]
    [[ $output =~ there\ are\ ([0-9]+),\ which\ support\ a\ rate\ of\ ([0-9.]+) ]]
    ((BASH_REMATCH[1] <= 80))
    train --stages margin --calibrate out/calibrate.hgs --fpr "${BASH_REMATCH[2]}" --check
    run -1 train --stages margin --calibrate "$(D)/calibrate.hgs"
    [ ! -e guard.safetensors ]
}

@test "headgate detector: the rate holds on traffic that repeats, whichever part a text falls in" {
    cp "$BATS_FILE_TMPDIR/corrector.safetensors" .
    judge <"$BATS_FILE_TMPDIR/attacks.hgs" | rec-export |
        jq -rs 'sort_by(-.score)[:3][] | range(40) as $_ | "\(.text)\t\(.label)"' |
        cat "$ROOT/examples/reviews.tsv" - >reviews.tsv
    build -s FPR=0.05 SAMPLE=40 >log
    guard-predict --detector out <out/clean.hgs |
        records 'length > 700 and (map(select(.flagged)) | length) <= 0.05 * length'
    grep 'texts that repeat raised the threshold' log
}

@test "headgate detector: a new rate only trains again, and holds on the calibration texts" {
    cp -a "$BATS_FILE_TMPDIR"/{out,reviews.tsv,corrector.safetensors} .
    build -s >/dev/null
    touch mark
    build -s FPR=0.1 >log
    [ "$(find out -maxdepth 1 -newer mark -name '*.safetensors')" = out/guard.safetensors ]
    alarms=$(sed -nE 's/.*at most 10% of clean text .*\(([0-9]+) of .*/\1/p' log)
    ((alarms > 5))
    guard-predict --detector out <out/calibrate.hgs |
        records --argjson n "$alarms" 'unique_by(.source) | map(select(.flagged)) | length == $n'
}

@test "headgate detector: needs no labels, and takes pairs" {
    awk -F'\t' 'NR == 1 { print "a\tb" } NR > 2 { print $1 "\t" last } { last = $1 }' \
        <(head -n 201 "$ROOT/examples/reviews.tsv") >pairs.tsv
    headgate detector MODEL="$DATA/models/bert-pairs" DATA=pairs.tsv TEXT=a,b ATTACKS=$ATTACKS \
        CORRECTOR="$BATS_FILE_TMPDIR/corrector.safetensors" SAMPLE=30 BUDGET=30 FPR=0.1 OUT=out
    echo '{"text":"a good film","text2":"the atcing was bad"}' | headgate guard out >reply
    holds '.repaired == "a good film" and .repaired2 == "the acting was bad"' reply
}

@test "guard-predict: beats confidence on attacks of texts that training never saw" {
    rec-cat <(perturb --attack char-swap --keep-originals <"$(D)/calibrate.hgs" |
        rec-select --where adversarial=0) "$BATS_FILE_TMPDIR/attacks.hgs" | judge |
        rec-eval detection --format json >figures
    holds '.results[0].auroc.value > 0.9 and .results[2].auroc.value > 0' figures
}

@test "guard-predict: names words of the text in just the flagged records, mostly edited ones" {
    judge <"$BATS_FILE_TMPDIR/attacks.hgs" | rec-export >out.jsonl
    holds -s 'all(.flagged == (.suspects != [])) and all(.text as $t | .suspects | all(inside($t)))' \
        out.jsonl
    holds -s 'map(select(.flagged and .attack != "word-delete")
        | [.edits[][2]] as $new | any(.suspects[]; IN($new[])))
        | length > 10 and (map(select(.)) | length) > 0.8 * length' out.jsonl
}

@test "guard-predict: costly signals are measured only for texts in doubt" {
    train --stages margin/masking/subnetwork --doubt 0.3,0.1
    guard-predict --detector guard.safetensors <"$(D)/calibrate.hgs" | records '
        all(has("subnetwork") == (.stage == 3) and has("masking") == (.stage > 1 or .flagged))
        and (map(select(.stage > 1)) | length) as $two | (map(select(.stage > 2)) | length) as $three
        | $two > 0.15 * length and $two < 0.45 * length and $three > 0 and $three < 0.25 * length'
    train --stages margin/subnetwork --doubt 0
    guard-predict --detector guard.safetensors <"$(D)/calibrate.hgs" | records 'all(.stage == 1)'
}

@test "guard-predict: a verdict depends on the text alone, not on batch, label or stored signals" {
    rec-select --head 40 <"$BATS_FILE_TMPDIR/attacks.hgs" >in.hgs
    verdicts() { judge "$@" | rec-export --fields text,score,flagged,suspects,stage; }
    verdicts --threads 1 <in.hgs >whole
    rec-select --fields text <in.hgs | verdicts --threads 3 | cmp - whole
    signals guard <in.hgs | verdicts | cmp - whole
    rec-select --shard 1/3 <in.hgs | verdicts >part
    [ -s part ]
    run -1 grep -vxFf whole part
    rec-export --fields text in.hgs |
        jq -c '. + {margin: 9, masking: [0], subnetwork: [0], pivotal: ["x"], flagged: false}' |
        rec-import --restore | verdicts | cmp - whole
}

@test "guard-predict: a detector's folder can move, and refuses parts that have changed" {
    cp -r "$(D)" moved
    texts 'a fine film' | guard-predict --detector moved | records '.[0] | has("score")'
    run -1 guard-predict --detector moved --model "$DATA/models/distilbert" </dev/null
    [[ $output == *"profile came from another model"* ]]
    signal-train --model "$M" -o moved/profile.safetensors <"$(D)/train.hgs"
    run -1 guard-predict --detector moved </dev/null
    [[ $output == *"has changed since it was trained"*profile=* ]]
    texts 'a fine film' |
        signal-features --model "$M" --profile moved/profile.safetensors --signals rarity >other.hgs
    run -1 judge <other.hgs
    [[ $output == *rarity*profile=* ]]
    truncate -s -9 moved/guard.safetensors
    run -1 guard-predict --detector moved </dev/null
    [[ $output == *moved/guard.safetensors* ]]
}

@test "trained files refuse a model whose tokenizer has changed" {
    cp -r "$M" model
    jq '.do_lower_case = false' "$M/tokenizer_config.json" >model/tokenizer_config.json
    texts 'A fine film' >in.hgs
    run -1 judge --model model <in.hgs
    [[ $output == *"profile came from another tokenizer"* ]]
    train --stages margin
    run -1 guard-predict --detector guard.safetensors --model model <in.hgs
    [[ $output == *"has changed since it was trained"*tokenizer=* ]]
    gates() { tokenize --model "$1" | bert-gate-opt --model "$1"; }
    gates model <in.hgs >gates.hgs
    run -1 lw-features --model model --heads "$(D)/lw.safetensors" <gates.hgs
    [[ $output == *"heads came from another tokenizer"* ]]
    rec-select --head 20 <"$(D)/train.hgs" | perturb --attack char-swap --keep-originals | gates "$M" |
        advnet-train --features gates --epochs 1 -o advnet
    run -1 advnet-predict --detector advnet <gates.hgs
    [[ $output == *tokenizer=* ]]
}

@test "rec-import: keeps a copy of every column that a later stage would overwrite" {
    rec-import <<<'{"text":"a wnoderful film","text2":"it is dlul","label":1}' |
        perturb --model "$M" --attack char-swap --budget 2 |
        scrnn-correct --corrector "$BATS_FILE_TMPDIR/corrector.safetensors" |
        tokenize --model "$M" | bert-gate-opt --model "$M" --trace | flip-features --model "$M" |
        lw-features --model "$M" --heads "$(D)/lw.safetensors" | signals guard,rde,fgws,nws | judge |
        rec-export | jq -c 'del(.id, .seq, .source, .text2, .label) | map_values("mine")' >row.jsonl
    rec-import row.jsonl | records '.[0] | [keys[] as $name | select(has("input_" + $name) | not) | $name]
        | map(select(startswith("input_") | not)) == ["id", "seq", "source", "text"]'
    holds 'has("words") and has("stage") and has("edits2")' row.jsonl
}

@test "guard-train: calibrates on no source that it trained on, and on each source once" {
    run -1 train --stages margin --calibrate "$(D)/train.hgs"
    [[ $output == *"training has not seen, and there are 0" ]]
    [ ! -e guard.safetensors ]
    rec-cat "$(D)"/{train,calibrate,calibrate}.hgs "$BATS_FILE_TMPDIR/attacks.hgs" >all.hgs
    run -0 train --stages margin --calibrate all.hgs --fpr 0.02
    count=$(records 'unique_by(.source) | length' <"$(D)/calibrate.hgs")
    [[ $output == *"were left out"*"(0 of $count here)"* ]]
}

@test "guard-train: refuses a bad plan, and too few examples" {
    run -2 train --stages margin/margin
    [[ $output == *"stage 2 adds no signal"* ]]
    run -2 train --stages margin,disp
    run -2 train --stages margin/masking --doubt 2
    run -2 train --fpr 0.1
    rec-select --where adversarial=0 <"$(D)/features.hgs" >clean.hgs
    run -1 with_parts guard-train -o guard.safetensors <clean.hgs
    [[ $output == *"attacks at least"* ]]
}

@test "headgate guard: answers each line at once, flags a bad one and lives on" {
    coproc GUARD { headgate guard "$(D)" 2>log 3>&-; }
    pid=$GUARD_PID
    ask() {
        printf '%s\n' "$1" >&"${GUARD[1]}"
        read -r -t 30 reply <&"${GUARD[0]}"
        holds "$2" <<<"$reply"
    }
    for bad in PAR1 '{"id":1,"text":' '' '[1]' '{"id":2}' $'{"text":"\xff"}' '{"text":["a"]}' \
        '{"seq":[1,0],"error":"x","flagged":false,"score":-9}'; do
        ask "$bad" '.flagged == true and has("error") and (has("score") | not)'
    done
    ask '{"id":"a","text":"a wonderful film"}' '.id == "a" and .pred_label == "positive"
        and keys == ["flagged", "id", "pred_label", "repaired", "score", "suspects", "truncated"]'
    ask '{"id":7,"text":"a wnoderful film"}' '.id == 7 and .repaired == "a wonderful film"'
    ask '{"id":8,"text":""}' '.score | type == "number"'
    ask "{\"text\":\"$(printf 'good %.0s' {1..300})wnoderful\"}" \
        '.truncated and (.repaired | endswith(" wonderful"))'
    input=${GUARD[1]}
    exec {input}>&-
    wait "$pid"
    run -1 grep 'no record has' log
}

@test "headgate guard: a line past the limit gets one reply; a missing detector fails at once" {
    { printf '{"text":"%17000000s"}\n' x && echo '{"id":2,"text":"fine"}'; } >lines
    headgate guard "$(D)" <lines >replies
    holds -s 'length == 2 and .[0].flagged and .[0].error and .[1].id == 2' replies
    run -1 headgate guard nowhere </dev/null
    [[ $output == "guard-predict: nowhere"* ]]
    run -2 headgate guard
}

@test "perturb --evade: each success fools the model and passes the detector, with any threads" {
    rec-select --head 30 <"$(D)/calibrate.hgs" >in.hgs
    attack() { perturb --model "$M" --attack $ATTACKS --budget 40 "$@" <in.hgs; }
    attack | rec-select --where status=success | judge | records 'any(.flagged)'
    attack --evade "$(D)" --threads 1 >evading.hgs
    rec-select --where status=success <evading.hgs | rec-select --fields text,original_pred | judge |
        records 'length > 0 and all(.pred != .original_pred and (.flagged | not))'
    attack --evade "$(D)" --threads 3 | rec-export | cmp - <(rec-export evading.hgs)
    run -2 perturb --attack char-swap --evade "$(D)" <in.hgs
    run -1 attack --evade nowhere
}

paper_features() {
    tokenize --model "$M" | bert-gate-opt --model "$M" "$@" | flip-features --model "$M" |
        lw-features --model "$M" --heads "$(D)/lw.safetensors"
}

@test "signal-features: subnetwork is what the paper's programs give, and margin the logits' gap" {
    rec-select --head 12 <"$(D)/train.hgs" | signals subnetwork,margin | paper_features |
        records 'all(.subnetwork == .gates + .flip + .lw
            and (.margin - (.logits[0] - .logits[1] | fabs) | fabs) < 1e-5)'
}

@test "signal-features: takes over the paper's features only if they were made by default" {
    rec-select --head 12 <"$(D)/train.hgs" >in.hgs
    paper_features --precision fp32 <in.hgs | signals subnetwork --precision int16 |
        records 'all(.subnetwork == .gates + .flip + .lw)'
    subnetworks() { signals subnetwork | rec-export --fields subnetwork; }
    subnetworks <in.hgs >afresh
    paper_features --steps 3 <in.hgs | subnetworks | cmp - afresh
    paper_features <in.hgs | rec-select --drop flip | subnetworks | cmp - afresh
}

@test "signal-features: masking and correction report what bert-predict says of those texts" {
    lead() {
        texts "$1" | tokenize --model "$M" | bert-predict --model "$M" |
            records --argjson c "$class" '.[0].logits | .[$c] - .[1 - $c]'
    }
    texts 'the film was wnoderful' | signals masking,correction | rec-export >one
    class=$(jq .pred one) word=$(jq -r '.pivotal[0]' one) text=$(jq -r .text one)
    holds --argjson lead "$(lead "${text/$word/[MASK]}")" \
        '.masking | any(. - $lead | fabs < 1e-5)' one
    holds --argjson lead "$(lead 'the film was wonderful')" \
        '.misspelt == ["wnoderful"] and (.correction | any(. - $lead | fabs < 1e-5))' one
}

@test "signal-features: rarity sees past the model's cut; texts without words are measured" {
    long=$(printf 'good %.0s' {1..300})
    texts "$long" "$long xqzvk" '' '?!' | signals guard,rde,fgws,nws | records '
        .[0].logits == .[1].logits and .[1].truncated and .[0].rarity != .[1].rarity
        and length == 4 and ([.. | nulls] == [])'
}

@test "signal-features: words keep their tokens behind the space that RoBERTa may put in front" {
    cp -r "$DATA/training/roberta-classification" spaced
    jq '.add_prefix_space = true' "$DATA/training/roberta-classification/tokenizer_config.json" \
        >spaced/tokenizer_config.json
    rec-select --head 20 <"$(D)/profile.hgs" | signal-train --model spaced -o profile
    texts '"the film' '  the film' | signal-features --model spaced --profile profile --signals masking |
        tokenize --model spaced | records 'all(.offsets[2:4] == [0, 0] and .pivotal != [])'
}

@test "signal-features: fgws and nws score the fall in probability once rare words are replaced" {
    texts 'a terrible film' 'a terrible film'{,,,} 'a good film'{,,} 'a good story' |
        signal-train --model "$M" -o small.safetensors
    texts 'a dreadful film' 'a terrible film' 'a good film' 'a good terrible film' |
        signal-features --model "$M" --profile small.safetensors --signals fgws,nws --percentile 0 |
        records '.[0] as $rare | .[1] as $common
        | ($rare.confidence - if $common.pred == $rare.pred then $common.confidence
            else 1 - $common.confidence end) as $fall
        | ($rare.fgws - ([$fall, 0] | max) | fabs) < 1e-6 and $rare.nws == $rare.fgws
        and all(.[1:][]; .fgws == 0 and .nws == 0)'
}

@test "signal-features: disp is the worst word's least piece, and freelb the other model's doubt" {
    rec-import <<<'{"text":"a good xq film","label":"kept kept edited kept"}' |
        tokenize --model "$M" |
        bert-train --model "$M" --kind tagging --labels kept,edited --epochs 1 -o tagger
    texts 'zqx' 'good bad' >in.hgs
    signal-features --model "$M" --signals disp,freelb --tagger tagger \
        --hardened "$DATA/models/distilbert" <in.hgs | rec-export >ours
    for model in tagger "$DATA/models/distilbert"; do
        tokenize --model "$model" <in.hgs | bert-predict --model "$model" | rec-export
    done >theirs
    holds -s 'def odds: .logits | [range(2; length - 2; 2) as $i | .[$i + 1] - .[$i]];
        def near($x): (. - $x | fabs) < 1e-5;
        (.[2] | odds | length > 1) and (.[0].disp - (.[2] | odds | min) | near(0))
        and (.[1].disp - (.[3] | odds | max) | near(0))
        and (.[1].freelb - .[5].logits[1 - .[1].pred] + .[5].logits[.[1].pred] | near(0))' ours theirs
    run -1 signal-features --model "$M" --signals disp --tagger "$M" <in.hgs
    run -1 signal-features --model "$M" --signals freelb --hardened "$DATA/models/bert-pairs" <in.hgs
}

@test "signal-features and signal-train: say what is missing" {
    run -2 signal-features --model "$M" --signals luck </dev/null
    [[ $output == *'no signal "luck": choose from margin'* ]]
    run -2 signal-features --model "$M" --signals rde </dev/null
    [[ $output == *"--profile, which signal-train makes"* ]]
    texts one two >few.hgs
    run -1 signal-train --model "$M" -o profile.safetensors <few.hgs
    [[ $output == *"at least 8 texts"* ]]
}

@test "headgate screen: gives guard-predict's records in shards, and anew for another detector" {
    cp -r "$(D)" detector
    head -n 31 "$ROOT/examples/reviews.tsv" >texts.tsv
    headgate screen DETECTOR=detector DATA=texts.tsv SHARDS=2 OUT=out
    rec-import texts.tsv | judge | rec-export >single
    rec-export out/screened.hgs | diff single -
    records 'length == 30' <out/screened.hgs
    echo damage >detector/guard.safetensors
    run -2 headgate screen DETECTOR=detector DATA=texts.tsv SHARDS=2 OUT=out
    [[ $output == *"guard-predict: "*guard.safetensors* ]]
}

#!/usr/bin/env bats
# bert-gate-opt, flip-features, lw-train and lw-features, and the chain that ends in a score.
load helpers

M=$DATA/models/bert
OTHER=$DATA/models/distilbert

# The first $1 reviews, tokenized for $2.
reviews() {
    rec-import "$ROOT/examples/reviews.tsv" | rec-select --head "$1" | tokenize --model "${2:-$M}"
}

# Holds if the jq expression is true of the list of records on stdin.
records() {
    rec-export | holds -s "$@"
}

features() {
    bert-gate-opt --model "$M" "$@" | flip-features --model "$M" "$@" |
        lw-features --model "$M" --heads lw.safetensors "$@"
}

# Labels a stream's records by a rule that is as good as any for a test of plumbing.
labelled_reviews() {
    awk -F '\t' 'NR == 1 { print $0 "\tadversarial" } NR > 1 && NR <= 81 { print $0 "\t" NR % 2 }' \
        "$ROOT/examples/reviews.tsv" | rec-import --restore | tokenize --model "$M"
}

agrees_with_reference() {
    local model=$DATA/models/$1 golden=$DATA/detect/$1.json
    shift
    reviews 200 "$model" | lw-train --model "$model" --precision fp32 -o lw.safetensors
    reviews 240 "$model" | rec-select --where 'id>200' |
        bert-gate-opt --model "$model" --precision fp32 --learning-rate 0.02 --beta 1 "$@" |
        flip-features --model "$model" --precision fp32 |
        lw-features --model "$model" --precision fp32 --heads lw.safetensors |
        records --slurpfile golden "$golden" '[., $golden[0]] | transpose
            | map(select(.[0].mask == .[1].mask and .[0].beta == .[1].beta)) | length >= 39
            and all(.[] | map(.flip) | transpose[]; .[0] - .[1] | fabs < 1e-4)
            and (map(select(.[0].lw != .[1].lw)) | length <= 1)'
}

@test "features: the paper's gating and threshold agree with PyTorch and scikit-learn" {
    agrees_with_reference bert
}

@test "features: so does the displacement threshold, where beta has to fall twice" {
    holds 'map(.beta) | unique == [0.6, 0.8, 1]' "$DATA/detect/distilbert.json"
    agrees_with_reference distilbert --threshold displacement
}

@test "features: so does score gating, with three classes" {
    agrees_with_reference bert-pairs --gating score --threshold displacement
}

@test "bert-gate-opt: predicts as bert-predict does, whatever the label says" {
    reviews 30 >in.hgs
    bert-predict --model "$M" <in.hgs | rec-export --fields pred,pred_label,logits >wanted
    bert-gate-opt --model "$M" <in.hgs >out.hgs
    rec-export --fields pred,pred_label,logits <out.hgs | diff wanted -
    rec-export --fields text <in.hgs | jq -c '. + {label: "negative", pred: 0}' |
        rec-import --restore | tokenize --model "$M" | bert-gate-opt --model "$M" |
        rec-export --fields gates,mask,beta | diff <(rec-export --fields gates,mask,beta <out.hgs) -
}

@test "bert-gate-opt: the trace runs from 0.5 to the gates, and Adam's first step is the rate" {
    reviews 5 | bert-gate-opt --model "$M" --trace --steps 4 --learning-rate 0.03 --epsilon 1e-20 |
        records 'length == 5 and all(.[]; (.trace | length) == 5 and .trace[4] == .gates
            and all(.trace[0][]; . == 0.5) and all(.trace[1][]; (. - 0.5 | fabs) - 0.03 | fabs < 1e-6))'
}

@test "bert-gate-opt: p stays inside (0, 1) at the largest rate" {
    reviews 10 | bert-gate-opt --model "$M" --learning-rate 1 |
        records '[.[].gates[]] | min == 1e-6 and max == 0.999999'
}

@test "bert-gate-opt: each minimiser takes its own path, and no record affects another" {
    reviews 6 >in.hgs
    for optimizer in adam bfgs2 conjugate-pr steepest; do
        bert-gate-opt --model "$M" --optimizer $optimizer --trace <in.hgs >out.hgs
        records 'all(.[]; (.gates | max) > 0.5 and .trace[10] == .gates)' <out.hgs
        rec-select --where id=4 <in.hgs | bert-gate-opt --model "$M" --optimizer $optimizer |
            records --argjson all "$(rec-export <out.hgs | jq -s 'map(.gates)')" \
                '[.[0].gates, $all[3]] | transpose | all(.[]; .[0] - .[1] | fabs < 1e-3)'
        rec-export --fields gates <out.hgs | cksum >>paths
    done
    [[ $(sort -u paths | wc -l) == 4 ]]
    run -2 bert-gate-opt --model "$M" --optimizer bfgs2 --precision int16 <in.hgs
    [[ $output == *"needs --precision fp32"* ]]
}

@test "bert-gate-opt: beta 0 is the whole model, and beta 1 starts from one head a layer" {
    reviews 20 >in.hgs
    bert-gate-opt --model "$M" --beta 0 <in.hgs | records 'all(.[]; .beta == 0 and (.mask | add) == 16)'
    bert-gate-opt --model "$M" --beta 1 <in.hgs |
        records 'map(select(.beta == 1) | .mask | add) | unique == [4]'
}

@test "features: int16 gives the same records for any threads, order or shards" {
    reviews 100 | lw-train --model "$M" --threads 1 -o lw.safetensors
    reviews 100 | lw-train --model "$M" --threads 2 -o two.safetensors
    cmp lw.safetensors two.safetensors
    reviews 60 >in.hgs
    features --precision int16 --threads 1 <in.hgs | rec-export >wanted
    features --precision int16 --threads 2 <in.hgs | rec-export | diff wanted -
    for shard in 0 1 2; do
        rec-select --shard $shard/3 <in.hgs | features --precision int16 >$shard.hgs
    done
    rec-cat --merge 2.hgs 0.hgs 1.hgs | rec-export | diff wanted -
    rec-export --fields text <in.hgs | tac | rec-import | tokenize --model "$M" |
        features --precision int16 | rec-export | tac | jq -c '[.gates, .flip, .lw]' |
        diff <(jq -c '[.gates, .flip, .lw]' wanted) -
}

@test "flip-features: inverting an empty mask everywhere gives the whole model" {
    reviews 8 | bert-predict --model "$M" | rec-export --fields text,pred,confidence |
        jq -c '.mask = [range(16) | 0]' | rec-import --restore | tokenize --model "$M" |
        flip-features --model "$M" --layers 0,1-3 |
        records 'length == 8 and all(.[]; .flip == [.pred, .pred, .confidence, 1])'
}

@test "lw-features: flips the layers that flip-features flipped" {
    reviews 100 | lw-train --model "$M" -o lw.safetensors
    reviews 40 | bert-gate-opt --model "$M" >in.hgs
    lw() { lw-features --model "$M" --heads lw.safetensors "$@" | rec-export --fields lw; }
    flip-features --model "$M" --layers 0 <in.hgs | lw >inherited
    lw --layers 0 <in.hgs | diff inherited -
    run -1 cmp inherited <(lw <in.hgs)
}

@test "flip-features: says what is missing or wrong" {
    reviews 3 >tokens.hgs
    run -1 flip-features --model "$M" -o out <tokens.hgs
    [[ $output == *'record 1: no "mask": pipe through bert-gate-opt first' ]]
    bert-gate-opt --model "$M" <tokens.hgs >in.hgs
    for layers in 4 2-1 x 1- -1 '1,' 1.5; do
        run -2 flip-features --model "$M" --layers "$layers" -o out <in.hgs
        [[ $output == *"within 0-3"* ]]
    done
    run -1 flip-features --model "$OTHER" -o out < <(tokenize --model "$OTHER" <in.hgs)
    [[ $output == *'"mask" came from another model'* ]]
    echo '{"text": "fine", "pred": 1, "mask": [1, 0]}' | rec-import --restore | tokenize --model "$M" |
        flip-features --model "$M" --keep-going | records '.[0].error | test("2 values, .* 16 heads")'
    [[ ! -e out ]]
}

@test "lw-train and lw-features: refuse what cannot work" {
    run -1 lw-train --model "$M" -o lw.safetensors < <(reviews 0)
    [[ $output == *"no records"* ]]
    run -1 lw-train --model "$M" -o lw.safetensors < <(reviews 1)
    [[ $output == *"one class"* ]]
    run -1 lw-train --model "$M" -o lw.safetensors < <(reviews 50 | head -c -5)
    [[ $output == *truncated* && ! -e lw.safetensors ]]
    reviews 50 "$OTHER" | lw-train --model "$OTHER" -o lw.safetensors
    run -1 lw-features --model "$M" --heads lw.safetensors -o out < <(reviews 2)
    [[ $output == *"lw.safetensors: these heads came from another model"* ]]
}

@test "detection: scores depend on the text alone, and on features made as in training" {
    reviews 100 | lw-train --model "$M" -o lw.safetensors
    labelled_reviews | features >features.hgs
    cutmix <features.hgs | advnet-train --epochs 3 -o advnet.safetensors
    score() { advnet-predict --detector advnet.safetensors -o scored.hgs; }
    score <features.hgs
    rec-export --fields score,flagged <scored.hgs >wanted
    [[ $(sort -u wanted | wc -l) -gt 70 ]]
    rec-export --format text <features.hgs | rec-import --format text | tokenize --model "$M" |
        features | score
    rec-export --fields score,flagged <scored.hgs | diff wanted -

    run -1 score < <(reviews 2 | bert-gate-opt --model "$M" --steps 5)
    [[ $output == *'"gates" was made with other settings: steps=5, but the detector has steps=10' ]]
    run -1 score < <(flip-features --model "$M" --layers 3 <features.hgs)
    [[ $output == *"layers=3, but the detector has layers=1,2" ]]
    run -1 score < <(reviews 2 "$OTHER" | bert-gate-opt --model "$OTHER")
    [[ $output == *'"gates" came from another model'* ]]
    run -1 score < <(reviews 2 | bert-gate-opt --model "$M")
    [[ $output == *'no "flip": pipe through flip-features first' ]]
    run -1 advnet-train -o out --valid <(reviews 2 | bert-gate-opt --model "$M" --alpha 3) <features.hgs
    [[ $output == *"alpha=3, but the training stream has alpha=6" ]]
    reviews 120 | lw-train --model "$M" -o lw.safetensors
    run -1 score < <(reviews 2 | features)
    [[ $output == *'"lw" was made with other settings: heads='* ]]
}

@test "gate-rates.sh: a row for each rate, with the share of heads left on" {
    reviews 9 | "$ROOT/examples/gate-rates.sh" "$M" 0.0001 0.02 >table
    [[ $(wc -l <table) == 4 ]]
    grep -F '| 0.0001 | 100% | 0% | 100% | 100% |' table
    share=$(reviews 9 | bert-gate-opt --model "$M" --learning-rate 0.02 |
        records 'map(.mask | add) | sort | .[4] * 100 / 16 | round')
    grep -F "| 0.02 | $share% |" table
}

@test "flip-features: --target gives the probability of the model's class, and never goes stale" {
    local three=$DATA/models/bert-pairs
    reviews 30 | bert-gate-opt --model "$M" | flip-features --model "$M" --layers 0-3 --target >two.hgs
    records 'any(.flip[3] == 0)
        and all(.flip_target - (if .flip[3] == 1 then .flip[2] else 1 - .flip[2] end) | fabs < 1e-6)' <two.hgs
    reviews 30 "$three" | bert-gate-opt --model "$three" | flip-features --model "$three" --layers 0-1 --target |
        records 'map(select(.flip[3] == 0)) | length > 0 and all(.flip_target < ([.flip[2], 1 - .flip[2]] | min))'
    flip-features --model "$M" <two.hgs | records 'all(.flip_target == null)'
    bert-gate-opt --model "$M" <two.hgs | records 'all(.flip_target == null)'
}

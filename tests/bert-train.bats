#!/usr/bin/env bats
load helpers

SMALL=$DATA/training
BARE=$DATA/models/bert-bare

# rows MODEL KIND: the rows that PyTorch trained on, labelled for that kind of head.
rows() {
    local columns=(--label class)
    case $2 in
    regression) columns=(--label similarity) ;;
    ranking) columns=(--label relevant --group query) ;;
    tagging) columns=(--label tags) ;;
    esac
    rec-import "${columns[@]}" "$SMALL/rows.jsonl" | tokenize --model "$1"
}

# task_file MODEL: tasks/all.yaml, with a task of each of MT-DNN's kinds.
task_file() {
    mkdir -p tasks
    for kind in classification answer-network regression ranking; do
        rows "$1" "$kind" >"tasks/$kind.hgs"
        printf -- '- name: %s\n  kind: %s\n  train: %s.hgs\n' "$kind" "$kind" "$kind"
    done >tasks/all.yaml
}

reviews() {
    rec-import "$ROOT/examples/reviews.tsv" | tokenize --model "$BARE" >reviews.hgs
}

# follows_pytorch PRECISION TOLERANCE: every run in the golden file.
follows_pytorch() {
    local model kind optimizer freelb losses flags runs=0
    task_file "$SMALL/bert-tasks"
    while read -r model kind optimizer freelb losses; do
        echo "$model $kind $optimizer $freelb"
        case $model/$kind in
        */all) flags=(--tasks tasks/all.yaml --epochs 1) && kind=ranking ;;
        bert-tasks/*) flags=(--task "$kind" --epochs 4) ;;
        *) flags=(--kind "$kind" --epochs 4) ;;
        esac
        rows "$SMALL/$model" "$kind" >rows.hgs
        bert-train --model "$SMALL/$model" "${flags[@]}" --optimizer "$optimizer" --precision "$1" \
            --freelb="$freelb" --freelb-steps 3 --freelb-rate 0.3 --freelb-start 0 --freelb-bound 0.5 \
            --batch 8 --learning-rate 0.01 --weight-decay 0.1 --mask-rate 0.3 --dropout 0 \
            --no-shuffle -o out <rows.hgs
        tail -n +2 out/losses.tsv | cut -f3 | holds -s --argjson golden "$losses" --argjson most "$2" \
            '[., $golden] | transpose | map(.[0] / .[1] - 1 | fabs) | max | debug < $most'
        ((++runs))
    done < <(jq -r '.[] | "\(.model) \(.kind) \(.optimizer) \(.freelb) \(.losses)"' "$SMALL/losses.json")
    ((runs == 26))
}

@test "bert-train: 20 steps follow PyTorch's losses in fp32, for each head and optimiser" {
    follows_pytorch fp32 0.0002
}

@test "bert-train: and in int16" {
    follows_pytorch int16 0.02
}

@test "bert-train: a bare encoder becomes a classifier that every stage takes" {
    reviews
    bert-train --model "$BARE" --learning-rate 0.003 --epochs 8 -o out <reviews.hgs
    [[ $(jq -c '[.architectures[0], .id2label]' out/config.json) == \
        '["BertForSequenceClassification",{"0":"negative","1":"positive"}]' ]]
    [[ ! -e out.training ]]
    bert-predict --model out <reviews.hgs | rec-eval accuracy --format json |
        holds -s '.[0].results[0].accuracy.value > 0.85'
}

tensor_names() {
    head -c "$((8 + $(od -An -N8 -tu8 "$1")))" "$1" | tail -c +9 | jq -r 'keys[]'
}

@test "bert-train: the saved tensors and architecture have transformers' names" {
    for model in "$SMALL"/*-{classification,regression,tagging,masked-words}; do
        kind=${model##*/}
        rows "$model" "${kind#*-}" | bert-train --model "$model" --kind "${kind#*-}" -o out
        equal <(tensor_names "$model/model.safetensors") <(tensor_names out/model.safetensors)
        equal <(jq .architectures "$model/config.json") <(jq .architectures out/config.json)
    done
}

@test "bert-train: the weights do not depend on the threads, but do on the seed" {
    reviews
    for threads in 1 3; do
        bert-train --model "$BARE" --epochs 1 --batch 256 --precision int16 --threads $threads \
            -o $threads <reviews.hgs
    done
    diff -r 1 3
    bert-train --model "$BARE" --epochs 1 --batch 256 --seed 2 -o other <reviews.hgs
    run -1 cmp 1/losses.tsv other/losses.tsv
}

@test "bert-train: a run killed again and again ends with the weights of an unbroken one" {
    task_file "$BARE"
    echo '  valid: ranking.hgs' >>tasks/all.yaml
    train=(bert-train --model "$BARE" --tasks tasks/all.yaml --epochs 20 --learning-rate 0.01 --freelb)
    "${train[@]}" -o whole
    for epoch in 1 3; do
        "${train[@]}" --checkpoint-seconds 0 -o broken 2>log &
        until grep -q "epoch $epoch" log; do kill -0 $!; done
        kill -KILL $!
        wait $! || [[ ! -e broken ]]
    done
    run -1 "${train[@]}" --seed 2 -o broken
    [[ $output == *"broken.training is from a run with another model, data or settings"* ]]
    run -0 "${train[@]}" -o broken
    [[ $output == *"resuming at step"* ]]
    diff -r whole broken
}

@test "bert-train: a loss that is not finite stops the run and keeps a good checkpoint" {
    reviews
    train=(bert-train --model "$BARE" --learning-rate 1e30 --checkpoint-seconds 0 -o out)
    run -1 "${train[@]}" <reviews.hgs
    [[ $output =~ step\ ([0-9]+):\ the\ loss\ is\ not\ finite.*out.training/checkpoint.safetensors ]]
    failed=${BASH_REMATCH[1]}
    [[ ! -e out ]]
    # From the checkpoint, the step before goes well again.
    run -1 "${train[@]}" <reviews.hgs
    [[ $output == *"resuming at step $((failed - 1)) "*"step $failed: the loss"* ]]
}

@test "bert-train: the best epoch is the one kept" {
    reviews
    # With the labels swapped, validation gets worse as training gets better.
    sed 's/positive$/0/; s/negative$/1/' "$ROOT/examples/reviews.tsv" | rec-import --format tsv |
        tokenize --model "$BARE" >swapped.hgs
    run -0 bert-train --model "$BARE" --learning-rate 0.003 --epochs 6 --valid swapped.hgs -o out <reviews.hgs
    [[ $output != *"keeping epoch 6"* ]]
    best=$(grep -oP 'validation accuracy \K[0-9.]+' <<<"$output" | sort | tail -n 1)
    bert-predict --model out <swapped.hgs | rec-eval accuracy --format json |
        holds -s --argjson best "$best" '.[0].results[0].accuracy.value - $best | fabs < 0.0001'
}

@test "bert-train: each head of a multi-task model predicts, with its kind's metrics" {
    task_file "$BARE"
    bert-train --model "$BARE" --tasks tasks/all.yaml --learning-rate 0.005 --epochs 60 --batch 8 \
        --dropout 0 -o all
    for check in classification:accuracy answer-network:accuracy regression:pearson ranking:mrr; do
        bert-predict --model all --task "${check%:*}" <"tasks/${check%:*}.hgs" |
            rec-eval accuracy --format json | holds -s ".[0].results[0].${check#*:}.value > 0.9"
    done
    run -1 bert-predict --model all <tasks/ranking.hgs
    [[ $output == *"--task: classification, answer-network, regression, ranking" ]]
    run -1 bert-gate-opt --model all --task ranking <tasks/ranking.hgs
    [[ $output == *"its head is for ranking"* ]]

    reviews
    run -0 bert-train --model all --epochs 1 -o new <reviews.hgs
    [[ $output == *"with a new head"* ]]
    [[ $(jq -c '[.headgate_tasks, .id2label["1"]]' new/config.json) == '[null,"positive"]' ]]
}

@test "bert-train: attacks and gates work on the answer network and on RoBERTa" {
    for start in bert-tasks:answer-network roberta-classification:classification; do
        rows "$SMALL/${start%:*}" classification >rows.hgs
        bert-train --model "$SMALL/${start%:*}" --kind "${start#*:}" --learning-rate 0.02 --epochs 40 \
            --batch 8 --dropout 0 -o model <rows.hgs
        lw-train --model model -o lw.safetensors <rows.hgs
        perturb --model model --attack char-delete,char-insert,char-substitute <rows.hgs |
            rec-select --where status=success | tokenize --model model |
            bert-gate-opt --model model | flip-features --model model |
            lw-features --model model --heads lw.safetensors | rec-export |
            holds -s 'length > 0 and all(.pred != .original_pred and (.gates | unique | length > 1))'
    done
}

@test "bert-train: labels agree whatever their case or number format" {
    printf 'text,label\na,Yes\nb, yes\nc,NO\n' | rec-import | tokenize --model "$BARE" |
        bert-train --model "$BARE" -o words
    [[ $(jq -c '[.id2label[]]' words/config.json) == '["NO","Yes"]' ]]
    printf 'text,label\na,10\nb,2\nc,2.0\n' | rec-import | tokenize --model "$BARE" |
        bert-train --model "$BARE" -o numbers
    [[ $(jq -c '[.id2label[]]' numbers/config.json) == '["2","10"]' ]]
}

# refuses STATUS MESSAGE CSV [OPTION...]
refuses() {
    printf '%b' "$3" | rec-import --format csv | tokenize --model "$BARE" >in.hgs
    run "-$1" bert-train --model "$BARE" -o out "${@:4}" <in.hgs
    [[ $output == *"$2"* && ! -e out && ! -e out.training ]]
}

@test "bert-train: bad data is refused with its place, and nothing is written" {
    refuses 1 'record 2: no "label"' 'text,label\na,1\nb,\n'
    refuses 1 'only one class' 'text,label\na,1\nb,1\n'
    refuses 1 '2.5 looks like a score' 'text,label\na,1\nb,2.5\n'
    refuses 1 'record 2: the label "c" is not one' 'text,label\na,a\nb,c\n' --labels a,b
    refuses 1 'record 1: "label" is not a finite number' 'text,label\na,x\n' --kind regression
    refuses 1 'record 1: no "group"' 'text,label\na,1\n' --kind ranking
    refuses 1 'record 1: an answer network needs a pair' 'text,label\na,1\n' --kind answer-network
    refuses 1 'record 1: the label has 1 tags for 2 words' 'text,label\na b,x\n' --kind tagging
    refuses 1 'it has no task "x"' 'text,label\na,1\n' --task x
    refuses 2 'is the model being trained' 'text,label\na,1\n' -o "$BARE/"
}

@test "bert-train: a bad task file is refused with its place" {
    for bad in 'name: a|expected a list of tasks' '- {name: a}|task 1: "train" is missing' \
        '- {name: a.b, train: x}|task 1: a task'"'"'s name' '- {name: a, train: x, rate: 1}|no setting "rate"' \
        '[{name: a, train: x}, {name: a, train: x}]|task 2: task 1 is also named "a"'; do
        echo "${bad%|*}" >tasks.yaml
        run ! bert-train --model "$BARE" --tasks tasks.yaml -o out
        [[ $output == *tasks.yaml:*"${bad#*|}"* ]]
    done
}

@test "bert-train: it replaces a model in the folder, without following links, and keeps other files" {
    reviews
    mkdir out
    echo precious | tee blob out/notes.txt out/merges.txt
    ln -s ../blob out/model.safetensors
    ln -s ../blob out/vocab.txt
    bert-train --model "$BARE" --epochs 1 -o out <reviews.hgs
    [[ $(cat blob out/notes.txt) == $'precious\nprecious' && ! -e out/merges.txt ]]
    bert-predict --model out -o predicted.hgs <reviews.hgs
}

#!/usr/bin/env bats
# Files that a release wrote must open, and mean the same, in every later one. Never remake those in
# tests/data/format-N: add a folder for a new version.
load helpers

OLD=$DATA/format-1
M=$DATA/models/bert

# recorded NAME: the JSON on stdin has the values that were recorded. Numbers may differ by rounding,
# which depends on the processor.
recorded() {
    holds -s --slurpfile old "$OLD/$1.jsonl" '
        def leaves: [.. | scalars];
        [leaves, ($old | leaves)] | transpose | length > 0 and
            all(if map(type) == ["number", "number"] then (.[0] - .[1] | fabs) < 0.02 else .[0] == .[1] end)'
}

# as_before NAME FIELDS: the same, of a stream.
as_before() { rec-export --fields "$2" | recorded "$1"; }

@test "format 1: a stream keeps its fields" {
    as_before stream id,seq,source,text,edits,tokens,gates,flip,lw <"$OLD/features.hgs"
}

@test "format 1: layer-wise heads and AdvNet take that stream" {
    lw-features --model "$M" --heads "$OLD/lw.safetensors" <"$OLD/features.hgs" |
        advnet-predict --detector "$OLD/advnet.safetensors" | as_before advnet lw,score
}

@test "format 1: a network corrector of each preset" {
    for name in network paper; do
        scrnn-correct --corrector "$OLD/$name.safetensors" <"$OLD/features.hgs" | as_before $name text
    done
}

@test "format 1: a careful corrector, and a guard with its profile" {
    gzip -dc "$OLD/careful.safetensors.gz" >careful.safetensors
    scrnn-correct --corrector careful.safetensors <"$OLD/features.hgs" | as_before careful text
    guard-predict --detector "$OLD/guard.safetensors" --model "$M" --corrector careful.safetensors \
        <"$OLD/features.hgs" | as_before guard flagged,suspects
}

@test "format 1: a calibrated guard works, and says that its rate is no longer promised" {
    gzip -dc "$OLD/careful.safetensors.gz" >careful.safetensors
    gzip -dc "$DATA/format-1-calibrated/guard.safetensors.gz" >guard.safetensors
    guard-predict --detector guard.safetensors --model "$M" --corrector careful.safetensors \
        <"$OLD/features.hgs" 2>log | rec-export | holds -s 'map(.flagged) == [false, true, false, true, false, false]'
    grep -F 'rate of 5% is no longer promised' log
}

@test "format 1: a fine-tuned model, and one with a head of each kind" {
    tokenize --model "$OLD/classifier" <"$OLD/pairs.hgs" | bert-predict --model "$OLD/classifier" |
        as_before classifier logits,pred_label
    for task in classification answer-network regression ranking tagging; do
        bert-predict --model "$OLD/multi-task" --task $task <"$OLD/pairs.hgs" | rec-select --head 2 |
            rec-export --fields logits,pred
    done | recorded multi-task
    run -0 bert-train --model "$OLD/multi-task" --task masked-words -o more <"$OLD/pairs.hgs"
    [[ $output == *"with the model's own head"* ]]
}

# The losses come from the checkpoint, and the weights from the best epoch's file, which is the first.
@test "format 1: a stopped training resumes, and ends as an unbroken one did" {
    cp -r "$OLD/stopped.training" .
    run -0 bert-train --model "$OLD/classifier" --valid "$OLD/pairs.hgs" --epochs 4 --batch 2 \
        --learning-rate 0.01 --precision fp32 --dropout 0 --no-shuffle -o stopped <"$OLD/mislabelled.hgs"
    [[ $output == *"resuming at step 6 of 12"*"keeping epoch 1" ]]
    tail -n +2 stopped/losses.tsv | cut -f 3 | recorded stopped-losses
    bert-predict --model stopped <"$OLD/pairs.hgs" | as_before stopped logits
}

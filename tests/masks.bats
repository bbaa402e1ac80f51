#!/usr/bin/env bats
# bert-gate-opt against the independent PyTorch version in tests/oracle/gated.py.
load helpers
load golden

against_pytorch() {
    local model precision
    for model in bert distilbert bert-pairs; do
        jq -r '.[].text' "$DATA/encoder/$model-masks.json" | rec-import --format text |
            tokenize --model "$DATA/models/$model" >in.hgs
        for precision in fp32 int16; do
            bert-gate-opt --model "$DATA/models/$model" --gating "$1" --learning-rate 0.01 \
                --precision $precision <in.hgs |
                rec-export | masks_match "$DATA/encoder/$model-masks.json" "$1s"
        done
    done
}

@test "masks: with output gating, 99% of heads agree with PyTorch after ten steps" {
    against_pytorch output
}

@test "masks: with score gating, 99% of heads agree with PyTorch after ten steps" {
    against_pytorch score
}

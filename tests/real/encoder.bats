#!/usr/bin/env bats
# DistilBERT SST-2 on SST-2 dev, against transformers and PyTorch autograd.
load ../helpers
load ../golden

MODEL=distilbert/distilbert-base-uncased-finetuned-sst-2-english

# dev COUNT: the first sentences, tokenized into dev.hgs.
dev() {
    local file=${DATA_DIR:-$ROOT/../shared/data}/sst2/dev.tsv.gz
    [[ -f $file ]] || skip "no $file"
    rec-import --text sentence --label label "$file" | rec-select --head "$1" |
        tokenize --model $MODEL >dev.hgs
}

@test "SST-2 dev: fp32 logits are within 0.001 of transformers'" {
    dev 872
    bert-predict --model $MODEL --precision fp32 <dev.hgs | rec-export |
        logits_match "$DATA/encoder/sst2-logits.json" 0.001
}

@test "SST-2 dev: int16 logits are within 0.03 of transformers'" {
    dev 872
    bert-predict --model $MODEL --precision int16 <dev.hgs | rec-export |
        logits_match "$DATA/encoder/sst2-logits.json" 0.03
}

@test "SST-2 dev: gate gradients match autograd, for both gatings and precisions" {
    dev 24
    rec-export --fields tokens,segments <dev.hgs |
        jq -s --slurpfile golden "$DATA/encoder/sst2-gradients.json" \
            '[., $golden[0]] | transpose | map(add)' >cases.json
    "${HEADGATE_BUILD:-$ROOT/build}/unit/test_session" $MODEL cases.json
}

@test "SST-2 dev: masks after ten steps agree with PyTorch's on 99% of heads" {
    dev 36
    for precision in fp32 int16; do
        bert-gate-opt --model $MODEL --learning-rate 0.01 --precision $precision <dev.hgs |
            rec-export | masks_match "$DATA/encoder/sst2-masks.json" outputs
    done
}

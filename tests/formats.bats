#!/usr/bin/env bats
# Files that a release wrote must open, and mean the same, in every later one. Never remake those in
# tests/data/format-N: add a folder for a new version.
load helpers

OLD=$DATA/format-1
M=$DATA/models/bert

# as_before NAME FIELDS: the stream on stdin has the values that were recorded. Numbers may differ
# by rounding, which depends on the processor.
as_before() {
    rec-export --fields "$2" | jq -se --slurpfile old "$OLD/$1.jsonl" '
        def leaves: [.. | scalars];
        [leaves, ($old | leaves)] | transpose | length > 0 and
            all(if map(type) == ["number", "number"] then (.[0] - .[1] | fabs) < 0.02 else .[0] == .[1] end)'
}

@test "format 1: a stream keeps its fields" {
    as_before stream id,seq,source,text,edits,tokens,gates,flip,lw <"$OLD/features.hgs"
}

@test "format 1: layer-wise heads and AdvNet take that stream" {
    lw-features --model "$M" --heads "$OLD/lw.safetensors" <"$OLD/features.hgs" |
        advnet-predict --detector "$OLD/advnet.safetensors" | as_before advnet lw,score
}

@test "format 1: a network corrector" {
    scrnn-correct --corrector "$OLD/network.safetensors" <"$OLD/features.hgs" | as_before network text
}

@test "format 1: a careful corrector, and a guard with its profile" {
    gzip -dc "$OLD/careful.safetensors.gz" >careful.safetensors
    scrnn-correct --corrector careful.safetensors <"$OLD/features.hgs" | as_before careful text
    guard-predict --detector "$OLD/guard.safetensors" --model "$M" --corrector careful.safetensors \
        <"$OLD/features.hgs" | as_before guard flagged,suspects
}

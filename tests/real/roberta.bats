#!/usr/bin/env bats
load ../helpers

@test "roberta-base: hidden states match transformers'" {
    "${HEADGATE_BUILD:-$ROOT/build}/unit/test_states" FacebookAI/roberta-base \
        "$DATA/encoder/roberta-base.states"
}

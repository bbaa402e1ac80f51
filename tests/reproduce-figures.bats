#!/usr/bin/env bats
# The rules behind the first paper's figures, on records whose answers are known.
load helpers

figures_give() { holds -n -L "$ROOT/pipelines/reproduce" --arg task sst2 --arg heads 2 "include \"ias/figures\"; $1"; }

@test "figures: the example is the first attack that keeps the meaning and has its original" {
    records='[{source: "a", adversarial: 0}, {source: "b", adversarial: 0},
        ({source: "a", attack: "antonym"}, {source: "c", attack: "pwws"}, {source: "b", attack: "synonym"},
            {source: "a", attack: "char-swap"} | .adversarial = 1)]'
    figures_give "$records"' | [example_pair | [.source, .attack]] == [["b", null], ["b", "synonym"]]'
    figures_give "$records"' | .[:4] | [example_pair | [.source, .attack]] == [["a", null], ["a", "antonym"]]'
}

@test "figures: trajectories are of the gate, and mismatches leave out the two counts" {
    figures_give '[{trace: [[0.5, 0.5], [0.4, 0.6]], gates: [0.4, 0.6], mask: [0, 1]}]
        | [figure_3 | select(.step == 1) | [.head, (.gate * 1000 | round)]] == [[0, 81], [-1, 735], [1, 919]]'
    figures_give '[{adversarial: 1, pred: 2, lw: [0, 2, 1, 1, 2]}] | [figure_7.mismatch] == [true, false, true]'
}

@test "figures: a head referees from half of the largest relevance, wherever that lies" {
    figures_give '[{attack: "synonym", gates: [range(12)], feature_relevance: [4, 3.9, 0, 5, 0, 0, 7, 7, 7, 0, 0, 0, 8]}]
        | [figure_9 | [.family, .layers, .share * 12]] == [["word_swaps", "layers 0–1", 2],
            ["word_swaps", "layer 2", 0], ["word_swaps", "layers 3–4", 3], ["word_swaps", "layer 5", 0]]'
    figures_give '[{attack: "char-swap", gates: [0, 0], feature_relevance: [0, 0, 0]}]
        | [figure_9 | [.family, .share, .blank]] == [["characters", 0, true]]'
}

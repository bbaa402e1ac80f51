#!/usr/bin/env bash
# Tabulates, for each learning rate of bert-gate-opt, how many heads stay on and where beta settles.
#
#   gate-rates.sh MODEL [RATE...] [-- OPTION...] < texts.hgs
#
# Options go to bert-gate-opt. Use text that will not later serve as test data.
set -euo pipefail

model=${1:?usage: gate-rates.sh MODEL [RATE...] [-- OPTION...] < texts.hgs}
shift
rates=()
while (($#)) && [[ $1 != -- ]]; do
    rates+=("$1")
    shift
done
((${#rates[@]})) || rates=(0.002 0.005 0.01 0.02 0.05 0.1)

tokens=$(mktemp)
trap 'rm -f "$tokens"' EXIT
tokenize --model "$model" >"$tokens"

echo '| Rate | Heads on, median | Inputs with 14% to 28% on | Settled at 0.8 | Settled by 0.6 |'
echo '|---|---|---|---|---|'
for rate in "${rates[@]}"; do
    bert-gate-opt --model "$model" --learning-rate "$rate" "${@:2}" <"$tokens" |
        rec-export --fields mask,beta | jq -rs --arg rate "$rate" '
            def percent: "\(. * 100 | round)%";
            def share(test): (map(select(test)) | length) / length | percent;
            map(.on = (.mask | add / length))
            | [$rate, (map(.on) | sort | .[length / 2 | floor] | percent),
                share(.on >= 20 / 144 and .on <= 40 / 144), share(.beta >= 0.8), share(.beta >= 0.6)]
            | "| \(join(" | ")) |"'
done

#!/bin/bash
# A classifier's accuracy behind a corrector: on all the clean texts, then on a sample of them with
# no edit and with the worst one and two that an attacker who sees the corrector can find.
#
#   examples/worst-typos.sh MODEL SAMPLE_SIZE [CORRECTOR_OPTION...] < labelled.hgs
#
# Without options there is no corrector. ATTACK holds other options for perturb.
set -euo pipefail
if (($# < 2)); then
    echo "Usage: $0 MODEL SAMPLE_SIZE [CORRECTOR_OPTION...] < labelled.hgs" >&2
    exit 2
fi
model=$1 size=$2
shift 2
read -ra attack <<<"${ATTACK:-}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/clean.hgs"

# accuracy NAME CORRECTOR_OPTION... < stream
accuracy() {
    printf '%s\t' "$1"
    shift
    if (($#)); then scrnn-correct "$@"; else cat; fi |
        tokenize --model "$model" | bert-predict --model "$model" | rec-eval accuracy --format json |
        jq -r '.results[0].accuracy | [.value, .low, .high] | map(. * 10000 | round / 100) | @tsv'
}

accuracy clean "$@" <"$work/clean.hgs"
rec-select --sample "$size" <"$work/clean.hgs" >"$work/sample.hgs"
accuracy '0 edits' "$@" <"$work/sample.hgs"

# The search is greedy, so its first round is the whole search for one edit.
perturb --model "$model" "$@" --attack pruthi --edits 2 --budget 100000 "${attack[@]}" \
    <"$work/sample.hgs" >"$work/attacked.hgs"
rec-export <"$work/attacked.hgs" |
    jq -c '{label: .label, text: (if .words_changed > 1 then .original else .text end)}' |
    rec-import --format jsonl | accuracy '1 edit' "$@"
accuracy '2 edits' "$@" <"$work/attacked.hgs"
